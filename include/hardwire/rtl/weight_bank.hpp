#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/netlist.hpp>
#include <hardwire/rtl/weight_registers.hpp>

#include <cstdint>
#include <string>

namespace hardwire::rtl::detail {

inline std::string shift_name(std::string const& field) { return field + "_shift"; }

inline std::string weight_name(std::string const& field, std::size_t j, std::size_t k) {
  return fmt::format("{}_w{}_{}", field, j, k);
}

/// The registers behind the weight ports. `rst` leaves them alone.
inline void write_weight_bank(netlist& nets, circuit const& c) {
  constexpr std::uint32_t word = 32;
  std::uint32_t const address_bits = weight_address_bits(c);
  net& data = nets.adopt("weight_data", word);
  std::string writes;
  std::string reads;
  nets.logic() += "\n  // Weights and shifts\n";
  for (std::uint32_t address = 0; weight_register const& r : weight_registers(c)) {
    std::string const field = field_name(r.stage, r.field);
    net held(r.is_shift ? shift_name(field) : weight_name(field, r.j, r.k), r.bits);
    put(nets.logic(), "  reg [{}:0] {} = {};\n", r.bits - 1, held.name(), literal(r.value, r.bits));
    put(writes, "      {}'d{}: {} <= {};\n", address_bits, address, held.name(),
        data.slice(0, r.bits));
    put(reads, "      {}'d{}: weight_value = {};\n", address_bits, address++,
        held.extended(word, !r.is_shift));
  }
  put(nets.logic(),
      "  always @(posedge clk)\n    if (weight_write) case (weight_address)\n{}"
      "      default: ;\n    endcase\n"
      "  always @*\n    case (weight_address)\n{}"
      "      default: weight_value = 32'd0;\n    endcase\n",
      writes, reads);
}

}  // namespace hardwire::rtl::detail
