#include "support/catch.hpp"

#include <hardwire/train/search_complement.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace {

using steps = std::vector<hardwire::train::complement_step>;

steps picked(std::vector<std::vector<std::int32_t>> const& scores,
             std::vector<std::uint32_t> const& labels, std::size_t most = 4) {
  std::vector<std::span<std::int32_t const>> const views(scores.begin(), scores.end());
  return hardwire::train::pick_complements(views, labels, most);
}

TEST_CASE("a weak model that mends the best one's errors is picked before the runner-up") {
  std::vector<std::vector<std::int32_t>> const scores{
      {0, 1, 0, 1, 0, 1, 0, 5}, {3, 0, 3, 0, 3, 0, 1, 0}, {3, 0, 3, 0, 3, 0, 2, 0}};
  CHECK(picked(scores, {0, 0, 0, 1}) == steps{{1, 0.75}, {0, 1}});
  CHECK(picked(scores, {0, 0, 0, 1}, 1) == steps{{1, 0.75}});
}

TEST_CASE("a model that adds nothing is left out, and a tie goes to the lowest class") {
  CHECK(picked({{-2, -2, -2, -2}, {-7, -7, -7, -7}}, {0, 1}) == steps{{0, 0.5}});
  CHECK(picked({}, {0, 1}).empty());
}

TEST_CASE("balanced, a model that ignores the rare class loses to one that finds it") {
  std::vector<std::int32_t> const common{1, 0, 1, 0, 1, 0, 1, 0, 1, 0};
  std::vector<std::int32_t> const wary{1, 0, 1, 0, 0, 1, 0, 1, 0, 1};
  std::vector<std::span<std::int32_t const>> const both{common, wary};
  std::vector<std::uint32_t> const labels{0, 0, 0, 0, 1};
  CHECK(hardwire::train::pick_complements(both, labels, 1) == steps{{0, 0.8}});
  CHECK(hardwire::train::pick_complements(both, labels, 1, true) == steps{{1, 0.75}});
}

TEST_CASE("summed scores do not overflow") {
  CHECK(picked({{INT32_MAX, 0, 1, 0}, {INT32_MAX, 0, 0, 2}, {1, 2, 0, 0}}, {0, 1}) ==
        steps{{1, 1}});
  CHECK(picked({{INT32_MAX, 0, 1, 0}, {INT32_MAX - 1, INT32_MAX, 0, 2}}, {0, 1}) ==
        steps{{0, 0.5}, {1, 1}});
}

}  // namespace
