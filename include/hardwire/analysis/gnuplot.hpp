#pragma once

#include <hardwire/analysis/chart.hpp>
#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::analysis {

namespace detail {

/// Okabe and Ito's colours for colour-blind readers, less the yellow, and three more.
inline constexpr std::array palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                    "#56b4e9", "#000000", "#882255", "#999933", "#777777"};

/// All of a chart's text, as lines of one data block. Among gnuplot's commands, back quotes would
/// run a shell; in a data block they are characters.
class text_block {
 public:
  /// Returns the gnuplot expression that has this text for its value.
  std::string add(std::string text, std::size_t most_bytes = max_text_bytes) {
    return add_line(one_line(std::move(text), most_bytes));
  }
  /// gnuplot takes a tick's label for a printf format.
  std::string add_tick(std::string text) {
    return add_line(boost::replace_all_copy(one_line(std::move(text), max_tick_bytes), "%", "%%"));
  }
  std::string definition() const {
    return fmt::format("$text << END\n{}END\nentry(i) = $text[i][2:*]\n", lines_);
  }

 private:
  static std::string one_line(std::string text, std::size_t most_bytes) {
    if (text.size() > most_bytes) {
      std::size_t end = most_bytes - 3;
      while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
      text = text.substr(0, end) + "...";
    }
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    // XML takes valid UTF-8 alone, and neither U+FFFE nor U+FFFF.
    for (char const* barred : {"\xef\xbf\xbe", "\xef\xbf\xbf"})
      boost::replace_all(text, barred, " ");
    using nlohmann::json;
    return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  }

  std::string add_line(std::string text) {
    // The SVG terminal escapes every ampersand but this one.
    boost::replace_all(text, "&#x", "&#x26;#x");
    boost::replace_all(text, "]]>", "]]&#x3e;");
    lines_ += fmt::format("|{}\n", text);  // The bar keeps a line from ending the block.
    return fmt::format("entry({})", ++count_);
  }

  std::string lines_;
  std::size_t count_ = 0;
};

inline std::pair<double, double> range_of(chart const& c, axis const& a, double point::* place) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (series const& s : c.series)
    for (point const& p : s.points) {
      double const value = a.is_log ? std::log(p.*place) : p.*place;
      if (!std::isfinite(value))
        throw error(fmt::format("cannot plot {} on a {} axis", p.*place,
                                a.is_log ? "logarithmic" : "linear"));
      low = std::min(low, value);
      high = std::max(high, value);
    }
  if (low > high) throw error("the chart has no points");
  if (a.range) return *a.range;
  double const margin = low < high ? 0.07 * (high - low) : 1;
  if (a.is_log) return {std::exp(low - margin), std::exp(high + margin)};
  return {low - margin, high + margin};
}

/// gnuplot marks powers of ten alone, which leaves a short logarithmic axis bare.
inline std::vector<tick> short_log_ticks(double low, double high) {
  std::vector<tick> ticks;
  if (high / low > 1000) return ticks;
  for (auto power = static_cast<int>(std::floor(std::log10(low))); std::pow(10, power) <= high;
       ++power)
    for (int const digit : {1, 2, 5})
      if (double const at = digit * std::pow(10, power); low <= at && at <= high)
        ticks.push_back({at, fmt::format("{:g}", at)});
  return ticks;
}

inline std::string axis_commands(char name, axis const& a, std::pair<double, double> range,
                                 text_block& text) {
  std::string commands =
      fmt::format("set {0}label {1}\nset {0}range [{2:e}:{3:e}]\nset {0}tics nomirror out\n", name,
                  text.add(a.label), range.first, range.second);
  if (a.is_log) commands += fmt::format("set logscale {0}\nunset m{0}tics\n", name);
  std::vector<std::string> ticks;
  for (tick const& t :
       a.is_log&& a.ticks.empty() ? short_log_ticks(range.first, range.second) : a.ticks)
    ticks.push_back(fmt::format("{} {:e}", text.add_tick(t.label), t.at));
  if (!ticks.empty()) commands += fmt::format("set {}tics ({})\n", name, fmt::join(ticks, ", "));
  if (a.has_upright_ticks) commands += fmt::format("set {}tics rotate by 90 right\n", name);
  return commands;
}

