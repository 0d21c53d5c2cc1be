#include "nodes/diarization/talkers.hpp"

#include <algorithm>

#include "graph/bytes.hpp"
#include "graph/error.hpp"
#include "nodes/builtin/files.hpp"
#include "nodes/numeric/tdnn.hpp"
#include "nodes/sad/network.hpp"

namespace earmark::diarization {
namespace {

using features::RelativeSpectra;

constexpr std::size_t piece_frames = 16;
constexpr double longest_pause_s = 2;
constexpr double margin_s = 0.15;

double time_of(std::size_t frame) { return static_cast<double>(frame) * RelativeSpectra::shift_s; }

/// The frames of each piece. Each but the last of a phrase has `piece_frames`.
std::vector<sad::Run> cut_into_pieces(const sad::Speech& speech) {
  std::vector<sad::Run> runs;
  for (const sad::Run phrase : sad::runs_of(speech)) {
    for (std::size_t t = phrase.begin; t < phrase.end; t += piece_frames) {
      runs.push_back({t, std::min(t + piece_frames, phrase.end)});
    }
  }
  return runs;
}

/// The network hears the speech without its pauses, as it did in training.
std::vector<Piece> embedded(const RelativeSpectra& spectra, std::span<const sad::Run> runs) {
  static const auto network = graph::from_bytes<numeric::Tdnn>(builtin_files().at("talkers.tdnn"));
  const std::size_t stride = network.stride();
  const auto outputs_in = [&](sad::Run run) { return (run.end - run.begin + stride - 1) / stride; };
  std::size_t count = 0;
  for (const sad::Run run : runs) count += outputs_in(run);
  numeric::Matrix spoken(count * stride, RelativeSpectra::bands);
  for (std::size_t row = 0; const sad::Run run : runs) {
    for (std::size_t i = 0; i < outputs_in(run) * stride; ++i) {
      std::ranges::copy(spectra.frames.row(std::min(run.begin + i, run.end - 1)),
                        spoken.row(row++).begin());
    }
  }
  const numeric::Matrix outputs = network(spoken);
  std::vector<Piece> pieces(runs.size());
  for (std::size_t i = 0, row = 0; i < runs.size(); ++i) {
    for (const std::size_t end = row + outputs_in(runs[i]); row < end; ++row) {
      pieces[i].speech.add(outputs.row(row), time_of(stride));
    }
    if (i > 0) pieces[i].pause_before_s = time_of(runs[i].begin - runs[i - 1].end);
  }
  return pieces;
}

/// Turns take a margin for weak sounds at their edges, up to half of the gap to the next.
void join_into_turns(std::span<const sad::Run> runs, std::span<const std::size_t> labels,
                     std::span<const sad::Run> other_sounds, double length_s,
                     std::vector<Talker>& talkers) {
  double earliest_s = 0;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const double start_s = time_of(runs[i].begin), end_s = time_of(runs[i].end);
    const double latest_s =
        i + 1 < runs.size() ? (end_s + time_of(runs[i + 1].begin)) / 2 : length_s;
    Turns& turns = talkers[labels[i]].turns;
    if (i == 0 || labels[i] != labels[i - 1] ||
        start_s - time_of(runs[i - 1].end) > longest_pause_s ||
        std::ranges::binary_search(other_sounds, runs[i].begin, {}, &sad::Run::end)) {
      turns.push_back({.start_s = std::max(start_s - margin_s, earliest_s)});
    }
    turns.back().end_s = std::min(end_s + margin_s, latest_s);
    earliest_s = latest_s;
  }
}

}  // namespace

Diarization find_talkers(const RelativeSpectra& spectra, const sad::Speech& speech,
                         const ClusterOptions& options) {
  if (time_of(spectra.size()) > max_window_s) {
    graph::fail("talkers are found in up to {} s of audio, not in {:.0f} s; cut it into windows",
                max_window_s, time_of(spectra.size()));
  }
  if (speech.frames.size() != spectra.size()) {
    graph::fail("the speech has {} frames and the spectra have {}; both must be of one window",
                speech.frames.size(), spectra.size());
  }
  const std::vector<sad::Run> runs = cut_into_pieces(speech);
  if (runs.empty()) return {};
  const std::vector<Piece> pieces = embedded(spectra, runs);
  const ClusterOptions suited = suited_to(pieces, options);
  const std::vector<std::size_t> labels = cluster_pieces(pieces, suited);
  Diarization found{.likeness = suited.likeness};
  std::vector<Cluster> clusters(std::ranges::max(labels) + 1);
  for (std::size_t i = 0; i < pieces.size(); ++i) clusters[labels[i]].add(pieces[i].speech.sum, 0);
  for (Cluster& cluster : clusters) found.talkers.push_back({.embedding = std::move(cluster.sum)});
  join_into_turns(runs, labels, sad::other_sounds(spectra, speech), time_of(spectra.size()),
                  found.talkers);
  return found;
}

}  // namespace earmark::diarization
