#pragma once

#include <hardwire/circuit/passes/draft.hpp>

#include <cstdint>

// Drops the address bits that a table does not need at the addresses that matter: unused ones,
// repeated ones, constant ones, and those that the others imply.
namespace hardwire::detail {

constexpr bool needs_variable(std::uint64_t const* truth, std::uint64_t const* care,
                              std::uint32_t words, std::uint32_t v) {
  if (v < 6) {
    std::uint32_t const step = 1U << v;
    for (std::uint32_t w = 0; w < words; ++w)
      if (((truth[w] ^ truth[w] << step) & care[w] & care[w] << step & variable_mask[v]) != 0)
        return true;
    return false;
  }
  std::uint32_t const step = 1U << (v - 6);
  for (std::uint32_t w = step; w < words; w = (w + 1) | step)
    if (((truth[w] ^ truth[w - step]) & care[w] & care[w - step]) != 0) return true;
  return false;
}

/// Makes a function ignore a variable that it does not need.
constexpr void ignore_variable(std::uint64_t* truth, std::uint64_t const* care, std::uint32_t words,
                               std::uint32_t v) {
  for (std::uint32_t w = 0; w < words; ++w) {
    // Where neither address of a pair matters, the lower one's entry stands.
    std::uint64_t const own = care[w] | (~flipped(care, w, v) & ~variable_word(w, v));
    truth[w] = (truth[w] & own) | (flipped(truth, w, v) & ~own);
  }
}

/// An address matters once its twin across `v` does.
constexpr void spread_care(std::uint64_t* care, std::uint32_t words, std::uint32_t v) {
  for (std::uint32_t w = 0; w < words; ++w) care[w] |= flipped(care, w, v);
}

/// Moves an ignored variable past the last of `variables`, so that the others keep their order.
constexpr void remove_variable(std::uint64_t* truth, std::uint32_t variables, std::uint32_t v) {
  for (std::uint32_t const words = truth_words(variables); v + 1 < variables; ++v)
    swap_variables(truth, words, v, v + 1);
}

/// `care` shrinks with the table.
constexpr void drop_address_bits(draft_field& table, std::uint64_t* care) {
  for (std::uint32_t v = table.operand_count; v-- > 0;) {
    std::uint32_t const words = table.plane_words();
    bool is_needed = false;
    for (std::uint32_t bit = 0; bit < table.bits && !is_needed; ++bit)
      is_needed = (table.live >> bit & 1) != 0 &&
                  needs_variable(table.words + std::size_t{bit} * table.pitch, care, words, v);
    if (is_needed) continue;
    for (std::uint32_t bit = 0; bit < table.bits; ++bit) {
      if ((table.live >> bit & 1) == 0) continue;
      ignore_variable(table.plane(bit), care, words, v);
      remove_variable(table.plane(bit), table.operand_count, v);
    }
    spread_care(care, words, v);
    remove_variable(care, table.operand_count, v);
    --table.operand_count;
    for (std::uint32_t u = v; u < table.operand_count; ++u)
      table.operands[u] = table.operands[u + 1];
    table.is_edited = true;
  }
}

}  // namespace hardwire::detail
