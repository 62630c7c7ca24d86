#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// A chart as plain data. Any text may be a user's: it is drawn as it is, and never interpreted.
namespace hardwire::analysis {

/// Longer text is cut, since it would push the plot off the page.
inline constexpr std::size_t max_text_bytes = 100;
inline constexpr std::size_t max_legend_bytes = 36;
inline constexpr std::size_t max_tick_bytes = 20;

struct point {
  double x = 0;
  double y = 0;
  std::string label;  ///< Drawn beside the point.
  double shade = 0;   ///< Of a tile, from -1 to 1.
};

enum class mark {
  line,
  dashed_line,
  points,
  line_and_points,
  ridge,  ///< A line, filled down to its lowest point. Later series are drawn in front.
  bars,   ///< From 0. Series of bars share the unit around each x, side by side.
  tiles,  ///< A heat map: a unit square around each point. The series' name is the scale's.
};

/// The place in the palette for a line that only guides the eye.
inline constexpr std::size_t grey = 9;

struct series {
  std::string name;  ///< Its entry in the legend; none if empty.
  analysis::mark mark = mark::line_and_points;
  std::vector<point> points;
  std::optional<std::size_t> colour;  ///< A place in the palette; by default the series' own.
};

struct tick {
  double at = 0;
  std::string label;
};

struct axis {
  std::string label;
  bool is_log = false;
  std::vector<tick> ticks;                         ///< Round numbers, if empty.
  std::optional<std::pair<double, double>> range;  ///< By default the points, with a margin.
  bool has_upright_ticks = false;                  ///< For long labels, close together.
};

struct chart {
  std::string title;
  axis x;
  axis y;
  std::vector<analysis::series> series;
  std::uint32_t width = 720;  ///< In pixels.
  std::uint32_t height = 440;
};

}  // namespace hardwire::analysis
