#pragma once

#include <hardwire/circuit/buffer.hpp>

#include <cstdint>

namespace hardwire::detail {

enum class gate_kind : std::uint32_t {
  select,    ///< a ? b : c. With constants it is also AND, OR and NOT.
  parity,    ///< a ^ b ^ c
  majority,  ///< At least two of a, b and c.
};

/// A one-bit value of a netlist.
using net = std::uint32_t;
inline constexpr net low = 0;
inline constexpr net high = 1;

struct gate {
  gate_kind kind;
  net out, a, b, c;
};

/// Gates in an order in which they can run. Gates that constants make trivial are never added.
struct netlist {
  buffer<gate> gates;
  net nets = 2;

  constexpr net fresh() { return nets++; }

  constexpr net select(net choice, net if_set, net if_clear) {
    if (choice == high || if_set == if_clear) return if_set;
    if (choice == low) return if_clear;
    if (if_set == high && if_clear == low) return choice;
    gates.push({gate_kind::select, nets, choice, if_set, if_clear});
    return nets++;
  }

  constexpr net invert(net a) { return select(a, low, high); }

  constexpr net parity(net a, net b, net c) {
    if (a == b) return c;
    if (a == c) return b;
    if (b == c) return a;
    gates.push({gate_kind::parity, nets, a, b, c});
    return nets++;
  }

  constexpr net majority(net a, net b, net c) {
    if (a == b || a == c) return a;
    if (b == c) return b;
    gates.push({gate_kind::majority, nets, a, b, c});
    return nets++;
  }
};

}  // namespace hardwire::detail
