#pragma once

#include "clock.hpp"

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/hex.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

// What the comparisons with Verilator share.
namespace harness {

/// Input words as Verilator holds them: 32 bits a piece, the lowest first.
inline std::vector<std::uint32_t> packed_words(hardwire::circuit const& core,
                                               std::span<std::uint8_t const> codes) {
  std::vector<std::uint32_t> words;
  for (std::size_t first = 0; first < codes.size(); first += core.inputs) {
    std::string const hex = hardwire::pack_inputs(core, &codes[first]);
    for (std::size_t end = hex.size(), digits = 0; end > 0; end -= digits) {
      digits = std::min<std::size_t>(end, 8);
      words.push_back(
          static_cast<std::uint32_t>(std::stoul(hex.substr(end - digits, digits), nullptr, 16)));
    }
  }
  return words;
}

/// Adds a benchmark whose `pass` answers `rows` samples.
template <class Pass>
benchmark::internal::Benchmark* add(std::string const& name, std::size_t rows, Pass const& pass) {
  auto const passes = [rows, own = pass](benchmark::State& state) mutable {
    for ([[maybe_unused]] auto const turn : state) {
      own();
      benchmark::ClobberMemory();
    }
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(rows));
  };
  return benchmark::RegisterBenchmark(name.c_str(), passes)->Unit(benchmark::kMicrosecond);
}

/// Adds Verilator's model of `core`, once it has given `expected`: the outputs of the first rows of
/// `codes`. Its words are packed beforehand.
inline void add_verilator(std::string const& name, verilated_stream* stream, std::size_t latency,
                          hardwire::circuit const& core, std::span<std::uint8_t const> codes,
                          std::span<std::int32_t const> expected) {
  std::size_t const rows = codes.size() / core.inputs;
  std::size_t const pieces = (out_bits(core) + 31) / 32;
  auto const in = packed_words(core, codes);
  std::vector<std::uint32_t> out(rows * pieces);
  // The second pass starts with the first one's last answers.
  stream(in.data(), out.data(), rows);
  stream(in.data(), out.data(), rows);
  for (std::size_t r = 0, next = 0; next < expected.size(); ++r) {
    std::size_t at = (r + latency - 1) % rows * pieces * 32;
    for (std::uint32_t const f : core.outputs) {
      auto const value = static_cast<std::uint32_t>(expected[next++]);
      for (std::uint32_t bit = 0; bit < core.fields[f].bits; ++bit, ++at)
        if ((out[at / 32] >> at % 32 ^ value >> bit) & 1)
          throw hardwire::error(name + " is wrong on row " + std::to_string(r + 1));
    }
  }
  add(name, rows, [=]() mutable { stream(in.data(), out.data(), rows); });
}

/// Runs the benchmarks with the usual report, and gives each one's nanoseconds a sample.
inline std::map<std::string, double> run() {
  struct recorder : benchmark::BenchmarkReporter {
    bool ReportContext(Context const& context) override { return display->ReportContext(context); }
    void Finalize() override { display->Finalize(); }

    void ReportRuns(std::vector<Run> const& runs) override {
      display->ReportRuns(runs);
      for (Run const& run : runs)
        if (run.run_type == Run::RT_Iteration || run.aggregate_name == "median")
          nanoseconds[run.run_name.function_name] = 1e9 / run.counters.at("items_per_second");
    }

    benchmark::BenchmarkReporter* display = benchmark::CreateDefaultDisplayReporter();
    std::map<std::string, double> nanoseconds;
  } reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return reporter.nanoseconds;
}

}  // namespace harness
