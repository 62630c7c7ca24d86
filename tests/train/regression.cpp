#include "../../examples/models/hgcal_sensor.hpp"
#include "small_model.hpp"
#include "support/catch.hpp"

#include <hardwire/model/facts.hpp>
#include <hardwire/model/regression.hpp>
#include <hardwire/train/emd.hpp>

#include <array>
#include <cmath>
#include <limits>
#include <vector>

namespace hardwire::testing {
namespace {

using two_values = network<layer<shape{.neurons = 6, .fan_in = 2, .bits = 2}>,
                           layer<shape{.neurons = 2, .fan_in = 3, .bits = 4}>>;
using small_regressor = regressor<quantised<8, 4>, two_values>;
using eight_shares = quantised<8, 4, row_scaling::power_of_two_sum>;

template <class Method, class Scheme>
constexpr std::array value_ensembles{
    regressor<quantised<8, 2>, ensemble<6, two_values, Method, Scheme>>::topology,
    autoencoder<eight_shares, ensemble<6, two_values, Method, Scheme>, decoder<16>>::topology};

template <class... Method>
std::vector<topology> every_value_ensemble() {
  std::vector<topology> all;
  for (auto const& pair : {value_ensembles<Method, amigolut_quantisers>...,
                           value_ensembles<Method, unique_quantisers>...,
                           value_ensembles<Method, shared_quantisers>...})
    all.insert(all.end(), pair.begin(), pair.end());
  return all;
}

/// A bump of any height along eight cells, and now and then nothing. Its place and its width are
/// the targets, in very different units.
dataset bumps(std::size_t rows, std::uint64_t seed) {
  generator random{seed};
  dataset data{.columns = 8, .target_names = {"place", "width"}};
  for (std::size_t row = 0; row < rows; ++row) {
    float const place = 7 * random.unit();
    float const width = 1 + 2 * random.unit();
    float const height = row % 100 == 99 ? 0 : 100 + 20 * random.unit();
    for (int cell = 0; cell < 8; ++cell)
      data.values.push_back(height * std::exp(-std::abs(static_cast<float>(cell) - place) / width));
    data.targets.insert(data.targets.end(), {5000 + 100 * place, width / 1000});
  }
  return data;
}

/// By the reference evaluator.
std::vector<float> values_of(saved_model const& model, dataset const& data, row_list const& some) {
  coded_rows const rows = encode_rows(model.encoder.view(), data, some);
  std::vector<std::int32_t> outputs(2 * rows.rows());
  for (std::size_t r = 0; r < rows.rows(); ++r)
    reference::evaluate(model.core.view(), rows.row(r), std::span(outputs).subspan(2 * r, 2));
  return decode(model.decoder, outputs);
}

}  // namespace

TEST_CASE("a regressor learns each target in its own units, from its own output") {
  dataset const test = bumps(99, 2);
  auto const fit = train::fit<small_regressor>(bumps(2000, 1), {.recipe = {.epochs = 60}});
  auto const values = values_of(fit.model, test, all_rows(test));
  for (std::size_t k = 0; k < 2; ++k) {
    std::vector<float> predicted, truth;
    for (std::size_t i = k; i < values.size(); i += 2) {
      predicted.push_back(values[i]);
      truth.push_back(test.targets[i]);
    }
    CHECK(regression_errors(predicted, truth, 1).r2 > 0.6);
  }
  CHECK(fit.model.target_names == test.target_names);
  CHECK(fit.model.decoder.layers.at(0).weights[1] == 0);
  CHECK(fit.curves.validation_loss.back() < fit.curves.validation_loss.front());
}

TEST_CASE("every method and scheme gives better values than one member, as its circuit scores") {
  topology const t = GENERATE(from_range(every_value_ensemble<averaging, bagging, adaboost>()));
  CAPTURE(t.task, t.ensemble.method, t.ensemble.scheme);
  dataset const data = bumps(1500, 1);
  dataset const test = bumps(500, 2);
  train::fit_params const params{.recipe = {.epochs = 20, .batch = 128}};
  topology single = t;
  single.ensemble.members = 1;
  auto const many = train::assess(t, data, test, params);
  train::scores alone;  // One member's error depends much on its wiring.
  for (std::uint64_t seed = 1; seed <= 4; ++seed)
    alone += train::assess(single, data, test, {.recipe = params.recipe, .seed = seed}).total;
  CHECK(many.total.errors.rmse < alone.errors.rmse);
  CHECK(many.total.errors.r2 > 0.6);

  row_list const unseen = unseen_rows(test, data);
  CHECK(many.total.errors.samples == 495);
  CHECK(many.total.errors.rmse == regression_errors(values_of(many.fit.model, test, unseen),
                                                    train::targets_of(t, test, unseen), t.targets())
                                      .rmse);
  CHECK(latency_of(many.fit.model.core.view()) == latency_of(t));
}

TEST_CASE("an autoencoder and its scores are the same on any threads, and after an interruption") {
  topology const t = GENERATE(value_ensembles<averaging, unique_quantisers>[1],
                              value_ensembles<bagging, amigolut_quantisers>[1],
                              value_ensembles<adaboost, shared_quantisers>[1]);
  constexpr std::array<cell_place, 8> cells{
      {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}, {6, 0}, {7, 0}}};
  constexpr std::array<std::uint32_t, 8> mirror{7, 6, 5, 4, 3, 2, 1, 0};
  std::vector<cell_position> positions;
  positions.reserve(cells.size());
  for (cell_place const cell : cells) positions.push_back({cell.x, cell.y});
  dataset const data = bumps(300, 1);
  auto params = train::with_emd(
      t, {.recipe = {.epochs = 3, .cells = cells, .symmetries = mirror}, .threads = 1},
      earth_mover(positions));
  auto const whole = train::assess(t, data, params);
  CHECK(train::summary(whole)["emd"] > 0);

