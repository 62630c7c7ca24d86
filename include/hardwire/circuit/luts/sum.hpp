#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/bounds.hpp>
#include <hardwire/circuit/luts/counters.hpp>
#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/range.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

namespace hardwire::luts {
namespace detail {

/// A sum over distinct signals, none of them a constant or an inverter.
struct weighted_bits {
  std::map<signal, std::int64_t> weights;
  std::int64_t bias = 0;

  void add(network const& net, signal s, std::int64_t weight) {
    if (s == high) bias += weight;
    if (s <= high) return;
    if (is_inverter(net, s)) {
      bias += weight;
      add(net, net.function_of(s).pins[0], -weight);
    } else {
      weights[s] += weight;
      if (weights[s] == 0) weights.erase(s);
    }
  }

  value_range range() const {
    value_range range{bias, bias};
    for (auto const& term : weights) range.add(term.second, field{});
    return range;
  }
};

/// Columns of bits, each worth twice the one before, added modulo the heap's width.
class bit_heap {
 public:
  bit_heap(network& net, std::uint32_t width) : net_(net), columns_(width) {}

  /// An inverter is free inside a group and a LUT elsewhere, so those wait where groups draw.
  void put(std::size_t column, signal s) {
    if (is_inverter(net_, s))
      columns_[column].push_front(s);
    else
      columns_[column].push_back(s);
  }

  std::vector<signal> total() {
    heights heap(columns_.size());
    for (std::size_t i = 0; i < heap.size(); ++i)
      heap[i] = static_cast<std::uint32_t>(columns_[i].size());
    for (counter_level const& level : plan_counters(heap, net_.lut_inputs()).levels) {
      std::vector<std::vector<signal>> results(level.size());
      for (std::size_t i = 0; i < level.size(); ++i) results[i] = build(level[i]);
      for (std::size_t i = 0; i < level.size(); ++i)
        for (std::uint32_t bit = 0; bit < level[i].results; ++bit)
          put(level[i].first + bit, results[i][bit]);
    }
    std::vector<signal> bits(columns_.size(), low);
    for (std::size_t i = 0; i < bits.size(); ++i)
      if (!columns_[i].empty()) bits[i] = columns_[i].front();
    return bits;
  }

 private:
  signal take_plain(std::size_t column) {
    signal const s = columns_[column].back();
    columns_[column].pop_back();
    return s;
  }

  std::vector<signal> build(counter const& c) {
    if (c.columns.empty()) return {};
    std::vector<signal> direct(c.columns.size(), low);
    std::vector<signal> other(c.columns.size(), low);
    signal const carry_in = c.carry_in ? take_plain(c.first) : low;
    std::vector<signal> group;
    std::vector<std::uint64_t> worth;
    auto const count_at = [&](std::uint32_t address) {
      std::uint64_t count = 0;
      for (std::size_t pin = 0; pin < group.size(); ++pin)
        count += (address >> pin & 1) * worth[pin];
      return count;
    };
    for (std::size_t i = 0; i < c.columns.size(); ++i) {
      if (c.columns[i].direct) direct[i] = take_plain(c.first + i);
      if (count_at(~0U) >> i == 0) {
        group.clear();
        worth.clear();
      }
      auto& column = columns_[c.first + i];
      auto const end = column.begin() + c.columns[i].grouped;
      group.insert(group.end(), column.begin(), end);
      column.erase(column.begin(), end);
      worth.resize(group.size(), std::uint64_t{1} << i);
      other[i] = net_.lut(group, [&](std::uint32_t at) { return (count_at(at) >> i & 1) != 0; });
    }
    return net_.add(direct, other, carry_in);
  }

  network& net_;
  std::vector<std::deque<signal>> columns_;
};

/// A weight as `plus - minus`, with the fewest set bits.
struct signed_digits {
  std::uint64_t plus = 0;
  std::uint64_t minus = 0;

  signed_digits(std::int64_t weight, std::uint32_t width) {
    std::uint64_t const mask = (std::uint64_t{1} << width) - 1;
    auto const size = static_cast<std::uint64_t>(weight < 0 ? -weight : weight) & mask;
    plus = (3 * size & ~size) >> 1 & mask;
    minus = (~(3 * size) & size) >> 1 & mask;
    if (std::popcount(size) <= std::popcount(plus | minus)) {
      plus = size;
      minus = 0;
    }
    if (weight < 0) std::swap(plus, minus);
  }
};

/// The low `width` bits of a sum.
inline std::vector<signal> add_up(network& net, weighted_bits const& sum, std::uint32_t width) {
  if (sum.weights.size() <= net.lut_inputs()) {
    std::vector<signal> inputs;
    inputs.reserve(sum.weights.size());
    for (auto const& term : sum.weights) inputs.push_back(term.first);
    return tabulate_number(net, inputs, width, [&](std::uint32_t address) {
      std::int64_t total = sum.bias;
      for (auto const& term : sum.weights) {
        total += (address & 1) * term.second;
        address >>= 1;
      }
      return total;
    });
  }

  // Where most bits would need inverters, add up the complement, -1 - sum, and invert that.
  std::int64_t excess = 0;
  for (auto const& term : sum.weights) {
    signed_digits const digits(term.second, width);
    excess += std::popcount(digits.minus) - 2 * std::popcount(digits.plus);
  }
  bool const complement = excess > 3 * std::int64_t{width};

  bit_heap heap(net, width);
  auto bias = static_cast<std::uint64_t>(complement ? ~sum.bias : sum.bias);
  for (auto const& [s, weight] : sum.weights) {
    signed_digits const digits(complement ? -weight : weight, width);
    bias -= digits.minus;
    for (std::uint32_t column = 0; column < width; ++column) {
      if ((digits.plus >> column & 1) != 0) heap.put(column, s);
      if ((digits.minus >> column & 1) != 0) heap.put(column, net.invert(s));
    }
  }
  for (std::uint32_t column = 0; column < width; ++column)
    if ((bias >> column & 1) != 0) heap.put(column, high);
  std::vector<signal> bits = heap.total();
  if (complement)
    for (signal& bit : bits) bit = net.invert(bit);
  return bits;
}

}  // namespace detail

/// A field of a sum stage.
inline value map_sum(network& net, std::span<value const> operands,
                     std::span<std::uint64_t const> words, field const& f) {
  detail::weighted_bits sum{.weights = {}, .bias = static_cast<std::int64_t>(words[0])};
  value_range range{sum.bias, sum.bias};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    value const& operand = operands[i];
    auto const weight = static_cast<std::int64_t>(words[i + 1]);
    range.lowest += weight * (weight < 0 ? operand.highest : operand.lowest);
    range.highest += weight * (weight < 0 ? operand.lowest : operand.highest);
    auto const [bits, offset] = to_offset_binary(net, operand);
    sum.bias += weight * offset;
    for (std::size_t bit = 0; bit < bits.size(); ++bit)
      sum.add(net, bits[bit], weight * (std::int64_t{1} << bit));
  }
  value_range const of_bits = sum.range();
  range = {std::max(range.lowest, of_bits.lowest), std::min(range.highest, of_bits.highest)};
  return value_within(detail::add_up(net, sum, varying_bits(range)), range, f);
}

}  // namespace hardwire::luts
