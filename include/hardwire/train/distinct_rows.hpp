#pragma once

#include <hardwire/model/topology.hpp>
#include <hardwire/train/tile.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>

namespace hardwire::train::detail {

/// The rows of a tile that show a neuron different addresses. A narrow table sees few, so a costly
/// neuron is worked out once for each of those cases, and not once a row.
struct distinct_rows {
  /// Wider addresses seldom repeat within a tile.
  static constexpr std::uint32_t most_address_bits = 12;

  std::size_t count = tile_rows;
  std::uint8_t row_of[tile_rows];   ///< A row of each case.
  std::uint8_t case_of[tile_rows];  ///< Of each row.

  template <activation_value Value>
  distinct_rows(layer_spec const& layer, tile<Value> const* inputs, std::uint32_t const* sources) {
    if constexpr (std::same_as<Value, std::uint16_t>) {
      if (layer.address_bits() <= most_address_bits) {
        group(addresses(layer, inputs, sources));
        return;
      }
    }
    std::iota(row_of, row_of + tile_rows, std::uint8_t{0});
    std::iota(case_of, case_of + tile_rows, std::uint8_t{0});
  }

 private:
  static tile<std::uint16_t> addresses(layer_spec const& layer, tile<std::uint16_t> const* inputs,
                                       std::uint32_t const* sources) {
    hn::CappedTag<std::uint16_t, 32> const d;
    tile<std::uint16_t> made;
    for (std::size_t row = 0; row < tile_rows; row += hn::Lanes(d)) {
      auto address = hn::Zero(d);
      for (std::size_t pin = 0; pin < layer.fan_in; ++pin)
        address = hn::Or(hn::ShiftLeftSame(address, static_cast<int>(layer.input_bits)),
                         hn::Load(d, inputs[sources[pin]].rows + row));
      hn::Store(hn::And(address, hn::Set(d, (1U << most_address_bits) - 1)), d, made.rows + row);
    }
    return made;
  }

  void group(tile<std::uint16_t> const& address) {
    // Only entries that were written are read, so this needs no clearing; and nothing branches.
    std::uint8_t first_row[1U << most_address_bits];
    std::uint8_t next_case[tile_rows];
    for (std::size_t row = tile_rows; row-- > 0;)
      first_row[address.rows[row]] = static_cast<std::uint8_t>(row);
    std::size_t cases = 0;
    for (std::size_t row = 0; row < tile_rows; ++row) {
      next_case[row] = static_cast<std::uint8_t>(cases);
      row_of[cases] = static_cast<std::uint8_t>(row);
      cases += static_cast<std::size_t>(first_row[address.rows[row]] == row);
    }
    for (std::size_t row = 0; row < tile_rows; ++row)
      case_of[row] = next_case[first_row[address.rows[row]]];
    count = cases;
  }
};

}  // namespace hardwire::train::detail
