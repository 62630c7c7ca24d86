#include <hardwire/data/roc.hpp>

#include <hardwire/circuit/random.hpp>

#include "support/catch.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace {

namespace hw = hardwire;

TEST_CASE("tied margins make one point of the ROC curve, and count half in its area") {
  std::vector<std::int32_t> const scores{0, 3, 1, 2, 4, 5, 2, 0};
  std::vector<std::uint32_t> const labels{1, 1, 0, 0};
  auto const curve = hw::roc_of({scores, 2}, labels, 1);
  CHECK(curve.points == std::vector<hw::roc_point>{{}, {3, 0, 1}, {1, 1, 2}, {-2, 2, 2}});
  CHECK(curve.area() == 0.875);
  CHECK(hw::roc_of({scores, 2}, labels, 0).area() == 0.875);
}

TEST_CASE("a ROC curve has no area without rows on both sides") {
  std::vector<std::int32_t> const scores{0, 3, 1, 2};
  CHECK_FALSE(hw::roc_of({scores, 2}, std::vector<std::uint32_t>{1, 1}, 1).area());
  CHECK_FALSE(hw::roc_of({scores, 2}, std::vector<std::uint32_t>{0, 0}, 1).area());
  CHECK_FALSE(hw::roc_of({{}, 2}, {}, 1).area());
}

TEST_CASE("a margin is the lead over the best other class, even between extremes") {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  std::vector<std::int32_t> const scores{5, 9, 7, 4, 4, 1, most, -most, -most};
  hw::class_margins const margin(scores, 3);
  CHECK(std::vector{margin(0, 0), margin(0, 1), margin(0, 2), margin(1, 0), margin(1, 1),
                    margin(2, 1)} == std::vector<std::int64_t>{-4, 2, -2, 0, 0, -2 * most});
}

TEST_CASE("the ROC area is the share of pairs that are ranked rightly") {
  hw::generator random{GENERATE(1U, 2U, 3U)};
  std::vector<std::int32_t> scores(450);
  std::vector<std::uint32_t> labels(150);
  std::ranges::generate(scores, [&] { return static_cast<std::int32_t>(random.below(6)); });
  std::ranges::generate(labels, [&] { return random.below(3); });
  hw::class_margins const margin(scores, 3);
  double right = 0;
  double pairs = 0;
  for (std::size_t p = 0; p < labels.size(); ++p)
    for (std::size_t n = 0; n < labels.size(); ++n) {
      if (labels[p] != 2 || labels[n] == 2) continue;
      pairs += 1;
      if (margin(p, 2) >= margin(n, 2)) right += margin(p, 2) == margin(n, 2) ? 0.5 : 1;
    }
  CHECK(hw::roc_of(margin, labels, 2).area().value_or(-1) == Approx(right / pairs));
}

}  // namespace
