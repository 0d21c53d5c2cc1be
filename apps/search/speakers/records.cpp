#include "apps/search/speakers/records.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "graph/error.hpp"
#include "nodes/lists/table_cell.hpp"

namespace earmark::speakers {
namespace {

std::string text_of_field(const Field& field, bool as_json) {
  if (const auto* text = std::get_if<std::string>(&field)) {
    return as_json ? nlohmann::json(lists::json_text(*text)).dump() : lists::table_cell(*text);
  }
  if (const auto* count = std::get_if<std::int64_t>(&field)) return std::to_string(*count);
  if (const auto* number = std::get_if<double>(&field)) return fmt::format("{}", *number);
  return as_json ? "null" : "";
}

}  // namespace

Field seconds_field(double seconds) { return std::round(seconds * 100) / 100; }

std::string RecordFormat::header() const {
  return as_json_ ? "" : graph::join(columns_, "\t") + '\n';
}

std::string RecordFormat::line(const std::vector<Field>& fields) const {
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::string key = as_json_ ? fmt::format("\"{}\":", columns_[i]) : "";
    cells.push_back(key + text_of_field(fields.at(i), as_json_));
  }
  return as_json_ ? '{' + graph::join(cells, ",") + "}\n" : graph::join(cells, "\t") + '\n';
}

}  // namespace earmark::speakers
