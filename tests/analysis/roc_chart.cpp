#include <hardwire/analysis/roc_chart.hpp>

#include <hardwire/circuit/random.hpp>

#include "support/catch.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace {

TEST_CASE("a model's drawn ROC curve encloses its stated area, in few points") {
  namespace analysis = hardwire::analysis;
  std::uint32_t const classes = GENERATE(2U, 4U);
  std::uint32_t const levels = GENERATE(3U, 100'000U);
  hardwire::generator random{1};
  std::vector<std::uint32_t> labels(5000);
  std::vector<std::int32_t> scores;
  for (std::uint32_t& label : labels) {
    label = random.below(classes);
    for (std::uint32_t k = 0; k < classes; ++k)
      scores.push_back(
          static_cast<std::int32_t>(random.below(levels) + (k == label ? levels / 3 : 0)));
  }
  auto const measured = analysis::classification_of(labels, scores, labels);
  auto chart = analysis::models_roc_chart(std::vector<std::string>(classes), "");
  analysis::add_roc(chart, measured, "net", 0);

  auto const& points = chart.series.at(1).points;
  double drawn = 0;
  for (std::size_t i = 1; i < points.size(); ++i)
    drawn += (points[i].x - points[i - 1].x) * (points[i].y + points[i - 1].y) / 2;
  CHECK(drawn == Approx(measured.roc_area().value_or(-1)).margin(1e-3));
  CHECK(points.size() <= 2001);
}

}  // namespace
