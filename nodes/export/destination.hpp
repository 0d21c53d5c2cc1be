#pragma once

#include <array>
#include <optional>
#include <string>

#include "graph/files.hpp"

namespace earmark::exports {

struct Format {
  enum class Kind { rttm, segments, audacity, ark, npy, htk, tsv, json, srt, vtt };

  Kind kind{};
  std::string_view name;
  std::string_view value_name;  ///< The port name of what it holds.
  std::string_view ending;      ///< Of a file's name.
  bool is_file_per_key = false;
};

/// The first format for a value is its default.
inline constexpr std::array<Format, 10> formats{{
    {Format::Kind::rttm, "rttm", "speech", ".rttm"},
    {Format::Kind::segments, "segments", "speech", "segments"},
    {Format::Kind::audacity, "audacity", "speech", ".txt", true},
    {Format::Kind::ark, "ark", "features", ".ark"},
    {Format::Kind::npy, "npy", "features", ".npy", true},
    {Format::Kind::htk, "htk", "features", ".htk", true},
    {Format::Kind::ark, "ark", "embedding", ".ark"},
    {Format::Kind::npy, "npy", "embedding", ".npy", true},
    {Format::Kind::ark, "ark", "voice", ".ark"},
    {Format::Kind::npy, "npy", "voice", ".npy", true},
}};

struct ExportOptions {
  Format format;
  std::string out = "-";  ///< A folder for a format with a file per key, unless it ends like one.
  std::string scp;        ///< An archive's index; by default beside it.
  bool force = false;     ///< Whether to replace files that the user did not name.
};

/// Where each key's bytes go: one file, which appears at commit(), or a folder of files.
class Destination {
 public:
  explicit Destination(ExportOptions options);

  /// Returns why this key alone could not be written, or nothing. Throws what would stop any key.
  std::string write(const std::string& key, std::string_view bytes);
  void commit();

 private:
  void open_index();
  std::string write_in_folder(const std::string& key, std::string_view bytes) const;

  ExportOptions options_;
  std::optional<graph::OutputFile> file_;
  std::optional<graph::OutputFile> index_;
  std::string archive_path_;
  std::size_t size_ = 0;
  std::string first_key_;
};

}  // namespace earmark::exports
