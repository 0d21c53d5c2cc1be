#include "apps/search/scan/report.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "apps/report/html.hpp"
#include "nodes/audio/forms.hpp"
#include "nodes/lists/fields.hpp"

namespace earmark::scan {
namespace {

using report::escaped;
using scoring::Verdict;

/// Past these a browser grows slow, and the scan's own output is the place to look.
constexpr std::size_t most_rows_per_speaker = 500;
constexpr std::size_t most_failures = 2000;

/// Okabe and Ito's, which stay apart with any colour vision.
constexpr std::array<std::string_view, 7> speaker_colours{
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555"};

constexpr std::string_view scan_style = R"(<style>
body { max-width: 1300px }
main { display: flex; flex-wrap: wrap; gap: 0 3em }
main > div { flex: 1 1 520px; min-width: 0 }
h2 { margin-top: 1em }
#bar { position: sticky; top: 0; z-index: 1; background: #fff; padding: .4em 0; display: flex;
       gap: 1em; align-items: center }
#bar audio { height: 2.2em; flex: none }
.ranks { width: 100% }
.ranks th { white-space: nowrap }
.ranks td:first-child { width: 45%; white-space: pre-wrap; overflow-wrap: anywhere }
.ranks a { color: inherit }
.key { display: inline-block; width: .8em; height: .8em; margin-right: .4em; background: var(--colour) }
tr.unsure { color: #777 }
.timeline { margin: .7em 0 }
.timeline:target { outline: 2px solid #e69f00; scroll-margin-top: 4em }
.side { display: flex; gap: .5em; margin-top: 2px }
.track { position: relative; flex: 1; height: 1.5em; background: #eee }
.track > * { position: absolute; height: 100%; min-width: 3px; padding: 0; border: 0; font: inherit;
             color: #fff; background: var(--colour); overflow: hidden; white-space: nowrap;
             text-align: center }
.track > .unsure { opacity: .4 }
button { cursor: pointer }
</style>
<div id="bar"><audio id="player" controls preload="metadata"></audio>
<span id="playing" class="note">Click a time or a bar to listen.</span></div>
)";

constexpr std::string_view player_script = R"(<script>
const player = document.getElementById("player");
const playing = document.getElementById("playing");
player.onerror = () => {
  playing.textContent = "This browser cannot play that file, or it has been moved.";
};
document.onclick = ({target}) => {
  if (!target.dataset.audio) return;
  playing.textContent = target.title;
  if (player.getAttribute("src") !== target.dataset.audio || player.error) {
    player.src = target.dataset.audio;
  }
  player.currentTime = Number(target.dataset.start);
  player.play().catch(() => {});
};
</script>
)";

std::string clock_of(double time_s) {
  const auto whole = static_cast<long>(time_s);
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// Empty for a member of an archive, a pipe, or a kind of file that no browser plays.
std::string audio_link(const FileResult& file, const std::filesystem::path& folder) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(file.location, absent) ||
      !lists::is_one_of(audio::extension_of(file.location),
                        "wav mp3 ogg oga opus flac m4a mp4 aac webm mov mkv")) {
    return "";
  }
  std::string link;
  for (const char byte : std::filesystem::path(file.location).lexically_relative(folder).string()) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_plain = std::isalnum(code) != 0 || byte == '/' || byte == '.';
    link += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", code);
  }
  return link;
}

class ReportWriter {
 public:
  ReportWriter(std::span<const FileResult> files, const std::filesystem::path& folder)
      : files_(files) {
    for (std::size_t file = 0; file < files.size(); ++file) {
      links_.push_back(files[file].hits.empty() ? "" : audio_link(files[file], folder));
      std::map<std::pair<std::string, int>, Row> rows;
      for (const Hit& hit : files[file].hits) {
        Row& row = rows.try_emplace({hit.speaker, hit.side}, Row{file, &hit}).first->second;
        if (rank_of(hit) < rank_of(*row.best)) row.best = &hit;
        row.talk_s += hit.end_s - hit.start_s;
      }
      for (const auto& [key, row] : rows) speakers_[key.first].rows.push_back(row);
    }
    for (std::size_t number = 0; auto& [name, speaker] : speakers_) {
      speaker.colour = speaker_colours.at(number++ % speaker_colours.size());
      std::ranges::stable_sort(speaker.rows, {}, [](const Row& row) { return rank_of(*row.best); });
    }
  }

  std::string markup() const {
    std::string page = "<main><div>\n";
    std::set<std::size_t> shown;
    for (const auto& [name, speaker] : speakers_) page += ranking(name, speaker, shown);
    if (!shown.empty()) page += "</div><div><h2>Timelines</h2>\n";
    for (const std::size_t file : shown) page += timeline(file);
    return page + "</div></main>\n" + failures();
  }

