#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace earmark::report {

struct Point {
  double x = 0;
  double y = 0;
};

struct Tick {
  double at = 0;
  std::string label;
};

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;
};

/// An axis with round ticks that covers [low, high].
Axis linear_axis(std::string title, double low, double high);

/// Each series gets its own colour, dashes and symbol, so it stays distinct in greyscale.
struct Series {
  std::string name;
  std::string note;  ///< Follows the name in the legend.
  std::vector<Point> line;
  std::vector<Point> marks;  ///< One that lies outside the axes is drawn on their edge.
  std::vector<Point> area;   ///< A polygon, lightly shaded.
};

/// A thin reference line, labelled at `to`.
struct Guide {
  Point from;
  Point to;
  std::string label;
};

struct Chart {
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Guide> guides;
  bool is_square = false;
};

/// A file of its own, or an element of a page in which `id` is unique. `title` is not drawn.
std::string svg_of(const Chart& chart, std::string_view id, std::string_view title);

}  // namespace earmark::report
