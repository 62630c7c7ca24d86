#include "small_model.hpp"
#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <hardwire/circuit/fault.hpp>
#include <hardwire/train/fit.hpp>

#include <limits>

using namespace hardwire;
using testing::small_model;

TEST_CASE("a fitted circuit classifies fresh rows") {
  train::fitted const fit = train::fit<small_model>(testing::blobs(600, 9, 3, 1));
  CHECK(!find_fault(fit.model.core.view()));
  CHECK(testing::accuracy_of(fit.model, testing::blobs(500, 9, 3, 2)) > 0.95);
  CHECK(fit.curves.loss.back() < fit.curves.loss.front() / 2);
  CHECK(nlohmann::json::parse(fit.model.training)["recipe"]["epochs"] == 30);
}

TEST_CASE("constant columns, missing cells and huge values do not spoil training") {
  auto const rough = [](dataset data) {
    for (std::size_t row = 0; row < data.rows(); ++row) {
      float* const cells = &data.values[row * 9];
      cells[0] = 7;
      cells[1] = std::numeric_limits<float>::quiet_NaN();
      cells[2] = std::exp(60 * cells[2]);  // Some are infinite.
      if (row % 5 == 0) cells[3] = cells[1];
    }
    return data;
  };
  train::fitted const fit = train::fit<small_model>(rough(testing::blobs(600, 9, 3, 1)));
  CHECK(testing::accuracy_of(fit.model, rough(testing::blobs(500, 9, 3, 2))) > 0.9);
}

TEST_CASE("one row a class is enough to train on") {
  dataset data = testing::blobs(3, 9, 3, 1);
  data.labels = {0, 1, 2};
  CHECK(testing::accuracy_of(train::fit<small_model>(data).model, data) == 1);
}

TEST_CASE("the seed decides the model, and the number of threads does not") {
  // Large enough for a batch's tiles to be shared among threads.
  using wide =
      classifier<quantised<9, 2>,
                 network<layer<shape{400, 2, 1}>, layer<shape{36, 10, 1}>, layer<shape{3, 12, 4}>>>;
  dataset const data = testing::blobs(700, 9, 3, 1);
  auto const weights = [&](std::uint64_t seed, std::uint32_t threads) {
    return train::fit<wide>(
               data, {.recipe = {.epochs = 3, .batch = 384}, .seed = seed, .threads = threads})
        .weights;
  };
  owned_weights const alone = weights(1, 1);
  CHECK(weights(1, 2) == alone);
  CHECK(weights(1, 0) == alone);
  CHECK(weights(2, 1).wiring != alone.wiring);
}

TEST_CASE("a resumed fit ends as an uninterrupted one") {
  dataset const data = testing::blobs(300, 9, 3, 1);
  train::fit_params params = train::params_of<small_model>();
  params.recipe.epochs = GENERATE(6U, 103U);
  params.recipe.validation = GENERATE(0.0F, 0.2F);
  std::vector<train::checkpoint> saved;
  train::fitted const whole = train::fit<small_model>(
      data, params, {.on_checkpoint = [&](train::checkpoint const& c) { saved.push_back(c); }});
  for (std::size_t const stop : {std::size_t{2}, saved.size() - 1}) {
    params.resume_from = saved[stop];
    std::size_t later = 0;
    train::fitted const resumed = train::fit<small_model>(
        data, params, {.on_checkpoint = [&](train::checkpoint const&) { ++later; }});
    CHECK(later == saved.size() - 1 - stop);
    CHECK(resumed.weights == whole.weights);
    CHECK(resumed.model.training == whole.model.training);
  }
  params.resume_from.erase("mean");
  CHECK_THROWS_WITH(train::fit<small_model>(data, params),
                    ContainsSubstring("\"mean\" is missing"));
}

TEST_CASE("an epoch that validated far better than the last is the one kept") {
  dataset const data = testing::blobs(600, 9, 3, 1);
  train::fit_params params = train::params_of<small_model>();
  auto const spoil_the_end = [&](train::checkpoint const& c) {
    if (std::get<std::vector<std::uint32_t>>(c.at("epoch").values)[0] != 29) return;
    params.resume_from = c;
    std::ranges::fill(std::get<std::vector<float>>(params.resume_from["parameters"].values), 0.0F);
  };
  CHECK(train::fit<small_model>(data, train::params_of<small_model>(),
                                {.on_checkpoint = spoil_the_end})
            .curves.chosen_epoch == 30);
  train::fitted const fit = train::fit<small_model>(data, params);
  CHECK(fit.curves.validation_accuracy.back() < 0.5);
  CHECK(fit.curves.chosen_epoch < 30);
  CHECK(testing::accuracy_of(fit.model, data) > 0.9);
}

TEST_CASE("data or a recipe that does not suit the model is refused") {
  CHECK_THROWS_WITH(train::fit<small_model>(testing::blobs(9, 8, 3, 1)),
                    ContainsSubstring("8 feature columns, but the model takes 9"));
  CHECK_THROWS_WITH(train::fit<small_model>(testing::blobs(9, 9, 4, 1)),
                    ContainsSubstring("4 classes, but the model's last layer has 3"));
  CHECK_THROWS_WITH(train::fit<small_model>(testing::blobs(0, 9, 3, 1)),
                    ContainsSubstring("no rows"));
  CHECK_THROWS_WITH(train::fit<small_model>(testing::blobs(9, 9, 3, 1), {.recipe = {.batch = 100}}),
                    ContainsSubstring("multiple of 128"));
}
