#pragma once

#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/luts/table_partial.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::luts {

struct table_problem {
  std::span<signal const> address;         ///< Bit 0 first. May hold constants and repeats.
  std::span<std::uint32_t const> entries;  ///< One an address.
  std::uint32_t wanted = ~0U;              ///< The output bits that are read.
  std::span<std::uint64_t const> care;     ///< A bit for each address that occurs; empty for all.
};

enum class effort : std::uint8_t { quick, full };

namespace detail {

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
    if (step != 0) address ^= pins[static_cast<std::size_t>(std::countr_zero(step))];
    if (!table.care.empty() && (table.care[address / 64] >> address % 64 & 1) == 0) continue;
    for (std::size_t i = 0; i < outputs.size(); ++i)
      p.set(i, step ^ step >> 1, (table.entries[address] >> outputs[i] & 1) != 0);
  }
  return p;
}

/// Fixes the last inputs of `p` in every way, maps what is left with `map`, and selects among the
/// results. It takes as many as leave the widest multiplexers for the way down to `leaf_width`.
std::vector<signal> split(network& net, partial const& p, std::uint32_t leaf_width,
                          auto const& map) {
  bool const by_four = net.lut_inputs() == 6 && (p.width() - leaf_width) % 2 == 0;
  std::uint32_t const selects = by_four ? 2 : 1;
  std::vector<std::vector<signal>> parts;
  parts.reserve(4);
  for (bool const value : {false, true}) {
    partial const half = p.half(value);
    parts.push_back(map(by_four ? half.half(false) : half));
    if (by_four) parts.push_back(map(half.half(true)));
  }
  std::vector<signal> results(p.outputs());
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::vector<signal> pins(p.inputs.end() - selects, p.inputs.end());
    for (auto const& part : parts) pins.push_back(part[i]);
    results[i] =
        net.lut(pins, [&](std::uint32_t a) { return (a >> selects >> a % parts.size() & 1) != 0; });
  }
  return results;
}

/// Each output by itself, as the widest functions under a tree of multiplexers.
inline std::vector<signal> map_plainly(network& net, partial const& p) {
  std::vector<signal> results(p.outputs());
  for (std::size_t i = 0; i < results.size(); ++i) {
    partial one = p.only(i);
    one.drop_needless_inputs();
    auto const map = [&](partial const& part) { return map_plainly(net, part); };
    results[i] = one.width() <= net.widest() ? net.lut(one.completed())
                                             : split(net, one, net.widest(), map)[0];
  }
  return results;
}

}  // namespace detail

/// Builds a table of `bits` output bits in `net`, and gives a signal for each: `low` for those
/// that are not wanted.
inline std::vector<signal> map_table(network& net, table_problem const& table, std::uint32_t bits,
                                     effort = effort::full) {
  std::vector<std::uint32_t> outputs;
  for (std::uint32_t bit = 0; bit < bits; ++bit)
    if ((table.wanted >> bit & 1) != 0) outputs.push_back(bit);
  std::vector<signal> results(bits, low);
  auto const mapped = detail::map_plainly(net, detail::partial_of(table, outputs));
  for (std::size_t i = 0; i < outputs.size(); ++i) results[outputs[i]] = mapped[i];
  return results;
}

}  // namespace hardwire::luts
