// Training steps on one thread: loading a batch, forward, backward and the optimiser. Also the
// way from trained weights to Verilog files.
#include "../examples/models/digits.hpp"
#include "../examples/models/jsc_logicnet_s.hpp"
#include "../examples/models/mnist_bthowen_small.hpp"
#include "../examples/models/mnist_logicnet_xs.hpp"
#include "../examples/models/mnist_uleen_s.hpp"

#include <hardwire/model/lower.hpp>
#include <hardwire/rtl/emit.hpp>
#include <hardwire/train/learner.hpp>
#include <hardwire/train/one_pass.hpp>
#include <hardwire/train/uleen.hpp>

#include <benchmark/benchmark.h>
#include <tbb/global_control.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <random>
#include <span>
#include <string>

namespace {

template <class Neuron, std::uint32_t Features, std::uint32_t FanIn, std::uint32_t Bits,
          std::uint32_t... Neurons>
using uniform = hw::classifier<hw::quantised<Features, Bits>,
                               hw::network<hw::layer<hw::shape{Neurons, FanIn, Bits}, Neuron>...>>;

// The shapes on which the NeuraLUT and PolyLUT tools were timed.
using neuralut_jsc_2l = uniform<hw::neuralut<8>, 16, 3, 4, 32, 5>;
using polylut_jsc_m_lite = uniform<hw::polylut<2>, 16, 4, 3, 64, 32, 5>;
using neuralut_mnist = uniform<hw::neuralut<16>, 784, 4, 2, 600, 300, 300, 10>;

/// A step takes no branch on the data, so random codes time as real ones do. There are as many
/// rows as MNIST has, since fetching them is part of the cost.
hw::coded_rows random_rows(hw::topology const& t, hw::generator& random) {
  constexpr std::size_t rows = 60'000;
  hw::coded_rows made{.inputs = t.features};
  made.codes.resize(rows * t.features);
  made.labels.resize(rows);
  for (auto& code : made.codes)
    code = static_cast<std::uint16_t>(random.below(1U << t.feature_bits));
  for (auto& label : made.labels) label = random.below(t.outputs());
  return made;
}

template <hw::model_type Model, class Student = hw::train::learner>
void training(benchmark::State& state) {
  tbb::global_control const one_thread(tbb::global_control::max_allowed_parallelism, 1);
  constexpr hw::recipe how = hw::recipe_of<Model>;
  hw::generator random{1};
  hw::coded_rows const rows = random_rows(Model::topology, random);
  auto order = hw::in_order(rows.rows());
  random.shuffle(order);
  Student student(Model::topology, rows, how, random);
  // The start of a longer run, so that ULEEN is timed with none of its filters pruned.
  auto const steps = 4 * static_cast<std::uint64_t>(state.max_iterations);
  std::uint64_t step = 0;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(student.step(order, step * how.batch, step, steps));
    ++step;
  }
  state.SetItemsProcessed(state.iterations() * how.batch);
}

/// Counting all rows, the search for a threshold on a tenth of them, and bleaching.
template <hw::model_type Model>
void one_pass(benchmark::State& state) {
  tbb::global_control const one_thread(tbb::global_control::max_allowed_parallelism, 1);
  hw::generator random{1};
  hw::coded_rows const rows = random_rows(Model::topology, random);
  auto const order = hw::in_order(rows.rows());
  for ([[maybe_unused]] auto iteration : state) {
    hw::train::filter_bank bank(Model::topology, random);
    hw::train::counting_filters counters(bank);
    counters.insert(rows, order);
    counters.bleach(
        counters.best_threshold(rows, std::span(order).first(order.size() / 10)).threshold);
    benchmark::DoNotOptimize(bank);
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(order.size()));
}

/// Tables, the core, its test bench with expected outputs, and writing the files.
template <hw::model_type Model>
void weights_to_verilog(benchmark::State& state) {
  hw::generator random{1};
  hw::coded_rows const rows = random_rows(Model::topology, random);
  hw::train::learner student(Model::topology, rows, hw::recipe_of<Model>, random);
  // Untrained, but batch norm already spreads each table over its codes.
  hw::owned_weights const weights = student.fold(student.calibrate());
  auto const dir = std::filesystem::temp_directory_path() /
                   ("hardwire_bench_" + std::to_string(std::random_device{}()));
  for ([[maybe_unused]] auto iteration : state) {
    hw::owned_circuit const core = hw::lower(Model::topology, weights.view());
    hw::rtl::emit(core.view(), dir);
  }
  std::filesystem::remove_all(dir);
}

BENCHMARK(training<digits>)->Unit(benchmark::kMicrosecond);
BENCHMARK(training<jsc_logicnet_s>)->Unit(benchmark::kMicrosecond);
BENCHMARK(training<mnist_logicnet_xs>)->Unit(benchmark::kMicrosecond);
BENCHMARK(training<neuralut_jsc_2l>)->Unit(benchmark::kMicrosecond);
BENCHMARK(training<polylut_jsc_m_lite>)->Unit(benchmark::kMicrosecond);
BENCHMARK(training<neuralut_mnist>)->Unit(benchmark::kMicrosecond);
BENCHMARK(training<mnist_uleen_s, hw::train::uleen_learner>)->Unit(benchmark::kMicrosecond);
BENCHMARK(one_pass<mnist_bthowen_small>)->Unit(benchmark::kMillisecond);
BENCHMARK(weights_to_verilog<neuralut_jsc_2l>)->Unit(benchmark::kMillisecond);
BENCHMARK(weights_to_verilog<polylut_jsc_m_lite>)->Unit(benchmark::kMillisecond);
BENCHMARK(weights_to_verilog<neuralut_mnist>)->Unit(benchmark::kMillisecond);

}  // namespace
