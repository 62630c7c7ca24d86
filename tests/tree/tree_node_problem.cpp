#include "drawn_state.hpp"
#include "support/catch.hpp"

#include <hardwire/train/tree_node_problem.hpp>

using namespace hardwire;

TEST_CASE("every node's gradient equals finite differences of the whole tree's loss") {
  topology const t = GENERATE(testing::tree_type(7, 2, {.bond = 3, .outputs = 3}),
                              testing::tree_type(6, 3, {.bond = 4}));
  train::tree_state state = testing::drawn_state(t, 1);
  train::canonicalise(state, state.root());
  state.tensors.back() /= state.tensors.back().norm() / 8;
  // The same rows in two blocks, with other shares in the loss.
  coded_rows const rows = testing::drawn_codes(t, 12, 2);
  train::team threads;
  train::detail::tree_batch batch{{}, 0.01, threads};
  for (double const top : {0.15, 0.05}) {
    train::detail::tree_loss loss{Eigen::MatrixXd::Zero(12, t.tree.shape.outputs),
                                  Eigen::VectorXd::LinSpaced(12, 0.005, top)};
    for (Eigen::Index r = 0; r < 12; r += 2) loss.wanted(r, r % loss.wanted.cols()) = 1;
    batch.blocks.push_back({train::contract(state, train::feature_vectors(state, rows)), loss});
  }
  auto const& vectors = batch.blocks[0].vectors;
  Eigen::VectorXd const shares = batch.blocks[0].loss.shares + batch.blocks[1].loss.shares;

  std::vector<train::detail::environment> above(state.nodes.size());
  for (std::size_t n = state.nodes.size(); n-- > 0;) {
    if (n < state.root()) {
      std::size_t const parent = state.parent(n);
      auto const leg = train::leg_towards(state, parent, n);
      tree_node const& joint = state.nodes[parent];
      above[n] = train::detail::environment_below(
          state, parent, leg, above[parent],
          vectors[leg == train::tree_leg::left ? joint.right : joint.left]);
    }
    auto const whole_loss = [&](Eigen::Index entry, double change) {
      train::tree_state moved = state;
      moved.tensors[n](entry) += change;
      Eigen::MatrixXd const misses =
          train::amplitudes(moved, rows).cwiseAbs2() - batch.blocks[0].loss.wanted;
      return shares.dot(misses.rowwise().squaredNorm()) / 2 +
             batch.ridge * moved.tensors[n].squaredNorm();
    };
    for (auto& block : batch.blocks) block.path = {above[n]};
    train::detail::node_problem const problem(state.nodes[n], batch);
    auto const start = problem.at(state.tensors[n]);
    CHECK(start.loss == Approx(whole_loss(0, 0)));
    Eigen::MatrixXd const& gradient = start.gradient;
    for (Eigen::Index i = 0; i < gradient.size(); ++i)
      CHECK(gradient(i) ==
            Approx((whole_loss(i, 1e-6) - whole_loss(i, -1e-6)) / 2e-6).margin(1e-7));
    CHECK(problem.improve(start.tensor, 100).gradient.norm() < 1e-3 * gradient.norm());
  }
}
