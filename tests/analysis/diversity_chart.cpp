#include <hardwire/analysis/diversity_chart.hpp>

#include "support/catch.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace hardwire::analysis {
namespace {

TEST_CASE("the diversity plot has 50 ridges by true class, peaked where the votes are") {
  member_votes votes{.members = 4};
  std::vector<std::uint32_t> labels;
  for (std::uint32_t r = 0; r < 300; ++r) {
    labels.push_back(r % 6);  // The model does not know class 5.
    votes.chosen.insert(votes.chosen.end(), {r % 6 % 5, r % 6 % 5, r % 6 % 5, (r % 6 + 1) % 5});
  }
  std::vector<std::string> const names{"g", "q", "t", "w", "z"};
  chart const c = diversity_chart(votes, labels, names, "jets");
  REQUIRE(c.series.size() == 50);
  for (std::size_t i = 0; i < 50; ++i) {
    auto const& points = c.series[i].points;
    auto const height = [&](std::size_t at) {
      auto const peak = std::ranges::find(points, static_cast<double>(at % 5), &point::x);
      return peak == points.end() ? 0 : peak->y - points[0].y;
    };
    CHECK(c.series[i].colour == i / 10);
    CHECK((height(i / 10) > 0 && height(i / 10 + 2) == 0));
    CHECK(height(i / 10) == Approx(3 * height(i / 10 + 1)));
  }
  CHECK_THROWS_WITH(diversity_chart(votes, labels, std::vector<std::string>(201), ""),
                    ContainsSubstring("1 to 200 classes"));
}

}  // namespace
}  // namespace hardwire::analysis
