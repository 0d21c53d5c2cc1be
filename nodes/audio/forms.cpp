#include "nodes/audio/forms.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "nodes/audio/blob.hpp"

namespace earmark::audio {
namespace {

/// `pattern` at `offset`, where '?' stands for any byte.
struct Signature {
  std::string_view pattern;
  Form form;
  std::size_t offset = 0;

  bool matches(std::string_view head) const {
    return head.size() >= offset + pattern.size() &&
           std::equal(pattern.begin(), pattern.end(), head.begin() + offset,
                      [](char wanted, char found) { return wanted == '?' || wanted == found; });
  }
};

/// The first match decides.
const std::vector<Signature>& signatures() {
  using std::string_view_literals::operator""sv;
  using Kind = Form::Kind;
  const auto unreadable = [](std::string_view refusal) {
    return Form{.kind = Kind::unreadable, .refusal = refusal};
  };
  const Form dictation =
      unreadable("is in a dictaphone's own form, which earmark cannot decode; export it as WAV");
  const Form silk =
      unreadable("is a SILK voice message, which earmark cannot decode; convert it to WAV");
  const Form packed = unreadable("is a 7z or RAR archive, which earmark cannot read; unpack it");
  static const std::vector<Signature> all{
      {"RIFF????WAVE", {Kind::wav}},
      {"RF64????WAVE", {Kind::wav}},
      {"BW64????WAVE", {Kind::wav}},
      {"NIST_1A", {Kind::sphere}},
      {"OggS\0"sv, {Kind::ogg}},
      {"ustar", {Kind::tar}, 257},
      {"ID3\2", {Kind::id3}},
      {"ID3\3", {Kind::id3}},
      {"ID3\4", {Kind::id3}},
      {"fLaC", {Kind::sndfile, "flac"}},
      {"RIFX????WAVE", {Kind::sndfile}},
      {"FORM????AIF", {Kind::sndfile, "aiff"}},
      {".snd\0"sv, {Kind::sndfile, "au"}},
      {"caff\0"sv, {Kind::sndfile, "caf"}},
      {"riff\x2E\x91\xCF\x11", {Kind::sndfile, "w64"}},
      {"Creative Voice File", {Kind::sndfile, "voc"}},
      {"FORM????8SVX", {Kind::sndfile}},
      {"FORM????16SV", {Kind::sndfile}},
      {"dns.", {Kind::sndfile, "", false}},
      {"ftyphei", {}, 4},  // Pictures in the container of MP4.
      {"ftypmif1", {}, 4},
      {"ftypavi", {}, 4},
      {"ftypcrx", {}, 4},
      {"\0???ftyp"sv, {Kind::ffmpeg, "mov"}},
      {"\0???moov"sv, {Kind::ffmpeg, "mov"}},
      {"\0???wide"sv, {Kind::ffmpeg, "mov"}},
      {"mdat", {Kind::ffmpeg, "mov", false}, 4},
      {"\x1A\x45\xDF\xA3", {Kind::ffmpeg, "matroska"}},
      {"#!AMR", {Kind::ffmpeg, "amr"}},
      {"RIFF????AVI ", {Kind::ffmpeg, "avi"}},
      {"\x30\x26\xB2\x75\x8E\x66", {Kind::ffmpeg, "asf"}},
      {"FLV\1", {Kind::ffmpeg, "flv"}},
      {".RMF\0"sv, {Kind::ffmpeg, "rm"}},
      {"\x06\x0E\x2B\x34\x02\x05", {Kind::ffmpeg, "mxf"}},
      {"wvpk", {Kind::ffmpeg, "wv"}},
      {"MAC ?\x0F", {Kind::ffmpeg, "ape"}},
      {"TTA1", {Kind::ffmpeg, "tta"}},
      {"ajkg", {Kind::ffmpeg, "shn"}},
      {"\2dss", {Kind::ffmpeg, "dss"}},
      {"\3dss", {Kind::ffmpeg, "dss"}},
      {"RIFF????QLCM", {Kind::ffmpeg, "qcp"}},
      {"#!iLBC", {Kind::ffmpeg, "ilbc"}},
      {"MPCK", {Kind::ffmpeg, "mpc8"}},
      {"MP+\7", {Kind::ffmpeg, "mpc"}},
      {"tBaK", {Kind::ffmpeg, "tak"}},
      {"DSD \x1C\0"sv, {Kind::ffmpeg, "dsf"}},
      {"ea3\3", {Kind::ffmpeg, "oma"}},
      {"\2ds2", dictation},
      {"\3ds2", dictation},
      {"\3enc", dictation},
      {"MS_VOICE", dictation},
      {"#!SILK", silk},
      {"\2#!SILK", silk},
      {"7z\xBC\xAF\x27\x1C", packed},
      {"Rar!\x1A\7", packed},
      {"\x7F\xFE\x80\1", {Kind::ffmpeg, "dts", false}},
      {"\0\0\1\xBA"sv, {Kind::ffmpeg, "mpeg", false}},
      {"\x0B\x77", {Kind::ffmpeg, "ac3", false}},
      {"\xFF\xF1", {Kind::ffmpeg, "aac", false}},
      {"\xFF\xF9", {Kind::ffmpeg, "aac", false}},
      {"PK\3\4", {Kind::zip}},
      {"PK\5\6", {Kind::zip}},
      {"\x1F\x8B\x08", {Kind::compressed}},
      {"BZh?1AY&SY", {Kind::compressed}},
      {"\xFD\x37zXZ", {Kind::compressed}},
      {"\x28\xB5\x2F\xFD", {Kind::compressed}},
      {"?\x2A\x4D\x18?\0\0\0"sv, {Kind::compressed}},  // A frame to skip, as pzstd starts with.
      {"\x04\x22\x4D\x18", {Kind::compressed}},
  };
  return all;
}

/// The size of the layer II or III frame with this header, or 0.
std::size_t mpeg_frame_bytes(std::uint32_t header) {
  using Rates = std::array<int, 16>;
  constexpr Rates layer2_kbps{0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384};
  constexpr Rates layer3_kbps{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320};
  constexpr Rates low_rate_kbps{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160};
  constexpr std::array<int, 4> rates_hz{44100, 48000, 32000, 0};
  constexpr std::array<int, 4> rate_divisors{4, 0, 2, 1};
  const int divisor = rate_divisors.at(header >> 19 & 3);
  const std::uint32_t layer = 4 - (header >> 17 & 3);
  const int rate_hz = rates_hz.at(header >> 10 & 3);
  if (header >> 21 != 0x7FF || divisor == 0 || rate_hz == 0 || layer < 2 || layer > 3) return 0;
  const Rates& table = divisor > 1 ? low_rate_kbps : layer == 2 ? layer2_kbps : layer3_kbps;
  const int samples = layer == 3 && divisor > 1 ? 576 : 1152;
  const int bytes = samples * 125 * table.at(header >> 12 & 15) / (rate_hz / divisor);
  return bytes == 0 ? 0 : bytes + (header >> 9 & 1);
}

}  // namespace

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::optional<TransportPackets> find_transport_packets(std::string_view head) {
  for (const std::size_t stride : {188, 192, 204}) {
    for (std::size_t first = head.find('G'); first < stride; first = head.find('G', first + 1)) {
      // A capture may start in the middle of a packet. That is more often chance, so it takes more.
      const std::size_t needed = first == 0 || first == 4 ? 8 : 32;
      std::size_t packets = 0;
      for (std::size_t at = first; at + 1 < head.size() && head[at] == 'G' && head[at + 1] != 'G';
           at += stride) {
        if (++packets == needed) return TransportPackets{first, stride};
      }
    }
  }
  return {};
}

Form form_of(std::string_view head) {
  Form found;
  for (const Signature& signature : signatures()) {
    if (!signature.matches(head)) continue;
    if (signature.form.is_certain) return signature.form;
    found = signature.form;
  }
  if (found.kind != Form::Kind::unknown) return found;
  if (find_transport_packets(head)) return {Form::Kind::ffmpeg, "mpegts", false};
  return {find_mpeg_frames(head) ? Form::Kind::mpeg : Form::Kind::unknown, "", false};
}

bool is_recording(const std::string& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent) || std::filesystem::is_empty(path, absent)) {
    return false;
  }
  const Form form = form_of(Slice(Blob::open(path)).read(0, head_bytes));
  // An HTK file of 442 frames starts like an MPEG program stream.
  return (form.kind != Form::Kind::unknown && form.demuxer != "mpeg") ||
         is_audio_extension(extension_of(path));
}

