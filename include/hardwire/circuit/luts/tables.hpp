#pragma once

#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/luts/table_search.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts {

struct table_problem {
  std::span<signal const> address;         ///< Bit 0 first. May hold constants and repeats.
  std::span<std::uint32_t const> entries;  ///< One an address.
  std::uint32_t wanted = ~0U;              ///< The output bits that are read.
  std::span<std::uint64_t const> care;     ///< A bit for each address that occurs; empty for all.
};

namespace table_detail {

/// The listed output bits, over the distinct signals of the address.
inline partial partial_of(table_problem const& table, std::span<std::uint32_t const> outputs) {
  std::vector<signal> inputs;
  std::vector<std::uint32_t> pins;  // The address bits that each input drives.
  std::uint32_t address = 0;
  for (std::size_t bit = 0; bit < table.address.size(); ++bit) {
    signal const s = table.address[bit];
    if (s == high) address |= 1U << bit;
    if (s <= high) continue;
    auto const at = static_cast<std::size_t>(std::ranges::find(inputs, s) - inputs.begin());
    if (at == inputs.size()) {
      inputs.push_back(s);
      pins.push_back(0);
    }
    pins[at] |= 1U << bit;
  }
  partial p(std::move(inputs), outputs.size());
  // In Gray code order, each step changes one input.
  for (std::uint32_t step = 0; step < 1U << p.width(); ++step) {
    if (step != 0) address ^= pins[lowest(step)];
    if (!table.care.empty() && (table.care[address / 64] >> address % 64 & 1) == 0) continue;
    for (std::size_t i = 0; i < outputs.size(); ++i)
      p.set(i, step ^ step >> 1, (table.entries[address] >> outputs[i] & 1) != 0);
  }
  return p;
}

/// One of four signals, by two selects that come first in `pins`. Two narrow LUTs do it if the
/// first passes on a select where the second needs it.
inline signal one_of_four(network& net, std::span<signal const> pins) {
  if (net.lut_inputs() >= pins.size()) return net.lut(multiplexer(pins, 2));
  signal const first = net.lut(pins.first(4), [](std::uint32_t a) {
    return (a >> ((a & 2) != 0 ? 0 : 2 + a % 2) & 1) != 0;
  });
  return net.lut(std::array{first, pins[1], pins[4], pins[5]},
                 [](std::uint32_t a) { return (a >> ((a & 2) == 0 ? 0 : 2 + a % 2) & 1) != 0; });
}

/// Fixes the last one or two inputs of `p` in every way, maps what is left, and selects among the
/// results. An odd input on the way down to `leaf_width` goes first, where it takes only one LUT.
inline std::vector<signal> split(network& net, partial const& p, std::uint32_t leaf_width,
                                 std::vector<signal> (&map)(network&, partial const&)) {
  bool const by_four = (p.width() - leaf_width) % 2 == 0;
  std::vector<std::vector<signal>> parts;
  parts.reserve(4);
  for (bool const value : {false, true}) {
    partial const half = p.half(value);
    parts.push_back(map(net, by_four ? half.half(false) : half));
    if (by_four) parts.push_back(map(net, half.half(true)));
  }
  std::vector<signal> results(p.outputs());
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::vector<signal> pins(p.inputs.end() - (by_four ? 2 : 1), p.inputs.end());
    for (auto const& part : parts) pins.push_back(part[i]);
    results[i] = by_four ? one_of_four(net, pins) : net.lut(multiplexer(pins, 1));
  }
  return results;
}

/// Each output by itself, as the widest functions under a tree of multiplexers.
inline std::vector<signal> map_plainly(network& net, partial const& p) {
  std::vector<signal> results(p.outputs());
  for (std::size_t i = 0; i < results.size(); ++i) {
    partial one = p.only(i);
    one.drop_needless_inputs();
    results[i] = one.width() <= net.widest() ? net.lut(one.completed())
                                             : split(net, one, net.widest(), map_plainly)[0];
  }
  return results;
}

