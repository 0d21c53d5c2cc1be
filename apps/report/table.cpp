#include "apps/report/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "apps/report/html.hpp"

namespace earmark::report {

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string text_of(const Table& table) {
  auto rows = table.rows;
  rows.insert(rows.begin(), table.header);
  std::vector<std::size_t> widths(table.header.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text = table.title + '\n';
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      text += i == 0 ? row[i] + padding : "  " + padding + row[i];
    }
    text += '\n';
  }
  return table.note.empty() ? text : text + table.note + '\n';
}

std::string html_of(const Table& table) {
  std::string markup = fmt::format("<section><h2>{}</h2>\n<table>\n", escaped(table.title));
  const auto add_row = [&](const std::vector<std::string>& row, std::string_view tag) {
    markup += "<tr>";
    for (const std::string& cell : row) markup += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    markup += "</tr>\n";
  };
  add_row(table.header, "th");
  for (const auto& row : table.rows) add_row(row, "td");
  markup += "</table>\n";
  if (!table.note.empty()) markup += fmt::format("<p class=\"note\">{}</p>\n", escaped(table.note));
  return markup + "</section>\n";
}

}  // namespace earmark::report
