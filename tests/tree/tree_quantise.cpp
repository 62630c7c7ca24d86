#include "drawn_state.hpp"
#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <hardwire/circuit/reference.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/train/tree_encoder.hpp>
#include <hardwire/train/tree_quantise.hpp>
#include <hardwire/train/tree_sweeps.hpp>

using namespace hardwire;

namespace {

/// Also checks that every weight fits its word, and every sum the CPU's vector kernel.
owned_circuit quantised_core(topology const& t, train::tree_state const& state,
                             coded_rows const& rows) {
  owned_weights const weights = train::quantise_tree(t, state, rows);
  bool fits = true;
  for (tree_node const& node : t.nodes())
    for (std::size_t i = 1; i < node.parameter_count(); ++i)
      fits &= std::abs(weights.parameters[node.first_parameter + i]) < 1 << (t.tree.shape.bits - 1);
  owned_circuit core = lower(t, weights.view());
  circuit const c = core.view();
  for (stage const& s : c.stages)
    for (auto f = s.first_field; s.kind == stage_kind::contract && f < s.end_field(); ++f)
      fits &= sum_fits_32_bits(c, c.fields[f]);
  CHECK(fits);
  return core;
}

double agreement_of(owned_circuit const& core, train::tree_state const& state,
                    coded_rows const& rows) {
  std::vector<std::uint32_t> frozen(rows.rows());
  for (std::size_t r = 0; r < rows.rows(); ++r)
    frozen[r] = reference::predict(core.view(), rows.row(r));
  return count_matches(frozen, train::classes_of(state, rows)).accuracy();
}

}  // namespace

TEST_CASE(
    "a single output ends at the scale of its fractional bits, however the nodes are scaled") {
  topology const t = testing::tree_type(7, 2, {.bond = 4, .fraction_bits = GENERATE(12U, 14U)});
  train::tree_state state = testing::drawn_state(t, 1);
  coded_rows const rows = testing::drawn_codes(t, 200, 2);
  state.tensors.back() /= train::amplitudes(state, rows).cwiseAbs().maxCoeff();
  state.tensors[0] *= 1e-40;
  state.tensors[2] *= 1e40;
  owned_circuit const core = quantised_core(t, state, rows);
  Eigen::MatrixXd const exact = train::amplitudes(state, rows);
  double worst = 0;
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    std::array<std::int32_t, 3> outputs{};
    reference::evaluate(core.view(), rows.row(r), outputs);
    worst = std::max(worst, std::abs(outputs[1] / double(1U << t.tree.shape.fraction_bits) -
                                     std::abs(exact(static_cast<Eigen::Index>(r), 0))));
  }
  CHECK(worst < 0.005);
}

TEST_CASE("deep trees neither vanish nor overflow") {
  std::uint32_t const features = GENERATE(64U, 256U);
  topology t = testing::tree_type(features, 2, {.bond = 4, .outputs = GENERATE(1U, 3U)});
  dataset const data = testing::blobs(400, features, t.outputs(), 1);
  auto const [kept, held_out] = split_rows(data, all_rows(data), 0.25F, generator{1});
  owned_encoder const e =
      train::fit_angles(data, kept, 6, spacing::quantile, train::default_arc(t));
  coded_rows const rows = encode_rows(e.view(), data, kept);
  coded_rows const unseen = encode_rows(e.view(), data, held_out);
  auto const state = train::refine_tree(train::initial_tree(t, rows), rows, {.epochs = 1});
  CHECK(count_matches(train::classes_of(state, unseen), unseen.labels).accuracy() > 0.95);
  CHECK(agreement_of(quantised_core(t, state, rows), state, unseen) >= 0.99);
  t.tree.shape.bits = 10;
  t.tree.shape.fraction_bits = 8;
  CHECK(agreement_of(quantised_core(t, state, rows), state, unseen) >= 0.97);
}

TEST_CASE("weights fit at every word length, for wide nodes, huge outputs and empty tensors") {
  std::uint32_t const bits = GENERATE(3U, 5U, 9U, 16U);
  topology const t = testing::tree_type(
      5, 4, {.bond = 10, .outputs = GENERATE(1U, 2U), .bits = bits, .fraction_bits = bits - 2});
  train::tree_state state = testing::drawn_state(t, bits);
  state.tensors.back() *= 1e9;
  coded_rows const rows = testing::drawn_codes(t, 30, 2);
  quantised_core(t, state, rows);
  quantised_core(t, train::tree_state_of(t), rows);
}

TEST_CASE("a state fits a type of larger bonds, and no other") {
  topology const t = testing::tree_type(8, 2, {.bond = 3, .outputs = 3});
  train::tree_state const state = testing::drawn_state(t, 1);
  coded_rows const rows = testing::drawn_codes(t, 300, 2);
  topology const wider = testing::tree_type(8, 2, {.bond = 6, .outputs = 3});
  CHECK(agreement_of(quantised_core(wider, state, rows), state, rows) >= 0.99);
  CHECK_THROWS_WITH(
      train::quantise_tree(testing::tree_type(8, 2, {.bond = 2, .outputs = 3}), state, rows),
      ContainsSubstring("do not fit"));
  CHECK_THROWS_WITH(train::quantise_tree(t, state, {}), ContainsSubstring("needs rows"));
}
