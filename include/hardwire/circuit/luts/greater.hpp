#pragma once

#include <hardwire/circuit/luts/bounds.hpp>
#include <hardwire/circuit/luts/network.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

// Whether one unsigned number is greater than another of the same width.
namespace hardwire::luts::detail {

using number = std::span<signal const>;

/// `relation(a, b)` as one function. The carry counts as a further, lowest bit of `a`.
function relate(number a, number b, std::predicate<std::uint32_t, std::uint32_t> auto relation,
                signal carry = low) {
  std::vector<signal> inputs{carry};
  inputs.insert(inputs.end(), a.begin(), a.end());
  inputs.insert(inputs.end(), b.begin(), b.end());
  return tabulate(inputs, [&](std::uint32_t address) {
    return relation(address & ((2U << a.size()) - 1), address >> (a.size() + 1) << 1);
  });
}

/// A row of LUTs from the lowest bits up: three pairs of bits in the first, two in each other.
inline signal greater_by_luts(network& net, number a, number b) {
  signal carry = low;
  for (std::size_t at = 0; at < a.size();) {
    std::size_t const pairs =
        std::min<std::size_t>((net.lut_inputs() - (carry > high ? 1 : 0)) / 2, a.size() - at);
    carry = net.lut(relate(a.subspan(at, pairs), b.subspan(at, pairs), std::greater{}, carry));
    at += pairs;
  }
  return carry;
}

/// Wide numbers go on a carry chain, whose columns pass the carry on where their bits are equal.
inline signal greater(network& net, number a, number b) {
  std::size_t const first_lut = net.lut_inputs() / 2;
  std::size_t const later_luts = (net.lut_inputs() - 1) / 2;
  // A row of three LUTs is a level deeper than a chain, and saves one only where they are full.
  if (a.size() <= first_lut + later_luts ||
      (later_luts > 1 && a.size() == first_lut + 2 * later_luts))
    return greater_by_luts(net, a, b);
  bool const fills_second_lut = later_luts > 1 && (a.size() - later_luts) % first_lut == 0;
  std::size_t at = first_lut + (fills_second_lut ? later_luts : 0);
  signal const carry = greater_by_luts(net, a.first(at), b.first(at));
  std::vector<signal> direct;
  std::vector<function> equal;
  while (at < a.size()) {
    // Three pairs take two LUTs, and a single pair one.
    std::size_t const pairs = first_lut == 3 && a.size() - at >= 3 ? 3 : 1;
    number const x = a.subspan(at, pairs);
    number const y = b.subspan(at, pairs);
    direct.push_back(pairs == 1 ? x[0] : net.lut(relate(x, y, std::greater{})));
    equal.push_back(relate(x, y, std::equal_to{}));
    at += pairs;
  }
  return net.carry_chain(direct, equal, carry).back();
}

/// Whether `a` is greater than `b`, on a chain whose LUTs also do the work of those that make `b`.
/// That pays where nothing else reads `b`.
inline signal greater_absorbing(network& net, number a, number b) {
  std::vector<function> equal(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    function const same = relate(a.subspan(i, 1), b.subspan(i, 1), std::equal_to{});
    equal[i] = net.merged(same, b[i], net.lut_inputs()).value_or(same);
  }
  return net.carry_chain(a, equal, low).back();
}

}  // namespace hardwire::luts::detail
