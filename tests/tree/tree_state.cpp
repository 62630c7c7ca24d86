#include "drawn_state.hpp"
#include "support/catch.hpp"

#include <hardwire/train/tree_state.hpp>

using namespace hardwire;

TEST_CASE("the feature map is a sine and a cosine, and of length 1 in any dimension") {
  Eigen::MatrixXd const table = train::feature_table(2, 2);
  CHECK(table(0, 1) == 1);
  CHECK(table(1, 0) == Approx(0.5));
  CHECK(table(3, 0) == 1);
  for (std::uint32_t dimension = 2; dimension <= 8; ++dimension) {
    Eigen::MatrixXd const wide = train::feature_table(dimension, 2);
    CHECK(wide.row(1).norm() == Approx(1));
    CHECK(wide.row(1).dot(wide.row(3)) == Approx(std::pow(0.5, dimension - 1)));
  }
}

TEST_CASE("the canonical form keeps the function, and the norm lies in its centre") {
  topology const t = GENERATE(testing::tree_type(8, 2, {.bond = 4, .outputs = 3}),
                              testing::tree_type(7, 3, {.bond = 5}), testing::tree_type(2, 2, {}));
  train::tree_state const start = testing::drawn_state(t, 1);
  coded_rows const rows = testing::drawn_codes(t, 20, 2);
  Eigen::MatrixXd const before = train::amplitudes(start, rows);
  train::tree_state at_root = start;
  train::canonicalise(at_root, start.root());
  for (std::size_t n = 0; n < start.root(); ++n)
    CHECK(Eigen::MatrixXd(at_root.tensors[n].transpose() * at_root.tensors[n]).isIdentity(1e-12));
  for (std::size_t centre = 0; centre <= start.root(); ++centre) {
    train::tree_state state = start;
    train::canonicalise(state, centre);
    CHECK((train::amplitudes(state, rows) - before).norm() < 1e-12 * before.norm());
    CHECK(state.tensors[centre].norm() == Approx(at_root.tensors.back().norm()));
  }
}

TEST_CASE("probabilities are shares of the squares") {
  Eigen::MatrixXd two(2, 2);
  two << -3, 4, 0, 0;
  CHECK(train::probabilities(two)(0, 0) == Approx(0.36));
  CHECK(train::probabilities(two)(1, 1) == 0.5);
  Eigen::MatrixXd one(2, 1);
  one << -0.5, 1.5;
  CHECK(train::probabilities(one)(0, 0) == 0.75);
  CHECK(train::probabilities(one)(1, 1) == 1);
}

TEST_CASE("a model holds a tree's tensors and type, and damaged ones are refused") {
  topology const t =
      testing::tree_type(11, 2, {.bonds = {3, 6, 5}, .outputs = 4, .bits = 12, .fraction_bits = 9});
  train::tree_state const state = testing::drawn_state(t, 3);
  saved_model model;
  CHECK_THROWS_WITH(train::tree_state_of(model), ContainsSubstring("not a trained tree"));
  train::store_tree(model, state, t.tree.shape);
  CHECK((train::tree_state_of(model).tensors == state.tensors));
  CHECK(fingerprint(train::topology_of(model)) == fingerprint(t));
  std::get<std::vector<double>>(model.arrays["tree_tensors"].values).pop_back();
  CHECK_THROWS_WITH(train::tree_state_of(model), ContainsSubstring("damaged"));
}