  int left = 29;
  train::checkpoint kept;
  auto const stop = [&](train::checkpoint const& state) {
    kept = state;
    if (--left == 0) throw interruption{};
  };
  CHECK_THROWS_AS(train::assess(t, data, params, {.on_checkpoint = stop}), interruption);
  params.resume_from = kept;
  params.threads = 4;
  auto const resumed = train::assess(t, data, params);
  CHECK(resumed.fit.weights == whole.fit.weights);
  CHECK(resumed.fit.model.decoder == whole.fit.model.decoder);
  CHECK(resumed.total == whole.total);
}

TEST_CASE("a constant target is given exactly") {
  dataset data = bumps(200, 1);
  for (std::size_t row = 0; row < data.rows(); ++row) data.targets[2 * row] = 7;
  auto const fit = train::fit<small_regressor>(data, {.recipe = {.epochs = 2}});
  CHECK(values_of(fit.model, data, {3})[0] == 7);
}

TEST_CASE("values that cannot be learnt, and recipes that do not fit the model, are refused") {
  using Catch::Contains;
  topology const shares = autoencoder<eight_shares, two_values>::topology;
  dataset data = bumps(10, 1);
  std::array<std::uint32_t, 8> const twice{0, 0, 2, 3, 4, 5, 6, 7};
  CHECK_THROWS_WITH(train::fit(shares, data, {.recipe = {.symmetries = twice}}),
                    Contains("0 to 7 once"));
  CHECK_THROWS_WITH(train::fit(shares, data, {.recipe = {.cells = hgcal_cells}}),
                    Contains("8 finite places"));
  CHECK_THROWS_WITH(train::fit<small_regressor>(data, {.recipe = hgcal_recipe}),
                    Contains("only for an autoencoder"));
  CHECK_THROWS_WITH(train::with_emd(shares, {}, earth_mover({{0, 0}, {1, 1}})),
                    Contains("2 cells"));
  data.values[10] = -1;
  CHECK_THROWS_WITH(train::fit(shares, data),
                    Contains("row 2") && Contains("negative value in column 3"));
  data.targets[5] = std::numeric_limits<float>::quiet_NaN();
  CHECK_THROWS_WITH(train::fit<small_regressor>(data), Contains("row 3") && Contains("\"width\""));
  data.targets.resize(10);
  CHECK_THROWS_WITH(train::fit<small_regressor>(data), Contains("1 target columns"));
}

TEST_CASE("the HGCal's symmetries keep the distances between its cells") {
  auto const apart = [](std::size_t a, std::size_t b) {
    return std::hypot(hgcal_cells[a].x - hgcal_cells[b].x, hgcal_cells[a].y - hgcal_cells[b].y);
  };
  std::size_t const symmetry = GENERATE(range(0U, 5U));
  std::size_t const first = 48 * symmetry;
  float worst = 0;
  for (std::size_t a = 0; a < 48; ++a)
    for (std::size_t b = 0; b < 48; ++b)
      worst = std::max(worst, std::abs(apart(a, b) - apart(hgcal_symmetries[first + a],
                                                           hgcal_symmetries[first + b])));
  CHECK(worst < (symmetry < 2 ? 1e-4 : 1));
}

}  // namespace hardwire::testing
