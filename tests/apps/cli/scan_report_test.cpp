#include <doctest/doctest.h>
#include <fmt/core.h>

#include "nodes/audio/write_wav.hpp"
#include "nodes/lists/jobs.hpp"
#include "nodes/lists/rttm.hpp"
#include "nodes/lists/table_cell.hpp"
#include "tests/apps/cli/voice_archive.hpp"

namespace earmark::testing {
namespace {

const std::string awkward_name = "=<img src=x onerror=\"document.title='run'\">\t&amp;";
const std::string awkward_file = "=<b>\"a'\t#1 50%?é.wav";

/// Enrols ivr under the awkward name, and has her speak second in the awkward file.
void add_awkward_call(const VoiceArchive& folder) {
  folder.write("name", awkward_name);
  folder.write("file", awkward_file);
  folder.ok(R"sh(earmark enroll "$(cat name)" audio/ivr[89].wav)sh");
  audio::write_wav(folder / awkward_file,
                   VoiceArchive::joined({"carlo10", "carlo11", "ivr10", "ivr11"}));
}

}  // namespace

TEST_CASE("names and paths stay text in TSV, JSON and RTTM") {
  const VoiceArchive folder;
  add_awkward_call(folder);
  const std::string scan = R"sh(earmark scan "$(cat file)" --adapt)sh";
  const TableRow hit = table_rows(folder.ok(scan)).back();
  CHECK(hit.at("speaker").starts_with("'="));
  CHECK(lists::cell_text(hit.at("speaker")) == awkward_name);
  CHECK(lists::cell_text(hit.at("path")) == awkward_file);
  CHECK_HAS(folder.ok(scan + " --json"), R"("path":"=<b>\"a'\t#1 50%?é.wav")");
  folder.ok(scan + " --format rttm --out hits.rttm");
  const auto turns = lists::parse_rttm(lists::load_list(folder / "hits.rttm"));
  CHECK(turns.back().speaker == R"(=<img_src=x_onerror="document.title='run'">_&amp;)");
  CHECK(turns.back().file == R"(=<b>"a'_#1_50%?é)");

  CHECK(column_of(folder.ok("earmark speakers list"), "speaker").contains(hit.at("speaker")));
  CHECK(column_of(folder.ok("earmark speakers matches"), "speaker").contains(hit.at("speaker")));
  CHECK(column_of(folder.ok("earmark speakers history carlo"), "path").contains(hit.at("path")));
  CHECK(column_of(folder.run(R"sh(earmark verify "$(cat name)" "$(cat file)")sh").out, "path")
            .contains(hit.at("path")));
}

TEST_CASE("in Chromium, the report ranks hits, keeps text as text, and plays from a hit") {
  const VoiceArchive folder;
  add_awkward_call(folder);
  folder.add_calls("carlo1[2-4]");
  folder.write("calls/<i>broken.wav", "");
  const auto hits = table_rows(folder.ok(
      R"sh(mkdir pages && tar cf old.tar calls/carlo14.wav && earmark scan calls old.tar "$(cat file)" --report pages/report.html)sh",
      3));
  folder.write("pages/driven.html", folder.read("pages/report.html") + R"js(<script>
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const [awkward, carlo] = all(".speaker");
    const scores = all("td:nth-child(5)", carlo).map(cell => Number(cell.textContent));
    const bar = all(".track > *").pop();
    const facts = [
      "title " + document.title, "injected " + all("img, b, i").length,
      "name " + encodeURIComponent(awkward.querySelector("h2").textContent),
      "rows " + scores.length, "ranked " + scores.every((s, i) => i == 0 || s <= scores[i - 1]),
      "playable " + all("button", carlo).length, "timelines " + all(".timeline").length,
      "failures " + all("#failures li").length,
      "bar in second half " + (bar.offsetLeft > 0.4 * bar.parentElement.offsetWidth)];
    player.onseeked = () => {
      console.log(`FACTS ${facts.join("; ")}; at ${Math.round(player.currentTime)};`);
    };
    player.addEventListener("error", () => console.log("FACTS the audio did not load"));
    bar.click();
  </script>)js");
  // Chromium's virtual time does not wait for media, so it runs until its control pipe is closed.
  const std::string facts = folder.ok(
      "{ for i in $(seq 1200); do grep -qs FACTS log && break; sleep 0.1; done; } | "
      "timeout 150 chromium --headless --no-sandbox --disable-gpu --mute-audio "
      "--disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' "
      "--user-data-dir=profile --enable-logging=stderr --remote-debugging-pipe "
      "\"file://$PWD/pages/driven.html\" 2>log 3<&0 4>/dev/null; grep FACTS log");
  CHECK_HAS(facts, "title Voices found; injected 0; name %3D%3Cimg%20src%3Dx%20onerror%3D%22");
  CHECK_HAS(facts, "%26amp%3B; rows 5; ranked true; playable 4; timelines 5; failures 1; ");
  CHECK_HAS(facts,
            fmt::format("bar in second half true; at {:.0f};", std::stod(hits.back().at("start"))));
}

}  // namespace earmark::testing
