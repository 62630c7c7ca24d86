#include "plain_filters.hpp"
#include "small_model.hpp"
#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <hardwire/train/fit.hpp>

using namespace hardwire;

namespace {

// Large enough for its filters to be shared among threads.
using small_uleen = classifier<thermometer<30, 10>, uleen<3, filter{5, 16, 2}, filter{6, 32, 1}>>;
using small_bthowen = classifier<thermometer<30, 4>, bthowen<3, filter{6, 32, 2}>>;

std::size_t empty_filters(topology const& t, owned_weights const& w) {
  train::filter_bank const layout(t, generator{0});
  return static_cast<std::size_t>(
      std::ranges::count_if(layout.tables(), [&](train::filter_table const& f) {
        return std::ranges::max(std::span(w.parameters).subspan(f.first_entry, f.shape.entries)) ==
               0;
      }));
}

}  // namespace

TEST_CASE("a weightless model depends on the seed and not on the threads") {
  topology const t = GENERATE(small_uleen::topology, small_bthowen::topology);
  dataset const data = testing::blobs(600, 30, 3, 1);
  auto const weights = [&](std::uint64_t seed, std::uint32_t threads) {
    recipe const how{.epochs = 3, .wiring_rounds = 1};
    return train::fit(t, data, {.recipe = how, .seed = seed, .threads = threads}).weights;
  };
  CHECK(weights(1, 1) == weights(1, 2));
  CHECK(weights(1, 1).wiring != weights(2, 1).wiring);
}

TEST_CASE("ULEEN resumes from before and after its pruning, and ends the same") {
  dataset const data = testing::blobs(300, 30, 3, 1);
  train::fit_params params{.recipe = {.epochs = 8, .image_width = 6}};
  std::vector<train::checkpoint> saved;
  train::fitted const whole = train::fit<small_uleen>(
      data, params, {.on_checkpoint = [&](train::checkpoint const& c) { saved.push_back(c); }});
  params.resume_from = saved.at(GENERATE(1U, 3U, 4U, 7U));
  train::fitted const resumed = train::fit<small_uleen>(data, params);
  CHECK(resumed.weights == whole.weights);
  CHECK(resumed.model.training == whole.model.training);
}

TEST_CASE("ULEEN's result is pruned, however short the run or harmful the pruning") {
  auto const [epochs, share, expected] = GENERATE(table<std::uint32_t, float, std::size_t>(
      {{1, 0.3F, 18 + 15}, {20, 0.99F, 59 + 49}, {2, 0, 0}}));
  train::fitted const fit = train::fit<small_uleen>(
      testing::blobs(280, 30, 3, 1), {.recipe = {.epochs = epochs, .pruned = share}});
  CHECK(empty_filters(small_uleen::topology, fit.weights) == expected);
}

TEST_CASE("rows of no weight teach a weightless model nothing") {
  topology const t = GENERATE(small_uleen::topology, small_bthowen::topology);
  train::detail::coded_parts rows{.training = testing::thermometer_rows(t, 900, generator{1}),
                                  .test = testing::thermometer_rows(t, 200, generator{2})};
  rows.training.weights.assign(900, 1);
  for (std::size_t r = 0; r < 600; ++r) {
    rows.training.labels[r] = (rows.training.labels[r] + 1) % 3;
    rows.training.weights[r] = 0;
  }
  auto const trained = train::detail::train_weightless({t, rows, {.epochs = 8}, generator{3}});
  CHECK(count_matches(decide(trained.test_scores, 3), rows.test.labels).accuracy() > 0.8);
}

TEST_CASE("one row a class is enough for a weightless model") {
  dataset data = testing::blobs(3, 30, 3, 1);
  data.labels = {0, 1, 2};
  train::fitted const fit = train::fit(GENERATE(small_uleen::topology, small_bthowen::topology),
                                       data, {.recipe = {.epochs = 30}});
  CHECK(testing::accuracy_of(fit.model, data) == 1);
}

TEST_CASE("data or a recipe that does not suit a weightless model is refused") {
  dataset const data = testing::blobs(9, 30, 3, 1);
  CHECK_THROWS_WITH(train::fit<small_uleen>(testing::blobs(9, 8, 3, 1)),
                    ContainsSubstring("thermometer<30, 10>"));
  CHECK_THROWS_WITH(train::fit<small_uleen>(testing::blobs(9, 30, 4, 1)),
                    ContainsSubstring("4 classes, but the model has 3"));
  CHECK_THROWS_WITH(train::fit<small_uleen>(data, {.recipe = {.image_width = 7}}),
                    ContainsSubstring("must divide the 30 features"));
  CHECK_THROWS_WITH(train::fit<small_bthowen>(data, {.recipe = {.image_width = 6}}),
                    ContainsSubstring("only for uleen"));
  CHECK_THROWS_WITH(train::fit<small_uleen>(data, {.recipe = {.pruned = 1}}),
                    ContainsSubstring("below 1"));
  using huge = classifier<thermometer<30, 10>, uleen<3, filter{2, 1U << 20, 1}>>;
  CHECK_THROWS_WITH(train::fit<huge>(data), ContainsSubstring("at most 2^28"));
}
