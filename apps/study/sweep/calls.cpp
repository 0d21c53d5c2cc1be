#include "apps/study/sweep/calls.hpp"

#include <algorithm>
#include <atomic>
#include <set>

#include "graph/error.hpp"
#include "graph/files.hpp"
#include "graph/parallel.hpp"
#include "nodes/audio/limits.hpp"
#include "nodes/audio/load.hpp"
#include "nodes/audio/write_wav.hpp"
#include "nodes/lists/segment_table.hpp"

namespace earmark::study {
namespace {

constexpr std::string_view no_line = "none";

void check_call(const PlannedCall& call) {
  if (call.name.empty() || call.name.front() == '.' ||
      std::ranges::any_of(call.name,
                          [](unsigned char byte) { return byte == '/' || byte < ' '; })) {
    graph::fail("the call '{}' cannot name a file; leave out folders and a leading dot", call.name);
  }
  if (!call.line.empty() && call.line != no_line) channel::line_kind_named(call.line);
}

/// Where each call goes, in a folder that now exists. None of them is a file that a call reads.
std::vector<std::string> places_for(std::span<const PlannedCall> calls,
                                    const std::filesystem::path& folder) {
  std::set<std::filesystem::path> inputs;
  std::error_code error;
  for (const PlannedCall& call : calls) {
    for (const audio::Source& part : call.parts) {
      inputs.insert(std::filesystem::weakly_canonical(part.path, error));
    }
  }
  create_directories(folder, error);
  if (error) graph::fail("cannot make the folder {}: {}", folder.string(), error.message());
  std::vector<std::string> places;
  for (const PlannedCall& call : calls) {
    const std::string& place = places.emplace_back(folder / (call.name + ".wav"));
    if (inputs.contains(std::filesystem::weakly_canonical(place))) {
      graph::fail("{} is one of the list's recordings; choose another --out", place);
    }
  }
  return places;
}

}  // namespace

std::vector<PlannedCall> plan_calls(const std::filesystem::path& list,
                                    const lists::AudioAccess& access) {
  lists::SegmentTable table(access);
  lists::Names names;
  std::vector<PlannedCall> calls;
  for (const lists::RecordingRow& row : lists::parse_recordings(lists::load_list(list))) {
    const auto source = std::any_cast<audio::Source>(table.resolve(row, list).source);
    const std::string named = graph::label(row.labels, "call");
    const PlannedCall call{
        named.empty() ? std::filesystem::path(source.path).stem().string() : named,
        graph::label(row.labels, "line")};
    try {
      check_call(call);
      const std::size_t number = names.add(call.name);
      if (number == calls.size()) {
        calls.push_back(call);
      } else if (named.empty()) {
        graph::fail("an earlier row is also named '{}'; name them in a call column", call.name);
      } else if (calls[number].line != call.line) {
        graph::fail("the call '{}' has the line '{}' here and '{}' above; a call has one line",
                    call.name, call.line, calls[number].line);
      }
      calls[number].parts.push_back(source);
    } catch (const std::runtime_error& error) {
      graph::fail("{}:{}: {}", list.string(), row.line, error.what());
    }
  }
  return calls;
}

SimulatedCall simulate_call(const PlannedCall& call, std::uint64_t seed) {
  audio::Waveform joined{8000};
  for (const audio::Source& part : call.parts) {
    const std::vector<float> samples = audio::load(part, joined.rate_hz).samples;
    joined.samples.insert(joined.samples.end(), samples.begin(), samples.end());
    if (joined.samples.size() > audio::max_loaded_samples) {
      graph::fail("it is longer than the limit of {} minutes; make several calls of it",
                  audio::max_loaded_samples / joined.rate_hz / 60);
    }
  }
  if (call.line == no_line) return {std::move(joined), call.line};
  const std::uint64_t own_seed = channel::line_seed(joined, seed);
  const channel::LineKind kind = call.line.empty() ? channel::draw_line_kind(own_seed, 0)
                                                   : channel::line_kind_named(call.line);
  return {simulate_line(joined, kind, own_seed),
          std::string(channel::line_kind_names.at(static_cast<std::size_t>(kind)))};
}

std::vector<WrittenCall> write_calls(std::span<const PlannedCall> calls,
                                     const std::filesystem::path& folder, std::uint64_t seed,
                                     graph::Observer& observer) {
  const std::vector<std::string> places = places_for(calls, folder);
  std::vector<std::string> lines(calls.size());
  std::atomic<std::size_t> done = 0;
  graph::for_each_block(calls.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
    std::optional<SimulatedCall> call;
    try {
      call = simulate_call(calls[i], seed);
    } catch (const std::runtime_error& error) {
      observer.failure("call " + calls[i].name, error.what());
    }
    if (call) {
      graph::write_file(places[i], audio::wav_bytes({&call->audio, 1}));
      lines[i] = call->line;
    }
    observer.progress("calls", ++done, calls.size());
  });
  std::vector<WrittenCall> written;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (!lines[i].empty()) written.push_back({places[i], lines[i]});
  }
  return written;
}

}  // namespace earmark::study
