#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/cpu/encode.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

namespace hardwire::testing {

/// Infinities, the largest floats, zeros and a denormal; the last two are NaNs.
inline float odd_float(generator& random, bool may_be_missing) {
  // Through memory, or -ffast-math would rule them out.
  static std::uint32_t const volatile bits[] = {0x7f800000, 0xff800000, 0x7f7fffff, 0xff7fffff, 0,
                                                0x80000000, 0x80000001, 0x7fc00000, 0xff800001};
  return std::bit_cast<float>(std::uint32_t{bits[random.below(may_be_missing ? 9 : 7)]});
}

/// Inputs have up to `depth` thresholds. The seed picks how they are spaced, which columns they
/// read, and whether rows are scaled.
inline owned_encoder random_encoder(std::uint32_t inputs, std::uint32_t depth, std::uint64_t seed) {
  generator random{seed};
  std::uint32_t const wiring = random.below(5);
  std::uint32_t const spacing = random.below(4);
  std::uint32_t const sharing = wiring == 0 ? 3 : 1;
  std::uint32_t const skipped = wiring == 1 ? random.below(20) : 0;
  owned_encoder made{
      .columns = skipped + (inputs + sharing - 1) / sharing,
      .scaling = random.below(5) == 0 ? row_scaling::power_of_two_sum : row_scaling::none};
  auto const grid = [&] { return (static_cast<float>(random.below(601)) - 300) / 256; };
  for (std::uint32_t i = 0; i < inputs; ++i) {
    std::vector<float> thresholds(random.below(3) == 0 ? random.below(depth + 1) : depth);
    float const step = static_cast<float>(1 + random.below(7)) / 512;
    float const first = grid() * (random.below(9) == 0 ? 256.0F : 1.0F);
    for (std::size_t k = 0; k < thresholds.size(); ++k) {
      if (spacing == 0)
        thresholds[k] = first + static_cast<float>(k) * step;
      else
        thresholds[k] = spacing == 1 && random.below(9) == 0 ? odd_float(random, false) : grid();
    }
    std::ranges::sort(thresholds);
    made.add_input(wiring == 2 ? random.below(made.columns) : skipped + i / sharing, thresholds,
                   grid());
  }
  return made;
}

/// Many lie on a threshold of their column, or on a float next to one.
inline std::vector<float> random_values(encoder const& e, std::size_t rows, std::uint64_t seed) {
  generator random{seed};
  std::vector<float> values(rows * e.columns);
  for (float& value : values) value = 4 * random.unit() - 2;
  for (std::size_t r = 0; r < rows; ++r)
    for (input_rule const& rule : e.inputs) {
      float& value = values[r * e.columns + rule.column];
      std::uint32_t const kind = random.below(e.scaling == row_scaling::none ? 12 : 200);
      if (kind == 0) value = odd_float(random, true);
      if (kind < 1 || kind > 6 || rule.threshold_count == 0) continue;
      float const near = e.thresholds[rule.first_threshold + random.below(rule.threshold_count)];
      value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(near) + kind % 3 - 1);
    }
  return values;
}

template <input_code Code>
std::vector<Code> reference_codes(encoder const& e, std::span<float const> values) {
  std::size_t const inputs = e.inputs.size();
  std::vector<Code> codes(values.size() / e.columns * inputs);
  for (std::size_t r = 0; r * inputs < codes.size(); ++r)
    reference::encode(e, values.subspan(r * e.columns, e.columns),
                      std::span(codes).subspan(r * inputs, inputs));
  return codes;
}

/// Whether `cpu::encode`, and a kept plan on all rows and on each, give the reference's codes.
template <input_code Code>
bool encodes_exactly(std::uint64_t seed) {
  namespace kernels = cpu::detail;
  constexpr std::uint32_t depths[] = {1, 3, 6, 12, 15, 31, 40, 127, 255, 700};
  constexpr std::size_t batches[] = {1, 5, 9, 17, 64, 100, 129, 300};
  generator random{~seed};
  std::uint32_t const inputs = random.below(4) == 0 ? 16 : 1 + random.below(50);
  owned_encoder const made =
      random_encoder(inputs, depths[random.below(sizeof(Code) == 1 ? 9 : 10)], seed);
  encoder const e = made.view();
  std::size_t const rows = batches[random.below(std::size(batches))];
  std::vector<float> const values = random_values(e, rows, seed);
  std::vector<Code> const expected = reference_codes<Code>(e, values);

  std::vector<Code> codes(expected.size());
  if (cpu::encode(e, values, codes) != cpu::status::ok || codes != expected) return false;
  kernels::owned_encoder_plan const plan(e, kernels::float_lanes, {});
  std::ranges::fill(codes, 77);
  kernels::encode_rows(plan.view(), values, rows, std::span(codes));
  if (codes != expected) return false;
  codes.assign(expected.size() + kernels::float_lanes, 77);
  for (std::size_t r = 0; r < rows; ++r)
    kernels::encode_row(plan.view(), &values[r * e.columns], &codes[r * inputs]);
  return std::equal(expected.begin(), expected.end(), codes.begin());
}

}  // namespace hardwire::testing
