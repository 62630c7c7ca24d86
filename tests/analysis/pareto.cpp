#include <hardwire/analysis/pareto.hpp>
#include <hardwire/circuit/random.hpp>

#include "support/catch.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::analysis {
namespace {

TEST_CASE("the Pareto front drops beaten points, repeats and NaNs") {
  std::vector<point> const points{{3, 5, "a"}, {1, 2, "b"}, {1, 3, "c"},  {2, 3, "d"},
                                  {3, 5, "e"}, {4, 1, "f"}, {0, NAN, "g"}};
  auto const labels = [&](better goal) {
    std::string text;
    for (point const& p : pareto_front(points, goal)) text += p.label;
    return text;
  };
  CHECK(labels(better::higher) == "ca");
  CHECK(labels(better::lower) == "bf");
  CHECK(pareto_front({}).empty());
}

TEST_CASE("the Pareto front is the points that none dominates") {
  generator random{GENERATE(range(0U, 20U))};
  std::vector<point> points(1 + random.below(30));
  for (point& p : points) p = {1.0 * random.below(8), 1.0 * random.below(8)};
  std::set<std::pair<double, double>> expected;
  for (point const& p : points)
    if (std::ranges::none_of(points, [&](point const& q) {
          return q.x <= p.x && q.y >= p.y && (q.x < p.x || q.y > p.y);
        }))
      expected.emplace(p.x, p.y);
  std::vector<std::pair<double, double>> found;
  for (point const& p : pareto_front(points)) found.emplace_back(p.x, p.y);
  CHECK(std::ranges::equal(found, expected));
}

}  // namespace
}  // namespace hardwire::analysis
