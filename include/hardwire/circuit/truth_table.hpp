#pragma once

#include <hardwire/circuit/table.hpp>

#include <cstdint>

// Functions of one output bit, as one bit an address in 64-bit words.
namespace hardwire::detail {

/// Where each of the six variables inside a word is 1.
inline constexpr std::uint64_t variable_mask[6] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                                   0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                                   0xffff0000ffff0000, 0xffffffff00000000};

constexpr std::uint32_t truth_words(std::uint32_t variables) { return table_words(variables, 1); }

/// `extract_truth` from entries of several bits.
constexpr void squeeze_bit(std::uint64_t const* table, std::uint32_t address_bits,
                           std::uint32_t value_bits, std::uint32_t bit, std::uint64_t* truth) {
  std::uint32_t const stride = entry_bits(value_bits);
  // Step s leaves runs of 2^s wanted bits, one run every stride * 2^s.
  std::uint64_t masks[7] = {};
  std::uint32_t steps = 0;
  for (std::uint32_t gap = stride; gap < 64; gap *= 2, ++steps)
    masks[steps] = ~0ULL / ((1ULL << gap) - 1) * ((1ULL << (1U << steps)) - 1);
  masks[steps] = ~0ULL >> (64 - 64 / stride);

  for (std::uint32_t w = 0, words = table_words(address_bits, value_bits); w < words; ++w) {
    std::uint64_t part = table[w] >> bit & masks[0];
    for (std::uint32_t s = 0; s < steps; ++s)
      part = (part | part >> ((stride - 1) << s)) & masks[s + 1];
    truth[w / stride] =
        w % stride == 0 ? part : truth[w / stride] | part << w % stride * (64 / stride);
  }
}

/// Output bit `bit` of a table. A function of under six variables repeats to fill its word.
constexpr void extract_truth(std::uint64_t const* table, std::uint32_t address_bits,
                             std::uint32_t value_bits, std::uint32_t bit, std::uint64_t* truth) {
  if (value_bits == 1) {
    for (std::uint32_t w = 0; w << 6 < 1U << address_bits; ++w) truth[w] = table[w];
  } else {
    squeeze_bit(table, address_bits, value_bits, bit, truth);
  }
  if (address_bits >= 6) return;
  std::uint64_t const used = (1ULL << (1U << address_bits)) - 1;
  truth[0] = (truth[0] & used) * (~0ULL / used);
}

/// At how many pairs of addresses the function changes with this variable.
constexpr std::uint32_t influence(std::uint64_t const* truth, std::uint32_t words,
                                  std::uint32_t variable) {
  int changes = 0;
  if (variable < 6) {
    for (std::uint32_t w = 0; w < words; ++w)
      changes +=
          __builtin_popcountll((truth[w] ^ truth[w] << (1U << variable)) & variable_mask[variable]);
  } else {
    std::uint32_t const step = 1U << (variable - 6);
    for (std::uint32_t w = step; w < words; w = (w + 1) | step)
      changes += __builtin_popcountll(truth[w] ^ truth[w - step]);
  }
  return static_cast<std::uint32_t>(changes);
}

/// Exchanges two variables, `lower < upper`. Functions of the same variables may lie end to end.
constexpr void swap_variables(std::uint64_t* truth, std::uint32_t words, std::uint32_t lower,
                              std::uint32_t upper) {
  if (upper < 6) {
    std::uint32_t const distance = (1U << upper) - (1U << lower);
    std::uint64_t const mask = variable_mask[lower] & ~variable_mask[upper];
    for (std::uint32_t w = 0; w < words; ++w) {
      std::uint64_t const differs = (truth[w] ^ truth[w] >> distance) & mask;
      truth[w] ^= differs | differs << distance;
    }
    return;
  }
  std::uint32_t const step = 1U << (upper - 6);
  for (std::uint32_t w = step; w < words; w = (w + 1) | step) {
    if (lower < 6) {
      std::uint64_t const differs =
          (truth[w - step] ^ truth[w] << (1U << lower)) & variable_mask[lower];
      truth[w - step] ^= differs;
      truth[w] ^= differs >> (1U << lower);
    } else if (std::uint32_t const near = 1U << (lower - 6); (w & near) == 0) {
      std::uint64_t const kept = truth[w];
      truth[w] = truth[w - step + near];
      truth[w - step + near] = kept;
    }
  }
}

}  // namespace hardwire::detail
