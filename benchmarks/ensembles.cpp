// How training time, inference time and LUTs grow with the number of members.
#include "../examples/models/jsc_amigolut_logicnet_s.hpp"

#include <hardwire/cpu/loaded.hpp>
#include <hardwire/io/read_dataset.hpp>
#include <hardwire/train/fit.hpp>

#include "eda/yosys.hpp"

#include <benchmark/benchmark.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace {

using jets = jsc_amigolut_logicnet_s<2>;

hw::dataset const& jet_rows() {
  static hw::dataset const rows =
      hw::io::read_training_data(std::filesystem::path(std::getenv("HARDWIRE_DATA_DIR")) /
                                 "jsc/jsc_openml_1000.csv")
          .train;
  return rows;
}

hw::train::fitted train_members(benchmark::State const& state) {
  hw::topology t = jets::topology;
  t.ensemble.members = static_cast<std::uint32_t>(state.range(0));
  return hw::train::fit(t, jet_rows(), {.recipe = jets::recipe, .threads = 1});
}

void training(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(train_members(state));
}

void loaded_10000_rows(benchmark::State& state) {
  hw::saved_model const model = train_members(state).model;
  hw::row_list rows(10'000);
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = static_cast<std::uint32_t>(i % jet_rows().rows());
  auto const wide = encode_rows(model.encoder.view(), jet_rows(), rows).codes;
  std::vector<std::uint8_t> const codes(wide.begin(), wide.end());
  std::vector<std::uint8_t> classes(rows.size());
  hw::cpu::loaded const engine(model.core.view());
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(engine.predict(codes, classes));
}

void yosys(benchmark::State& state) {
  hw::saved_model const model = train_members(state).model;
  for ([[maybe_unused]] auto iteration : state)
    state.counters["luts"] = static_cast<double>(hw::eda::synthesise(model.core.view()).luts);
}

BENCHMARK(training)->RangeMultiplier(2)->Range(2, 64)->Unit(benchmark::kMillisecond);
BENCHMARK(loaded_10000_rows)
    ->RangeMultiplier(2)
    ->Range(2, 64)
    ->Iterations(100)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK(yosys)->RangeMultiplier(2)->Range(2, 64)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (std::getenv("HARDWIRE_DATA_DIR") == nullptr) {
    fmt::print(stderr, "set HARDWIRE_DATA_DIR to the folder that holds jsc/jsc_openml_1000.csv\n");
    return 2;
  }
  benchmark::RunSpecifiedBenchmarks();
}
