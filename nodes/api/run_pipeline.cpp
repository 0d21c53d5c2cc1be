#include "nodes/api/run_pipeline.hpp"

#include <algorithm>
#include <utility>

#include "graph/segment_chain.hpp"
#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/decoding_rate.hpp"
#include "nodes/audio/limits.hpp"
#include "nodes/audio/walker.hpp"
#include "nodes/audio/windows.hpp"

namespace earmark::api {
namespace {

/// What a recording's parts share.
struct OpenRecording {
  audio::Entry entry;
  std::string name;
  audio::Rate rate;
  const WalkOptions& options;
  std::optional<audio::WindowReader> reader;
};

/// One part of a recording, with a segment for each side.
class RecordingPart : public graph::Item {
 public:
  RecordingPart(std::shared_ptr<OpenRecording> recording, const graph::Pipeline& pipeline)
      : recording_(std::move(recording)),
        blank_{.path = recording_->entry.source.path,
               .name = recording_->name,
               .pipeline = &pipeline} {}

  std::shared_ptr<graph::Item> read() override {
    const std::shared_ptr<OpenRecording> recording = std::move(recording_);
    failure_ = recording->entry.kind == audio::Entry::Kind::failed
                   ? recording->entry.cause
                   : graph::failure_of([&] { read_from(*recording); }).message;
    if (!failure_.empty()) return nullptr;
    if (!recording->reader->finished())
      return std::make_shared<RecordingPart>(recording, *blank_.pipeline);
    remarks_ = recording->reader->remarks();
    return nullptr;
  }

  std::size_t finish() override {
    const graph::Pipeline& pipeline = *blank_.pipeline;
    graph::ByteWriter measure;
    for (const graph::Envelope& envelope : std::exchange(segments, {})) {
      Piece& piece = pieces_.emplace_back(blank_);
      piece.side = std::any_cast<const audio::Source&>(envelope.segment->source).channel;
      piece.part = is_last && part == 0 ? 0 : static_cast<int>(part) + 1;
      if (envelope.failure) {
        piece.failure = graph::about(envelope.segment->name, envelope.failure.message);
        continue;
      }
      piece.values.resize(envelope.values.size());
      for (const auto& [name, node] : pipeline.outputs) piece.values[node] = envelope.values[node];
      graph::write_values(pipeline, piece.values, measure);
    }
    return sizeof(*this) + measure.size();
  }

  void deliver(const std::function<void(const Piece&)>& on_piece, graph::Observer& observer) {
    for (const std::string& remark : remarks_) observer.note(graph::about(blank_.path, remark));
    if (!failure_.empty()) {
      observer.failure(blank_.path, failure_);
      pieces_.emplace_back(blank_).failure = graph::about(blank_.path, failure_);
    }
    for (const Piece& piece : std::exchange(pieces_, {})) on_piece(piece);
  }

 private:
  void read_from(OpenRecording& recording) {
    if (!recording.reader) {
      const double longest_s = static_cast<double>(audio::max_loaded_samples) / recording.rate.hz;
      recording.reader.emplace(recording.entry.source, recording.rate,
                               std::min(recording.options.part_s, longest_s));
    }
    for (audio::Window& window : recording.reader->next()) {
      const audio::Source source{
          .path = blank_.path,
          .channel = window.channel,
          .samples = std::make_shared<audio::Waveform>(std::move(window.audio))};
      graph::Segment segment{blank_.path, source};
      if (source.channel) segment.name += ":" + audio::side_name(*source.channel);
      if (recording.options.resources.cache != nullptr)
        segment.identity = audio::content_hash(source);
      segments.push_back({std::make_shared<graph::Segment>(std::move(segment))});
      blank_.start_s = window.start_s;
    }
  }

  std::shared_ptr<OpenRecording> recording_;
  Piece blank_;  ///< What its pieces have in common.
  std::string failure_;
  std::vector<std::string> remarks_;
  std::vector<Piece> pieces_;
};

}  // namespace

const void* Piece::value_of(const std::string& output, const graph::ValueType& type) const {
  if (!failure.empty()) graph::fail("{}", failure);
  const auto found = pipeline->outputs.find(output);
  if (found == pipeline->outputs.end() || !values[found->second]) {
    graph::fail("the pipeline has no segment output named '{}'; add it to [output]", output);
  }
  const graph::ValueType& given = *pipeline->nodes[found->second].type->output;
  if (given != type) graph::fail("the output '{}' is {}, not {}", output, given.name, type.name);
  return values[found->second].get();
}

void run_pipeline(const graph::System& system, const std::vector<std::string>& paths,
                  const std::function<void(const Piece&)>& on_piece, const WalkOptions& options) {
  const graph::Pipeline& pipeline = system.pipeline;
  graph::Observer& observer = *options.resources.observer;
  const audio::Rate rate = audio::decoding_rate(pipeline);
  std::vector<graph::Step> steps =
      segment_steps(system, pipeline.end_of(graph::Scope::segment), options.resources);
  steps.push_back(reporting_step(observer));

  auto next_path = paths.begin();
  std::optional<audio::Walker> walker;
  std::string root;
  std::size_t done = 0;
  const auto source = [&]() -> std::shared_ptr<graph::Item> {
    std::optional<audio::Entry> entry;
    while (!entry || entry->kind == audio::Entry::Kind::skipped) {
      entry = walker ? walker->next() : std::nullopt;
      if (entry) continue;
      if (next_path == paths.end()) return {};
      root = audio::source_of(*next_path).path;
      walker.emplace(std::vector{*next_path++});
    }
    return std::make_shared<RecordingPart>(
        std::make_shared<OpenRecording>(
            OpenRecording{*entry, audio::name_below(root, entry->source.path), rate, options}),
        pipeline);
  };
  graph::run_in_order<RecordingPart>(source, {.segment = steps}, options.resources, {},
                                     [&](auto parts) {
                                       for (RecordingPart* part : parts) {
                                         part->deliver(on_piece, observer);
                                         if (part->is_last) observer.progress("files", ++done, 0);
                                       }
                                     });
}

}  // namespace earmark::api
