// libsndfile stops at the end of an Ogg file's first stream, closes its gaps, and says nothing of a
// missing end. So the pages are read first, and it is given one link of the chain at a time.

#include <algorithm>
#include <cmath>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/ffmpeg.hpp"
#include "nodes/audio/ogg_link.hpp"

namespace earmark::audio {
namespace {

/// Puts silence in a link's gaps. It cannot seek, since libsndfile seeks by the pages' times and
/// reads by the packets' lengths.
class GappedDecoder : public Decoder {
 public:
  GappedDecoder(DecoderPointer packets, OggLink link)
      : packets_(std::move(packets)), link_(std::move(link)) {
    format_ = packets_->format();
  }

  std::size_t read(std::span<float> out) override {
    std::uint64_t frames = out.size() / format_.channels;
    for (; silence_ == 0 && next_gap_ < link_.gaps.size(); ++next_gap_) {
      const Gap& gap = link_.gaps[next_gap_];
      if (frames_in(gap.after_s) > decoded_) {
        frames = std::min(frames, frames_in(gap.after_s) - decoded_);
        break;
      }
      silence_ = frames_in(gaps_s_ + gap.length_s) - frames_in(gaps_s_);
      gaps_s_ += gap.length_s;
    }
    if (silence_ > 0) {
      frames = std::min(frames, silence_);
      std::fill_n(out.begin(), frames * format_.channels, 0.0F);
      silence_ -= frames;
      return frames;
    }
    frames = packets_->read(out.first(frames * format_.channels));
    decoded_ += frames;
    if (frames == 0 && decoded_ < frames_in(link_.decoded_s - 0.5)) remark(partly_damaged);
    return frames;
  }

 private:
  std::uint64_t frames_in(double seconds) const {
    return std::llround(std::max(seconds, 0.0) * format_.rate_hz);
  }

  DecoderPointer packets_;
  OggLink link_;
  std::size_t next_gap_ = 0;
  double gaps_s_ = 0;
  std::uint64_t decoded_ = 0;
  std::uint64_t silence_ = 0;
};

DecoderPointer open_ogg_link(const Slice& file, const OggLink& link, int track) {
  if (!link.is_timed) return open_ffmpeg({file, "ogg", track});
  DecoderPointer packets = open_sndfile(file);
  if (link.gaps.empty()) return packets;
  return std::make_unique<GappedDecoder>(std::move(packets), link);
}

/// Leaves in `file` the links that follow.
DecoderPointer take_ogg_link(Slice& file, int track, int tracks) {
  if (file.size == 0) return nullptr;
  const OggLink link = first_ogg_link(file);
  DecoderPointer decoder = open_track(track, link.audio_streams, [&](int number) {
    return open_ogg_link(file.part(0, link.size), link, number);
  });
  if (!link.has_end) decoder->remark(cut_short);
  if (link.has_hole) decoder->remark("damaged: a part is missing, and counts as silence");
  if (link.audio_streams > std::max(tracks, 1)) {
    decoder->remark("a later part has more audio tracks than the first, and those were not read");
  }
  file = file.part(link.size);
  return decoder;
}

}  // namespace

DecoderPointer open_ogg(const Slice& file, int track) {
  const int tracks = count_ogg_tracks(file);
  Slice rest = file;
  DecoderPointer first = take_ogg_link(rest, track, tracks);
  return chain(std::move(first),
               [=](double /*played_s*/) mutable { return take_ogg_link(rest, track, tracks); });
}

}  // namespace earmark::audio
