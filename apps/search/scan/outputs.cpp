#include "apps/search/scan/outputs.hpp"

#include "apps/search/scan/report.hpp"

namespace earmark::scan {

Outputs::Outputs(OutputOptions options, HitFormat format, graph::Observer& observer)
    : options_(std::move(options)),
      hits_(options_.hits, options_.database),
      rewrites_hits_(options_.follows && options_.hits != "-" &&
                     (!std::filesystem::exists(options_.hits) ||
                      std::filesystem::is_regular_file(options_.hits))),
      findings_(
          std::move(format),
          options_.follows          ? Findings::Keep::latest
          : options_.report.empty() ? Findings::Keep::nothing
                                    : Findings::Keep::hits_and_failures,
          [this](std::string_view lines) {
            options_.before_writing();
            if (!rewrites_hits_) hits_.write(lines);
          },
          observer) {}

void Outputs::save() {
  rewrites_hits_ ? replace(options_.hits, findings_.text()) : hits_.commit();
  if (options_.report.empty()) return;
  const auto folder = std::filesystem::absolute(options_.report).lexically_normal().parent_path();
  replace(options_.report, report_page(findings_.results(), findings_.tally(), folder));
}

bool Outputs::owns(const std::string& path) const {
  std::error_code absent;
  return std::filesystem::equivalent(path, options_.hits, absent) ||
         std::filesystem::equivalent(path, options_.report, absent);
}

void Outputs::replace(const std::string& path, std::string_view bytes) const {
  graph::OutputFile file(path, options_.database);
  file.write(bytes);
  file.commit();
}

}  // namespace earmark::scan
