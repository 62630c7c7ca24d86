#pragma once

#include <bit>
#include <cstdint>

// A table's entries lie in address order from the low bits of its first word. Each is padded to a
// power of two, so that none straddles a byte or word and the CPU can gather from it in place.
namespace hardwire {

constexpr std::uint32_t entry_bits(std::uint32_t value_bits) { return std::bit_ceil(value_bits); }

constexpr std::uint32_t table_words(std::uint32_t address_bits, std::uint32_t value_bits) {
  return ((entry_bits(value_bits) << address_bits) + 63) / 64;
}

constexpr std::uint32_t table_entry(std::uint64_t const* table, std::uint32_t value_bits,
                                    std::uint32_t address) {
  std::uint32_t const position = address * entry_bits(value_bits);
  return static_cast<std::uint32_t>(table[position / 64] >> position % 64) &
         ((1U << value_bits) - 1);
}

/// Fills a table from the low `value_bits` bits of one entry an address.
template <class Entry>
constexpr void pack_table(Entry const* entries, std::uint32_t address_bits,
                          std::uint32_t value_bits, std::uint64_t* table) {
  std::uint32_t const stride = entry_bits(value_bits);
  std::uint32_t const used = stride << address_bits < 64 ? stride << address_bits : 64;
  std::uint64_t const mask = (std::uint64_t{1} << value_bits) - 1;
  for (std::uint32_t w = 0, words = table_words(address_bits, value_bits); w < words; ++w) {
    std::uint64_t word = 0;
    for (std::uint32_t shift = 0; shift < used; shift += stride)
      word |= (static_cast<std::uint64_t>(*entries++) & mask) << shift;
    table[w] = word;
  }
}

}  // namespace hardwire
