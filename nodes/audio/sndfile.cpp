#include <fmt/core.h>
#include <sndfile.h>

#include <array>
#include <cstdio>
#include <mutex>
#include <shared_mutex>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/containers.hpp"
#include "nodes/audio/ffmpeg.hpp"

namespace earmark::audio {
namespace {

struct SndfileRefusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Cursor& cursor_at(void* pointer) { return *static_cast<Cursor*>(pointer); }

class SndfileDecoder : public Decoder {
 public:
  SndfileDecoder(const Slice& file, const SF_INFO& headerless) : bytes_(file), cursor_(file) {
    // The cause of a failed open is global, so a failure is repeated with no other thread opening.
    static std::shared_mutex opening;
    if (const std::shared_lock shared(opening); try_open(headerless)) return;
    const std::lock_guard alone(opening);
    if (try_open(headerless)) return;
    if (sf_error(nullptr) == SF_ERR_UNRECOGNISED_FORMAT) {
      throw SndfileRefusal(std::string(not_audio));
    }
    throw SndfileRefusal(fmt::format("cannot be decoded: {}", sf_strerror(nullptr)));
  }

  std::size_t read(std::span<float> out) override {
    const sf_count_t frames =
        sf_readf_float(file_.get(), out.data(), std::ssize(out) / format_.channels);
    cursor_.rethrow();
    position_ += frames;
    had_error_ |= sf_error(file_.get()) != SF_ERR_NO_ERROR;
    if (had_error_ && !is_flac()) remark(partly_damaged);
    if (frames == 0) remark_on_end();
    return frames;
  }

  std::uint64_t seek(std::uint64_t frame) override {
    if (!can_seek()) return 0;
    // A lossy decoder needs a run-up.
    const sf_count_t target =
        std::min(static_cast<sf_count_t>(frame), info_.frames) - format_.rate_hz;
    if (target <= 0) return 0;
    if (sf_seek(file_.get(), target, SEEK_SET) == target) return position_ = target;
    // A failed seek, as in a file cut short, leaves the decoder unusable.
    if (!try_open({})) throw std::runtime_error("cannot be opened a second time");
    return 0;
  }

  Branches branches() const override {
    if (!can_seek() || (info_.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_RAW) return {};
    return [bytes = bytes_, frames = info_.frames](std::uint64_t frame) -> DecoderPointer {
      if (static_cast<sf_count_t>(frame) >= frames) return nullptr;
      return std::make_unique<SndfileDecoder>(bytes, SF_INFO{});
    };
  }

 private:
  bool can_seek() const { return info_.seekable != 0 && info_.frames != SF_COUNT_MAX; }
  bool is_flac() const { return (info_.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC; }

  void remark_on_end() {
    const bool is_short = info_.frames == SF_COUNT_MAX ? had_error_ : position_ < info_.frames;
    if (!is_flac()) {
      if (is_short) remark(partly_damaged);
      return;
    }
    // FLAC decoding stops at the first fault, and at the end of the first of joined files.
    const std::int64_t left = cursor_.size() - cursor_.position();
    if (left <= 4096 && !is_short) return;
    const auto joined = static_cast<std::int64_t>(joined_flac(bytes_).size);
    if (left - joined > (is_short ? 0 : 4096)) {
      remark(fmt::format("damaged: what follows {:.1f} s could not be decoded",
                         static_cast<double>(position_) / format_.rate_hz));
    } else if (is_short && (joined == 0 || info_.frames != SF_COUNT_MAX)) {
      remark(cut_short);
    }
  }

  bool try_open(const SF_INFO& headerless) {
    static SF_VIRTUAL_IO io{
        [](void* cursor) { return cursor_at(cursor).size(); },
        [](sf_count_t to, int whence, void* cursor) { return cursor_at(cursor).seek(to, whence); },
        [](void* out, sf_count_t count, void* cursor) -> sf_count_t {
          return cursor_at(cursor).read({static_cast<char*>(out), static_cast<std::size_t>(count)});
        },
        nullptr, [](void* cursor) { return cursor_at(cursor).position(); }};
    file_.reset();
    cursor_.seek(0, SEEK_SET);
    info_ = headerless;
    file_.reset(sf_open_virtual(&io, SFM_READ, &info_, &cursor_));
    cursor_.rethrow();
    if (!file_) return false;
    format_ = checked_format(info_.samplerate, info_.channels);
    if ((info_.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG) format_.centre = 1;
    if (header_promises_more()) remark(cut_short);
    return true;
  }

  /// libsndfile corrects a size that runs past the file's end, and says so only in its log.
  bool header_promises_more() const {
    std::array<char, 2048> text{};
    sf_command(file_.get(), SFC_GET_LOG_INFO, text.data(), text.size() - 1);
    const std::string_view log = text.data();
    for (const std::string_view field : {"SSND", "Data Size", "riff", "RIFX", "data"}) {
      const std::size_t found = log.find(fmt::format("{} ", field));
      long long stated = 0;
      long long present = 0;
      if (found != std::string_view::npos &&
          std::sscanf(&log[found + field.size()], " : %lld (should be %lld", &stated, &present) ==
              2 &&
          stated > present + 1 && stated < 0x7F000000) {
        return true;
      }
    }
    return false;
  }

  Slice bytes_;
  Cursor cursor_;
  SF_INFO info_{};
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_{nullptr, sf_close};
  sf_count_t position_ = 0;
  bool had_error_ = false;
};

}  // namespace

DecoderPointer open_sndfile(const Slice& file, std::string_view demuxer) {
  try {
    return std::make_unique<SndfileDecoder>(file, SF_INFO{});
  } catch (const SndfileRefusal&) {
    if (demuxer.empty()) throw;
    return open_ffmpeg({file, std::string(demuxer)});
  }
}

DecoderPointer open_headerless_gsm(const Slice& file) {
  constexpr std::size_t frame_bytes = 33;
  if ((static_cast<std::uint8_t>(file.read(0, 1)[0]) >> 4) != 0xD) {
    throw std::runtime_error("is named as GSM 06.10 audio, but does not start with a GSM frame");
  }
  auto decoder = std::make_unique<SndfileDecoder>(
      file.part(0, file.size - file.size % frame_bytes),
      SF_INFO{.samplerate = 8000, .channels = 1, .format = SF_FORMAT_RAW | SF_FORMAT_GSM610});
  if (file.size % frame_bytes != 0) decoder->remark(cut_short);
  return decoder;
}

}  // namespace earmark::audio
