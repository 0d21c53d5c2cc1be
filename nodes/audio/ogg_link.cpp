#include "nodes/audio/ogg_link.hpp"

#include <ogg/ogg.h>
#include <opus.h>
#include <vorbis/codec.h>

#include <algorithm>
#include <optional>

#include "nodes/audio/limits.hpp"

namespace earmark::audio {
namespace {

/// A file's pages in turn, without those whose checksum is wrong.
class OggPages {
 public:
  explicit OggPages(const Slice& file) : file_(file) { ogg_sync_init(&sync_); }
  OggPages(const OggPages&) = delete;
  OggPages& operator=(const OggPages&) = delete;
  ~OggPages() { ogg_sync_clear(&sync_); }

  /// Null at the end.
  ogg_page* next() {
    constexpr std::size_t step = 1 << 14;
    has_skipped_ = false;
    for (;;) {
      const long bytes = ogg_sync_pageseek(&sync_, &page_);
      offset_ = end_;
      end_ += std::abs(bytes);
      if (bytes > 0) return &page_;
      has_skipped_ |= bytes < 0;
      if (bytes < 0) continue;
      const std::size_t count = file_.read(fed_, {ogg_sync_buffer(&sync_, step), step});
      ogg_sync_wrote(&sync_, static_cast<long>(count));
      fed_ += count;
      if (count > 0) continue;
      // A page that is cut short may have the next link's start inside it.
      fed_ = end_ = file_.find("OggS", end_ + 1);
      if (end_ == file_.size) return nullptr;
      ogg_sync_reset(&sync_);
      has_skipped_ = true;
    }
  }

  /// Where the last page starts, and whether there were other bytes before it.
  std::uint64_t offset() const { return offset_; }
  bool has_skipped() const { return has_skipped_; }

 private:
  Slice file_;
  ogg_sync_state sync_{};
  ogg_page page_{};
  std::uint64_t fed_ = 0;
  std::uint64_t offset_ = 0;
  std::uint64_t end_ = 0;
  bool has_skipped_ = false;
};

bool starts_audio(const ogg_page& page) {
  const std::string_view body(reinterpret_cast<const char*>(page.body), page.body_len);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"OpusHead", "\1vorbis", "\177FLAC", "Speex   ",
                                              "fLaC"},
      [&](std::string_view mark) { return body.starts_with(mark); });
}

/// Compares the time that a stream's pages state with the audio that its packets hold.
class OggClock {
 public:
  explicit OggClock(int serial) {
    ogg_stream_init(&stream_, serial);
    vorbis_info_init(&vorbis_);
    vorbis_comment_init(&comment_);
  }
  OggClock(const OggClock&) = delete;
  OggClock& operator=(const OggClock&) = delete;
  ~OggClock() {
    vorbis_comment_clear(&comment_);
    vorbis_info_clear(&vorbis_);
    ogg_stream_clear(&stream_);
  }

  void add(ogg_page& page, bool follows_damage, OggLink& link) {
    is_after_loss_ |= follows_damage;
    if (ogg_stream_pagein(&stream_, &page) != 0) return;
    const double before_s = link.decoded_s;
    double last_packet_s = 0;
    ogg_packet packet{};
    while (const int status = ogg_stream_packetout(&stream_, &packet)) {
      // A capture of a broadcast goes from the headers straight to a page in its middle.
      is_after_loss_ |= status < 0 && origin_s_;
      if (status < 0) continue;
      last_packet_s = seconds_of(packet, link);
      link.decoded_s += last_packet_s;
    }
    if (!link.is_timed || link.decoded_s == before_s || ogg_page_granulepos(&page) < 0) return;
    const double stated_s = static_cast<double>(ogg_page_granulepos(&page)) / rate_hz_;
    if (!origin_s_) origin_s_ = is_after_loss_ ? 0 : stated_s - link.decoded_s;
    const double missing_s = stated_s - *origin_s_ - link.decoded_s;
    // The last page states less than it holds, to trim the encoder's padding.
    if (missing_s > max_gap_s || (missing_s < -0.1 && ogg_page_eos(&page) == 0)) {
      link.is_timed = false;
    } else if (missing_s > 0.005) {
      // A writer ends a page once it spans too long a time, so with the packet after a pause.
      const double after_s = is_after_loss_ ? before_s : link.decoded_s - last_packet_s;
      link.gaps.push_back({after_s - skipped_s_, missing_s});
      *origin_s_ += missing_s;
    }
    link.has_hole |= std::exchange(is_after_loss_, false);
  }

 private:
  /// Headers hold no audio, and say how to measure the rest.
  double seconds_of(ogg_packet& packet, OggLink& link) {
    const std::string_view bytes(reinterpret_cast<const char*>(packet.packet), packet.bytes);
    if (++packets_ == 1 && bytes.starts_with("OpusHead") && bytes.size() >= 19) {
      is_opus_ = link.is_timed = true;
      skipped_s_ = static_cast<double>(little_endian(bytes.substr(10, 2))) / rate_hz_;
    }
    if (is_opus_) {
      if (packets_ <= 2) return 0;
      return std::max(
                 opus_packet_get_nb_samples(packet.packet, static_cast<int>(packet.bytes), 48000),
                 0) /
             rate_hz_;
    }
    if (packets_ <= 3) {
      link.is_timed = vorbis_synthesis_headerin(&vorbis_, &comment_, &packet) == 0 && packets_ == 3;
      rate_hz_ = static_cast<double>(vorbis_.rate);
      return 0;
    }
    const long block = link.is_timed ? vorbis_packet_blocksize(&vorbis_, &packet) : 0;
    if (block <= 0) return 0;
    const long before = std::exchange(last_block_, block);
    return before == 0 ? 0 : static_cast<double>(before + block) / 4 / rate_hz_;
  }

  ogg_stream_state stream_{};
  vorbis_info vorbis_{};
  vorbis_comment comment_{};
  bool is_opus_ = false;
  double rate_hz_ = 48000;
  double skipped_s_ = 0;  ///< What an Opus decoder drops at the start.
  std::uint64_t packets_ = 0;
  long last_block_ = 0;
  std::optional<double> origin_s_;  ///< The stated time less the decoded time.
  bool is_after_loss_ = false;
};

}  // namespace

OggLink first_ogg_link(const Slice& file) {
  OggLink link{.size = file.size};
  std::optional<OggClock> clock;
  bool is_past_first_pages = false;
  OggPages pages(file);
  while (ogg_page* page = pages.next()) {
    if (ogg_page_bos(page) == 0) {
      is_past_first_pages = true;
    } else if (is_past_first_pages) {
      link.size = pages.offset();
      break;
    } else {
      link.audio_streams += starts_audio(*page) ? 1 : 0;
      if (++link.streams == 1) clock.emplace(ogg_page_serialno(page));
    }
    link.has_hole |= pages.has_skipped();
    link.has_end = ogg_page_eos(page) != 0;
    if (link.streams == 1) clock->add(*page, pages.has_skipped(), link);
  }
  link.is_timed &= link.streams == 1;
  return link;
}

int count_ogg_tracks(const Slice& file) {
  int count = 0;
  OggPages pages(file);
  for (ogg_page* page = pages.next(); page != nullptr && ogg_page_bos(page) != 0;
       page = pages.next()) {
    count += starts_audio(*page) ? 1 : 0;
  }
  return count;
}

}  // namespace earmark::audio
