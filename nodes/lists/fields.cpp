#include "nodes/lists/fields.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "nodes/audio/forms.hpp"
#include "nodes/audio/source.hpp"
#include "nodes/lists/table_cell.hpp"

namespace earmark::lists {
namespace {

constexpr std::string_view side_letters = "abcdefghijklmnopqrstuvw";
constexpr std::string_view nothing_stated = "- ? na n/a none null unknown";

char lower_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

bool is_known_heading(std::string_view word) {
  constexpr std::array all{headings::model,
                           headings::speaker,
                           headings::segment,
                           headings::path,
                           headings::side,
                           headings::gender,
                           headings::answer,
                           headings::start,
                           headings::end,
                           headings::score,
                           Headings("decision weight line session rttm")};
  return std::ranges::any_of(all, [&](Headings words) { return is_one_of(word, words); });
}

std::string_view name_of(Gender gender) {
  return gender == Gender::unknown ? "" : gender == Gender::female ? "f" : "m";
}

std::string_view name_of(Side side) {
  return side == Side::unnamed ? "" : side_letters.substr(static_cast<std::size_t>(side), 1);
}

std::optional<Gender> parse_gender(std::string_view word) {
  if (is_one_of(word, "f female woman")) return Gender::female;
  if (is_one_of(word, "m male man")) return Gender::male;
  return std::nullopt;
}

std::optional<Side> parse_side(std::string_view word) {
  if (is_one_of(word, "a")) return Side::a;
  if (is_one_of(word, "b")) return Side::b;
  return std::nullopt;
}

std::optional<bool> parse_answer(std::string_view word) {
  if (is_one_of(word, "nontarget non-target non_target imp impostor imposter false")) return false;
  if (is_one_of(word, "target tgt true")) return true;
  return std::nullopt;
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const char* const end = word.data() + word.size();
  const auto result = std::from_chars(word.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

Gender gender_in(const TextTable& table, std::string_view cell) {
  if (const auto gender = parse_gender(cell)) return *gender;
  if (cell.empty() || is_one_of(cell, nothing_stated) || is_one_of(cell, "u x other")) {
    return Gender::unknown;
  }
  table.fail("the gender is '{:.80}'; expected m, f or nothing", cell);
}

Side side_in(const TextTable& table, std::string_view cell) {
  if (cell.empty()) return Side::unnamed;
  const std::size_t letter = side_letters.find(lower_letter(cell.front()));
  if (cell.size() == 1 && letter != std::string_view::npos) return static_cast<Side>(letter);
  if (is_one_of(cell, "left")) return Side::a;
  if (is_one_of(cell, "right")) return Side::b;
  if (is_one_of(cell, nothing_stated) || is_one_of(cell, "x")) return Side::unnamed;
  table.fail("the side is '{:.80}'; expected a or b{}", cell,
             parse_number(cell) ? ", since some tools count channels from 0 and some from 1" : "");
}

std::optional<bool> answer_in(const TextTable& table, std::string_view cell) {
  if (cell.empty()) return std::nullopt;
  if (const auto answer = parse_answer(cell)) return answer;
  if (is_one_of(cell, "1 1.0 t y yes same")) return true;
  if (is_one_of(cell, "0 0.0 f n no different")) return false;
  table.fail("the answer is '{:.80}'; expected target or nontarget", cell);
}

Side take_side(std::string_view& name) {
  if (name.size() < 3 || name[name.size() - 2] != ':') return Side::unnamed;
  const std::size_t letter = side_letters.find(lower_letter(name.back()));
  if (letter == std::string_view::npos) return Side::unnamed;
  name.remove_suffix(2);
  return static_cast<Side>(letter);
}

Side take_side(const TextTable& table, std::string_view& name, std::string_view side_cell) {
  const Side stated = side_in(table, side_cell);
  const std::string_view whole = name;
  const Side suffix = take_side(name);
  if (suffix == Side::unnamed) return stated;
  if (stated != Side::unnamed && stated != suffix) {
    table.fail("'{}' names one side and the side column another; keep one of them", whole);
  }
  return suffix;
}

std::string_view without_audio_extension(std::string_view name) {
  return audio::is_audio_extension(audio::extension_of(name)) ? name.substr(0, name.rfind('.'))
                                                              : name;
}

bool ends_a_path(std::string_view cell) {
  take_side(cell);
  return without_audio_extension(cell) != cell || audio::track_named_by(cell);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lower_letter);
  return lower;
}

bool is_one_of(std::string_view word, std::string_view words) {
  if (word.empty()) return false;
  const char initial = lower_letter(word.front());
  for (std::size_t at = words.find(initial); at < words.size(); at = words.find(initial, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at > 0 && words[at - 1] != ' ') || (end < words.size() && words[end] != ' ')) continue;
    const std::string_view known = words.substr(at, word.size());
    if (std::ranges::equal(word, known, {}, lower_letter)) return known.find(' ') == known.npos;
  }
  return false;
}

std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    const std::string_view piece = trimmed(text.substr(start, end - start));
    if (!piece.empty()) pieces.push_back(piece);
    start = end + 1;
  }
  return pieces;
}

}  // namespace earmark::lists
