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
  auto gradient = probe;
  train::affine const of_learned =
      q.backward(sums, train::moments_of(sums).standardiser(), {0.75F, 0.25F}, gradient);
  std::array learned{0.75, 0.25};
  testing::column exact = testing::column_of(sums);
  auto const loss = [&] {
    return testing::weighted_sum(testing::smooth_activation(exact, learned[0], learned[1], bits),
                                 probe);
  };
  testing::check_gradient(learned, std::array{of_learned.gain, of_learned.offset}, loss);
  testing::check_gradient(exact, gradient.rows, loss);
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
