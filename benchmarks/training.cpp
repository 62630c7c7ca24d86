// Training steps on one thread: loading a batch, forward, backward and the optimiser.
#include "../examples/models/digits.hpp"
#include "../examples/models/jsc_logicnet_s.hpp"
#include "../examples/models/mnist_logicnet_xs.hpp"

#include <hardwire/train/learner.hpp>

#include <benchmark/benchmark.h>
#include <tbb/global_control.h>

#include <cstddef>
#include <cstdint>

namespace {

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

template <hw::model_type Model>
void training(benchmark::State& state) {
  tbb::global_control const one_thread(tbb::global_control::max_allowed_parallelism, 1);
  constexpr hw::recipe how = hw::recipe_of<Model>;
  hw::generator random{1};
  hw::coded_rows const rows = random_rows(Model::topology, random);
  auto order = hw::train::learner::in_order(rows.rows());
  random.shuffle(order);
  hw::train::learner student(Model::topology, rows, how, random);
  auto const steps = static_cast<std::uint64_t>(state.max_iterations);
  std::uint64_t step = 0;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(student.step(order, step * how.batch, step, steps));
    ++step;
  }
  state.SetItemsProcessed(state.iterations() * how.batch);
}

BENCHMARK(training<digits>)->Unit(benchmark::kMicrosecond);
BENCHMARK(training<jsc_logicnet_s>)->Unit(benchmark::kMicrosecond);
BENCHMARK(training<mnist_logicnet_xs>)->Unit(benchmark::kMicrosecond);

}  // namespace