inline std::uint64_t plain_luts(std::uint32_t lut_inputs, partial p) {
  network scratch(lut_inputs);
  for (signal& input : p.inputs) input = scratch.source();
  return count_luts(scratch, map_plainly(scratch, p));
}

/// Whether every output is on and off at many addresses, and changes with each input about as often
/// as chance has it. No search gains much on such a table.
inline bool looks_random(partial const& p) {
  std::uint64_t const addresses = std::uint64_t{1} << p.width();
  for (std::size_t i = 0; i < p.outputs(); ++i) {
    partial const one = p.only(i);
    std::array<std::uint64_t, 2> counts{};
    for (std::size_t w = 0; w < one.bits.size(); ++w) counts[w / one.stride()] += ones(one.bits[w]);
    std::uint64_t const by_chance = counts[0] * counts[1] / addresses;
    if (by_chance < std::max<std::uint64_t>(addresses / 12, 64)) return false;
    for (std::uint32_t input = 0; input < p.width(); ++input)
      if (std::uint64_t const changes = one.influence(input);
          4 * changes < 3 * by_chance || 4 * changes > 5 * by_chance)
        return false;
  }
  return true;
}

inline std::vector<signal> map_partial(network& net, partial const& given);

/// Splits by the inputs that matter most. Outputs that are narrow by themselves are spared that.
inline std::vector<signal> map_in_blocks(network& net, partial const& p) {
  std::vector<signal> results(p.outputs());
  std::vector<std::size_t> places;
  partial wide(p.inputs, 0);
  for (std::size_t i = 0; i < results.size(); ++i) {
    partial one = p.only(i);
    one.drop_needless_inputs();
    if (one.width() <= max_draft_inputs) {
      results[i] = map_partial(net, one)[0];
    } else {
      places.push_back(i);
      wide.bits.insert(wide.bits.end(), p.on(i), p.off(i) + p.stride());
    }
  }
  if (places.empty()) return results;
  for (std::uint32_t const choices : {wide.width(), wide.width() - 1}) {
    std::vector<std::uint32_t> influences(choices);
    for (std::uint32_t input = 0; input < choices; ++input)
      influences[input] = wide.influence(input);
    wide.move_last(
        static_cast<std::uint32_t>(std::ranges::max_element(influences) - influences.begin()));
  }
  auto const mapped = split(net, wide, max_draft_inputs, map_partial);
  for (std::size_t i = 0; i < places.size(); ++i) results[places[i]] = mapped[i];
  return results;
}

inline std::vector<signal> map_partial(network& net, partial const& given) {
  if (given.width() <= net.lut_inputs()) return map_plainly(net, given);
  partial p = given;
  p.drop_needless_inputs();
  if (p.width() <= net.lut_inputs() || looks_random(p)) return map_plainly(net, p);
  if (p.width() > max_draft_inputs) return map_in_blocks(net, p);
  table_search search(p, net);
  search.construct();
  draft const& found = search.improve();
  if (found.luts(found.order()) < plain_luts(net.lut_inputs(), p))
    return found.build(net, p.inputs);
  return map_plainly(net, p);
}

}  // namespace table_detail

/// Builds a table of `bits` output bits in `net`, and gives a signal for each: `low` for those
/// that are not wanted. The address has at most 20 bits.
inline std::vector<signal> map_table(network& net, table_problem const& table, std::uint32_t bits) {
  std::vector<std::uint32_t> outputs;
  for (std::uint32_t bit = 0; bit < bits; ++bit)
    if ((table.wanted >> bit & 1) != 0) outputs.push_back(bit);
  std::vector<signal> results(bits, low);
  auto const mapped = table_detail::map_partial(net, table_detail::partial_of(table, outputs));
  for (std::size_t i = 0; i < outputs.size(); ++i) results[outputs[i]] = mapped[i];
  return results;
}

}  // namespace hardwire::luts
