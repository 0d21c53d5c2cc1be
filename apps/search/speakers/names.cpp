#include "apps/search/speakers/names.hpp"

#include <utf8proc.h>

#include <memory>

#include "graph/error.hpp"

namespace earmark::speakers {

std::optional<std::string> normalised_name(const std::string& name) {
  const auto plain_spaces = [](utf8proc_int32_t letter, void* /*data*/) -> utf8proc_int32_t {
    const bool is_invisible = letter == 0x200b || letter == 0xfeff;
    return is_invisible || utf8proc_category(letter) == UTF8PROC_CATEGORY_ZS ? ' ' : letter;
  };
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size = utf8proc_map_custom(
      reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &bytes,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE), plain_spaces, nullptr);
  if (size < 0) return {};
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  std::string tidy;
  for (const char byte : std::string_view(reinterpret_cast<const char*>(bytes), size)) {
    if (byte != ' ' || !tidy.ends_with(' ')) tidy += byte;
  }
  constexpr const char* blanks = " \t\r\n";
  tidy.erase(tidy.find_last_not_of(blanks) + 1);
  return tidy.erase(0, tidy.find_first_not_of(blanks));
}

std::string new_name(const std::string& name) {
  const auto tidy = normalised_name(name);
  if (!tidy) graph::fail("the speaker's name is not UTF-8 text");
  if (tidy->empty()) graph::fail("the speaker's name is empty");
  return *tidy;
}

}  // namespace earmark::speakers
