#include "apps/report/html.hpp"

#include <fmt/core.h>

#include "nodes/lists/utf8.hpp"

namespace earmark::report {
namespace {

constexpr std::string_view page_style = R"(
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 1000px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1 { font-size: 1.6em }
h2 { font-size: 1.1em; margin: 1.8em 0 .5em }
section { overflow-x: auto }
table { border-collapse: collapse; border-block: 1.5px solid; font-variant-numeric: tabular-nums }
th { border-bottom: 1px solid }
th, td { padding: .2em .7em; text-align: right; overflow-wrap: normal }
td { white-space: pre }
th:first-child, td:first-child { text-align: left }
figure { display: inline-block; vertical-align: top; width: 480px; max-width: 100%;
         margin: 1.5em 12px 0 0 }
figure svg { max-width: 100%; height: auto }
figcaption { font-weight: bold; margin-bottom: .3em }
.note { color: #555; font-size: .9em }
.warning { border-left: 4px solid #d55e00; background: #fdf3ea; padding: .4em .8em }
)";

}  // namespace

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char byte : lists::as_utf8(text)) {
    if (std::string_view("&<>\"'").find(byte) != std::string_view::npos) {
      markup += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      // XML has no way to write most control characters.
      markup += static_cast<unsigned char>(byte) < 0x20 ? ' ' : byte;
    }
  }
  return markup;
}

std::string page(std::string_view title, std::string_view body_markup) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     escaped(title), page_style, body_markup);
}

std::string figure(std::string_view markup, std::string_view caption) {
  return fmt::format("<figure><figcaption>{}</figcaption>\n{}</figure>\n", escaped(caption),
                     markup);
}

std::string warning(std::string_view text) {
  return fmt::format("<p class=\"warning\">{}</p>\n", escaped(text));
}

}  // namespace earmark::report
