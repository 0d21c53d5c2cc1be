#include "apps/search/scan/survey.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>

#include "graph/flow.hpp"

namespace earmark::scan {
namespace {

using Clock = graph::Observer::Clock;
using Kind = audio::Entry::Kind;

/// Each delivery ends in a commit, which waits for the disk.
constexpr std::chrono::milliseconds delivery_interval{250};
constexpr std::size_t waiting_bytes_per_thread = 8 << 20;
constexpr std::size_t delivery_bytes_per_thread = 1 << 20;
/// Short clips make a megabyte in a few milliseconds, less than a commit takes.
constexpr double delivery_s_per_thread = 300;
constexpr std::size_t clip_delivery_bytes_per_thread = 5 << 20;
constexpr std::size_t bytes_per_piece = 1024;
constexpr std::size_t most_entries_per_walk = 256;

std::size_t bytes_of_piece(const Piece& piece) {
  graph::ByteWriter measure;
  measure(piece.stretch);
  return bytes_per_piece + measure.size();
}

/// Only the tasks' own bodies run in parallel, and each has its part of the state to itself.
class Survey {
 public:
  Survey(const std::vector<std::string>& paths, const speakers::Printer& printer,
         const graph::Resources& resources, const SurveyHooks& hooks)
      : printer_(printer),
        resources_(resources),
        hooks_(hooks),
        locate_(paths),
        walker_(paths, hooks.admit) {}

  /// Reading and walking are serial, so with several threads they are kept a little ahead.
  graph::Task next() {
    if (hooks_.should_stop()) return {};
    // A search that falls behind has more use for the threads than a longer queue has.
    const bool is_behind =
        is_delivering_ && !ready_.empty() && Clock::now() > delivered_ + delivery_interval / 2;
    const bool is_full =
        is_behind || waiting_bytes_ > std::min(resources_.memory_bytes,
                                               waiting_bytes_per_thread * (threads_ + 1));
    const bool can_deliver = !is_delivering_ && !ready_.empty();
    // When all that waits is behind the first file, only reading that one makes room.
    const bool can_read =
        !readable_.empty() && (!is_full || (ready_.empty() && !is_delivering_ &&
                                            readable_.begin()->second == &files_.front()));
    const bool can_walk = !is_walking_ && !has_walked_ && !is_full;

    const bool are_clips = heard_s_ - delivered_s_ < delivery_s_per_thread * threads_;
    const std::size_t due_bytes =
        threads_ * (are_clips ? clip_delivery_bytes_per_thread : delivery_bytes_per_thread);
    const bool is_due =
        is_full || waiting_bytes_ > due_bytes || Clock::now() > delivered_ + delivery_interval;
    if (can_deliver && is_due) return deliver();
    if (can_walk && readable_.size() + 1 < threads_) return walk();
    if (can_read && unheard_.size() < (threads_ + 1) / 2) return read();
    if (!unheard_.empty()) return hear_next();
    if (can_walk && readable_.empty()) return walk();
    return can_deliver ? deliver() : graph::Task();
  }

 private:
  struct Slot {
    Piece piece;
    bool is_ready = false;
  };
  struct File {
    std::size_t position = 0;
    std::shared_ptr<Recording> recording;
    audio::Source source;
    std::unique_ptr<StretchReader> reader;
    std::int64_t next_stretch = 0;
    std::deque<Slot> slots;
    bool is_closed = false;  ///< Its last slot is the piece that ends it.
    std::string failure;     ///< The first in the file's order. No stretch after it is passed on.
  };
  struct Unheard {
    Slot* slot = nullptr;
    std::shared_ptr<RawStretch> raw;
  };

  Recording recording_of(const audio::Entry& entry) const {
    return {entry.kind == Kind::failed ? Kind::audio : entry.kind, entry.source.path,
            locate_(entry.source.path), entry.source.channel, entry.stamp};
  }

  graph::Task walk() {
    is_walking_ = true;
    return [this] {
      const graph::Span span(*resources_.observer, "(walk)");
      const auto wanted = [&](const audio::Entry& entry) {
        return hooks_.first_needed(recording_of(entry)).has_value();
      };
      std::vector<audio::Entry> entries;
      bool is_end = false;
      while (entries.size() < most_entries_per_walk) {
        auto entry = walker_.next(wanted);
        is_end = !entry;
        if (is_end || entries.emplace_back(std::move(*entry)).kind == Kind::audio) break;
      }
      return [this, entries, is_end] {
        is_walking_ = false;
        has_walked_ = is_end;
        for (const audio::Entry& entry : entries) add(entry);
        gather();
      };
    };
  }

  void add(const audio::Entry& entry) {
    File& file = files_.emplace_back();
    file.position = walked_++;
    file.recording = std::make_shared<Recording>(recording_of(entry));
    if (entry.kind != Kind::audio)
      return close(file, entry.kind == Kind::failed ? entry.cause : "");
    file.source = entry.source;
    readable_[file.position] = &file;
  }

