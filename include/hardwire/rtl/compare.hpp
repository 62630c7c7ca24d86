#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/netlist.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace hardwire::rtl::detail {

/// Up to here a comparison is written as its table, or synthesis would spend a carry chain on what
/// is one LUT.
inline constexpr std::uint32_t max_tabulated_compare_bits = 6;

inline net& write_compare(netlist& nets, circuit const& c, field const& f,
                          std::string const& name) {
  std::uint32_t const operand = c.operands_of(f)[0];
  field const& source = c.fields[operand];
  std::uint64_t const ones = (std::uint64_t{1} << source.bits) - 1;
  std::vector<std::string> reached;
  for (std::uint32_t bit = f.bits; bit-- > 0;) {
    auto const threshold = static_cast<std::int64_t>(c.words_of(f)[bit]);
    if (threshold <= source.lowest() || threshold > source.highest()) {
      reached.emplace_back(threshold > source.highest() ? "1'b0" : "1'b1");
      continue;
    }
    std::string const x = nets.operand(operand).whole();
    if (source.bits <= max_tabulated_compare_bits) {
      std::uint64_t table = 0;
      for (std::int64_t value = threshold; value <= source.highest(); ++value)
        table |= std::uint64_t{1} << (static_cast<std::uint64_t>(value) & ones);
      put(nets.logic(), "  localparam [{0}:0] {1}_REACHES{2} = {3}'h{4:x};  // at least {5}\n",
          ones, name, bit, ones + 1, table, threshold);
      reached.push_back(fmt::format("{}_REACHES{}[{}]", name, bit, x));
    } else {
      reached.push_back(fmt::format("{} >= {}'sh{:x}", as_signed(x, source.is_signed),
                                    source.bits + (source.is_signed ? 0 : 1),
                                    static_cast<std::uint64_t>(threshold) & ones));
    }
  }
  return nets.add_wire(name, f.bits, fmt::format("{{{}}}", comma_list(reached)));
}

}  // namespace hardwire::rtl::detail
