#pragma once

#include <hardwire/circuit/luts/network.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire::luts {

/// The entries from `first` on, under the lowest `pins` inputs, for 64 rows at once.
inline std::uint64_t evaluate(function const& f, std::span<std::uint64_t const> rows,
                              std::uint32_t pins, std::uint32_t first = 0) {
  if (pins == 0) return f.at(first) ? ~std::uint64_t{0} : 0;
  std::uint64_t const choice = rows[f.pins[pins - 1]];
  return (~choice & evaluate(f, rows, pins - 1, first)) |
         (choice & evaluate(f, rows, pins - 1, first | 1U << (pins - 1)));
}

/// Fills in a word for every signal, a bit a row, from those of the sources.
inline void simulate(network const& net, std::span<std::uint64_t> rows) {
  rows[low] = 0;
  rows[high] = ~std::uint64_t{0};
  for (signal s = high + 1; s < net.size(); ++s) {
    if (net[s].kind == node_kind::lut)
      rows[s] = evaluate(net.function_of(s), rows, net.function_of(s).count);
    if (net[s].kind != node_kind::chain_result) continue;
    chain const& c = net.chain_of(s);
    std::uint64_t carry = rows[c.carry_in];
    for (std::size_t i = 0; i < c.direct.size(); ++i) {
      std::uint64_t const differs = evaluate(c.differs[i], rows, c.differs[i].count);
      rows[s++] = differs ^ carry;
      carry = (differs & carry) | (~differs & rows[c.direct[i]]);
    }
    rows[s] = carry;
  }
}

}  // namespace hardwire::luts
