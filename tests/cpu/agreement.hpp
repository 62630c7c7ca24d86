#pragma once

#include <hardwire/cpu/status.hpp>

#include "support/catch.hpp"
#include "support/random_circuit.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::testing {

/// Each row's input word, of saturated codes. The bits above the word are set.
template <class Code>
std::vector<std::uint8_t> packed_rows(circuit const& c, std::vector<Code> const& codes) {
  std::size_t const pitch = (in_bits(c) + 7) / 8;
  std::vector<std::uint8_t> packed(codes.size() / c.inputs * pitch, 0xff);
  for (std::size_t i = 0, place = 0; i < codes.size(); ++i) {
    if (i % c.inputs == 0) place = i / c.inputs * pitch * 8;
    field const& input = c.fields[i % c.inputs];
    auto const code = std::min<std::int64_t>(codes[i], input.highest());
    for (std::uint32_t bit = 0; bit < input.bits; ++bit, ++place)
      packed[place / 8] ^= static_cast<std::uint8_t>((~code >> bit & 1) << place % 8);
  }
  return packed;
}

/// Every call of an engine against the reference evaluator. The last output must be the decision.
template <class Code>
void require_agreement(auto const& engine, circuit const& c, std::vector<Code> const& codes) {
  std::size_t const rows = codes.size() / c.inputs;
  std::size_t const width = c.outputs.size();
  auto const expected = reference_outputs(c, codes);
  std::vector<std::uint8_t> expected_classes(rows);
  for (std::size_t r = 0; r < rows; ++r)
    expected_classes[r] = static_cast<std::uint8_t>(expected[r * width + width - 1]);

  std::vector<std::int32_t> outputs(expected.size());
  REQUIRE(engine.evaluate(codes, outputs) == cpu::status::ok);
  REQUIRE(outputs == expected);
  std::vector<std::uint8_t> classes(rows);
  REQUIRE(engine.predict(codes, classes) == cpu::status::ok);
  REQUIRE(classes == expected_classes);

  auto const packed = packed_rows(c, codes);
  outputs.assign(outputs.size(), -1);
  classes.assign(rows, 0xff);
  REQUIRE(engine.evaluate_packed(packed, outputs) == cpu::status::ok);
  REQUIRE(outputs == expected);
  REQUIRE(engine.predict_packed(packed, classes) == cpu::status::ok);
  REQUIRE(classes == expected_classes);

  outputs.assign(outputs.size(), -1);
  for (std::size_t r = 0; r < rows; ++r) {
    auto const row = std::span(codes).subspan(r * c.inputs, c.inputs);
    classes[r] = static_cast<std::uint8_t>(engine.predict_one(row));
    engine.evaluate_one(row, std::span(outputs).subspan(r * width, width));
  }
  REQUIRE(outputs == expected);
  REQUIRE(classes == expected_classes);
}

}  // namespace hardwire::testing
