#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_builder.hpp>
#include <hardwire/cpu/row_picks.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire::cpu::detail {

/// Plans the steps that give each comparison a byte of a vector, and each table, parity or
/// contraction a 32-bit lane. Fields that do not suit, or are too few, get scalar steps. Costs are
/// rough counts of instructions. row_lane_kernels.hpp runs these steps.
class lane_planner {
 public:
  using field_list = std::span<std::uint32_t const>;

  constexpr lane_planner(circuit const& c, row_builder& row, pick_writer& data)
      : c_(c), row_(row), lanes_(data.lanes()), data_(data), runs_(data) {}

  /// What a vector's worth of table reads costs, beside finding their addresses.
  static constexpr std::size_t gather_cost = 70;

  constexpr void add_compares(field_list fields, buffer<std::uint32_t> const& live) {
    buffer<std::uint32_t> wires;
    for (std::uint32_t const index : fields) {
      field const& f = c_.fields[index];
      if (lanes_ == 0 || !row_.lies_within(c_.operands[f.first_operand], 8)) {
        row_.add_compare(index);
        continue;
      }
      for (std::uint32_t bit = 0; bit < f.bits; ++bit)
        if ((live[index] >> bit & 1) != 0) wires.push(wire(index, bit));
    }
    for (std::size_t i = 0; i < wires.count; i += lanes_)
      add_compare_group({wires.items + i, std::min<std::size_t>(lanes_, wires.count - i)},
                        wires.count <= std::size_t{max_spread_results} * lanes_);
  }

  constexpr void add_lookups(field_list fields) {
    // A gather's offset is a signed 32-bit count of bytes.
    auto const suits = [](field const& f) { return f.first_word < 1U << 27; };
    in_groups(fields, suits, &lane_planner::add_lookup_group, &row_builder::add_scalar_lookup);
  }

  constexpr void add_parities(field_list fields) {
    auto const suits = [](field const& f) { return f.bits <= 16 && f.operand_count <= 256; };
    in_groups(fields, suits, &lane_planner::add_parity_group, &row_builder::add_parity);
  }

  /// Adds a step for as many of the first fields as can share one, and says how many.
  constexpr std::size_t add_contractions(field_list fields) {
    field const& first = c_.fields[fields[0]];
    std::size_t count = 0;
    for (; count < fields.size() && count < lanes_ / 4; ++count) {
      field const& f = c_.fields[fields[count]];
      if (f.bits != first.bits || f.operand_count != first.operand_count ||
          c_.words[f.first_word] != c_.words[first.first_word] || !sum_fits_32_bits(c_, f))
        break;
    }
    if (count > 0) add_contract_group(fields.first(count));
    return count;
  }

 private:
  constexpr void in_groups(field_list fields, bool (*suits)(field const&),
                           bool (lane_planner::*add_group)(field_list),
                           void (row_builder::*add_scalar)(std::uint32_t)) {
    buffer<std::uint32_t> suited;
    for (std::uint32_t const index : fields)
      lanes_ > 0 && suits(c_.fields[index]) ? suited.push(index) : (row_.*add_scalar)(index);
    for (std::size_t i = 0; i < suited.count; i += lanes_ / 4) {
      field_list const group(suited.items + i, std::min<std::size_t>(lanes_ / 4, suited.count - i));
      data_.clear();
      if (!(this->*add_group)(group))
        for (std::uint32_t const index : group) (row_.*add_scalar)(index);
    }
  }

  constexpr void add_compare_group(field_list wires, bool spread) {
    data_.clear();
    auto const source = [&](std::uint32_t lane) {
      return c_.operands[c_.fields[field_of(wires[lane])].first_operand];
    };
    for (std::uint32_t lane = 0; lane < wires.size(); ++lane)
      data_.want(0, lane, row_.positions(source(lane))[0]);
    std::uint32_t const result = row_.take_mask(lanes_, spread);
    data_.add({.kind = row_kernel::lane_compares, .result = result}, 2, 0);
    for (std::uint32_t lane = 0; lane < wires.size(); ++lane) {
      std::uint32_t const index = field_of(wires[lane]);
      std::uint32_t const bit = bit_of(wires[lane]);
      auto const threshold = static_cast<std::int64_t>(c_.words[c_.fields[index].first_word + bit]);
      auto const highest = static_cast<std::uint32_t>(c_.fields[source(lane)].highest());
      std::uint32_t const shift = row_.positions(source(lane))[0] % 8;
      bool const never = threshold > highest;
      std::int64_t const least = never ? 1 : std::max<std::int64_t>(threshold, 0);
      data_.put(data_.constant(0, 0), lane, never ? 0 : highest << shift);
      data_.put(data_.constant(0, 1), lane, static_cast<std::uint32_t>(least) << shift);
      row_.positions(index)[bit] = 32 * result + lane;
    }
  }

