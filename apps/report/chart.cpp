#include "apps/report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "apps/report/html.hpp"
#include "apps/report/table.hpp"

namespace earmark::report {
namespace {

constexpr double frame_left = 62;
constexpr double frame_top = 12;
constexpr double frame_width = 400;
constexpr double legend_pitch = 19;

// Okabe and Ito's colours for colour-blind readers. The three lengths share no factor.
constexpr std::array series_colours{"#0072b2", "#d55e00", "#000000", "#009e73",
                                    "#cc79a7", "#e69f00", "#56b4e9"};
constexpr std::array series_dashes{"none", "7 3", "2 2.5", "9 3 2 3", "14 4", "9 3 2 3 2 3"};
constexpr std::array series_symbols{"m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z", "m-4-4h8v8h-8z",
                                    "m0-5.5l5 9h-10z", "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
                                    "m0 5.5l5-9h-10z"};

/// Turns a chart's coordinates into the drawing's.
struct Frame {
  const Chart& chart;
  double height;

  double bottom() const { return frame_top + height; }

  /// `overhang` is how far outside the frame, in frame sizes, a point may stay.
  Point place(Point point, double overhang = 10) const {
    const auto share = [&](double value, const Axis& axis) {
      return std::clamp((value - axis.low) / (axis.high - axis.low), -overhang, 1 + overhang);
    };
    return {frame_left + frame_width * share(point.x, chart.x),
            bottom() - height * share(point.y, chart.y)};
  }

  /// Leaves out each point that is too near both its neighbours to be seen.
  std::string path(const std::vector<Point>& points) const {
    const auto is_near = [](Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y) < 3; };
    std::string data;
    Point last;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Point at = place(points[i]);
      const bool is_inner = i > 0 && i + 1 < points.size();
      if (is_inner && is_near(at, last) && is_near(at, place(points[i + 1]))) continue;
      data += fmt::format("{}{:.1f} {:.1f}", data.empty() ? 'M' : ' ', at.x, at.y);
      last = at;
    }
    return data;
  }
};

std::string svg_text(Point at, std::string_view text, std::string_view anchor) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\">{}</text>\n", at.x, at.y,
                     anchor, escaped(text));
}

std::string svg_line(std::size_t series, std::string_view path) {
  return fmt::format(
      "<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"1.8\" stroke-dasharray=\"{}\" "
      "stroke-linejoin=\"round\"/>\n",
      path, series_colours[series % series_colours.size()],
      series_dashes[series % series_dashes.size()]);
}

std::string svg_symbol(std::size_t series, Point at) {
  return fmt::format(
      "<path d=\"M{:.1f} {:.1f}{}\" fill=\"#fff\" stroke=\"{}\" stroke-width=\"1.8\"/>\n", at.x,
      at.y, series_symbols[series % series_symbols.size()],
      series_colours[series % series_colours.size()]);
}

std::string svg_axes(const Frame& frame) {
  const Chart& chart = frame.chart;
  std::string grid;
  std::string labels;
  for (const Tick& tick : chart.x.ticks) {
    const double x = frame.place({tick.at, 0}).x;
    grid += fmt::format("M{:.1f} {}v{}", x, frame_top, frame.height);
    labels += svg_text({x, frame.bottom() + 17}, tick.label, "middle");
  }
  for (const Tick& tick : chart.y.ticks) {
    const double y = frame.place({0, tick.at}).y;
    grid += fmt::format("M{} {:.1f}h{}", frame_left, y, frame_width);
    labels += svg_text({frame_left - 6, y + 4.5}, tick.label, "end");
  }
  return fmt::format(
      "<path d=\"{}\" stroke=\"#ddd\" stroke-width=\"0.8\"/>\n{}<g font-size=\"14\">{}"
      "<g transform=\"rotate(-90)\">{}</g></g>\n",
      grid, labels,
      svg_text({frame_left + frame_width / 2, frame.bottom() + 38}, chart.x.title, "middle"),
      svg_text({-frame_top - frame.height / 2, 16}, chart.y.title, "middle"));
}

/// What is clipped to the frame.
std::string svg_data(const Frame& frame) {
  std::string markup;
  for (const Guide& guide : frame.chart.guides) {
    markup += fmt::format("<path d=\"{}\" stroke=\"#777\" stroke-width=\"0.8\"/>\n",
                          frame.path({guide.from, guide.to}));
    if (guide.label.empty()) continue;
    const Point end = frame.place(guide.to);
    const bool fits_right = end.x < frame_left + 0.7 * frame_width;
    markup += svg_text({end.x + (fits_right ? 5 : -5), end.y + 16}, guide.label,
                       fits_right ? "start" : "end");
  }
  for (std::size_t i = 0; i < frame.chart.series.size(); ++i) {
    const Series& series = frame.chart.series[i];
    if (!series.area.empty()) {
      markup += fmt::format("<path d=\"{}z\" fill=\"{}\" fill-opacity=\"0.15\"/>\n",
                            frame.path(series.area), series_colours[i % series_colours.size()]);
    }
    markup += svg_line(i, frame.path(series.line));
  }
  return markup;
}

}  // namespace

Axis linear_axis(std::string title, double low, double high) {
  if (!std::isnormal((high - low) / 100)) high = low + std::max(1.0, std::abs(low));
  const double rough = (high - low) / 7;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double step = decade * (rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
  Axis axis{std::move(title), std::floor(low / step) * step, std::ceil(high / step) * step};
  for (int i = 0; i < 10 && axis.low + (i - 0.5) * step < axis.high; ++i) {
    const double at = (std::round(axis.low / step) + i) * step;
    axis.ticks.push_back({at, fmt::format("{:g}", at + 0.0)});
  }
  return axis;
}

std::string svg_of(const Chart& chart, std::string_view id, std::string_view title) {
  const Frame frame{chart, chart.is_square ? frame_width : 270};
  const std::string box = fmt::format(R"(x="{}" y="{}" width="{}" height="{}")", frame_left,
                                      frame_top, frame_width, frame.height);
  std::string markup = svg_axes(frame);
  markup += fmt::format(
      "<clipPath id=\"{0}\"><rect {1}/></clipPath>\n<g clip-path=\"url(#{0})\">\n{2}</g>\n"
      "<rect {1} fill=\"none\" stroke=\"#000\"/>\n",
      escaped(id), box, svg_data(frame));

  double width = frame_left + frame_width + 18;
  double y = frame.bottom() + 62;
  for (std::size_t i = 0; i < chart.series.size(); ++i, y += legend_pitch) {
    const Series& series = chart.series[i];
    for (const Point mark : series.marks) markup += svg_symbol(i, frame.place(mark, 0));
    markup += svg_line(i, fmt::format("M{} {}h44", frame_left, y));
    if (!series.marks.empty()) markup += svg_symbol(i, {frame_left + 22, y});
    const std::string text = series.name + (series.note.empty() ? "" : " (" + series.note + ")");
    markup += svg_text({frame_left + 52, y + 4.5}, text, "start");
    width = std::max(width, frame_left + 52 + 7.0 * width_of(text));
  }
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" "
      "viewBox=\"0 0 {0} {1}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" "
      "role=\"img\">\n<title>{2}</title>\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n"
      "{3}</svg>\n",
      width, y - 4, escaped(title), markup);
}

}  // namespace earmark::report
