#include "finite_differences.hpp"

#include <hardwire/model/types.hpp>
#include <hardwire/train/committee.hpp>

#include <vector>

namespace hardwire::testing {

TEST_CASE("a committee's gradient matches finite differences") {
  using member = network<layer<shape{.neurons = 4, .fan_in = 2, .bits = 2}>,
                         layer<shape{.neurons = 2, .fan_in = 2, .bits = 2}>>;
  topology const t =
      GENERATE(classifier<quantised<5, 4>, ensemble<3, member, unique_quantisers>>::topology,
               classifier<quantised<5, 4>, amigolut<3, member>>::topology);
  generator random{1};
  train::committee const net(t, std::vector<double>(5, 1), random.fork(0));
  std::vector<float> parameters(net.parameter_count());
  std::vector<float> gradient(parameters.size());
  net.initialise(parameters.data(), gradient.data(), random.fork(1));
  auto const inputs = random_tiles(5, 15, random);
  auto work = net.make_workspace<float>();
  auto const probes = random_tiles(2, 1, random);
  auto const loss = [&](std::vector<float> const& at) {
    net.forward(at.data(), inputs.data(), work);
    return weighted_sum(column_of(work.scores[0]), probes[0]) +
           weighted_sum(column_of(work.scores[1]), probes[1]);
  };
  loss(parameters);
  work.score_gradients = probes;
  net.backward(parameters.data(), inputs.data(), work, gradient.data());

  // Single precision needs steps long enough to cross a few of the quantisers' corners.
  constexpr float step = 1e-3F;
  double const largest =
      std::abs(std::ranges::max(gradient, {}, [](float g) { return std::abs(g); }));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    auto above = parameters;
    auto below = parameters;
    above[i] += step;
    below[i] -= step;
    CHECK(gradient[i] == Approx((loss(above) - loss(below)) / (2 * step)).margin(0.01 * largest));
  }
}

}  // namespace hardwire::testing
