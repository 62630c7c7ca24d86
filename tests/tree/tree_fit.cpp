#include "../../examples/models/higgs_ttn.hpp"
#include "../../examples/models/iris_ttn.hpp"
#include "../../examples/models/titanic_ttn.hpp"
#include "drawn_state.hpp"
#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <hardwire/io/read_dataset.hpp>
#include <hardwire/train/assess.hpp>

#include <cstdlib>
#include <filesystem>

using namespace hardwire;

namespace {

template <class Model>
io::training_data prepared_for(char const* file) {
  char const* const folder = std::getenv("HARDWIRE_DATA_DIR");
  return io::read_prepared(std::filesystem::path(folder == nullptr ? "" : folder) / file,
                           preparation_of<Model>);
}

}  // namespace

TEST_CASE("trees of any width learn, and lose nothing to freezing") {
  topology const t = GENERATE(testing::tree_type(6, 2, {.bond = 4, .outputs = 3}),
                              testing::tree_type(5, 3, {.bond = 3}), testing::tree_type(2, 2, {}));
  auto const run = train::assess(t, testing::blobs(400, t.features, t.outputs(), 1),
                                 testing::blobs(500, t.features, t.outputs(), 2));
  CAPTURE(t.features);
  CHECK(run.total.frozen.accuracy() > 0.93);
  CHECK(run.total.frozen.accuracy() == Approx(run.total.floating.accuracy()).margin(0.0021));
  CHECK(
      std::ranges::is_sorted(run.fit.curves.loss, [](float a, float b) { return a > b + 1e-6F; }));
  CHECK(fingerprint(train::topology_of(run.fit.model)) == fingerprint(t));
}

TEST_CASE("a tree is the same at any thread count, and after resuming") {
  topology const t = testing::tree_type(6, 2, {.bond = 3, .outputs = 3});
  dataset const data = testing::blobs(150, 6, 3, 1);
  train::fit_params params{.recipe = {.epochs = 3}, .threads = 1};
  std::vector<train::checkpoint> saved;
  auto const whole = train::assess(
      t, data, params, {.on_checkpoint = [&](train::checkpoint const& c) { saved.push_back(c); }});
  params.threads = 2;
  CHECK((train::assess(t, data, params).fit.model.arrays == whole.fit.model.arrays));

  saved.clear();
  train::fit(t, data, params,
             {.on_checkpoint = [&](train::checkpoint const& c) { saved.push_back(c); }});
  REQUIRE(saved.size() == 3);
  params.resume_from = saved[0];
  CHECK((train::fit(t, data, params).model.arrays == whole.fit.model.arrays));

  dataset const many_blocks = testing::blobs(1500, 6, 3, 1);
  auto const arrays = [&](std::uint32_t threads) {
    return train::fit(t, many_blocks, {.recipe = {.epochs = 2}, .threads = threads}).model.arrays;
  };
  CHECK((arrays(1) == arrays(2)));
}

TEST_CASE("a tree's probability is the weighted share of rows that look alike") {
  topology const t = testing::tree_type(4, 2, {.bond = 2, .outputs = GENERATE(1U, 2U)});
  coded_rows const rows{
      .inputs = 4, .codes = std::vector<std::uint16_t>(8, 20), .labels = {0, 1}, .weights = {1, 4}};
  auto const state = train::refine_tree(train::initial_tree(t, rows), rows, {.weight_decay = 0});
  CHECK(train::probabilities(train::amplitudes(state, rows))(0, 1) == Approx(0.8));
}

TEST_CASE("data that is not a tree's is refused with the fix") {
  topology const t = testing::tree_type(4, 2, {});
  CHECK_THROWS_WITH(train::fit(t, testing::blobs(50, 5, 2, 1)),
                    ContainsSubstring("feature_map<4>"));
  CHECK_THROWS_WITH(train::fit(t, testing::blobs(50, 4, 3, 1)), ContainsSubstring(".outputs to 3"));
  CHECK_THROWS_WITH(train::fit(t, testing::blobs(50, 4, 2, 1), {.recipe = {.arc = 2}}),
                    ContainsSubstring("arc must be"));
}

TEST_CASE("trees reach 95% on Iris and 80% on Titanic", "[data]") {
  CHECK(train::assess(iris_ttn::topology, prepared_for<iris_ttn>("iris/bezdekIris.data").train,
                      train::params_of<iris_ttn>())
            .total.frozen.accuracy() >= 0.95);
  CHECK(train::assess(titanic_ttn::topology, prepared_for<titanic_ttn>("titanic/train.csv").train,
                      train::params_of<titanic_ttn>())
            .total.frozen.accuracy() >= 0.8);
}

TEST_CASE("a tree reaches 66% on Higgs, and holds it at 8 fractional bits", "[data]") {
  auto const data = prepared_for<higgs_ttn>("higgs/higgs_sample.csv.gz");
  topology t = higgs_ttn::topology;
  t.tree.shape.fraction_bits = GENERATE(14U, 8U);
  t.tree.shape.bits = t.tree.shape.fraction_bits + 2;
  auto const total =
      train::assess(t, data.train, data.test.value(), train::params_of<higgs_ttn>()).total;
  CHECK(total.frozen.accuracy() >= 0.66);
  CHECK(total.frozen.accuracy() ==
        Approx(total.floating.accuracy()).margin(t.tree.shape.bits == 16 ? 0.002 : 0.01));
}
