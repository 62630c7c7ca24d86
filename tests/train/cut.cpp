#include <hardwire/circuit/schedule.hpp>
#include <hardwire/train/cut.hpp>

#include <hardwire/circuit/random.hpp>
#include <hardwire/circuit/reference.hpp>

#include "support/catch.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace {

namespace hw = hardwire;

/// Each class's score is its own input, of five bits.
hw::saved_model model_of_raw_scores(std::uint32_t classes = 2) {
  hw::saved_model model{.training = R"({"seed":7})"};
  std::vector<std::uint32_t> scores(classes);
  for (std::uint32_t& score : scores) score = model.core.add_input(5);
  model.core.begin_stage(hw::stage_kind::sum, "scores", 0);
  for (std::uint32_t& score : scores) {
    score = model.core.add_sum({&score, 1}, std::array{1}, 0);
    model.core.add_output(score);
  }
  model.core.begin_stage(hw::stage_kind::argmax, "decision", 1);
  std::uint32_t const decision = model.core.add_argmax(scores);
  model.core.add_output(decision);
  model.core.set_decision(decision);
  return model;
}

hw::coded_rows overlapping_scores(std::size_t rows, std::uint64_t seed) {
  hw::generator random{seed};
  hw::coded_rows coded{.inputs = 2};
  for (std::size_t row = 0; row < rows; ++row) {
    coded.labels.push_back(random.below(2));
    for (std::uint32_t k = 0; k < 2; ++k)
      coded.codes.push_back(
          static_cast<std::uint16_t>(random.below(24) + (k == coded.labels.back() ? 8 : 0)));
  }
  return coded;
}

/// The share of the negative rows, then of the positive ones, that are called positive.
std::array<double, 2> positive_shares(hw::coded_rows const& rows, std::uint32_t positive,
                                      auto is_positive) {
  std::array<double, 2> called{};
  std::array<double, 2> all{};
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    all[rows.labels[row]] += 1;
    if (is_positive(rows.row(row))) called[rows.labels[row]] += 1;
  }
  return {called[1 - positive] / all[1 - positive], called[positive] / all[positive]};
}

TEST_CASE("no cut within the false-positive rate has a better recall than the one built in") {
  double const rate = GENERATE(0.01, 0.1, 0.5, 0.99);
  auto const rows = overlapping_scores(600, GENERATE(1U, 2U, 3U));
  auto model = model_of_raw_scores();
  std::uint32_t const positive = GENERATE(0U, 1U);
  auto const found = hw::train::set_cut(model, rows, rate, positive);
  auto const [false_rate, recall] = positive_shares(rows, positive, [&](auto row) {
    return hw::reference::predict(model.core.view(), row) == positive;
  });
  CHECK(false_rate <= rate);
  CHECK(false_rate == found.false_positive_rate);
  CHECK(recall == found.recall);
  for (int cut = -32; cut <= 32; ++cut) {
    auto const other = positive_shares(
        rows, positive, [&](auto row) { return row[positive] - row[1 - positive] >= cut; });
    if (other[0] <= rate) CHECK(other[1] <= recall);
    if (other[1] == recall) CHECK(other[0] >= false_rate);
  }
}

TEST_CASE("a cut keeps the ports, the scores and the latency, and is recorded") {
  auto const before = model_of_raw_scores();
  auto model = before;
  auto const rows = overlapping_scores(600, 1);
  auto const found = hw::train::set_cut(model, rows, 0.05);
  hw::circuit const c = model.core.view();
  CHECK(in_bits(c) == in_bits(before.core.view()));
  CHECK(out_bits(c) == out_bits(before.core.view()));
  CHECK(latency_of(c) == latency_of(before.core.view()));
  CHECK(class_count(c) == 2);
  CHECK(decision_rule_of(c).cut == found.cut);
  std::vector<std::int32_t> outputs(3 * rows.rows());
  REQUIRE(hw::cpu::loaded(c).evaluate(rows.codes, outputs) == hw::cpu::status::ok);
  std::vector<std::int32_t> expected;
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    auto const row = rows.row(r);
    expected.insert(expected.end(), {row[0], row[1], row[1] - row[0] >= found.cut ? 1 : 0});
  }
  CHECK(outputs == expected);
  auto const training = nlohmann::json::parse(model.training);
  CHECK(training["seed"] == 7);
  CHECK(training["cut"]["score_difference"] == found.cut);
}

TEST_CASE("a cut needs its positive class named, unless the classes say which it is") {
  auto const positive = [](std::vector<std::string> const& classes, char const* name = "") {
    return hw::train::checked_positive(classes, name, true);
  };
  CHECK(positive({"0", "1"}) == 1U);
  CHECK(positive({"Yes", "no"}) == 0U);
  CHECK(positive({"FALSE", "TRUE"}) == 1U);
  CHECK(positive({"0", "1"}, "0") == 0U);
  CHECK(positive({"attack", "normal"}, "Attack") == 0U);
  CHECK_THROWS_WITH(positive({"attack", "normal"}), ContainsSubstring("give --positive"));
  CHECK_THROWS_WITH(positive({"attack", "normal"}, "atack"), ContainsSubstring("must be"));
  CHECK_THROWS_WITH(positive({"a", "b", "c"}, "a"), ContainsSubstring("two classes"));
}

TEST_CASE("a second cut replaces the first") {
  auto const rows = overlapping_scores(600, 1);
  auto once = model_of_raw_scores();
  auto twice = once;
  hw::train::set_cut(once, rows, 0.3);
  hw::train::set_cut(twice, rows, 0.01);
  hw::train::set_cut(twice, rows, 0.3);
  CHECK(once.core.view() == twice.core.view());
}

TEST_CASE("a cut lies midway between classes that are apart") {
  auto model = model_of_raw_scores();
  hw::coded_rows const rows{.inputs = 2, .codes = {9, 0, 5, 0, 0, 16}, .labels = {0, 0, 1}};
  CHECK(hw::train::set_cut(model, rows, 0.5).cut == 6);
}

TEST_CASE("a cut that cannot be found is refused, and the model is left alone") {
  auto const before = model_of_raw_scores();
  auto model = before;
  auto const rows = overlapping_scores(100, 1);
  for (double const rate : {0.0, 1.0, 5.0, -0.1, std::nan("")})
    CHECK_THROWS_WITH(hw::train::set_cut(model, rows, rate), ContainsSubstring("between 0 and 1"));
  CHECK_THROWS_WITH(hw::train::set_cut(model, rows, 0.001), ContainsSubstring("at least 1000"));
  CHECK_THROWS_WITH(hw::train::set_cut(model, {}, 0.5), ContainsSubstring("there are 0"));
  hw::coded_rows tied{.inputs = 2, .codes = {1, 1, 1, 1, 1, 1}, .labels = {0, 0, 1}};
  CHECK_THROWS_WITH(hw::train::set_cut(model, tied, 0.5), ContainsSubstring("finds no positive"));
  tied.labels.back() = 0;
  CHECK_THROWS_WITH(hw::train::set_cut(model, tied, 0.5), ContainsSubstring("there are none"));
  CHECK(model.core.view() == before.core.view());
  CHECK(model.training == before.training);

  auto three = model_of_raw_scores(3);
  CHECK_THROWS_WITH(hw::train::set_cut(three, rows, 0.1), ContainsSubstring("not of 3"));
}

}  // namespace
