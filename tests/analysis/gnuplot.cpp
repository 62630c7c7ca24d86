#include <hardwire/analysis/gnuplot.hpp>

#include "plot/svg.hpp"
#include "support/catch.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include <cmath>
#include <set>
#include <sstream>
#include <string>

namespace hardwire::analysis {
namespace {

void collect_text(boost::property_tree::ptree const& node, std::multiset<std::string>& found) {
  found.insert(node.data());
  for (auto const& [name, child] : node)
    if (name != "title" && name != "<xmlattr>") collect_text(child, found);
}

/// The text that a viewer would draw, as an XML parser reads it.
std::multiset<std::string> drawn_text(chart const& c) {
  std::istringstream svg(plot::svg(c));
  boost::property_tree::ptree document;
  boost::property_tree::read_xml(svg, document);
  std::multiset<std::string> found;
  collect_text(document, found);
  return found;
}

chart labelled_everywhere(std::string const& text) {
  return {.title = text,
          .x = {.label = text, .ticks = {{1, text}}},
          .y = {.label = text},
          .series = {{.name = text, .points = {{1, 2, text}}}}};
}

TEST_CASE("a user's text is drawn as it is, wherever it stands") {
  std::string const text =
      GENERATE("`echo run`", "\"; print 'x", "<b>&amp;</b>", "&#x41; &#xZ", "a]]>b", "50% %s %d",
               "a_b^{c}@d~", "END", "# a\\nb\\", "\\U+221E", "Größe 粒子", "]]> -->");
  CAPTURE(text);
  CHECK(drawn_text(labelled_everywhere(text)).count(text) == 6);
}

TEST_CASE("text that SVG cannot hold is mended, and long text is cut") {
  CHECK(drawn_text(labelled_everywhere("a\nEND\n\xe9")).count("a END \xef\xbf\xbd") == 6);
  auto const cut = drawn_text(labelled_everywhere(std::string(5000, 'x')));
  CHECK(cut.count(std::string(max_text_bytes - 3, 'x') + "...") == 4);
  CHECK(cut.count(std::string(max_legend_bytes - 3, 'x') + "...") == 1);
  CHECK(cut.count(std::string(max_tick_bytes - 3, 'x') + "...") == 1);
}

TEST_CASE("every mark is drawn, and a short logarithmic axis has ticks") {
  chart c{.x = {.is_log = true}, .series = {{.name = "empty"}}};
  for (mark const m :
       {mark::line, mark::dashed_line, mark::points, mark::line_and_points, mark::ridge})
    c.series.push_back({"entry", m, {{150, -1}, {700, 1}}});
  auto const text = drawn_text(c);
  CHECK(text.count("entry") == 5);
  CHECK((text.contains("200") && text.contains("500") && !text.contains("empty")));
}

TEST_CASE("a ridge is filled in its own colour") {
  chart const c{.series = {{.mark = mark::ridge, .points = {{0, 0}, {1, 1}, {2, 0}}, .colour = 1}}};
  CHECK_THAT(plot::svg(c), ContainsSubstring("fill = 'rgb(213,  94,   0)'"));
}

TEST_CASE("bars and tiles are drawn, with a user's text as it is") {
  chart c = labelled_everywhere("`a` $b");
  c.x.has_upright_ticks = true;
  c.series[0].points[0].label.clear();
  c.series[0].mark = GENERATE(mark::bars, mark::tiles);
  CHECK(drawn_text(c).count("`a` $b") == 5);
}

TEST_CASE("a tile has the colour of its shade") {
  auto const orange_areas = [](double shade) {
    std::string const svg =
        plot::svg({.series = {{.mark = mark::tiles, .points = {{.shade = shade}}}}});
    return svg.size() - boost::erase_all_copy(svg, "fill = 'rgb(213,  94,   0)'").size();
  };
  CHECK(orange_areas(1) > orange_areas(-1));
}

TEST_CASE("points that have no place on the axes are refused") {
  CHECK_THROWS_WITH(gnuplot_script({}), ContainsSubstring("no points"));
  CHECK_THROWS_WITH(gnuplot_script({.series = {{.points = {{1, NAN}}}}}), ContainsSubstring("nan"));
  CHECK_THROWS_WITH(gnuplot_script({.x = {.is_log = true}, .series = {{.points = {{0, 1}}}}}),
                    ContainsSubstring("0 on a logarithmic axis"));
}

}  // namespace
}  // namespace hardwire::analysis
