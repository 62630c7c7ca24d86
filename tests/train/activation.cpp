#include "finite_differences.hpp"

#include <hardwire/train/activation.hpp>

#include <algorithm>
#include <array>

using namespace hardwire;

TEST_CASE("batch norm and the quantiser pass gradients that match finite differences") {
  auto const bits = GENERATE(1U, 4U);
  generator random{bits};
  train::quantiser const q(bits);
  auto sums = testing::random_tiles(1, 2, random)[0];
  auto const probe = testing::random_tiles(1, 1, random)[0];
  std::array learned{0.8F, 0.2F};
  auto gradient = probe;
  train::affine const of_learned =
      q.backward(sums, train::moments_of(sums).standardiser(), {learned[0], learned[1]}, gradient);
  auto const loss = [&] {
    train::tile<float> outputs;
    train::affine const map{learned[0], learned[1]};
    q.forward(sums, map.after(train::moments_of(sums).standardiser()), outputs);
    return testing::weighted_sum(outputs, probe);
  };
  testing::check_gradient(learned, std::array{of_learned.gain, of_learned.offset}, 1e-3F, loss);
  testing::check_gradient(sums.rows, gradient.rows, 2e-3F, loss);
}

TEST_CASE("the quantiser takes equal steps and saturates") {
  train::tile<float> const sums{{-1e30F, -0.51F, -0.5F, -0.01F, 0, 0.5F, 1, 1e30F}};
  train::tile<std::uint16_t> codes;
  train::quantiser(2).forward(sums, {}, codes);
  CHECK(std::ranges::equal(std::span(codes.rows, 8), std::array{0, 0, 1, 1, 2, 3, 3, 3}));
}

TEST_CASE("a large constant has no variance") {
  train::tile<float> sums;
  std::ranges::fill(sums.rows, 4095.3F);
  CHECK(train::moments_of(sums).standardiser().gain == 0);
}