inline std::string style_of(mark m, std::size_t colour) {
  if (m == mark::line) return "lines linewidth 2";
  if (m == mark::dashed_line) return "lines linewidth 1.5 dashtype 2";
  if (m == mark::ridge) return "lines linewidth 0.7";
  constexpr std::array shapes{7, 5, 9, 13, 11};
  return fmt::format("{} pointtype {} pointsize 0.7",
                     m == mark::points ? "points" : "linespoints linewidth 2",
                     shapes[colour % shapes.size()]);
}

/// A ridge begins and ends on its base, so that it can be filled as one polygon.
inline std::string data_of(series const& s) {
  std::string lines;
  for (point const& p : s.points) lines += fmt::format("{} {} {}\n", p.x, p.y, p.shade);
  if (s.mark != mark::ridge) return lines;
  return fmt::format("{1} {0}\n{2}{3} {0}\n", std::ranges::min(s.points, {}, &point::y).y,
                     s.points.front().x, lines, s.points.back().x);
}

inline std::string bars_plot(chart const& c, std::size_t index) {
  auto const bars_among = [&](std::size_t count) {
    return static_cast<double>(
        std::ranges::count(std::span(c.series).first(count), mark::bars, &series::mark));
  };
  double const width = 0.8 / bars_among(c.series.size());
  double const left = width * bars_among(index) - 0.4;
  return fmt::format("using 1:2:($1+{:e}):($1+{:e}):(0):2 with boxxyerror fillstyle solid noborder",
                     left, left + width);
}

inline std::string shade_commands(series const& s, text_block& text) {
  return fmt::format(
      "set palette defined (-1 '{}', 0 '#f7f7f7', 1 '{}')\nset cbrange [-1:1]\nset cblabel {}\n"
      "unset grid\nunset key\n",
      palette[0], palette[1], text.add(s.name, max_legend_bytes));
}

}  // namespace detail

/// A script for gnuplot 5.4 or later that draws the chart to chart.svg in its working folder.
inline std::string gnuplot_script(chart const& c) {
  detail::text_block text;
  std::string commands = fmt::format("set title {} font ',15'\n", text.add(c.title));
  commands += detail::axis_commands('x', c.x, detail::range_of(c, c.x, &point::x), text);
  commands += detail::axis_commands('y', c.y, detail::range_of(c, c.y, &point::y), text);
  std::vector<std::string> plots;
  for (std::size_t i = 0; i < c.series.size(); ++i) {
    series const& s = c.series[i];
    if (s.points.empty()) continue;
    std::size_t const place = s.colour.value_or(i);
    char const* const colour = detail::palette[place % detail::palette.size()];
    commands += fmt::format("$series{} << END\n{}END\n", i, detail::data_of(s));
    if (s.mark == mark::tiles) {
      commands += detail::shade_commands(s, text);
      plots.push_back(
          fmt::format("$series{} using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid noborder "
                      "linecolor palette",
                      i));
      continue;
    }
    if (s.mark == mark::ridge)
      plots.push_back(
          fmt::format("$series{} using 1:2 with filledcurves closed fillcolor '{}' "
                      "fillstyle transparent solid 0.3 noborder notitle",
                      i, colour));
    for (point const& p : s.points)
      if (!p.label.empty())
        commands += fmt::format(
            "set label {} at {:e}, {:e} right offset -0.4, 0.5 front font ',10' textcolor '{}'\n",
            text.add(p.label), p.x, p.y, colour);
    plots.push_back(fmt::format(
        "$series{} {} linecolor '{}' {}", i,
        s.mark == mark::bars ? detail::bars_plot(c, i)
                             : "using 1:2 with " + detail::style_of(s.mark, place),
        colour, s.name.empty() ? "notitle" : "title " + text.add(s.name, max_legend_bytes)));
  }
  return fmt::format(
      "set encoding utf8\n"
      "set terminal svg size {}, {} dynamic noenhanced font 'sans-serif,12' background 'white'\n"
      "set output 'chart.svg'\n"
      "set border 3\n"
      "set grid linetype 1 linecolor '#e4e4e4'\n"
      "set key outside right top Left reverse samplen 2\n"
      "{}{}plot {}\n",
      c.width, c.height, text.definition(), commands, fmt::join(plots, ", \\\n  "));
}

}  // namespace hardwire::analysis
