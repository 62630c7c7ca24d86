#include "finite_differences.hpp"

#include <hardwire/model/regression.hpp>
#include <hardwire/train/decoder_head.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace hardwire::testing {
namespace {

using three_codes = network<layer<shape{.neurons = 3, .fan_in = 2, .bits = 4}>>;
using five_shares = quantised<5, 2, row_scaling::power_of_two_sum>;
constexpr std::array<cell_place, 5> five_cells{{{0, 0}, {3, 1}, {1, 2}, {-1, 1}, {2, -2}}};

/// The folded decoder on one row, in double precision.
column decode_exactly(float_decoder const& d, column values) {
  for (dense_layer const& layer : d.layers) {
    column next(layer.outputs);
    for (std::size_t o = 0; o < next.size(); ++o) {
      double const sum = std::inner_product(
          values.begin(), values.end(), &layer.weights[o * layer.inputs], double{layer.biases[o]});
      next[o] = layer.kind == activation::relu ? std::max(sum, 0.0) : sum;
      if (layer.kind == activation::sigmoid) next[o] = 1 / (1 + std::exp(-sum));
    }
    values = next;
  }
  return values;
}

}  // namespace

TEST_CASE("a decoder's gradients match finite differences, and it folds to the same function") {
  auto const [t, has_cells] =
      GENERATE(std::pair{regressor<quantised<5, 2>, three_codes>::topology, false},
               std::pair{autoencoder<quantised<5, 2>, three_codes, decoder<>>::topology, false},
               std::pair{autoencoder<five_shares, three_codes, decoder<7, 6>>::topology, false},
               std::pair{autoencoder<five_shares, three_codes, decoder<7, 6>>::topology, true});
  CAPTURE(t.task, t.decoder_widths.size(), has_cells);
  generator random{1};
  coded_rows rows{.labels = std::vector<std::uint32_t>(train::tile_rows)};
  for (std::size_t i = 0; i < train::tile_rows * t.targets(); ++i)
    rows.targets.push_back(i < t.targets() ? 0 : random.unit() / 2);
  recipe how;
  if (has_cells) how.cells = five_cells;
  train::decoder_head const head(t, rows, how, 16);
  std::vector<float> parameters(head.parameter_count());
  for (float& p : parameters) p = 2 * random.unit() - 1;
  auto scores = random_tiles(3, 15, random);
  auto work = head.make_workspace();
  std::vector<std::uint32_t> order(train::tile_rows);
  std::iota(order.begin(), order.end(), 0U);
  head.load(rows, order, 0, work);

  auto const loss = [&] { return head.forward(parameters.data(), scores.data(), work); };
  loss();
  if (!has_cells) {
    auto const units = train::fit_target_units(t, rows);
    auto const values = decode_exactly(head.fold(parameters.data()),
                                       {scores[0].rows[9], scores[1].rows[9], scores[2].rows[9]});
    double squares = 0;
    for (std::size_t k = 0; k < values.size(); ++k)
      squares += std::pow((values[k] - rows.targets[9 * values.size() + k]) / units[k].unit, 2);
    CHECK(work.losses.rows[9] == Approx(squares / t.targets()).epsilon(1e-4));
  }

  std::vector<float> gradient(parameters.size());
  float_tiles of_scores(3);
  head.backward(parameters.data(), work, of_scores.data(), gradient.data());
  // Floats need a long step, which crosses some rows' corners: hence a margin on the whole vector.
  auto const check = [&](std::span<float> values, std::span<float const> slopes, auto const& of) {
    double missed = 0;
    double whole = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      float const middle = std::exchange(values[i], values[i] + 0.004F);
      double const above = of(i);
      values[i] = middle - 0.004F;
      missed += std::pow((above - of(i)) / 0.008 - slopes[i], 2);
      values[i] = middle;
      whole += std::pow(slopes[i], 2);
    }
    CHECK(std::sqrt(missed) < 0.04 * std::sqrt(whole));
  };
  check(parameters, gradient, [&](std::size_t) { return loss(); });
  check(scores[1].rows, of_scores[1].rows, [&](std::size_t row) {
    loss();
    return work.losses.rows[row] / train::tile_rows;
  });
}

TEST_CASE("on a line, the sliced distance is the share moved times how far") {
  std::array<cell_place, 3> const line{{{0, 0}, {40, 30}, {4, 3}}};
  float_tiles predicted(3), truth(3), gradients(3), scratch(3);
  std::ranges::fill(predicted[0].rows, 1);
  truth[1].rows[0] = truth[2].rows[1] = 1;
  train::tile<float> losses;
  train::value_loss(3, line)(predicted.data(), truth.data(), losses, gradients.data(),
                             scratch.data());
  CHECK(losses.rows[0] == Approx(1 + 2.0 / 3));
  CHECK(losses.rows[1] == Approx(0.1 + 2.0 / 3));
  CHECK(losses.rows[2] == Approx(1.0 / 3));  // An empty row has its squared error alone.
}

}  // namespace hardwire::testing
