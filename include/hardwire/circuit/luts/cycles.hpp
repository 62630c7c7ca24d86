#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/schedule.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::luts {

/// When each live signal of a network is computed. Sources come in cycle 0, and results are read
/// in the last cycle.
struct cycles {
  std::vector<bool> live;
  std::vector<bool>
      is_read;  ///< As `live`, but a chain's first result only where it is read itself.
  std::vector<std::uint32_t> born;
  std::vector<std::uint32_t> last_read;
  std::uint32_t last = 0;
  std::uint32_t levels = 0;  ///< The most LUTs in a row within one cycle.
  std::uint32_t depth = 0;   ///< The most LUTs in a row in all.

  /// The flip-flops that carry a signal to its readers.
  std::uint32_t registers(signal s) const {
    return s > high && live[s] ? last_read[s] - born[s] : 0;
  }
};

/// `layer_of` gives, for a field, its layer counted from the network's first of `layers`.
cycles assign_cycles(network const& net, std::span<signal const> results, pipeline how,
                     std::uint32_t layers, std::invocable<std::uint32_t> auto const& layer_of) {
  std::vector<std::uint32_t> const zeros(net.size());
  cycles when{live_signals(net, results), std::vector<bool>(net.size()), zeros, zeros};
  auto level = zeros;
  auto depth = zeros;
  if (how.registers == registers::per_layer) when.last = layers - 1;
  for (signal s = high + 1; s < net.size(); ++s) {
    if (!when.live[s] || net[s].kind == node_kind::source) continue;
    if (net[s].kind == node_kind::chain_result && !net.begins_chain(s)) {
      signal const first = net.chain_of(s).first_result;
      when.born[s] = when.last_read[s] = when.born[first];
      level[s] = level[first];
      depth[s] = depth[first];
      continue;
    }
    std::uint32_t cycle = how.registers == registers::per_layer ? layer_of(net[s].owner) : 0;
    for_each_input(net, s, [&](signal input) {
      cycle = std::max(cycle, when.born[input]);
      depth[s] = std::max(depth[s], depth[input] + 1);
    });
    level[s] = 1;
    for_each_input(net, s, [&](signal input) {
      if (when.born[input] == cycle) level[s] = std::max(level[s], level[input] + 1);
    });
    if (how.registers == registers::by_levels && level[s] > how.levels) {
      ++cycle;
      level[s] = 1;
    }
    when.born[s] = when.last_read[s] = cycle;
    for_each_input(net, s, [&](signal input) {
      when.is_read[input] = true;
      when.last_read[input] = std::max(when.last_read[input], cycle);
    });
    when.last = std::max(when.last, cycle);
    when.levels = std::max(when.levels, level[s]);
    when.depth = std::max(when.depth, depth[s]);
  }
  for (signal const s : results) {
    when.is_read[s] = true;
    when.last_read[s] = when.last;
  }
  return when;
}

}  // namespace hardwire::luts
