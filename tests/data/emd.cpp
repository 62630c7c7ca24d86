#include <hardwire/circuit/random.hpp>
#include <hardwire/data/emd.hpp>

#include "support/catch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace hardwire::testing {

TEST_CASE("the earth mover's distance has its known values") {
  using row = std::vector<float>;
  earth_mover const distance({{0, 0}, {3, 0}, {3, 4}, {0, 4}});
  auto const is = [&](row const& a, row const& b, double known) {
    return std::abs(distance(a, b) - known) < 1e-10 && std::abs(distance(b, a) - known) < 1e-10;
  };
  CHECK(is({1, 2, 3, 4}, {2, 4, 6, 8}, 0));
  CHECK(is({7, 0, 0, 0}, {0, 0, 1e-20F, 0}, 5));
  CHECK(is({1, 0, 1, 0}, {0, 1, 0, 1}, 3));
  CHECK(is({1, -5, NAN, INFINITY}, {0, 1, 0, 0}, 3));
  CHECK(is({1, 0, 0, 0}, {0, 0, 0, -1}, (3 + 4 + 5) / 4.0));
  CHECK(is({0, 0, 0, 0}, {0, 0, 0, 0}, 0));
  CHECK(std::abs(mean_emd(distance, row{1, 0, 0, 0, 1, 0, 0, 0}, row{0, 1, 0, 0, 0, 0, 1, 0}) - 4) <
        1e-10);
  CHECK(std::isnan(mean_emd(distance, {}, {})));
  CHECK(earth_mover({{1, 1}, {1, 1}})(row{1, 0}, row{0, 1}) == 0);
  CHECK_THROWS_AS(distance(row{1}, row{1}), error);
  CHECK_THROWS_AS(mean_emd(distance, row(4), row(8)), error);
  CHECK_THROWS_AS(earth_mover(std::vector<cell_position>{{NAN, 0}}), error);
}

TEST_CASE("the earth mover's distance is that of the best pairing of equal charges") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    generator random{seed};
    std::vector<cell_position> cells(2 + random.below(47));
    for (cell_position& cell : cells) cell = {10 * random.unit(), 10 * random.unit()};
    auto const scatter = [&](std::vector<float>& row) {
      std::vector<std::uint32_t> places(6);
      for (std::uint32_t& place : places)
        ++row[place = random.below(static_cast<std::uint32_t>(row.size()))];
      std::ranges::sort(places);
      return places;
    };
    std::vector<float> a(cells.size());
    std::vector<float> b(cells.size());
    auto const from = scatter(a);
    auto to = scatter(b);
    double best = std::numeric_limits<double>::max();
    do {
      double cost = 0;
      for (std::size_t i = 0; i < from.size(); ++i)
        cost += std::hypot(cells[from[i]].x - cells[to[i]].x, cells[from[i]].y - cells[to[i]].y);
      best = std::min(best, cost / 6);
    } while (std::ranges::next_permutation(to).found);
    REQUIRE(std::abs(earth_mover(cells)(a, b) - best) < 1e-9);
  }
}

}  // namespace hardwire::testing