 private:
  /// One speaker on one side of a recording.
  struct Row {
    std::size_t file = 0;
    const Hit* best = nullptr;
    double talk_s = 0;
  };
  struct Ranking {
    std::string_view colour;
    std::vector<Row> rows;
  };

  static std::pair<bool, double> rank_of(const Hit& hit) {
    return {hit.decision != Verdict::match, -hit.score};
  }

  /// A button that plays the hit, or plain text where nothing can.
  std::string cue(std::size_t file, const Hit& hit, std::string_view attributes,
                  std::string_view text) const {
    const std::string title = escaped(fmt::format("{} in {}, side {}, {} to {}", hit.speaker,
                                                  files_[file].path, audio::side_name(hit.side),
                                                  clock_of(hit.start_s), clock_of(hit.end_s)));
    if (links_[file].empty()) {
      return fmt::format(R"(<span title="{}"{}>{}</span>)", title, attributes, escaped(text));
    }
    return fmt::format(R"(<button title="{}" data-audio="{}" data-start="{:.2f}"{}>{}</button>)",
                       title, links_[file], hit.start_s, attributes, escaped(text));
  }

  std::string ranking(const std::string& name, const Ranking& speaker,
                      std::set<std::size_t>& shown) const {
    std::string table = fmt::format(
        "<section class=\"speaker\"><h2><span class=\"key\" style=\"--colour:{}\"></span>{}</h2>\n"
        "<table class=\"ranks\">\n<tr><th>Recording<th>Side<th>Best at<th>Talks "
        "for<th>Score<th>Decision\n",
        speaker.colour, escaped(name));
    const std::size_t count = std::min(speaker.rows.size(), most_rows_per_speaker);
    for (const Row& row : std::span(speaker.rows).first(count)) {
      const Hit& hit = *row.best;
      shown.insert(row.file);
      table += fmt::format(
          "<tr class=\"{0}\"><td><a "
          "href=\"#recording-{1}\">{2}</a><td>{3}<td>{4}<td>{5}<td>{6:.1f}<td>{0}</tr>\n",
          name_of(hit.decision), row.file, escaped(files_[row.file].path),
          audio::side_name(hit.side), cue(row.file, hit, "", clock_of(hit.start_s)),
          clock_of(row.talk_s), hit.score);
    }
    return table + "</table>\n" + rest(speaker.rows.size() - count) + "</section>\n";
  }

  std::string timeline(std::size_t position) const {
    const FileResult& file = files_[position];
    std::string bars = fmt::format(
        "<div class=\"timeline\" id=\"recording-{}\">{} <span class=\"note\">{}</span>\n", position,
        escaped(file.path), clock_of(file.tally.seconds));
    const double percent_per_s = 100 / file.tally.seconds;
    for (int side = 0; side < file.sides; ++side) {
      bars += fmt::format(R"(<div class="side"><code>{}</code><div class="track">)",
                          audio::side_name(side));
      for (const Hit& hit : file.hits) {
        if (hit.side != side) continue;
        bars += cue(position, hit,
                    fmt::format(R"( class="{}" style="left:{:.3f}%;width:{:.3f}%;--colour:{}")",
                                name_of(hit.decision), hit.start_s * percent_per_s,
                                (hit.end_s - hit.start_s) * percent_per_s,
                                speakers_.at(hit.speaker).colour),
                    hit.speaker);
      }
      bars += "</div></div>\n";
    }
    return bars + "</div>\n";
  }

  std::string failures() const {
    std::string items;
    std::size_t count = 0;
    for (const FileResult& file : files_) {
      if (file.failure.empty() || ++count > most_failures) continue;
      items += fmt::format("<li>{}</li>\n", escaped(file.failure));
    }
    if (count == 0) return "";
    return fmt::format("<h2>Failures</h2>\n<ul id=\"failures\">\n{}</ul>\n{}", items,
                       rest(count - std::min(count, most_failures)));
  }

  static std::string rest(std::size_t count) {
    return count == 0
               ? ""
               : fmt::format("<p class=\"note\">{} more are in the scan's output.</p>\n", count);
  }

  std::span<const FileResult> files_;
  std::vector<std::string> links_;
  std::map<std::string, Ranking> speakers_;
};

}  // namespace

std::string report_page(std::span<const FileResult> results, const Tally& tally,
                        const std::filesystem::path& folder) {
  const std::string summary = graph::join(tally.summary(), ". ");
  return report::page("Voices found",
                      fmt::format("<p>{}.</p>\n{}{}{}", escaped(summary), scan_style,
                                  ReportWriter(results, folder).markup(), player_script));
}

}  // namespace earmark::scan
