#include "tests/apps/cli/voice_archive.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <sstream>

#include "nodes/audio/load.hpp"
#include "tests/support/locations.hpp"

namespace earmark::testing {

namespace {

/// T-norm on a cohort of the five voices themselves would blur them, so this is afrl2006 without.
std::string plain_system() {
  std::string path = miniature() / "plain.system";
  if (std::filesystem::exists(path)) return path;
  const Outcome outcome = miniature().run(fmt::format(
      "sed 's/score = \"tnorm\"/score = \"ratio\"/' {}/pipelines/afrl2006.toml >plain.toml && "
      "earmark train --pipeline plain.toml {} --list background.tsv --out plain.trained && "
      "earmark calibrate --system plain.trained {} --key dev/trials.key --out {}",
      source_dir().string(), miniature_settings("afrl2006"), miniature_lists("dev"), path));
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return path;
}

}  // namespace

std::vector<TableRow> table_rows(const std::string& tsv) {
  std::vector<std::string> header;
  std::vector<TableRow> rows;
  std::istringstream lines(tsv);
  for (std::string line; std::getline(lines, line);) {
    std::vector<std::string> cells;
    std::istringstream cut(line + '\t');
    for (std::string cell; std::getline(cut, cell, '\t');) cells.push_back(cell);
    if (header.empty()) {
      header = cells;
      continue;
    }
    REQUIRE(cells.size() == header.size());
    TableRow& row = rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) row[header[i]] = cells[i];
  }
  return rows;
}

std::set<std::string> column_of(const std::string& tsv, const std::string& name) {
  std::set<std::string> cells;
  for (const TableRow& row : table_rows(tsv)) cells.insert(row.at(name));
  return cells;
}

VoiceArchive::VoiceArchive(const std::string& pipeline) {
  create_directory_symlink(miniature() / "audio", *this / "audio");
  create_directory(*this / "calls");
  std::string system;
  if (pipeline != "default")
    system = " --system " + (pipeline == "plain" ? plain_system() : miniature_system(pipeline));
  ok("earmark enroll carlo audio/carlo[89].wav" + system +
     " && earmark enroll allison audio/allison[89].wav");
}

std::string VoiceArchive::ok(const std::string& command, int status) const {
  const Outcome outcome = run(command);
  INFO(command, "\n", outcome.err);
  REQUIRE(outcome.status == status);
  return outcome.out;
}

std::string VoiceArchive::refused(const std::string& command) const {
  const Outcome outcome = run(command);
  INFO(command, "\n", outcome.err);
  CHECK(outcome.status == 2);
  return outcome.err;
}

void VoiceArchive::add_calls(const std::string& patterns) const {
  ok("set -f; for name in " + patterns + "; do set +f; cp audio/$name.wav calls; done");
}

audio::Waveform VoiceArchive::joined(const std::vector<std::string>& calls) {
  audio::Waveform all{8000};
  for (const std::string& name : calls) {
    const auto call = audio::load({.path = miniature() / "audio" / (name + ".wav")}, all.rate_hz);
    all.samples.insert(all.samples.end(), call.samples.begin(), call.samples.end());
  }
  return all;
}

std::vector<std::string> VoiceArchive::updates_of(const std::string& name) const {
  std::vector<std::string> paths;
  for (const TableRow& row : table_rows(ok("earmark speakers history " + name))) {
    if (row.at("kind") != "enrolment") paths.push_back(row.at("path"));
  }
  return paths;
}

std::string VoiceArchive::update_id(const std::string& name, const std::string& path) const {
  for (const TableRow& row : table_rows(ok("earmark speakers history " + name))) {
    if (row.at("path") == path) return row.at("update");
  }
  throw std::runtime_error(name + " has no update from " + path);
}

std::string VoiceArchive::scores_of(const std::string& name, const std::string& options) const {
  return ok("earmark verify " + name + " audio/carlo15.wav audio/allison15.wav " + options, 1);
}

}  // namespace earmark::testing
