#include <hardwire/analysis/tree_entanglement.hpp>

#include "known_states.hpp"
#include "support/catch.hpp"

#include <cmath>
#include <numbers>
#include <vector>

namespace hardwire::analysis {
namespace {

auto exactly(double value) { return Catch::WithinAbs(value, 1e-10); }

std::size_t digits_span(std::uint32_t dimension, std::uint32_t digits) {
  return static_cast<std::size_t>(std::lround(std::pow(dimension, digits)));
}

double dense_entropy(std::vector<double> const& psi, train::tree_state const& state, branch part) {
  std::size_t const inside = digits_span(state.dimension, part.size());
  std::size_t const after = digits_span(state.dimension, state.features - part.end);
  Eigen::MatrixXd split(inside, psi.size() / inside);
  for (std::size_t at = 0; at < psi.size(); ++at)
    split(Eigen::Index(at / after % inside),
          Eigen::Index(at / after / inside * after + at % after)) = psi[at];
  Eigen::MatrixXd const density = split * split.transpose();
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> const solver(density);
  double entropy = 0;
  for (double const value : solver.eigenvalues())
    if (value > 0) entropy -= value / density.trace() * std::log(value / density.trace());
  return entropy;
}

double dense_correlation(std::vector<double> const& psi, train::tree_state const& state,
                         std::uint32_t i, std::uint32_t j) {
  auto const z = [&](std::size_t at, std::uint32_t feature) {
    std::size_t const digit =
        at / digits_span(state.dimension, state.features - 1 - feature) % state.dimension;
    return 1 - 2 * static_cast<double>(digit) / (state.dimension - 1);
  };
  double sum = 0;
  double norm = 0;
  for (std::size_t at = 0; at < psi.size(); ++at) {
    sum += psi[at] * psi[at] * z(at, i) * z(at, j);
    norm += psi[at] * psi[at];
  }
  return sum / norm;
}

TEST_CASE("a product state has no entropy, and its correlations are products of means") {
  train::tree_state state = known_states::zero(4, {.bond = 1});
  state.tensors[0] << 0, 3, 0, 4;  // (3|0> + 4|1>) |1>
  state.tensors[1] << 1, 1, 0, 0;  // |0> (|0> + |1>)
  state.tensors[2] << -2;
  entanglement const measured = entanglement_of(state, 0);
  REQUIRE(measured.entropy.size() == 6);
  for (double const entropy : measured.entropy) CHECK_THAT(entropy, exactly(0));
  double const mean[] = {-7.0 / 25, -1, 1, 0};
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j)
      CHECK_THAT(measured.correlation(i, j), exactly(i == j ? 1 : mean[i] * mean[j]));
}

TEST_CASE("two Bell pairs are entangled within, and not with each other") {
  train::tree_state state = known_states::zero(4, {.bond = 1});
  state.tensors[0] << 1, 0, 0, 1;
  state.tensors[1] << 0, 1, -1, 0;
  state.tensors[2] << 1;
  entanglement const measured = entanglement_of(state, 0);
  for (std::size_t v = 0; v < 6; ++v)
    CHECK_THAT(measured.entropy[v], exactly(v < 4 ? std::numbers::ln2 : 0));
  CHECK_THAT(measured.correlation(0, 1), exactly(1));
  CHECK_THAT(measured.correlation(2, 3), exactly(-1));
  CHECK_THAT(measured.correlation(1, 2), exactly(0));
}

TEST_CASE("every branch of a GHZ state has one bit of entropy, and every correlation is 1") {
  entanglement const measured = entanglement_of(known_states::ghz(GENERATE(2U, 5U, 16U)), 0);
  for (double const entropy : measured.entropy) CHECK_THAT(entropy, exactly(std::numbers::ln2));
  CHECK_THAT(measured.correlation.minCoeff(), exactly(1));
  CHECK_THAT(measured.correlation.maxCoeff(), exactly(1));
}

TEST_CASE("each class of a random tree has the entropies and correlations of its dense vector") {
  auto const [features, dimension] =
      GENERATE(table<std::uint32_t, std::uint32_t>({{2, 2}, {3, 2}, {7, 2}, {8, 2}, {5, 3}}));
  auto const state = known_states::random(features, {.bond = 5, .outputs = 3}, 1, dimension);
  auto const classes = entanglement_of(state);
  auto const branches = branches_of(state);
  REQUIRE(classes.size() == 3);
  for (std::size_t k = 0; k < classes.size(); ++k) {
    auto const psi = known_states::dense(state, k);
    for (std::size_t v = 0; v < branches.size(); ++v)
      CHECK_THAT(classes[k].entropy[v], exactly(dense_entropy(psi, state, branches[v])));
    for (std::uint32_t i = 0; i < features; ++i)
      for (std::uint32_t j = 0; j < features; ++j)
        CHECK_THAT(classes[k].correlation(i, j), exactly(dense_correlation(psi, state, i, j)));
  }
}

TEST_CASE("an output that is always 0 has no entropy, and one that is not there is refused") {
  auto const state = known_states::zero(4, {});
  CHECK(entanglement_of(state, 0).entropy == std::vector<double>(6));
  CHECK(entanglement_of(state, 0).correlation.isZero());
  CHECK_THROWS_AS(entanglement_of(state, 1), error);
}

}  // namespace
}  // namespace hardwire::analysis
