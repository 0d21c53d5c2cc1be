#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/ffmpeg.hpp"

namespace earmark::audio {
namespace {

constexpr int frames_per_s = 50;

/// ffmpeg drops AMR's silence frames. So it is given the speech frames alone, and the silence is
/// put back here. The frame sizes are those of RFC 4867's storage format.
class AmrDecoder : public Decoder {
 public:
  AmrDecoder(const Slice& file, double lead_s) : is_speech_(std::llround(lead_s * frames_per_s)) {
    const bool is_wide = file.read(0, 8) == "#!AMR-WB";
    constexpr std::array<std::size_t, 16> narrow{13, 14, 16, 18, 20, 21, 27, 32,
                                                 6,  7,  6,  6,  1,  1,  1,  1};
    constexpr std::array<std::size_t, 16> wide{18, 24, 33, 37, 41, 47, 51, 59,
                                               61, 6,  1,  1,  1,  1,  1,  1};
    format_ = {is_wide ? 16000 : 8000, 1};
    const std::string magic = is_wide ? "#!AMR-WB\n" : "#!AMR\n";
    Slice rest = file.part(magic.size());
    const ByteStream speech_frames = [&](std::span<char> out) {
      std::size_t kept = 0;
      while (kept == 0 && rest.size > 0) {
        const std::string block = rest.read(0, out.size());
        std::size_t at = 0;
        while (at < block.size()) {
          if (block.compare(at, magic.size(), magic) == 0) {  // Another file is joined on.
            at += magic.size();
            continue;
          }
          const std::size_t type = block[at] >> 3 & 15;
          const std::size_t size = (is_wide ? wide : narrow).at(type);
          if (at + size > block.size()) break;
          is_speech_.push_back(type < (is_wide ? 9U : 8U) && (block[at] & 4) != 0);
          if (is_speech_.back()) kept += block.copy(&out[kept], size, at);
          at += size;
        }
        if (at == 0) remark(cut_short);
        rest = rest.part(at == 0 ? rest.size : at);
      }
      return kept;
    };
    const Slice speech(Blob::spool(stream_of(magic, speech_frames)));
    if (speech.size > magic.size()) speech_ = open_ffmpeg({speech, "amr"});
  }

  std::size_t read(std::span<float> out) override {
    const std::size_t frame_samples = format_.rate_hz / frames_per_s;
    if (position_ == is_speech_.size() * frame_samples) return 0;
    out = out.first(std::min(out.size(), frame_samples - position_ % frame_samples));
    std::size_t count = out.size();
    if (!speech_ || !is_speech_[position_ / frame_samples]) {
      std::fill(out.begin(), out.end(), 0.0F);
    } else if (count = speech_->read(out); count == 0) {
      throw std::runtime_error("ffmpeg cannot decode all of its AMR frames");
    }
    position_ += count;
    return count;
  }

 private:
  std::vector<bool> is_speech_;
  DecoderPointer speech_;
  std::size_t position_ = 0;
};

}  // namespace

DecoderPointer open_amr(const Slice& file) {
  const std::string start = file.read(0, 9);
  if (start.starts_with("#!AMR\n") || start == "#!AMR-WB\n") {
    return std::make_unique<AmrDecoder>(file, 0);
  }
  return open_ffmpeg({file, "amr"});
}

DecoderPointer open_3gp(const Slice& file, int track) {
  const FfmpegTrack wanted{file, "mov", track};
  const auto ffmpeg = run_ffmpeg(wanted, 0, {"-c:a", "copy", "-f", "amr", "pipe:1"});
  const Slice frames(Blob::spool([&](std::span<char> out) { return ffmpeg->read(out); }));
  if (!ffmpeg->wait()) return open_ffmpeg(wanted);
  DecoderPointer decoder = std::make_unique<AmrDecoder>(frames, probe_lead_s(wanted));
  if (!ffmpeg->complaint({"Packet corrupt", "partial file"}).empty()) decoder->remark(cut_short);
  return decoder;
}

}  // namespace earmark::audio