  constexpr bool add_lookup_group(field_list fields) {
    runs_.clear();
    for (std::uint32_t lane = 0; lane < fields.size(); ++lane) {
      field const& f = c_.fields[fields[lane]];
      auto const stride = static_cast<std::uint32_t>(std::countr_zero(entry_bits(f.bits)));
      std::uint32_t const* const wires = c_.operands.data() + f.first_operand;
      for (std::uint32_t i = 0; i < f.operand_count; ++i)
        runs_.add_bit(lane, row_.position_of(wires[i]), stride + i);
    }
    if (data_.picks() == 0 || gather_cost + 3 * data_.shuffles() + std::size_t{10} * data_.picks() >
                                  25 * fields.size() + 8 * runs_.runs())
      return false;
    row_step step = row_.place_results(row_kernel::lane_tables, fields, lanes_ / 4);
    step.bits = static_cast<std::uint32_t>(fields.size());
    runs_.add(step, /*may_invert=*/false, 3);
    for (std::uint32_t lane = 0; lane < fields.size(); ++lane) {
      field const& f = c_.fields[fields[lane]];
      data_.put(data_.own_constant(0), 4 * lane, 8 * f.first_word);
      data_.put(data_.own_constant(1), 4 * lane, (1U << f.bits) - 1);
      data_.put(data_.own_constant(2), 4 * lane, static_cast<std::uint32_t>(-f.lowest()));
    }
    return true;
  }

  constexpr bool add_parity_group(field_list fields) {
    auto const each_wire = [&](auto use) {
      for (std::uint32_t lane = 0; lane < fields.size(); ++lane) {
        field const& f = c_.fields[fields[lane]];
        std::uint32_t const* const wires = c_.operands.data() + f.first_operand;
        std::uint64_t const* const words = c_.words.data() + f.first_word;
        for (std::uint32_t i = 0; i < f.operand_count; ++i)
          use(i / 4, 4 * lane + i % 4, row_.position_of(wires[i]), words[i]);
      }
    };
    std::size_t scalar_cost = 15 * fields.size();
    each_wire([&](std::uint32_t pick, std::uint32_t lane, std::uint32_t position, std::uint64_t) {
      data_.want(pick, lane, position);
      scalar_cost += 8;
    });
    if (30 + 3 * data_.shuffles() + std::size_t{8} * data_.picks() > scalar_cost) return false;
    data_.add(row_.place_results(row_kernel::lane_parities, fields, lanes_ / 4), 3, 0);
    each_wire(
        [&](std::uint32_t pick, std::uint32_t lane, std::uint32_t position, std::uint64_t word) {
          data_.put(data_.constant(pick, 0), lane, 1U << position % 8);
          data_.put(data_.constant(pick, 1), lane, word & 0xff);
          data_.put(data_.constant(pick, 2), lane, word >> 8 & 0xff);
        });
    return true;
  }

  /// A pick fetches two operands of 16 bits for each lane.
  constexpr void add_contract_group(field_list fields) {
    data_.clear();
    for (std::uint32_t lane = 0; lane < fields.size(); ++lane) {
      std::uint32_t i = 0;
      for (std::uint32_t const operand : c_.operands_of(c_.fields[fields[lane]])) {
        std::uint32_t const position = 32 * row_.word_of(operand);
        data_.want(i / 2, 4 * lane + i % 2 * 2, position);
        data_.want(i / 2, 4 * lane + i % 2 * 2 + 1, position + 8);
        ++i;
      }
    }
    field const& first = c_.fields[fields[0]];
    contraction const shape(c_, first);
    std::size_t const terms = shape.x.size() * shape.y.size();
    data_.add({.kind = row_kernel::lane_contractions,
               .result = row_.place_lanes(fields, lanes_ / 4, 32),
               .bits = first.bits,
               .address_bits = static_cast<std::uint32_t>(shape.x.size()),
               .results = static_cast<std::uint32_t>(shape.y.size())},
              0, 2 + terms);
    for (std::uint32_t lane = 0; lane < fields.size(); ++lane) {
      contraction const node(c_, c_.fields[fields[lane]]);
      data_.put(data_.own_constant(0), 4 * lane, 1U << node.shift >> 1);
      data_.put(data_.own_constant(1), 4 * lane, static_cast<std::uint32_t>(node.shift));
      for (std::size_t t = 0; t < terms; ++t)
        data_.put(data_.own_constant(2 + t), 4 * lane, static_cast<std::uint32_t>(node.weights[t]));
    }
  }

  circuit c_;
  row_builder& row_;
  std::uint32_t lanes_;
  pick_writer& data_;
  run_writer runs_;
};

}  // namespace hardwire::cpu::detail
