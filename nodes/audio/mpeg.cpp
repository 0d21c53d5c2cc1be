// libmpg123 is used directly: through libsndfile it prints to standard error, and stops at a
// length that is only a guess.

#include <fmt/core.h>
#include <mpg123.h>

#include <algorithm>
#include <array>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/forms.hpp"

namespace earmark::audio {
namespace {

class MpegDecoder : public Decoder {
 public:
  explicit MpegDecoder(const Slice& stream) : whole_(stream), stream_(stream) {
    check(handle_ ? MPG123_OK : MPG123_OUT_OF_MEM);
    check(
        mpg123_param(handle(), MPG123_FLAGS, MPG123_QUIET | MPG123_GAPLESS | MPG123_SKIP_ID3V2, 0));
    check(mpg123_param(handle(), MPG123_RESYNC_LIMIT, -1, 0));
    check(mpg123_format_none(handle()));
    check(mpg123_format2(handle(), 0, MPG123_MONO | MPG123_STEREO, MPG123_ENC_FLOAT_32));
    if (!start(whole_)) throw std::runtime_error("has no whole frame of MPEG audio");
    format_ = parsed_format_;
  }

  std::size_t read(std::span<float> out) override {
    while (ready_.empty()) {
      if (!is_parsed_ && !parse_frame() && !resume()) return 0;
      is_parsed_ = false;
      unsigned char* audio = nullptr;
      std::size_t bytes = 0;
      check(mpg123_framebyframe_decode(handle(), nullptr, &audio, &bytes));
      ready_ = {reinterpret_cast<const float*>(audio), bytes / sizeof(float)};
      format_ = parsed_format_;
    }
    const std::size_t frames = std::min(out.size(), ready_.size()) / format_.channels;
    std::copy_n(ready_.begin(), frames * format_.channels, out.begin());
    ready_ = ready_.subspan(frames * format_.channels);
    return frames;
  }

  /// Passes over frames without decoding them, but for a run-up that refills the bit reservoir.
  std::uint64_t seek(std::uint64_t frame) override {
    while (position() + run_up < frame) {
      if (parse_frame()) continue;
      start(whole_);  // Past a break in the frames, only decoding tells the position.
      break;
    }
    return position();
  }

  /// One scout passes over all the frames, and tells each branch where its own begin.
  Branches branches() const override {
    return [whole = whole_,
            scout = std::shared_ptr<MpegDecoder>()](std::uint64_t frame) mutable -> DecoderPointer {
      if (!scout) scout = std::make_shared<MpegDecoder>(whole);
      if (scout->seek(frame) + run_up < frame) return nullptr;
      auto branch = std::make_unique<MpegDecoder>(whole);
      return branch->jump_to(*scout) ? std::move(branch) : nullptr;
    };
  }

 private:
  static constexpr std::uint64_t longest_frame = 1152;
  static constexpr std::uint64_t run_up = 40 * longest_frame;

  mpg123_handle* handle() const { return handle_.get(); }
  std::uint64_t position() const { return mpg123_tell(handle()); }

  /// libmpg123 seeks by an index, here of two frames, and so still trims the encoder's padding.
  /// It starts to read a few frames before the place that it is asked for.
  bool jump_to(const MpegDecoder& scout) {
    std::array offsets{mpg123_framepos(handle()), mpg123_framepos(scout.handle())};
    const off_t step = mpg123_tellframe(scout.handle());
    const auto place = static_cast<off_t>(scout.position() + 8 * longest_frame);
    off_t next_byte = 0;
    if (mpg123_set_index(handle(), offsets.data(), step, offsets.size()) != MPG123_OK ||
        mpg123_feedseek(handle(), place, SEEK_SET, &next_byte) < 0) {
      return false;
    }
    unfed_ = stream_of(whole_.part(next_byte));
    is_parsed_ = false;
    frame_end_ = 0;
    return true;
  }

  static void check(int code) {
    if (code == MPG123_OK) return;
    throw std::runtime_error(
        fmt::format("its MPEG audio is damaged: {}", mpg123_plain_strerror(code)));
  }

  /// Begins a run of frames, and parses the first.
  bool start(const Slice& run) {
    stream_ = run;
    unfed_ = stream_of(run);
    frame_end_ = 0;
    check(mpg123_open_feed(handle()));
    if (!parse_frame()) return false;
    long rate_hz = 0;
    int channels = 0;
    check(mpg123_getformat(handle(), &rate_hz, &channels, nullptr));
    parsed_format_ = checked_format(static_cast<double>(rate_hz), channels);
    stated_frames_ = mpg123_length(handle());  // Known only from a Xing or Info frame.
    return true;
  }

  /// False at the end of the run: frames of one format, with nothing between them.
  bool parse_frame() {
    is_parsed_ = false;
    int code = MPG123_OK;
    while ((code = mpg123_framebyframe_next(handle())) == MPG123_NEED_MORE) {
      std::array<char, 1 << 14> block;
      const std::size_t count = unfed_(block);
      if (count == 0) return false;
      check(mpg123_feed(handle(), reinterpret_cast<unsigned char*>(block.data()), count));
    }
    if (code != MPG123_OK && code != MPG123_NEW_FORMAT) return false;
    const std::uint64_t offset = mpg123_framepos(handle());
    if (frame_end_ != 0 && (offset != frame_end_ || code == MPG123_NEW_FORMAT)) return false;
    std::size_t body_bytes = 0;
    check(mpg123_framedata(handle(), nullptr, nullptr, &body_bytes));
    frame_end_ = offset + 4 + body_bytes;
    last_frame_position_ = mpg123_tell(handle());
    return is_parsed_ = true;
  }

  /// Finds the next run, after damage or where files were joined. libmpg123's own search takes
  /// chance bytes for frames.
  bool resume() {
    constexpr std::size_t step = 1 << 16;
    const Slice rest = stream_.part(std::max<std::uint64_t>(frame_end_, 1));
    const std::string gap = rest.read(0, 3);
    const bool is_tag = gap == "ID3" || gap == "TAG" || gap == "APE" || gap == "LYR";
    for (std::uint64_t from = 0; from < rest.size; from += step) {
      const auto found = find_mpeg_frames(rest.read(from, step + head_bytes));
      if (!found) continue;
      if (!is_tag && from + *found > 0) remark(partly_damaged);
      if (start(rest.part(from + *found))) return true;
      remark(partly_damaged);
      return false;
    }
    // A cut frame starts with a sync byte.
    if (last_frame_position_ + 3 * 1152L < stated_frames_ || gap.starts_with('\xFF'))
      remark(cut_short);
    return false;
  }

  Slice whole_;
  Slice stream_;  ///< From the start of the current run.
  ByteStream unfed_;
  std::unique_ptr<mpg123_handle, void (*)(mpg123_handle*)> handle_{mpg123_new(nullptr, nullptr),
                                                                   mpg123_delete};
  Format parsed_format_;
  bool is_parsed_ = false;  ///< A frame waits to be decoded.
  std::span<const float> ready_;
  std::uint64_t frame_end_ = 0;
  std::int64_t last_frame_position_ = 0;
  std::int64_t stated_frames_ = 0;
};

}  // namespace

DecoderPointer open_mpeg(const Slice& stream) { return std::make_unique<MpegDecoder>(stream); }

}  // namespace earmark::audio
