#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/axi_stream.hpp>
#include <hardwire/rtl/emit.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/port_list.hpp>
#include <hardwire/rtl/register_map.hpp>

#include <algorithm>
#include <cstddef>

// The module that goes on a device by itself: the core or, with `bus_bits`, its wrapper.
namespace hardwire::rtl {

/// From what `emit` gave. A wrapper's timing runs from first beat to last.
inline emit_stats outer_module(emit_stats design, circuit const& c, emit_params const& params) {
  if (params.bus_bits == 0) return design;
  detail::stream_shape const streams(c, design.time, params.bus_bits);
  design.top += "_axi";
  design.files.push_back(design.top + ".v");
  design.time.latency = streams.latency();
  design.time.interval = streams.interval();
  design.is_fully_mapped = false;
  return design;
}

/// Whether a row takes several beats, and so waits in registers before the core sees it.
inline bool gathers_rows(circuit const& c, emit_params const& params) {
  return detail::stream_shape(c, {}, params.bus_bits).gathers();
}

inline std::size_t pins_of(circuit const& c, emit_params const& params) {
  if (params.bus_bits == 0) {
    std::size_t pins = 0;
    for (auto const& port : detail::port_list(c, params))
      pins += std::max<std::size_t>(port.vector_bits, 1);
    return pins;
  }
  // clk, rst, and tlast, tvalid and tready twice; then all of AXI-Lite but its two addresses.
  constexpr std::size_t stream_pins = 8;
  constexpr std::size_t lite_pins = 88;
  detail::stream_shape const streams(c, {}, params.bus_bits);
  return stream_pins + streams.in.width + streams.out.width + (streams.gathers() ? 1 : 0) +
         (params.weight_registers
              ? lite_pins + 2 * std::size_t{detail::register_map(c).address_bits()}
              : 0);
}

}  // namespace hardwire::rtl
