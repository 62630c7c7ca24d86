#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/netlist.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace hardwire::rtl::detail {

/// The wires are gathered once, and each bit is the parity of those under its mask.
inline net& write_parity(netlist& nets, circuit const& c, field const& f, std::string const& name) {
  auto const wires = c.operands_of(f);
  auto const words = c.words_of(f);
  if (wires.empty()) return nets.add_wire(name, f.bits, fmt::format("{}'d0", f.bits));

  // In pieces that a net can hold.
  constexpr std::uint32_t piece = 32;
  std::vector<std::string> bits(f.bits);
  for (std::uint32_t first = 0; first < f.operand_count; first += piece) {
    std::uint32_t const count = std::min(piece, f.operand_count - first);
    std::vector<std::string> parts;
    for (std::uint32_t i = first + count; i-- > first;)
      parts.push_back(nets.operand(field_of(wires[i])).slice(bit_of(wires[i]), 1));
    net& tuple = nets.add_wire(fmt::format("{}_in{}", name, first / piece), count,
                               fmt::format("{{{}}}", comma_list(parts)));
    for (std::uint32_t bit = 0; bit < f.bits; ++bit) {
      std::uint64_t mask = 0;
      for (std::uint32_t i = 0; i < count; ++i) mask |= (words[first + i] >> bit & 1) << i;
      put(bits[f.bits - 1 - bit], "{}(^({} & {}'h{:x}))", first == 0 ? "" : " ^ ", tuple.whole(),
          count, mask);
    }
  }
  return nets.add_wire(name, f.bits, fmt::format("{{{}}}", comma_list(bits)));
}

}  // namespace hardwire::rtl::detail
