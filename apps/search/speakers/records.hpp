#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace earmark::speakers {

/// `std::monostate` is an empty cell, and null in JSON.
using Field = std::variant<std::monostate, std::string, std::int64_t, double>;

/// To a hundredth, as times are shown.
Field seconds_field(double seconds);

/// Rows of results as lines of TSV or of JSON, in which the user's text stays text.
class RecordFormat {
 public:
  RecordFormat(std::vector<std::string> columns, bool as_json)
      : columns_(std::move(columns)), as_json_(as_json) {}

  /// Empty for JSON.
  std::string header() const;
  /// Fields past the last column are left out.
  std::string line(const std::vector<Field>& fields) const;

 private:
  std::vector<std::string> columns_;
  bool as_json_;
};

}  // namespace earmark::speakers
