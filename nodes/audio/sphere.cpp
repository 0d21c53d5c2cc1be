// A SPHERE file is "NIST_1A", the header's size, lines of `name -type value`, "end_head", padding
// and the samples. A field that the samples' meaning depends on is never guessed.

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <stdexcept>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/pcm.hpp"

namespace earmark::audio {
namespace {

constexpr std::size_t max_sphere_header_bytes = 1 << 20;
constexpr std::string_view sphere_mark = "NIST_1A\n";

/// Removes and returns the text up to the first of `stops`, without blanks round it.
std::string_view take_until(std::string_view& text, std::string_view stops) {
  constexpr std::string_view blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken.substr(0, taken.find_last_not_of(blanks) + 1);
}

class SphereHeader {
 public:
  explicit SphereHeader(const Slice& file) {
    const std::string start = file.read(0, 32);
    std::string_view rest = start;
    take_until(rest, "\n");
    const std::string_view stated = take_until(rest, "\n");
    std::from_chars(stated.data(), stated.data() + stated.size(), size_);
    if (size_ < 16 || size_ > max_sphere_header_bytes) {
      throw std::runtime_error("its SPHERE header does not give a size from 16 bytes to 1 MiB");
    }
    if (size_ > file.size) throw std::runtime_error("is cut short inside its SPHERE header");

    std::string text = file.read(0, size_);
    for (char& c : text) {  // Values reach messages, so only printable ones are kept.
      if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
      if ((c < ' ' || c > '~') && c != '\n') c = ' ';
    }
    for (rest = text; !rest.empty();) {
      std::string_view line = take_until(rest, "\n");
      const std::string name(take_until(line, " "));
      if (name == "end_head") return;
      take_until(line, " ");
      fields_[name] = take_until(line, ";").substr(0, 80);
    }
    throw std::runtime_error("its SPHERE header has no end_head");
  }

  std::size_t size() const { return size_; }

  std::string text(const char* name) const {
    const auto found = fields_.find(name);
    return found == fields_.end() ? "" : found->second;
  }

  std::optional<double> number(const char* name, bool whole = true) const {
    const std::string value = text(name);
    if (value.empty()) return {};
    double parsed = -1;
    const char* end = value.data() + value.size();
    if (std::from_chars(value.data(), end, parsed).ptr != end || !(parsed >= 0 && parsed < 1e15) ||
        (whole && parsed != static_cast<double>(static_cast<std::int64_t>(parsed)))) {
      refuse(name);
    }
    return parsed;
  }

  /// For a field that is missing, or whose value cannot be used.
  [[noreturn]] void refuse(const char* name) const {
    if (text(name).empty()) {
      throw std::runtime_error(
          fmt::format("its SPHERE header has no {}; add the field to the header", name));
    }
    throw std::runtime_error(
        fmt::format("its SPHERE header has {} '{}', which earmark cannot use", name, text(name)));
  }

 private:
  std::size_t size_ = 0;
  std::map<std::string, std::string> fields_;
};

Format sphere_format(const SphereHeader& header) {
  const auto rate_hz = header.number("sample_rate", false);
  if (!rate_hz) header.refuse("sample_rate");
  const auto channels = header.number("channel_count");
  if (!channels) header.refuse("channel_count");
  return checked_format(*rate_hz, static_cast<std::int64_t>(*channels));
}

Encoding sphere_encoding(const SphereHeader& header) {
  const std::string order = header.text("sample_byte_format");
  std::string coding = header.text("sample_coding");
  if (coding.empty() && order.ends_with("law")) coding = order;
  const auto stated_bytes = header.number("sample_n_bytes");

  const bool is_mu_law = coding == "ulaw" || coding == "mu-law" || coding == "mulaw";
  if (is_mu_law || coding == "alaw" || coding == "a-law") {
    if (stated_bytes.value_or(1) != 1) header.refuse("sample_n_bytes");
    return {is_mu_law ? Encoding::Kind::mu_law : Encoding::Kind::a_law, 1};
  }
  if (!coding.empty() && coding != "pcm") header.refuse("sample_coding");
  const double bytes = stated_bytes.value_or(static_cast<double>(order.size()));
  if (bytes < 1 || bytes > 4) header.refuse("sample_n_bytes");
  const int width = static_cast<int>(bytes);
  if (width == 1) {
    if (coding.empty()) header.refuse("sample_coding");
    return {Encoding::Kind::integer, 1};
  }
  const bool is_big_endian = order == std::string_view("3210").substr(4 - width);
  if (!is_big_endian && order != std::string_view("0123").substr(0, width)) {
    header.refuse("sample_byte_format");
  }
  return {Encoding::Kind::integer, width, is_big_endian};
}

/// Leaves in `file` another SPHERE file that is joined to it, or nothing.
DecoderPointer take_sphere(Slice& file) {
  const SphereHeader header(file);
  const Format format = sphere_format(header);
  if (format.channels > 1 && header.text("channels_interleaved") == "false") {
    header.refuse("channels_interleaved");
  }
  Slice data = file.part(header.size());
  std::optional<std::uint64_t> frames;
  if (const double count = header.number("sample_count").value_or(0); count > 0) {
    frames = static_cast<std::uint64_t>(count);
  }
  if (header.text("sample_coding").find("shorten") != std::string::npos ||
      data.read(0, 4) == "ajkg") {
    file = data.part(data.find(sphere_mark, 0));
    return open_shorten(data.part(0, data.size - file.size), format, frames);
  }

  const Encoding encoding = sphere_encoding(header);
  const std::uint64_t stated = frames ? *frames * format.channels * encoding.bytes : data.size;
  file = data.part(data.find(sphere_mark, stated));
  data.size -= file.size;
  const bool is_stale = data.part(stated).size > max_sphere_padding_bytes;
  DecoderPointer decoder = open_pcm(is_stale ? data : data.part(0, stated), format, encoding);
  if (is_stale) decoder->remark(stale_size);
  // Some corpora count the samples of all channels together.
  if (stated > data.size && stated != data.size * format.channels) decoder->remark(cut_short);
  return decoder;
}

}  // namespace

DecoderPointer open_sphere(const Slice& file) {
  Slice rest = file;
  DecoderPointer first = take_sphere(rest);
  if (rest.size == 0) return first;
  return chain(std::move(first), [rest](double /*played_s*/) mutable {
    return rest.size == 0 ? nullptr : take_sphere(rest);
  });
}

}  // namespace earmark::audio
