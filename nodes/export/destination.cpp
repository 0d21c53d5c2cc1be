#include "nodes/export/destination.hpp"

#include <unistd.h>

#include <fstream>

#include "graph/error.hpp"

namespace earmark::exports {

namespace fs = std::filesystem;

Destination::Destination(ExportOptions options) : options_(std::move(options)) {
  const std::string& out = options_.out;
  const Format& format = options_.format;
  if (out == "-" && format.value_name != "speech" && isatty(STDOUT_FILENO) != 0) {
    graph::fail("{} is binary; give --out, or pipe it into another program", format.name);
  }
  if (!options_.scp.empty() && (format.kind != Format::Kind::ark || out == "-")) {
    graph::fail("--scp is the index of an archive; give --out FILE.ark too");
  }
  if (format.is_file_per_key && out != "-" &&
      (!out.ends_with(format.ending) || fs::is_directory(out))) {
    std::error_code error;
    fs::create_directories(out, error);
    if (error) graph::fail("cannot make the folder {}: {}", out, error.message());
    return;
  }
  file_.emplace(out);
  const bool is_stream = out == "-" || out.starts_with("/dev/") || fs::is_fifo(out);
  if (format.kind == Format::Kind::ark && !is_stream) open_index();
}

void Destination::open_index() {
  archive_path_ = fs::weakly_canonical(fs::absolute(options_.out));
  if (archive_path_.find('\n') != std::string::npos) {
    graph::fail("an scp file cannot name a path with a line break; choose another --out");
  }
  const bool is_named = !options_.scp.empty();
  const fs::path index =
      is_named ? fs::path(options_.scp) : fs::path(options_.out).replace_extension(".scp");
  if (fs::weakly_canonical(fs::absolute(index)) == archive_path_) {
    graph::fail("the archive and its index would both be {}; end --out in .ark", index.string());
  }
  std::string line;
  if (!is_named && !options_.force && std::getline(std::ifstream(index), line) &&
      line.find(" " + archive_path_ + ":") == std::string::npos) {
    graph::fail("{} exists and is not this archive's index; name one with --scp, or give --force",
                index.string());
  }
  index_.emplace(index);
}

std::string Destination::write(const std::string& key, std::string_view bytes) {
  if (!file_) return write_in_folder(key, bytes);
  if (first_key_.empty()) {
    first_key_ = key;
  } else if (options_.format.is_file_per_key) {
    graph::fail("one {} file cannot hold both {} and {}; give a folder as --out",
                options_.format.name, first_key_, key);
  }
  if (options_.format.kind == Format::Kind::ark) {
    file_->write(key + " ");
    size_ += key.size() + 1;
    if (index_) index_->write(fmt::format("{} {}:{}\n", key, archive_path_, size_));
  }
  file_->write(bytes);
  size_ += bytes.size();
  return {};
}

std::string Destination::write_in_folder(const std::string& key, std::string_view bytes) const {
  const fs::path path = fs::path(options_.out) / (key + std::string(options_.format.ending));
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  if (fs::exists(status)) {
    const bool is_file = fs::is_regular_file(status);
    if (is_file && fs::file_size(path) == bytes.size() &&
        graph::read_file(path, bytes.size()) == bytes) {
      return {};
    }
    if (!options_.force || !is_file) {
      return fmt::format("{} exists with other content; choose another --out{}", path.string(),
                         is_file ? ", or give --force" : "");
    }
  }
  if (fs::status_known(status)) fs::create_directories(path.parent_path(), error);
  if (error) return fmt::format("cannot write {}: {}", path.string(), error.message());
  graph::write_file(path, bytes);
  return {};
}

void Destination::commit() {
  if (file_) file_->commit();
  if (index_) index_->commit();
}

}  // namespace earmark::exports
