#include <algorithm>
#include <cmath>

#include "graph/error.hpp"
#include "graph/node.hpp"
#include "nodes/audio/decoding_rate.hpp"
#include "nodes/audio/load.hpp"
#include "nodes/audio/resampler.hpp"

namespace earmark::audio {
namespace {

Waveform without_spans(const Waveform& audio, std::span<const std::array<double, 2>> spans_s) {
  const auto at = [&](double time_s) {
    return audio.samples.begin() +
           std::min(std::lround(time_s * audio.rate_hz), std::ssize(audio.samples));
  };
  Waveform rest{audio.rate_hz};
  auto next = audio.samples.begin();
  for (const auto& [start_s, end_s] : spans_s) {
    rest.samples.insert(rest.samples.end(), next, at(start_s));
    next = at(end_s);
  }
  rest.samples.insert(rest.samples.end(), next, audio.samples.end());
  return rest;
}

struct Decode {
  struct Options {
    int rate_hz = 8000;
    std::optional<double> lowest_rate_hz;

    Rate rate() const { return {rate_hz, static_cast<int>(lowest_rate_hz.value_or(rate_hz))}; }
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("audio.decode", graph::Scope::segment,
              "Reads the segment's side and time span from its file, and resamples it.");
    spec.option("rate_hz", options.rate_hz, {4000, 192000}, "The sample rate to give.");
    spec.option("lowest_rate_hz", options.lowest_rate_hz, {4000, 192000},
                "Audio of a lower rate is refused. Without this, that is any under rate_hz.");
  }
  Options options;

  graph::Shared<Waveform> operator()(const graph::Segment& segment, graph::Notes& notes) const {
    const auto* source = std::any_cast<Source>(&segment.source);
    if (source == nullptr) graph::fail("{}: the segment names no audio", segment.name);
    auto audio = load_shared(*source, options.rate(), &notes.messages);
    if (source->omitted_s.empty()) return audio;
    return std::make_shared<const Waveform>(without_spans(*audio, source->omitted_s));
  }
};

struct Resample {
  struct Options {
    int rate_hz = 8000;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("audio.resample", graph::Scope::segment,
              "Changes the sample rate, for nodes that need another than `audio.decode` gives.");
    spec.inputs({"audio"});
    spec.option("rate_hz", options.rate_hz, {4000, 192000}, "The sample rate to give.");
  }
  Options options;
  Waveform operator()(const Waveform& audio) const {
    return {options.rate_hz, resampled(audio.samples, audio.rate_hz, options.rate_hz)};
  }
};

}  // namespace

Rate decoding_rate(const graph::Pipeline& pipeline) {
  Rate rate = 0;
  for (const graph::Node& node : pipeline.nodes) {
    if (node.type->spec.type != "audio.decode") continue;
    const Rate own = graph::detail::options_from<Decode>(node.settings).rate();
    rate = {std::max(rate.hz, own.hz), std::max(rate.lowest_hz, own.lowest_hz)};
  }
  if (rate.hz == 0) {
    graph::fail("the pipeline reads no audio: it has no node of the type 'audio.decode'");
  }
  return rate;
}

void add_audio_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<Decode>());
  registry.add(graph::node_type<Resample>());
}

}  // namespace earmark::audio
