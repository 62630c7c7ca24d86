#include "data/preparation_rows.hpp"
#include "small_model.hpp"
#include "support/catch.hpp"

#include <hardwire/model/ensemble.hpp>
#include <hardwire/train/assess.hpp>

#include <set>

using namespace hardwire;

namespace {

using two_class_network = network<layer<shape{.neurons = 8, .fan_in = 2, .bits = 2}>,
                                  layer<shape{.neurons = 2, .fan_in = 4, .bits = 4}>>;
template <class Network = two_class_network>
using two_class_model = classifier<quantised<2, 2>, Network>;

train::fit_params const brief_fit{.recipe = {.epochs = 15, .batch = 128}};

/// Features that tell nothing, and a fifth of the rows in class 1.
dataset coin_flips() {
  dataset data = testing::blobs(1000, 2, 1, 1);
  data.class_names = {"0", "1"};
  for (std::size_t r = 0; r < data.rows(); r += 5) data.labels[r] = 1;
  return data;
}

double share_called_one(saved_model const& model, dataset data) {
  std::ranges::fill(data.labels, 1);
  return testing::accuracy_of(model, data);
}

}  // namespace

TEST_CASE("no repeated or synthetic row owes anything to the other side of a split") {
  balance const method = GENERATE(balance::oversample, balance::undersample, balance::adasyn);
  dataset const once = testing::lopsided(400, 3, 1);
  dataset data = testing::joined(once, once);
  row_split const outer = folds(data, all_rows(data), 5, generator{1}).hold_out(0);
  train::detail::fit_rows_apart const rows({data, outer.kept}, 0.2F, method, generator{2});
  dataset const training = select_rows(rows.training().data, rows.training().rows);
  CHECK(2 * std::ranges::count(training.labels, 1U) == std::ssize(training.labels));

  row_list others = rows.split().held_out;
  REQUIRE(others.size() > 100);
  others.insert(others.end(), outer.held_out.begin(), outer.held_out.end());
  CHECK(unseen_rows(select_rows(data, others), training).size() == others.size());
  CHECK(&rows.validation().data == &data);

  // Moving the held-out rows moves no training row.
  for (std::uint32_t const row : others) data.values[3 * std::size_t{row}] += 0.01F;
  train::detail::fit_rows_apart const again({data, outer.kept}, 0.2F, method, generator{2});
  CHECK(select_rows(again.training().data, again.training().rows).values == training.values);
}

TEST_CASE("balancing reaches every scored fit, and leaves the scored rows as they are") {
  std::set<std::vector<std::int32_t>> models;
  for (balance const method :
       {balance::none, balance::oversample, balance::undersample, balance::adasyn}) {
    auto params = brief_fit;
    params.balance = method;
    auto const run = train::assess(two_class_model<>::topology, coin_flips(), params);
    CHECK(run.total.frozen.samples == 3000);
    // Only a fit that knows which class is commoner can near the 80% of always naming it.
    CHECK((run.total.frozen.accuracy() > 0.76) == (method == balance::none));
    CHECK(models.insert(run.fit.weights.parameters).second);
  }
}

TEST_CASE("row weights reach a lone network, bagging and AdaBoost") {
  topology const t = GENERATE(two_class_model<>::topology,
                              two_class_model<ensemble<2, two_class_network, bagging>>::topology,
                              two_class_model<ensemble<2, two_class_network, adaboost>>::topology);
  dataset data = coin_flips();
  CHECK(share_called_one(train::fit(t, data, brief_fit).model, data) < 0.1);
  for (std::uint32_t const label : data.labels) data.weights.push_back(label == 1 ? 20 : 1);
  CHECK(share_called_one(train::fit(t, data, brief_fit).model, data) > 0.9);
  data.weights[0] = -1;
  CHECK_THROWS_WITH(train::fit(t, data, brief_fit), ContainsSubstring("weight"));
}

TEST_CASE("a fit orders categories so that two bits tell thirty apart, from its own rows") {
  dataset data = coin_flips();
  for (int c = 0; c <= 30; ++c) data.categories[0].push_back(std::to_string(100 + c));
  for (std::size_t r = 0; r < data.rows(); ++r) data.values[2 * r] = static_cast<float>(r % 30);
  row_list rows = all_rows(data);
  dataset test = select_rows(data, std::span(rows).first(200));
  test.values[2] = 30;
  auto const run = train::assess(two_class_model<>::topology,
                                 select_rows(data, std::span(rows).subspan(200)), test, brief_fit);
  CHECK(run.total.frozen.accuracy() > 0.99);
  CHECK(run.fit.model.categories.at(0).size() == 30);
  CHECK(testing::accuracy_of(run.fit.model, with_categories(test, run.fit.model.categories)) ==
        run.total.frozen.accuracy());
}

TEST_CASE("a false-positive rate is built into the circuit before it is scored") {
  dataset const data = testing::blobs(3000, 2, 2, 1);
  dataset const test = testing::blobs(500, 2, 2, 2);
  auto params = brief_fit;
  params.false_positive_rate = 0.3;
  auto const run = train::assess(two_class_model<>::topology, data, test, params);
  CHECK(decision_rule_of(run.fit.model.core.view()).cut.has_value());
  CHECK(testing::accuracy_of(run.fit.model, test) == run.total.frozen.accuracy());
  CHECK_THROWS_WITH(train::fit<testing::small_model>(testing::blobs(99, 9, 3, 1), params),
                    ContainsSubstring("two classes"));
}
