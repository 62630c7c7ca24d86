#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/netlist.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

namespace hardwire::rtl::detail {

/// `saturate(round_shift(value, shift), f)` of a signed net. It shifts one place less, adds one and
/// halves, so the shift may be a register, and may pass the value's width.
inline net& write_rounded(netlist& nets, net& value, std::string const& shift, field const& f,
                          std::string const& name) {
  std::uint32_t const bits = std::max(value.bits(), f.bits) + 2;
  net& rounded = nets.add_wire(name + "_rounded", bits,
                               fmt::format("(($signed({{{}, 1'b0}}) >>> {}) + {}'sd1) >>> 1",
                                           value.extended(bits - 1, true), shift, bits));
  std::uint32_t const low = f.is_signed ? f.bits - 1 : f.bits;
  std::string const top = rounded.slice(low, bits - low);
  return nets.add_wire(name, f.bits,
                       fmt::format("{} ? {} :\n      {} ? {} : {}",
                                   f.is_signed ? fmt::format("&{0} || ~|{0}", top) : "~|" + top,
                                   rounded.slice(0, f.bits), rounded.slice(bits - 1, 1),
                                   literal(f.lowest(), f.bits), literal(f.highest(), f.bits)));
}

inline net& write_rescale(netlist& nets, circuit const& c, field const& f,
                          std::string const& name) {
  std::uint32_t const operand = c.operands_of(f)[0];
  field const& source = c.fields[operand];
  net& x = nets.operand(operand);
  std::string value = x.extended(source.bits + 1, source.is_signed);
  if (c.words_of(f)[0] != 0 && source.is_signed)
    value = fmt::format("{0} ? -{1} : {1}", x.slice(source.bits - 1, 1), value);
  return write_rounded(nets, nets.add_wire(name + "_value", source.bits + 1, value),
                       fmt::to_string(c.words_of(f)[1]), f, name);
}

}  // namespace hardwire::rtl::detail
