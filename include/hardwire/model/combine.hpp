#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/model/stage_name.hpp>
#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

// The stages that join an ensemble's members. `values` holds each member's outputs in turn.
namespace hardwire {
namespace detail {

/// Members that one layer of the adder tree joins, so that the clock does not fall with their
/// count.
inline constexpr std::uint32_t adder_fan_in = 4;

constexpr std::uint32_t sums_after(std::uint32_t terms) {
  return (terms + adder_fan_in - 1) / adder_fan_in;
}

constexpr std::uint32_t adder_layers(std::uint32_t members) {
  return members <= adder_fan_in ? 1 : 1 + adder_layers(sums_after(members));
}

/// Replaces each member's scores by its ballot: 1 for the class that it chooses, 0 for the others.
constexpr void add_ballots(owned_circuit& built, buffer<std::uint32_t>& values,
                           std::uint32_t classes, std::uint32_t layer) {
  for (std::size_t member = 0; member * classes < values.count; ++member) {
    built.begin_stage(stage_kind::argmax, member_prefix(member).add("vote").view(), layer);
    std::uint32_t const vote = built.add_argmax(values.span().subspan(member * classes, classes));
    buffer<std::uint32_t> address;
    for (std::uint32_t bit = 0; bit < built.bits(vote); ++bit) address.push(wire(vote, bit));
    built.begin_stage(stage_kind::lookup, member_prefix(member).add("ballot").view(), layer);
    for (std::uint32_t c = 0; c < classes; ++c) {
      std::uint32_t const ballot = values[member * classes + c] =
          built.add_lookup(address.span(), 1);
      built.table(ballot)[c / 64] = std::uint64_t{1} << c % 64;
    }
  }
}

/// Leaves one sum an output, `bits` wide whatever the weights, so that retraining keeps the ports.
/// `weights` has one entry a member, or none for a plain sum.
constexpr void add_adder_tree(owned_circuit& built, buffer<std::uint32_t>& values,
                              std::uint32_t outputs, std::span<std::int32_t const> weights,
                              std::uint32_t bits, std::uint32_t layer) {
  std::int32_t ones[adder_fan_in] = {};
  std::fill_n(ones, adder_fan_in, 1);
  std::uint32_t terms = values.size() / outputs;
  for (std::uint32_t level = 0, levels = adder_layers(terms); level < levels; ++level) {
    built.begin_stage(stage_kind::sum, stage_name{}.add("sum").add(level).view(), layer + level);
    buffer<std::uint32_t> sums;
    for (std::uint32_t first = 0; first < terms; first += adder_fan_in) {
      std::uint32_t const count = std::min(adder_fan_in, terms - first);
      for (std::uint32_t output = 0; output < outputs; ++output) {
        std::uint32_t group[adder_fan_in] = {};
        for (std::uint32_t i = 0; i < count; ++i) group[i] = values[(first + i) * outputs + output];
        sums.push(built.add_sum(
            {group, count},
            level == 0 && !weights.empty() ? weights.subspan(first, count) : std::span(ones, count),
            0));
        if (level + 1 == levels) built.widen(sums[sums.count - 1], bits);
      }
    }
    values = std::move(sums);
    terms = sums_after(terms);
  }
}

}  // namespace detail

/// Bits of a value after this many levels of an ensemble's adder tree, whatever the weights.
constexpr std::uint32_t sum_bits(topology const& t, std::uint32_t levels) {
  std::uint32_t bits = t.has_votes() ? 1 : t.layers.back().bits;
  std::uint64_t weight = t.ensemble.is_weighted() ? max_member_weight : 1;
  for (std::uint32_t terms = t.ensemble.members; levels > 0; --levels) {
    std::uint64_t const highest =
        std::min(terms, detail::adder_fan_in) * weight * ((1ULL << bits) - 1);
    bits = static_cast<std::uint32_t>(std::bit_width(highest));
    terms = detail::sums_after(terms);
    weight = 1;
  }
  return bits;
}

}  // namespace hardwire