  void close(File& file, const std::string& failure) {
    file.reader.reset();
    file.is_closed = true;
    file.slots.push_back({{file.recording, {}, failure}, true});
    waiting_bytes_ += bytes_of_piece(file.slots.back().piece);
  }

  /// Nothing when the recording turns out to have been searched already.
  std::shared_ptr<RawStretch> read_stretch(File& file) const {
    if (!file.reader) {
      file.reader = std::make_unique<StretchReader>(std::exchange(file.source, {}), printer_,
                                                    resources_.cache);
      file.recording->content = file.reader->content();
      const auto first = hooks_.first_needed(*file.recording);
      if (!first) return nullptr;
      file.next_stretch = *first;
    }
    return std::make_shared<RawStretch>(file.reader->read(file.next_stretch++));
  }

  graph::Task read() {
    File* file = readable_.extract(readable_.begin()).mapped();
    return [this, file] {
      const graph::Span span(*resources_.observer, "(read)");
      std::shared_ptr<RawStretch> raw;
      const std::string failure = graph::failure_of([&] { raw = read_stretch(*file); });
      return [this, file, raw, failure] {
        if (raw) unheard_.push_back({&file->slots.emplace_back(Slot{{file->recording}}), raw});
        if (raw && !raw->stretch.is_last) {
          readable_[file->position] = file;
        } else {
          close(*file, failure);
        }
        gather();
      };
    };
  }

  graph::Task hear_next() {
    const Unheard next = unheard_.front();
    unheard_.pop_front();
    return [this, next] {
      Piece& piece = next.slot->piece;
      piece.failure = graph::failure_of([&] { piece.stretch = hear(*next.raw, printer_); });
      if (piece.stretch) next.raw->keep(*piece.stretch);
      return [this, slot = next.slot] {
        slot->is_ready = true;
        waiting_bytes_ += bytes_of_piece(slot->piece);
        if (slot->piece.stretch) heard_s_ += slot->piece.stretch->seconds;
        resources_.observer->progress("minutes of audio", static_cast<std::size_t>(heard_s_ / 60),
                                      0);
        gather();
      };
    };
  }

  /// Moves the pieces that are next in order to `ready_`.
  void gather() {
    while (!files_.empty() && !files_.front().slots.empty() && files_.front().slots[0].is_ready) {
      File& file = files_.front();
      Piece piece = std::move(file.slots[0].piece);
      const bool is_end = file.slots.size() == 1 && file.is_closed;
      file.slots.pop_front();
      if (file.failure.empty()) file.failure = piece.failure;
      if (is_end) {
        piece.failure = file.failure;
        files_.pop_front();
      } else if (!file.failure.empty()) {
        waiting_bytes_ -= bytes_of_piece(piece);
        continue;
      }
      ready_.push_back(std::move(piece));
    }
  }

  graph::Task deliver() {
    is_delivering_ = true;
    delivered_s_ = heard_s_;
    delivered_ = Clock::now();
    const auto pieces = std::make_shared<std::vector<Piece>>(std::exchange(ready_, {}));
    return [this, pieces] {
      std::size_t bytes = 0;
      for (const Piece& piece : *pieces) bytes += bytes_of_piece(piece);
      hooks_.take(std::move(*pieces));
      return [this, bytes] {
        is_delivering_ = false;
        delivered_ = Clock::now();
        waiting_bytes_ -= bytes;
      };
    };
  }

  const speakers::Printer& printer_;
  const graph::Resources& resources_;
  const SurveyHooks& hooks_;
  const speakers::Locator locate_;
  const std::size_t threads_ = graph::thread_count();
  audio::Walker walker_;
  std::deque<File> files_;  ///< In the walk's order, until all their pieces are ready.
  std::map<std::size_t, File*> readable_;  ///< By position; nobody is reading them.
  std::deque<Unheard> unheard_;
  std::vector<Piece> ready_;
  std::size_t walked_ = 0;
  std::size_t waiting_bytes_ = 0;  ///< Of the pieces that are heard, until they have been taken.
  double heard_s_ = 0;
  double delivered_s_ = 0;  ///< What had been heard when the last delivery began.
  bool is_walking_ = false;
  bool has_walked_ = false;
  bool is_delivering_ = false;
  Clock::time_point delivered_ = Clock::now();  ///< When the last delivery began, or ended.
};

}  // namespace

void survey(const std::vector<std::string>& paths, const speakers::Printer& printer,
            const graph::Resources& resources, const SurveyHooks& hooks) {
  Survey state(paths, printer, resources, hooks);
  graph::run_tasks([&] { return state.next(); });
}

}  // namespace earmark::scan
