#include "nodes/audio/identity.hpp"

#include <filesystem>
#include <map>

#include "graph/hash.hpp"
#include "graph/parallel.hpp"
#include "nodes/audio/content_hash.hpp"

namespace earmark::audio {
namespace {

/// Empty for what cannot be read, or can be read only once.
std::string hash_if_readable(const Source& source) {
  try {
    const bool repeatable = source.is_command || source.bytes || ark_entry_named_by(source.path) ||
                            std::filesystem::is_regular_file(file_path_of(source));
    return repeatable && source.fault.empty() && !source.samples ? content_hash(source) : "";
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace

void identify(std::span<graph::Segment> segments) {
  std::map<std::string, std::size_t> position_of;
  std::vector<Source> files;
  const auto file_of = [&](const Source& source) {
    const auto [entry, is_new] = position_of.try_emplace(source.path, files.size());
    if (is_new) files.push_back(source);
    return entry->second;
  };
  // Speech marks shape training as much as the audio does.
  const auto marks_of = [&](const graph::Segment& segment) {
    return file_of({.path = graph::label(segment.labels, "rttm")});
  };
  for (const graph::Segment& segment : segments) {
    file_of(std::any_cast<const Source&>(segment.source));
    marks_of(segment);
  }

  std::vector<std::string> hashes(files.size());
  graph::for_each_block(files.size(), 1, [&](std::size_t file, std::size_t /*end*/) {
    hashes[file] = hash_if_readable(files[file]);
  });

  for (graph::Segment& segment : segments) {
    const auto& source = std::any_cast<const Source&>(segment.source);
    const std::string& content = hashes[file_of(source)];
    if (content.empty() || !source.fault.empty()) continue;
    // A headerless file's extension says how its bytes are read.
    const std::string extension = std::filesystem::path(source.path).extension();
    segment.identity = graph::hash_of(content, extension, source.channel, source.start_s,
                                      source.end_s, source.omitted_s, hashes[marks_of(segment)]);
  }
}

}  // namespace earmark::audio
