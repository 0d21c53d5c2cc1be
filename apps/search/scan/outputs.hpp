#pragma once

#include <filesystem>
#include <string>

#include "apps/search/scan/findings.hpp"
#include "graph/files.hpp"

namespace earmark::scan {

struct OutputOptions {
  std::string hits = "-";
  std::string report;              ///< May be empty.
  std::filesystem::path database;  ///< New files are as private as it is.
  bool follows = false;
  std::function<void()> before_writing = [] {};
};

/// Where a scan's hits and its report go. Files appear whole, at each save().
class Outputs {
 public:
  Outputs(OutputOptions options, HitFormat format, graph::Observer& observer);

  Findings& findings() { return findings_; }
  void save();
  /// Whether it is one of these files, which a scan that follows their folder must not chase.
  bool owns(const std::string& path) const;

 private:
  void replace(const std::string& path, std::string_view bytes) const;

  OutputOptions options_;
  graph::OutputFile hits_;
  bool rewrites_hits_;
  Findings findings_;
};

}  // namespace earmark::scan
