#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>

#include <cstdint>

namespace hardwire::cpu::detail {

/// A number for each bit of each field of a circuit.
class wire_array {
 public:
  constexpr explicit wire_array(circuit const& c) {
    std::uint32_t wires = 0;
    first_.reserve(c.fields.size());
    for (field const *f = c.fields.data(), *end = f + c.fields.size(); f != end; ++f) {
      first_.items[first_.count++] = wires;
      wires += f->bits;
    }
    numbers_.resize(wires);
  }

  /// Lowest bit first. The next field's follow.
  constexpr std::uint32_t* of_field(std::uint32_t index) const {
    return numbers_.items + first_.items[index];
  }
  constexpr std::uint32_t of_wire(std::uint32_t source) const {
    return numbers_.items[first_.items[field_of(source)] + bit_of(source)];
  }

 private:
  hardwire::detail::buffer<std::uint32_t> first_;
  hardwire::detail::buffer<std::uint32_t> numbers_;
};

}  // namespace hardwire::cpu::detail
