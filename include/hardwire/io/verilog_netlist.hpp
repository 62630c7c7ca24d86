#pragma once

#include <hardwire/io/verilog_syntax.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

// A design with its hierarchy flattened: single bits, and what drives each.
namespace hardwire::io::verilog {

/// Counts each bit that is declared or named in an expression, once an instance.
inline constexpr std::uint64_t max_net_bits = std::uint64_t{1} << 25;
inline constexpr std::uint64_t max_table_entries = std::uint64_t{1} << 28;

/// Indices of `netlist::bits`, the lowest bit first.
using bit_list = std::vector<std::uint32_t>;

enum class driver : std::uint8_t { none, constant, input, table, copy, flip_flop };

struct net_bit {
  driver kind = driver::none;
  std::uint8_t position = 0;  ///< In a table's value.
  std::uint32_t from = 0;     ///< A bit or a table. A constant or an input gives its own index.
};

struct net {
  token name;
  direction port = direction::none;
  std::uint32_t first = 0;
  std::int64_t left = 0;
  std::int64_t right = 0;

  std::uint64_t width() const { return static_cast<std::uint64_t>(std::abs(left - right)) + 1; }
};

struct flat_table {
  place at;
  bit_list address;
  std::uint32_t value_bits = 0;
  std::vector<std::uint64_t> words;  ///< As in circuit/table.hpp.
};

/// A clock, or a reset and the level at which data pass.
struct control {
  place at;
  std::uint32_t bit = 0;
  bool level = false;
};

struct netlist {
  /// Bits 0 and 1 are those constants.
  std::vector<net_bit> bits{{driver::constant, 0, 0}, {driver::constant, 0, 1}};
  std::vector<net> nets;
  std::vector<flat_table> tables;
  std::vector<control> clocks;
  std::vector<control> resets;
  token top;
  std::vector<net> ports;
  std::uint64_t dont_cares = 0;  ///< Table entries with an x.

  /// Refuses, at the declaration of a bit's net.
  [[noreturn]] void refuse_bit(std::uint32_t bit, char const* reason) const {
    net const& owner = *(std::ranges::upper_bound(nets, bit, {}, &net::first) - 1);
    refuse(owner.name.at, "{} {}", name_of(bit), reason);
  }

  std::string name_of(std::uint32_t bit) const {
    net const& owner = *(std::ranges::upper_bound(nets, bit, {}, &net::first) - 1);
    std::int64_t const step = bit - owner.first;
    return fmt::format("{}[{}]", owner.name.text,
                       owner.right + (owner.left < owner.right ? -step : step));
  }

  void drive(std::uint32_t bit, net_bit source, place at) {
    if (bit < 2) refuse(at, "a constant cannot be assigned");
    if (bits[bit].kind != driver::none) refuse(at, "{} is driven twice", name_of(bit));
    bits[bit] = source;
  }

  void spend_bits(std::uint64_t count, place at) {
    spent_bits += count;
    if (spent_bits > max_net_bits)
      refuse(at, "the design has over {} bits of wiring", max_net_bits);
  }

  void spend_entries(std::uint64_t count, place at) {
    spent_entries += count;
    if (spent_entries > max_table_entries)
      refuse(at, "the design has over {} table entries", max_table_entries);
  }

  std::uint64_t spent_bits = 0;
  std::uint64_t spent_entries = 0;
};

}  // namespace hardwire::io::verilog
