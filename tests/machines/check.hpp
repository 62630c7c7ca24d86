#pragma once

#include <hardwire/cpu/status.hpp>

#include "support/random_circuit.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <vector>

// Without Catch2, which would take longer to compile for each machine than all the rest.
namespace hardwire::testing {

inline void require(bool holds, char const* claim, std::uint64_t seed = 0) {
  if (holds) return;
  std::fprintf(stderr, "false: %s (seed %llu)\n", claim, static_cast<unsigned long long>(seed));
  std::_Exit(1);
}

/// The engine's outputs, once each of its calls has matched the reference evaluator. The last
/// output must be the decision.
template <class Code>
std::vector<std::int32_t> checked_outputs(auto const& engine, circuit const& c,
                                          std::vector<Code> const& codes, std::uint64_t seed) {
  std::size_t const rows = codes.size() / c.inputs;
  std::size_t const width = c.outputs.size();
  auto const expected = reference_outputs(c, codes);
  std::vector<std::int32_t> outputs(expected.size());
  std::vector<std::uint32_t> classes(rows);
  require(engine.evaluate(codes, outputs) == cpu::status::ok && outputs == expected,
          "a batch gives the reference's outputs", seed);
  require(engine.predict(codes, classes) == cpu::status::ok, "a batch is classified", seed);

  std::vector<std::int32_t> alone(expected.size());
  for (std::size_t r = 0; r < rows; ++r) {
    auto const row = std::span(codes).subspan(r * c.inputs, c.inputs);
    auto const decision = static_cast<std::uint32_t>(expected[r * width + width - 1]);
    require(classes[r] == decision, "a batch gives the reference's classes", seed);
    require(engine.predict_one(row) == decision, "one row gives the reference's class", seed);
    engine.evaluate_one(row, std::span(alone).subspan(r * width, width));
  }
  require(alone == expected, "single rows give the reference's outputs", seed);
  return outputs;
}

}  // namespace hardwire::testing
