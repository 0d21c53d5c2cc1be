#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/lists/text_table.hpp"

// The words that lists use for columns, genders, sides and answers.
namespace earmark::lists {

namespace headings {
inline constexpr Headings model =
    "model modelid enrollid enrolid enroll enrol enrollment enrolment speaker speakerid spk spkid";
inline constexpr Headings speaker =
    "speaker speakerid model modelid spk spkid subjectid speakername name";
inline constexpr Headings segment =
    "segment segmentid testid test testsegment utterance utt path file filename filepath audio wav";
inline constexpr Headings path =
    "path file filename filepath audio wav recording segment segmentid utterance utt";
inline constexpr Headings side = "side channel";
inline constexpr Headings gender = "gender sex";
inline constexpr Headings answer = "targettype target istarget label key answer truth type";
inline constexpr Headings start = "start starts starttime begin";
inline constexpr Headings end = "end ends endtime stop";
inline constexpr Headings score = "score llr";
}  // namespace headings

bool is_known_heading(std::string_view word);

enum class Gender : std::uint8_t { unknown, female, male };

/// A file's channel; the value is its index.
enum class Side : std::int8_t { unnamed = -1, a, b };

/// "f" or "m"; empty when unknown.
std::string_view name_of(Gender gender);
/// "a", "b" and so on; empty when unnamed.
std::string_view name_of(Side side);

/// Each gives nothing for a word that is not of its kind.
std::optional<Gender> parse_gender(std::string_view word);
std::optional<Side> parse_side(std::string_view word);
std::optional<bool> parse_answer(std::string_view word);
std::optional<double> parse_number(std::string_view word);

/// Each reads a cell that must be of its kind or empty, and otherwise fails at the table's row.
Gender gender_in(const TextTable& table, std::string_view cell);
Side side_in(const TextTable& table, std::string_view cell);
std::optional<bool> answer_in(const TextTable& table, std::string_view cell);

/// Takes a final ":A", ":B" and so on off `name`.
Side take_side(std::string_view& name);
/// The same, where it must agree with `side_cell` when there are both.
Side take_side(const TextTable& table, std::string_view& name, std::string_view side_cell);

/// `name` without its extension, when that is one of audio or video.
std::string_view without_audio_extension(std::string_view name);

/// Whether a cell ends as an audio file's name does, perhaps with a track or a side.
bool ends_a_path(std::string_view cell);

/// ASCII letters only.
std::string lower_case(std::string_view text);
/// Whether `word` is, in either case, among the lower-case `words` that spaces separate.
bool is_one_of(std::string_view word, std::string_view words);
/// The non-empty pieces between any of the `separators`, trimmed.
std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators);

/// A time in seconds or [h:]m:s. `number` reads one part, and throws when it cannot.
double seconds_of_time(std::string_view time, const auto& number) {
  const auto parts = pieces_of(time, ":");
  if (parts.size() < 2 || parts.size() > 3 || time.starts_with('-')) return number(time);
  double seconds = 0;
  for (const std::string_view part : parts) seconds = 60 * seconds + number(part);
  return seconds;
}

}  // namespace earmark::lists
