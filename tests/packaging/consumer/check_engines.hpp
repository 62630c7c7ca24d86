#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/cpu/baked.hpp>
#include <hardwire/cpu/encode.hpp>
#include <hardwire/cpu/loaded.hpp>

#include <cstdint>
#include <cstdio>
#include <span>
#include <vector>

/// One model four ways, against the reference evaluator: from a header of weights and one of
/// tables, baked and loaded. It prints a digest of the answers, which must be the same on every
/// target.
template <hardwire::circuit const& Frozen, hardwire::circuit const& Tables>
int check_engines(hardwire::encoder const& encoder) {
  namespace cpu = hardwire::cpu;
  constexpr std::size_t rows = 600;  // Past one block of the engines.
  std::size_t const inputs = Frozen.inputs;
  std::size_t const outputs = Frozen.outputs.size();
  hardwire::generator random{1};
  std::vector<float> values(rows * encoder.columns);
  for (float& value : values) value = static_cast<float>(random.below(17));
  std::vector<std::uint16_t> codes(rows * inputs);
  bool right = cpu::encode(encoder, values, codes) == cpu::status::ok;

  std::vector<std::int32_t> expected(rows * outputs);
  for (std::size_t r = 0; r < rows; ++r)
    hardwire::reference::evaluate(Frozen, &codes[r * inputs],
                                  std::span(expected).subspan(r * outputs));
  auto const check = [&](auto const& engine) {
    std::vector<std::int32_t> found(rows * outputs);
    right = right && engine.evaluate(codes, found) == cpu::status::ok && found == expected &&
            engine.predict_one(std::span(codes).first(inputs)) ==
                static_cast<std::uint32_t>(expected[outputs - 1]);
  };
  check(cpu::baked<Frozen>{});
  check(cpu::baked<Tables>{});
  check(cpu::loaded(Frozen));
  check(cpu::loaded(Tables));

  std::uint32_t digest = 0;
  for (std::int32_t const value : expected)
    digest = 31 * digest + static_cast<std::uint32_t>(value);
  std::printf("%08x\n", digest);
  return right ? 0 : 1;
}
