#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/weight_registers.hpp>

#include <cstddef>
#include <string_view>
#include <vector>

namespace hardwire::rtl::detail {

struct core_port {
  std::string_view name;
  bool is_input = false;
  std::size_t vector_bits = 0;  ///< 0 for a scalar, which is not a vector of one bit.
};

/// The core's ports, for the files that describe it to other tools.
inline std::vector<core_port> port_list(circuit const& c, emit_params const& params) {
  std::vector<core_port> ports{{"clk", true},
                               {"rst", true},
                               {"in_valid", true},
                               {"in_ready", false},
                               {"in_data", true, in_bits(c)},
                               {"out_valid", false},
                               {"out_data", false, out_bits(c)}};
  if (params.clock_enable) ports.push_back({"ce", true});
  if (params.weight_registers)
    ports.insert(ports.end(), {{"weight_write", true},
                               {"weight_address", true, weight_address_bits(c)},
                               {"weight_data", true, 32},
                               {"weight_value", false, 32}});
  return ports;
}

}  // namespace hardwire::rtl::detail
