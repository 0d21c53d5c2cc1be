#include "nodes/audio/channel_reader.hpp"

#include <algorithm>
#include <utility>

#include "nodes/numeric/parallel.hpp"

namespace earmark::audio {
namespace {

/// A branch starts this early, so that its resampler has settled. Whole seconds keep its phase.
constexpr std::size_t lead_s = 1;
constexpr std::size_t overlaps_per_s = 4;
/// Damage puts every later branch out of step.
constexpr int most_misses = 4;

enum class Join { fits, silent, differs };

/// Two decoders in step agree to far better than 60 dB, even for a lossy form.
Join join_of(const Channels& before, std::size_t before_at, const Channels& after,
             std::size_t after_at, std::size_t overlap) {
  double power = 0;
  double error = 0;
  for (std::size_t channel = 0; channel < before.size(); ++channel) {
    for (std::size_t i = 0; i < overlap; ++i) {
      const double sample = before[channel][before_at + i];
      const double difference = after[channel][after_at + i] - sample;
      power += sample * sample;
      error += difference * difference;
    }
  }
  if (power < 1e-12) return Join::silent;
  return error <= 1e-6 * power ? Join::fits : Join::differs;
}

}  // namespace

ChannelReader::ChannelReader(const Source& source, Rate rate)
    : chunk_(chunk_s * rate.hz),
      lead_(lead_s * rate.hz),
      overlap_(rate.hz / overlaps_per_s),
      trunk_(std::make_shared<SerialReader>(source, rate)),
      reader_(trunk_),
      left_in_chunk_(chunk_),
      channels_(trunk_->channels().size()) {}

void ChannelReader::fill(std::size_t count) {
  while (channels_[0].size() <= count && (!reader_->finished() || waiting() > 0)) {
    const std::size_t wanted = count + 1 - channels_[0].size();
    if (left_in_chunk_ == 0) start_chunk(wanted);
    decode(std::min(wanted, left_in_chunk_));
    take(std::min({wanted, left_in_chunk_, waiting()}));
    // The last chunk may have ended before earlier ones were read.
    if (branches_taken_ > 0 && reader_->finished() && waiting() == 0) reader_->check_unchanged();
  }
}

void ChannelReader::decode(std::size_t count) {
  if (waiting() < count) {
    for (std::vector<float>& channel : reader_->channels()) {
      channel.erase(channel.begin(), channel.begin() + static_cast<std::ptrdiff_t>(taken_));
    }
    taken_ = 0;
    reader_->fill(count - 1);
  }
  for (const std::string& remark : reader_->remarks()) add_once(remarks_, remark);
}

void ChannelReader::take(std::size_t count) {
  Channels& decoded = reader_->channels();
  left_in_chunk_ -= count;
  if (channels_[0].empty() && count == decoded[0].size()) return channels_.swap(decoded);
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    const float* first = decoded[i].data() + taken_;
    channels_[i].insert(channels_[i].end(), first, first + count);
  }
  taken_ += count;
}

void ChannelReader::start_chunk(std::size_t wanted) {
  left_in_chunk_ = chunk_;
  ++chunk_number_;
  decode(overlap_);
  if (reader_->finished()) return;
  const bool is_bulk = wanted > 8 * chunk_;
  if (ahead_.empty()) {
    // Where branches would give the very same samples, they are only worth their memory in bulk.
    if (is_bulk || !reader_->only_copies()) read_ahead(is_bulk ? 4 : 2);
    make_room(std::max<std::size_t>(ahead_.size(), 1) * chunk_, wanted);
    if (ahead_.empty()) return;
  }
  std::shared_ptr<SerialReader> chunk = std::move(ahead_.front());
  ahead_.pop_front();

  const Join join = chunk ? join_of(reader_->channels(), taken_, chunk->channels(), lead_, overlap_)
                          : Join::differs;
  // Silence cannot show that two are in step, but a decoder that knows what is left must be.
  if (join == Join::fits || (join == Join::silent && reader_->samples_left() > 0)) {
    spare_.push_back(std::exchange(reader_->channels(), Channels(channels_.size())));
    reader_ = std::move(chunk);
    taken_ = lead_;
    misses_ = 0;
    ++branches_taken_;
  } else if (join == Join::differs && ++misses_ == most_misses) {
    can_branch_ = false;
    ahead_.clear();
  }
}

void ChannelReader::read_ahead(std::size_t chunks_per_core) {
  // The long recordings that are open share the cores, which bounds what they all hold.
  static const auto cores = std::make_shared<char>();
  claim_on_cores_ = cores;
  const std::size_t share = (graph::thread_count() - 1) / (cores.use_count() - 1) + 1;
  while (can_branch_ && ahead_.size() < (share > 1 ? chunks_per_core * share : 1)) {
    std::shared_ptr<SerialReader> chunk =
        trunk_->branch((chunk_number_ + ahead_.size()) * chunk_s - lead_s);
    can_branch_ = chunk != nullptr;
    if (!chunk) break;
    if (!spare_.empty()) {
      chunk->channels() = std::move(spare_.back());
      spare_.pop_back();
      for (std::vector<float>& channel : chunk->channels()) channel.clear();
    }
    ahead_.push_back(std::move(chunk));
  }
  spare_.clear();

  graph::for_each_block(ahead_.size(), 1, [&](std::size_t i, std::size_t) {
    try {
      ahead_[i]->fill(lead_ + chunk_ + overlap_);
      if (ahead_[i]->channels()[0].size() >= lead_ + overlap_) return;
    } catch (const std::runtime_error&) {
      // If the fault is the recording's, the chunk before this one meets it in its turn.
    }
    ahead_[i] = nullptr;
  });
}

void ChannelReader::make_room(std::size_t soon, std::size_t wanted) {
  const std::size_t size = channels_[0].size();
  // Growing by doubling copies every sample again, so it is only for a length that is not known.
  const std::size_t left = reader_->samples_left();
  const std::size_t room = std::min(wanted, left > 0 ? waiting() + left + lead_ : size + 2 * soon);
  const std::size_t ready = size + std::min(soon, room);
  for (std::vector<float>& channel : channels_) numeric::make_room(channel, ready, size + room);
}

}  // namespace earmark::audio
