#pragma once

#include <hardwire/circuit/error.hpp>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The parts of a page that needs no network and no script. Parameters that are not called `markup`
// are text, and may be a user's.
namespace hardwire::analysis::html {

/// For an element's content or an attribute in double quotes.
inline std::string escaped(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  for (auto const& [from, to] :
       {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    boost::replace_all(text, from, to);
  using nlohmann::json;  // It replaces what is not UTF-8.
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

inline std::string element(std::string_view tag, std::string text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escaped(std::move(text)));
}

inline std::string warning(std::string text) {
  return fmt::format("<p class=\"warning\">{}</p>\n", escaped(std::move(text)));
}

inline std::string side_by_side(std::string_view markup) {
  return fmt::format("<div class=\"row\">{}</div>\n", markup);
}

/// A caption over a figure.
inline std::string card(std::string caption, std::string figure) {
  return fmt::format("<div class=\"card\"><small>{}</small><b>{}</b></div>\n",
                     escaped(std::move(caption)), escaped(std::move(figure)));
}

inline std::string folded(std::string summary, std::string_view markup) {
  return fmt::format("<details>{}{}</details>\n", element("summary", std::move(summary)), markup);
}

using cells = std::vector<std::string>;

/// The first row is the heading. With `bars`, each other row ends in a bar of that length.
inline std::string table(std::span<cells const> rows, std::span<double const> bars = {}) {
  double const longest = bars.empty() ? 0 : std::ranges::max(bars);
  std::string markup = "<div class=\"scroll\"><table class=\"list\">\n";
  for (std::size_t r = 0; r < rows.size(); ++r) {
    markup += "<tr>";
    for (std::string const& cell : rows[r])
      markup += fmt::format("<{0}>{1}</{0}>", r == 0 ? "th" : "td", escaped(cell));
    if (r > 0 && longest > 0)
      markup += fmt::format("<td><div class=\"bar\" style=\"width:{:.0f}px\"></div></td>",
                            200 * bars[r - 1] / longest);
    markup += "</tr>\n";
  }
  return markup + "</table></div>\n";
}

struct heat_cell {
  std::size_t count = 0;
  double share = 0;  ///< From 0 to 1. Its root is the shade, so that small shares show.
  std::string hint;
};

/// A small grid shows its counts; a large one, shades alone. Empty names take no room.
inline std::string heat_map(cells const& rows, cells const& columns,
                            std::function<heat_cell(std::size_t, std::size_t)> const& cell_at) {
  bool const is_large = columns.size() > 20;
  std::string markup = fmt::format("<div class=\"scroll\"><table class=\"heat{}\">\n<tr><th></th>",
                                   is_large ? " large" : "");
  bool const is_upright =
      is_large || std::ranges::any_of(columns, [](auto const& name) { return name.size() > 5; });
  for (std::string const& name : columns)
    markup += fmt::format("<th><div{}>{}</div></th>", is_upright ? " class=\"upright\"" : "",
                          escaped(name));
  for (std::size_t r = 0; r < rows.size(); ++r) {
    markup += fmt::format("</tr>\n<tr><th><div>{}</div></th>", escaped(rows[r]));
    for (std::size_t c = 0; c < columns.size(); ++c) {
      heat_cell const cell = cell_at(r, c);
      double const shade = std::sqrt(cell.share);
      markup += cell.count == 0
                    ? "<td></td>"
                    : fmt::format(
                          "<td style=\"background:rgba(0,114,178,{:.2f}){}\" title=\"{}\">{}</td>",
                          shade, shade > 0.7 ? ";color:#fff" : "", escaped(cell.hint),
                          is_large ? "" : std::to_string(cell.count));
    }
  }
  return markup + "</tr></table></div>\n";
}

/// An SVG document as an element, with `prefix` before every id so that several share a page.
inline std::string inline_svg(std::string_view markup, std::string const& prefix) {
  std::size_t at = markup.find("<svg");
  if (at == markup.npos) throw error("the plot is not an SVG document");
  std::string inlined;
  // Text holds no "<", so what lies outside the tags is left as it is.
  while (at < markup.size()) {
    std::size_t const end = std::min(markup.find('>', at), markup.size());
    std::size_t const next = std::min(markup.find('<', end), markup.size());
    std::string tag(markup.substr(at, end - at));
    for (char const* start : {" id=\"", " id='", "href=\"#", "href='#", "url(#"})
      boost::replace_all(tag, start, start + prefix);
    inlined.append(tag).append(markup.substr(end, next - end));
    at = next;
  }
  boost::replace_first(inlined, "<title>Gnuplot</title>", "");
  return inlined;
}

inline std::string page(std::string const& title, std::string_view markup) {
  constexpr std::string_view style = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1b1f24; background: #fff;
       max-width: 1240px; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }
h2 { margin-top: 1.8em; border-bottom: 2px solid #0072b2 }
h3 { margin: 1.5em 0 .4em }
p { margin: .4em 0; max-width: 60em }
summary { cursor: pointer; margin: .5em 0 }
.warning { background: #fff3d6; border-left: 4px solid #e69f00; padding: .5em .8em }
.row { display: flex; flex-wrap: wrap; gap: 12px; align-items: flex-start; margin: .6em 0 }
.row > div { max-width: 100% }
.card { background: #f1f5f8; border-radius: 6px; padding: .5em .9em }
.card small { display: block; color: #57606a }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.list { margin-right: 2em }
.list th, .list td { padding: .15em .7em; text-align: right; border-bottom: 1px solid #e4e4e4 }
.list tr > :first-child { text-align: left; padding-left: 0; max-width: 24em }
.bar { height: .8em; background: #0072b2 }
.heat { font-size: 13px; margin-right: 2em }
.heat td { min-width: 3em; height: 2.2em; text-align: center; border: 1px solid #e4e4e4 }
.heat th { font-weight: normal; vertical-align: bottom }
.heat th:first-child { text-align: right; vertical-align: middle; padding-right: .5em }
.heat th div { max-inline-size: 12em; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.upright { writing-mode: vertical-rl; rotate: 180deg; margin: auto }
.large { font-size: 9px; line-height: 10px }
.large td, .large th { min-width: 10px; height: 10px; padding: 0; border-color: #f3f3f3 }
)";
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n{}<style>{}</style>\n</head>\n"
      "<body>\n{}{}</body>\n</html>\n",
      element("title", title), style, element("h1", title), markup);
}

}  // namespace hardwire::analysis::html
