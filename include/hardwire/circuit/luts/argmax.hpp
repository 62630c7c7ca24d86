#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/bounds.hpp>
#include <hardwire/circuit/luts/greater.hpp>
#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/range.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts {
namespace detail {

/// The best of a run of operands.
struct candidate {
  std::vector<signal> score;
  std::vector<signal> index;
};

/// Which of up to four candidates won, as a function of some signals.
struct verdict {
  std::vector<signal> signals;
  std::vector<std::uint32_t> winner_at;

  /// The same in the fewest signals: the winner's position in binary.
  verdict encoded(network& net, std::uint32_t candidates) const {
    verdict result{tabulate_number(net, signals, candidates > 2 ? 2 : 1,
                                   [&](std::uint32_t address) { return winner_at[address]; }),
                   {0, 1, 2, candidates - 1}};
    result.winner_at.resize(std::size_t{1} << result.signals.size());
    return result;
  }
};

/// Compares every pair at once. Three candidates then share one multiplexer, which saves more LUTs
/// than the third comparison takes.
inline verdict compare_all(network& net, std::span<candidate const> group) {
  verdict v;
  for (std::size_t later = 1; later < group.size(); ++later)
    for (std::size_t earlier = 0; earlier < later; ++earlier)
      v.signals.push_back(greater(net, group[later].score, group[earlier].score));
  v.winner_at.resize(std::size_t{1} << v.signals.size());
  for (std::uint32_t address = 0; address < v.winner_at.size(); ++address)
    for (std::uint32_t later = 1; later < group.size(); ++later)
      if ((address >> (later * (later - 1) / 2 + v.winner_at[address]) & 1) != 0)
        v.winner_at[address] = later;
  return v;
}

/// The winner's signal among `options`.
inline function selection(verdict const& v, std::span<signal const> options) {
  std::vector<signal> inputs = v.signals;
  inputs.insert(inputs.end(), options.begin(), options.end());
  return reduced(tabulate(inputs, [&](std::uint32_t address) {
    return (address >> (v.signals.size() + v.winner_at[address % v.winner_at.size()]) & 1) != 0;
  }));
}

/// A bit of the winner's index. Its LUT takes in those before it where it has the pins. Short of
/// the last match it is built in one polarity, since neighbours' indices have complementary bits.
inline signal select_index_bit(network& net, verdict const& v, std::span<signal const> options,
                               bool is_last) {
  function f = selection(v, options);
  for (signal s : options) {
    if (is_inverter(net, s) && f.reads(s)) {
      f = net.merged(f, s, net.lut_inputs()).value_or(f);
      s = net.function_of(s).pins[0];
    }
    if (f.reads(s)) f = net.merged(f, s, net.lut_inputs()).value_or(f);
  }
  if (is_last || !f.at(0)) return net.lut(f);
  return net.invert(net.lut(f.inputs(), [&](std::uint32_t address) { return !f.at(address); }));
}

inline candidate select_winner(network& net, std::span<candidate const> group, verdict const& v,
                               bool is_last) {
  candidate best{std::vector<signal>(is_last ? 0 : group[0].score.size()), group[0].index};
  std::vector<signal> options(group.size());
  for (std::size_t bit = 0; bit < best.score.size(); ++bit) {
    for (std::size_t i = 0; i < group.size(); ++i) options[i] = group[i].score[bit];
    best.score[bit] = net.lut(selection(v, options));
  }
  for (std::size_t bit = 0; bit < best.index.size(); ++bit) {
    for (std::size_t i = 0; i < group.size(); ++i) options[i] = group[i].index[bit];
    best.index[bit] = select_index_bit(net, v, options, is_last);
  }
  return best;
}

/// `spare_pins` asks for multiplexers that a later LUT can take in.
inline candidate play_match(network& net, std::span<candidate const> group, bool is_last,
                            std::uint32_t spare_pins = 0) {
  if (group.size() == 1) return group[0];
  verdict v = compare_all(net, group);
  if (v.signals.size() + group.size() + spare_pins > net.lut_inputs())
    v = v.encoded(net, static_cast<std::uint32_t>(group.size()));
  return select_winner(net, group, v, is_last);
}

/// Matches of up to `size` neighbours, and no more of them than leave `places` candidates.
inline std::vector<candidate> play_round(network& net, std::span<candidate const> entrants,
                                         std::size_t size, std::size_t places,
                                         std::uint32_t spare_pins = 0) {
  std::vector<candidate> winners;
  while (!entrants.empty()) {
    std::size_t const surplus = winners.size() + entrants.size() - places;
    std::size_t const count = std::min({size, entrants.size(), surplus + 1});
    winners.push_back(play_match(net, entrants.first(count), false, spare_pins));
    entrants = entrants.subspan(count);
  }
  return winners;
}

struct tournament {
  std::size_t first_matches = 2;
  std::size_t later_matches = 2;
  std::size_t finalists = 2;
  /// The last comparison selects its first score within its own LUTs.
  bool absorbs = false;

