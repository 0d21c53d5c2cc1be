#include "nodes/api/run_pipeline.hpp"

#include <algorithm>
#include <utility>

#include "graph/in_order.hpp"
#include "graph/segment_chain.hpp"
#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/decoding_rate.hpp"
#include "nodes/audio/limits.hpp"
#include "nodes/audio/walker.hpp"
#include "nodes/audio/windows.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::api {
namespace {

std::string name_below(const std::string& root, const std::string& path) {
  const std::size_t start = path.find_first_not_of('/', root.size());
  if (start != std::string::npos) return path.substr(start);
  return path == "-" ? "stdin" : path.substr(path.rfind('/') + 1);
}

/// What every recording of a run shares.
struct Route {
  const graph::Pipeline& pipeline;
  graph::SegmentChain chain;
  const WalkOptions& options;
  int rate_hz;
};

/// One recording, part by part.
class Passage {
 public:
  Passage(const Route& route, audio::Entry entry, std::string name)
      : route_(route),
        entry_(std::move(entry)),
        blank_{.path = entry_.source.path, .name = std::move(name), .pipeline = &route.pipeline} {}

  /// Works until the recording ends, or until so much is waiting that it should be delivered first.
  void advance() {
    constexpr std::size_t most_waiting_bytes = std::size_t{64} << 20;
    for (graph::ByteWriter waiting; waiting.size() < most_waiting_bytes;) {
      if (finished_ && segments_.empty()) return;
      const std::size_t first = pieces_.size();
      prepare_and_read_on();
      for (std::size_t i = first; i < pieces_.size(); ++i) {
        graph::write_values(route_.pipeline, pieces_[i].values, waiting);
      }
    }
  }

  void deliver(const std::function<void(const Piece&)>& on_piece) {
    for (; !pieces_.empty(); advance()) {
      for (const Piece& piece : std::exchange(pieces_, {})) on_piece(piece);
    }
  }

 private:
  /// Some forms are decoded by one core, so the next part is read while this one is prepared.
  void prepare_and_read_on() {
    const std::vector<graph::Segment> ready = std::exchange(segments_, {});
    const Piece blank = blank_;
    std::string cause;
    // Outside failure_of(): a work folder that cannot be written is not the recording's fault.
    const auto prepare_ready = [&] {
      for (const graph::Segment& segment : ready) prepare(segment, blank);
    };
    const auto read_on = [&] {
      cause = entry_.kind == audio::Entry::Kind::failed
                  ? entry_.cause
                  : graph::failure_of([this] { read_part(); });
    };
    if (finished_) {
      prepare_ready();
    } else if (ready.empty()) {
      read_on();
    } else {
      numeric::for_each_job(2, [&](std::size_t job) { job == 0 ? prepare_ready() : read_on(); });
    }
    if (cause.empty()) return;
    finished_ = true;
    route_.options.resources.observer->failure(blank_.path, cause);
    pieces_.emplace_back(blank_).failure = graph::about(blank_.path, cause);
  }

  void read_part() {
    if (!reader_) {
      const double longest_s = static_cast<double>(audio::max_loaded_samples) / route_.rate_hz;
      reader_.emplace(entry_.source, route_.rate_hz, std::min(route_.options.part_s, longest_s));
    }
    for (audio::Window& window : reader_->next()) {
      add_segment({.path = blank_.path,
                   .channel = window.channel,
                   .samples = std::make_shared<audio::Waveform>(std::move(window.audio))},
                  window.start_s);
    }
    finished_ = reader_->finished();
    if (!finished_ || blank_.part > 0) ++blank_.part;
    if (!finished_) return;
    for (const std::string& remark : reader_->remarks()) {
      route_.options.resources.observer->note(graph::about(blank_.path, remark));
    }
    reader_.reset();
  }

  void add_segment(const audio::Source& source, double start_s) {
    blank_.start_s = start_s;
    graph::Segment& segment = segments_.emplace_back(graph::Segment{blank_.path, source});
    if (source.channel) segment.name += ":" + audio::side_name(*source.channel);
    if (route_.options.resources.cache != nullptr) {
      segment.identity = audio::content_hash(source);
    }
  }

  void prepare(const graph::Segment& segment, const Piece& blank) {
    graph::Envelope envelope;
    for (const graph::Step& step : route_.chain.steps({&segment, 1})) step(envelope);
    Piece& piece = pieces_.emplace_back(blank);
    piece.side = std::any_cast<const audio::Source&>(segment.source).channel;
    if (!envelope.failure.empty()) {
      piece.failure = graph::about(segment.name, envelope.failure);
      return;
    }
    piece.values.resize(envelope.values.size());
    for (const auto& [name, node] : route_.pipeline.outputs) {
      piece.values[node] = envelope.values[node];
    }
  }

  const Route& route_;
  audio::Entry entry_;
  Piece blank_;  ///< What the pieces of the current part have in common.
  std::optional<audio::WindowReader> reader_;
  bool finished_ = false;
  std::vector<graph::Segment> segments_;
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
  const Route route{pipeline,
                    {system, pipeline.end_of(graph::Scope::segment), options.resources},
                    options,
                    audio::decoding_rate_hz(pipeline)};
  auto next_path = paths.begin();
  std::optional<audio::Walker> walker;
  std::string root;
  std::size_t done = 0;
  graph::run_in_order(2 * numeric::core_count(), [&]() -> graph::Work {
    std::optional<audio::Entry> entry;
    while (!entry || entry->kind == audio::Entry::Kind::skipped) {
      entry = walker ? walker->next() : std::nullopt;
      if (entry) continue;
      if (next_path == paths.end()) return {};
      root = audio::source_of(*next_path).path;
      walker.emplace(std::vector{*next_path++});
    }
    const auto passage =
        std::make_shared<Passage>(route, *entry, name_below(root, entry->source.path));
    return [&, passage]() -> graph::Delivery {
      passage->advance();
      return [&, passage] {
        passage->deliver(on_piece);
        options.resources.observer->progress("files", ++done, 0);
      };
    };
  });
}

}  // namespace earmark::api
