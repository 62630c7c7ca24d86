#include "support/catch.hpp"

#include <hardwire/train/optimiser.hpp>

#include <cmath>
#include <vector>

using namespace hardwire;

TEST_CASE("AdamW follows its published formula") {
  auto const decays = GENERATE(0.0F, 1.0F);
  train::adamw optimiser(20);
  optimiser.parameters[19] = 1;
  optimiser.decays[19] = decays;
  std::vector gradients(2, std::vector<float>(optimiser.parameters.size()));
  double p = 1, m = 0, v = 0;
  for (unsigned t = 1; t <= 20; ++t) {
    double const g = std::sin(t);
    gradients[0][19] = static_cast<float>(g + 1);
    gradients[1][19] = static_cast<float>(g - 1);
    optimiser.step(gradients, t - 1, 0.05F, 0.2F);
    m = 0.9 * m + 0.1 * g;
    v = 0.999 * v + 0.001 * g * g;
    p -= 0.05 * (m / (1 - std::pow(0.9, t)) / (std::sqrt(v / (1 - std::pow(0.999, t))) + 1e-8) +
                 0.2 * decays * p);
  }
  CHECK(optimiser.parameters[19] == Approx(p).epsilon(1e-4));
  CHECK(optimiser.parameters[0] == 0);
}

TEST_CASE("the schedule is half a cosine") {
  CHECK(train::cosine_schedule(0, 90) == 1);
  CHECK(train::cosine_schedule(30, 90) == Approx(0.75));
  CHECK(train::cosine_schedule(90, 90) == 0);
}

TEST_CASE("a step that is split among threads moves every parameter once") {
  train::adamw optimiser(100'000);
  std::vector const gradients(2, std::vector<float>(optimiser.parameters.size(), 3));
  optimiser.step(gradients, 0, 0.05F, 0);
  CHECK(optimiser.parameters[0] == Approx(-0.05));
  CHECK(optimiser.parameters == std::vector(100'000, optimiser.parameters[0]));
}
