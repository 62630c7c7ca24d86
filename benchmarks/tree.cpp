// A 16-feature tree of bond 8, from row-major codes to classes: both engines, and Eigen in float32.
#include "../tests/support/drawn_tree.hpp"

#include <hardwire/cpu/baked.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/model/freeze.hpp>

#include <benchmark/benchmark.h>
#include <Eigen/Core>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tree_timing {
namespace {

namespace hw = hardwire;

// No kernel branches on values, so untrained weights time as trained ones do.
using model = hw::classifier<hw::feature_map<16>, hw::tensor_network<hw::tree{.bond = 8}>>;
constexpr auto& weights = hw::testing::drawn_tree<model>;
constexpr auto& core = hw::freeze<model, weights>;
using baked_engine = hw::cpu::baked<core>;
constexpr std::size_t rows = 10'240;

std::vector<std::uint8_t> random_codes() {
  hw::generator random{1};
  std::vector<std::uint8_t> codes(rows * core.inputs);
  for (auto& code : codes)
    code = static_cast<std::uint8_t>(random.below(1U << model::topology.feature_bits));
  return codes;
}

/// Rows lie along the vectors, in batches that fit the cache, and nothing is allocated while timed.
class eigen_contraction {
 public:
  explicit eigen_contraction(Eigen::Index batch)
      : batch_(batch), vectors_(core.inputs, Eigen::MatrixXf(batch, 2)), products_(batch, 64) {
    constexpr std::size_t codes = std::size_t{1} << model::topology.feature_bits;
    for (std::size_t i = 0; i < 2 * codes; ++i)
      map_[i / codes][i % codes] = static_cast<float>(weights.parameters[i]);
    for (hw::tree_node const& node : hw::contraction_schedule<model>) {
      std::int32_t const* const own = &weights.parameters[node.first_parameter];
      Eigen::Map<Eigen::MatrixXi const> const tensor(own + 1, node.shape.terms(),
                                                     node.shape.outputs);
      tensors_.emplace_back(tensor.cast<float>() * std::ldexp(1.0F, -15 - own[0]));
      vectors_.emplace_back(batch, node.shape.outputs);
    }
  }

  void predict(std::vector<std::uint8_t> const& codes, std::vector<std::uint8_t>& classes) {
    for (std::size_t first = 0; first < rows; first += static_cast<std::size_t>(batch_)) {
      for (std::size_t f = 0; f < core.inputs; ++f) {
        std::uint8_t const* code = &codes[first * core.inputs + f];
        float* const out = vectors_[f].data();
        for (Eigen::Index r = 0; r < batch_; ++r, code += core.inputs) {
          out[r] = map_[0][*code];
          out[batch_ + r] = map_[1][*code];
        }
      }
      for (std::size_t n = 0; n < tensors_.size(); ++n) {
        hw::tree_node const& node = hw::contraction_schedule<model>[n];
        for (Eigen::Index j = 0; j < node.shape.x; ++j)
          for (Eigen::Index k = 0; k < node.shape.y; ++k)
            products_.col(j * node.shape.y + k) =
                vectors_[node.left].col(j).cwiseProduct(vectors_[node.right].col(k));
        vectors_[core.inputs + n].noalias() = products_.leftCols(node.shape.terms()) * tensors_[n];
      }
      Eigen::Map<Eigen::ArrayX<std::uint8_t>>(&classes[first], batch_) =
          (vectors_.back().array().abs() > hw::single_output_cut(14)).cast<std::uint8_t>();
    }
  }

 private:
  Eigen::Index batch_;
  float map_[2][std::size_t{1} << model::topology.feature_bits] = {};
  std::vector<Eigen::MatrixXf> tensors_;
  std::vector<Eigen::MatrixXf> vectors_;
  Eigen::MatrixXf products_;
};

void time_rows(benchmark::State& state, auto predict) {
  auto const codes = random_codes();
  std::vector<std::uint8_t> classes(rows);
  for ([[maybe_unused]] auto iteration : state) {
    predict(codes, classes);
    benchmark::ClobberMemory();
  }
  state.counters["a_row"] = {
      rows, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void eigen_float32(benchmark::State& state) {
  eigen_contraction network(state.range(0));
  time_rows(state, [&](auto const& codes, auto& classes) { network.predict(codes, classes); });
}

void baked(benchmark::State& state) {
  time_rows(state, [](auto const& codes, auto& classes) { baked_engine::predict(codes, classes); });
}

void loaded(benchmark::State& state) {
  hw::cpu::loaded const engine(core);
  time_rows(state, [&](auto const& codes, auto& classes) { engine.predict(codes, classes); });
}

void baked_one_row(benchmark::State& state) {
  time_rows(state, [](auto const& codes, auto& classes) {
    for (std::size_t r = 0; r < rows; ++r)
      classes[r] = static_cast<std::uint8_t>(
          baked_engine::predict_one(std::span(codes).subspan(r * core.inputs, core.inputs)));
  });
}

BENCHMARK(eigen_float32)->Arg(64)->Arg(128)->Arg(256)->Arg(1024);
BENCHMARK(baked);
BENCHMARK(loaded);
BENCHMARK(baked_one_row);

}  // namespace
}  // namespace tree_timing
