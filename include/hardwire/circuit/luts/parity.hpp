#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/bounds.hpp>
#include <hardwire/circuit/luts/network.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts {
namespace detail {

inline signal parity_lut(network& net, std::span<signal const> inputs, bool inverted = false) {
  return net.lut(inputs,
                 [&](std::uint32_t at) { return (std::popcount(at) % 2 != 0) != inverted; });
}

/// A shallow tree of the fewest LUTs. Only the first may have unused pins.
inline signal parity_tree(network& net, std::vector<signal> queue, bool inverted) {
  std::size_t const pins = net.lut_inputs();
  std::size_t next = 0;
  while (queue.size() - next > pins) {
    std::size_t const count = (queue.size() - next - 2) % (pins - 1) + 2;
    queue.push_back(parity_lut(net, std::span(queue).subspan(next, count)));
    next += count;
  }
  return parity_lut(net, std::span(queue).subspan(next), inverted);
}

/// Wires whose XOR several bits of the result need.
struct shared_parity {
  std::vector<std::size_t> wires;
  std::uint64_t readers = 0;

  int pins_saved() const { return std::popcount(readers) * (static_cast<int>(wires.size()) - 1); }
};

/// Grows a group from each wire in `[first, end)`, by the wire that keeps the most readers.
inline shared_parity best_shared_parity(std::span<std::uint64_t const> words, std::size_t first,
                                        std::size_t end, std::uint32_t lut_inputs) {
  shared_parity best;
  for (std::size_t seed = first; seed < end; ++seed)
    for (shared_parity group{{seed}, words[seed]}; group.wires.size() < lut_inputs;) {
      std::size_t next = end;
      int most = 1;
      for (std::size_t i = first; i < end; ++i) {
        int const readers = std::popcount(group.readers & words[i]);
        if (readers <= most || std::ranges::count(group.wires, i) != 0) continue;
        most = readers;
        next = i;
      }
      if (next == end) break;
      group.wires.push_back(next);
      group.readers &= words[next];
      if (group.pins_saved() > best.pins_saved()) best = group;
    }
  return best;
}

/// Groups in the order found, as far as the count of LUTs is least.
inline std::vector<shared_parity> plan_shared_parities(std::vector<std::uint64_t> words,
                                                       std::uint32_t bits,
                                                       std::uint32_t lut_inputs) {
  constexpr std::size_t window = 48;  // Keeps the time linear in the wires.
  std::vector<shared_parity> groups;
  std::vector<std::size_t> terms(bits);
  for (std::uint64_t const word : words)
    for (std::uint32_t bit = 0; bit < bits; ++bit) terms[bit] += word >> bit & 1;
  auto const luts = [&] {
    std::size_t total = groups.size();
    for (std::size_t const count : terms) total += (count + lut_inputs - 3) / (lut_inputs - 1);
    return std::pair{total, groups.size()};
  };
  auto best = luts();
  for (std::size_t first = 0; first < words.size(); first += window)
    for (std::size_t const end = std::min(first + window, words.size());;) {
      shared_parity group = best_shared_parity(words, first, end, lut_inputs);
      if (group.pins_saved() < static_cast<int>(lut_inputs)) break;
      for (std::size_t const i : group.wires) words[i] ^= group.readers;
      for (std::uint32_t bit = 0; bit < bits; ++bit)
        terms[bit] -= (group.readers >> bit & 1) * (group.wires.size() - 1);
      groups.push_back(std::move(group));
      best = std::min(best, luts());
    }
  groups.resize(best.second);
  return groups;
}

}  // namespace detail

/// A field of a parity stage.
inline value map_parity(network& net, std::span<signal const> wires,
                        std::span<std::uint64_t const> words, field const& f) {
  std::map<signal, std::uint64_t> merged;
  std::uint64_t inverted = 0;
  for (std::size_t i = 0; i < wires.size(); ++i) {
    bool const inverts = is_inverter(net, wires[i]);
    if (inverts || wires[i] == high) inverted ^= words[i];
    if (wires[i] > high) merged[inverts ? net.function_of(wires[i]).pins[0] : wires[i]] ^= words[i];
  }
  std::vector<signal> terms;
  std::vector<std::uint64_t> readers;
  for (auto const& [s, word] : merged) {
    if (word == 0) continue;
    terms.push_back(s);
    readers.push_back(word);
  }
  for (auto const& group : detail::plan_shared_parities(readers, f.bits, net.lut_inputs())) {
    std::vector<signal> inputs(group.wires.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = terms[group.wires[i]];
      readers[group.wires[i]] ^= group.readers;
    }
    terms.push_back(detail::parity_lut(net, inputs));
    readers.push_back(group.readers);
  }

  std::vector<signal> bits(f.bits);
  for (std::uint32_t bit = 0; bit < f.bits; ++bit) {
    std::vector<signal> inputs;
    for (std::size_t i = 0; i < terms.size(); ++i)
      if ((readers[i] >> bit & 1) != 0) inputs.push_back(terms[i]);
    bits[bit] = detail::parity_tree(net, std::move(inputs), (inverted >> bit & 1) != 0);
  }
  return value_of_bits(std::move(bits));
}

}  // namespace hardwire::luts