std::optional<std::size_t> find_mpeg_frames(std::string_view bytes) {
  constexpr std::uint32_t constant_bits = 0xFFFF0C00;
  constexpr int frames_needed = 5;
  for (std::size_t start = 0; (start = bytes.find('\xFF', start)) != bytes.npos; ++start) {
    const std::uint64_t first = big_endian(bytes.substr(start, 4));
    int frames = 0;
    for (std::size_t at = start; at + 4 <= bytes.size();) {
      const std::uint32_t header = big_endian(bytes.substr(at, 4));
      const std::size_t size = mpeg_frame_bytes(header);
      if (size == 0 || ((header ^ first) & constant_bits) != 0) break;
      if (++frames == frames_needed) return start;
      at += size;
    }
  }
  return {};
}

std::string extension_of(std::string_view name) {
  const std::size_t dot = name.find_last_of("./");
  if (dot == std::string_view::npos || name[dot] != '.') return "";
  std::string extension(name.substr(dot + 1));
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

bool is_audio_extension(std::string_view extension) {
  return is_among(
             extension,
             {"wav",   "wave",  "rf64",  "w64",   "sph",  "nist", "wv1",  "wv2",  "flac", "mp1",
              "mp2",   "mp3",   "ogg",   "oga",   "opus", "spx",  "aif",  "aiff", "aifc", "au",
              "snd",   "caf",   "voc",   "m4a",   "m4b",  "aac",  "ac3",  "amr",  "awb",  "3gp",
              "3ga",   "wma",   "wv",    "ape",   "shn",  "dss",  "mka",  "webm", "mp4",  "m4v",
              "mov",   "mkv",   "avi",   "wmv",   "asf",  "flv",  "mpg",  "mpeg", "ogv",  "paf",
              "ircam", "ds2",   "dvf",   "msv",   "silk", "qcp",  "eac3", "dts",  "mpc",  "tak",
              "tta",   "dsf",   "oma",   "3g2",   "m2ts", "mxf",  "vob",  "rmvb", "weba", "bwf",
              "wav16", "wav49", "spx16", "spx32", "ilbc", "lbc"}) ||
         is_undecodable_extension(extension) || headerless_form(extension);
}

bool is_undecodable_extension(std::string_view extension) {
  return is_among(extension,
                  {"pcm",     "raw",     "vox",     "g719",    "g721", "g723",   "g723sf",  "g726",
                   "g726-16", "g726-24", "g726-32", "g726-40", "g729", "siren7", "siren14", "l16",
                   "r8",      "r16",     "r24",     "r32",     "aa",   "aax",    "vy4",     "zvr"});
}

bool is_archive_extension(std::string_view extension) {
  return is_among(extension, {"tar", "zip", "tgz", "tbz", "tbz2", "txz", "tzst"});
}

bool is_document_extension(std::string_view extension) {
  return is_among(extension, {"docx", "xlsx", "pptx", "odt", "ods", "odp", "epub", "jar", "npz"});
}

std::optional<Headerless> headerless_form(std::string_view extension) {
  using Coding = Headerless::Coding;
  if (is_among(extension, {"ul", "ulaw", "ulw", "mu", "mulaw", "pcmu"})) return {{Coding::mu_law}};
  if (is_among(extension, {"al", "alaw", "alw", "pcma"})) return {{Coding::a_law}};
  if (is_among(extension, {"sln", "slin"})) return {{Coding::linear}};
  if (extension == "sln44") return {{Coding::linear, 44100}};
  if (is_among(extension, {"sln12", "sln16", "sln24", "sln32", "sln48", "sln96", "sln192"})) {
    return {{Coding::linear, 1000 * std::stoi(std::string(extension.substr(3)))}};
  }
  if (extension == "gsm") return {{Coding::gsm}};
  if (extension == "g722") return {{Coding::g722, 16000}};
  return {};
}

}  // namespace earmark::audio
