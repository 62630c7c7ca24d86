#include "small_model.hpp"
#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <hardwire/train/assess.hpp>

#include <tbb/task_group.h>

using namespace hardwire;
using testing::small_model;

TEST_CASE("test rows change nothing in the model, and repeats of training rows are not scored") {
  dataset const data = testing::blobs(300, 9, 3, 1);
  dataset const test = testing::joined(testing::blobs(100, 9, 3, 2), data);
  auto const params = train::params_of<small_model>();
  train::assessed const run = train::assess(small_model::topology, data, test, params);
  CHECK(run.fit.weights == train::fit<small_model>(data).weights);
  CHECK(run.total.frozen.samples == 100);
  CHECK(run.repeats_left_out == 300);
  CHECK(run.total.frozen == run.total.floating);
  CHECK_THROWS_WITH(train::assess(small_model::topology, data, data, params),
                    ContainsSubstring("every test row repeats"));
}

TEST_CASE("without test rows, a small set is cross-validated and a large one split five times") {
  train::fit_params const params{.recipe = {.epochs = 1}};
  dataset const few = testing::blobs(1999, 9, 3, 1);
  train::assessed const small = train::assess(small_model::topology, few, params);
  CHECK(small.method == train::scoring::cross_validation);
  CHECK(small.total.frozen.samples == 3 * few.rows());
  CHECK(small.fit.weights == train::fit<small_model>(few, params).weights);

  auto const large = train::assess(small_model::topology, testing::blobs(2000, 9, 3, 1), params);
  CHECK(large.method == train::scoring::repeated_splits);
  CHECK(large.parts.size() == 5);
  CHECK(static_cast<double>(large.total.frozen.samples) == Approx(2000).margin(15));
}

TEST_CASE("repeated rows with random labels score no better than chance") {
  dataset once = testing::blobs(30, 9, 3, 1);
  generator{1}.shuffle(once.labels);
  dataset data = once;
  for (int copy = 0; copy < 5; ++copy) data = testing::joined(data, once);
  auto const run = train::assess(small_model::topology, data,
                                 {.recipe = {.epochs = 60, .batch = 128, .validation = 0}});
  CHECK(testing::accuracy_of(run.fit.model, once) > 0.8);
  CHECK(run.total.frozen.accuracy() < 0.55);
}

TEST_CASE("an interrupted cross-validation resumes to the same model and score") {
  dataset const data = testing::blobs(200, 9, 3, 1);
  train::fit_params params{.recipe = {.epochs = 4}};
  train::assessed const whole = train::assess(small_model::topology, data, params);

  train::checkpoint saved;
  int calls = 0;
  auto const stop = [&](train::checkpoint const& state) {
    saved = state;
    if (++calls >= 33) throw testing::interruption{};
  };
  CHECK_THROWS_AS(train::assess(small_model::topology, data, params, {.on_checkpoint = stop}),
                  testing::interruption);
  params.resume_from = saved;
  params.threads = 1;
  train::progress last;
  auto const resumed = train::assess(small_model::topology, data, params,
                                     {.on_progress = [&](train::progress const& p) { last = p; }});
  CHECK(resumed.fit.weights == whole.fit.weights);
  CHECK(resumed.parts == whole.parts);
  CHECK(last.done == 1);
  CHECK(last.resumed > 0.3);
}

TEST_CASE("a fit does all its work when another's failure cancels the loop that runs both") {
  using member = network<layer<shape{.neurons = 12, .fan_in = 4, .bits = 2}>,
                         layer<shape{.neurons = 3, .fan_in = 4, .bits = 3}>>;
  // Large enough for parallel loops of its own.
  topology const& t = classifier<quantised<24, 2>, ensemble<40, member>>::topology;
  dataset const data = testing::blobs(200, 24, 3, 1);
  train::fit_params const params{.recipe = {.epochs = 2}};
  train::detail::joint_run run(1, {}, {});
  train::fitted inside;
  tbb::task_group fits;
  fits.run_and_wait([&] {
    fits.cancel();
    inside = train::detail::fit_part(t, {data, all_rows(data)}, {data, {}}, params, run, 0);
  });
  CHECK(inside.weights == train::fit(t, data, params).weights);
}

TEST_CASE("a run's identity follows its data, type, seed and recipe") {
  dataset const data = testing::blobs(20, 9, 3, 1);
  topology const& t = small_model::topology;
  std::uint64_t const identity = train::run_identity(t, data, {});
  CHECK(train::run_identity(t, data, {.threads = 7}) == identity);
  CHECK(train::run_identity(t, data, {.seed = 2}) != identity);
  CHECK(train::run_identity(t, data, {.recipe = {.epochs = 9}}) != identity);
  CHECK(train::run_identity({9, 3, t.layers}, data, {}) != identity);
  dataset other = data;
  other.labels[19] = (other.labels[19] + 1) % 3;
  CHECK(train::run_identity(t, other, {}) != identity);
  other = data;
  other.values.back() += 1;
  CHECK(train::run_identity(t, other, {}) != identity);
}
