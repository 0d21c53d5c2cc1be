#pragma once

#include <string>
#include <string_view>

// Pieces of self-contained pages. Parameters named `markup` are trusted; all others are text.
namespace earmark::report {

/// `text` as it must be written in HTML or SVG, in an element or in a quoted attribute.
std::string escaped(std::string_view text);

/// A whole page with the shared style. It loads nothing from elsewhere.
std::string page(std::string_view title, std::string_view body_markup);

std::string figure(std::string_view markup, std::string_view caption);

/// A paragraph that stands out.
std::string warning(std::string_view text);

}  // namespace earmark::report