  /// The winner's index, and the number of rounds before the last match.
  std::pair<std::vector<signal>, std::uint32_t> play(network& net,
                                                     std::vector<candidate> entrants) const {
    std::uint32_t rounds = 0;
    for (; entrants.size() > finalists; ++rounds) {
      std::size_t const size = rounds == 0 ? first_matches : later_matches;
      bool const spare = absorbs && entrants.size() <= size * finalists;
      entrants = play_round(net, entrants, size, finalists, spare ? 1 : 0);
    }
    if (!absorbs || entrants.size() != 2) return {play_match(net, entrants, true).index, rounds};
    verdict const v{{greater_absorbing(net, entrants[1].score, entrants[0].score)}, {0, 1}};
    return {select_winner(net, entrants, v, true).index, rounds};
  }
};

/// The most candidates whose multiplexer fits one LUT.
inline std::size_t largest_match(network const& net) { return net.lut_inputs() - 2; }

/// Builds each shape of tournament on a network of its own, and counts.
inline tournament cheapest_tournament(network const& net, std::vector<candidate> entrants) {
  network blank(net.lut_inputs());
  std::map<signal, signal> copies{{low, low}, {high, high}};
  auto const copy = [&](signal& s) {
    bool const inverted = is_inverter(net, s);
    auto const [at, is_new] = copies.try_emplace(inverted ? net.function_of(s).pins[0] : s);
    if (is_new) at->second = blank.source();
    s = inverted ? blank.invert(at->second) : at->second;
  };
  for (candidate& c : entrants) {
    std::ranges::for_each(c.score, copy);
    std::ranges::for_each(c.index, copy);
  }
  tournament best;
  std::uint64_t least = UINT64_MAX;
  auto const consider = [&](tournament const& t) {
    network scratch = blank;
    auto const [index, rounds] = t.play(scratch, entrants);
    std::uint64_t const cost = 2 * count_luts(scratch, index) + std::uint64_t{3} * rounds;
    if (cost >= least) return;
    least = cost;
    best = t;
  };
  std::size_t const largest = std::min(largest_match(net), entrants.size());
  for (std::size_t first = 2; first <= largest; ++first)
    for (std::size_t later = 2; later <= std::min<std::size_t>(largest, 3); ++later) {
      for (std::size_t finalists = 2; finalists <= largest; ++finalists)
        consider({first, later, finalists, false});
      consider({first, later, 2, true});
    }
  return best;
}

}  // namespace detail

/// A field of an argmax stage.
inline value map_argmax(network& net, std::span<value const> operands, field const& f) {
  // An operand that cannot beat the surest one is no candidate.
  auto const surest = static_cast<std::size_t>(
      std::ranges::max_element(operands, {}, &value::lowest) - operands.begin());
  std::int64_t const bar = operands[surest].lowest;
  std::vector<std::size_t> positions;
  value_range scores{bar, bar};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].highest < bar + (i > surest ? 1 : 0)) continue;
    positions.push_back(i);
    scores = {std::min(scores.lowest, operands[i].lowest),
              std::max(scores.highest, operands[i].highest)};
  }

  std::vector<detail::candidate> entrants(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    entrants[i].score = to_offset_binary(net, operands[positions[i]], scores).bits;
    entrants[i].index.resize(f.bits);
    for (std::uint32_t bit = 0; bit < f.bits; ++bit)
      entrants[i].index[bit] = constant((positions[i] >> bit & 1) != 0);
  }
  constexpr std::size_t most_searched = 16;
  while (entrants.size() > most_searched)
    entrants =
        detail::play_round(net, entrants, std::min<std::size_t>(detail::largest_match(net), 3), 1);
  auto const index = detail::cheapest_tournament(net, entrants).play(net, entrants).first;
  return value_within(
      index,
      {static_cast<std::int64_t>(positions.front()), static_cast<std::int64_t>(positions.back())},
      f);
}

}  // namespace hardwire::luts
