#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/core_plan.hpp>
#include <hardwire/circuit/luts/simulate.hpp>
#include <hardwire/circuit/reference.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

namespace hardwire::luts {

/// More rows would move the mean by little.
inline constexpr std::size_t max_toggle_rows = 4096;

namespace detail {

using row_values = std::vector<hardwire::detail::buffer<std::int32_t>>;

/// A wire's bit in each of up to 64 rows.
inline std::uint64_t wire_history(row_values const& rows, std::uint32_t w) {
  std::uint64_t history = 0;
  for (std::size_t r = 0; r < rows.size(); ++r)
    history |= static_cast<std::uint64_t>(rows[r][field_of(w)] >> bit_of(w) & 1) << r;
  return history;
}

inline std::uint64_t count_toggles(core_plan const& plan, section const& s,
                                   row_values const& rows) {
  auto const changes = [mask = (std::uint64_t{1} << (rows.size() - 1)) - 1](std::uint64_t history) {
    return static_cast<std::uint64_t>(std::popcount((history ^ history >> 1) & mask));
  };
  std::uint64_t const last_register = plan.has_registers() ? 1 : 0;
  std::uint64_t toggles = 0;
  if (!s.logic) {
    for (stage const& own : s.stages)
      for (std::uint32_t i = own.first_field; i < own.end_field(); ++i)
        for (std::uint32_t bit = 0; plan.live()[i] != 0 && bit < plan.view().fields[i].bits; ++bit)
          toggles += (1 + last_register) * changes(wire_history(rows, wire(i, bit)));
    return toggles;
  }
  network const& net = s.logic->net;
  std::vector<std::uint64_t> history(net.size());
  for (auto const& [source, w] : s.logic->sources) history[source] = wire_history(rows, w);
  simulate(net, history);
  for (signal bit = 0; bit < net.size(); ++bit)
    if (s.when.is_read[bit])
      toggles += changes(history[bit]) *
                 (s.when.registers(bit) + (net[bit].kind == node_kind::source ? 0 : 1));
  for (signal const bit : s.logic->result_signals())
    toggles += last_register * changes(history[bit]);
  return toggles;
}

}  // namespace detail

/// A stand-in for dynamic energy: how many outputs of LUTs, carry chains and flip-flops change, on
/// average, from one of these rows to the next. Glitches, the clock and the inside of a contraction
/// are not counted. It takes the first `max_toggle_rows` rows of the row-major codes.
double toggles_per_row(core_plan const& plan, std::ranges::contiguous_range auto const& codes) {
  circuit const c = plan.view();
  std::size_t const rows = std::min(codes.size() / c.inputs, max_toggle_rows);
  if (rows < 2) return 0;
  std::uint64_t toggles = 0;
  for (std::size_t first = 0; first + 1 < rows; first += 63) {
    detail::row_values values;
    for (std::size_t r = first; r < std::min(rows, first + 64); ++r)
      values.push_back(reference::values(c, &codes[r * c.inputs]));
    for (section const& s : plan.sections()) toggles += detail::count_toggles(plan, s, values);
  }
  return static_cast<double>(toggles) / static_cast<double>(rows - 1);
}

inline double toggles_per_row(circuit const& c, std::span<std::uint16_t const> codes,
                              plan_params const& params = {}) {
  return toggles_per_row(core_plan(c, params), codes);
}

}  // namespace hardwire::luts
