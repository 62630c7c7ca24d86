#pragma once

#include <hardwire/circuit/luts/table_draft.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hardwire::luts::table_detail {

/// Calls `visit(address, code, is_on)` for the addresses that `g` fixes, from word `first` round,
/// while it returns true. The code holds the values of `signals` at that address, up to 16.
void for_each_code(draft const& d, goal const& g, std::span<signal const> signals,
                   std::size_t first, auto const& visit) {
  // Each bit of a nibble in a 16-bit lane of its own.
  constexpr auto spread = [](std::uint64_t x) {
    return (x & 15) * 0x0000200040008001 & 0x0001000100010001;
  };
  std::array<std::uint64_t, 16> values{};
  for (std::size_t step = 0; step < d.stride(); ++step) {
    std::size_t const w = (first + step) & (d.stride() - 1);
    std::uint64_t fixed = g.on[w] | g.off[w];
    if (fixed == 0) continue;
    for (std::size_t i = 0; i < signals.size(); ++i) values[i] = d.values(signals[i])[w];
    while (fixed != 0) {
      std::uint32_t const shift = lowest(fixed) & ~3U;
      std::uint64_t codes = 0;
      for (std::size_t i = signals.size(); i-- > 0;) codes = 2 * codes + spread(values[i] >> shift);
      for (; (fixed >> shift & 15) != 0; fixed &= fixed - 1) {
        std::uint32_t const bit = lowest(fixed);
        auto const code = static_cast<std::uint32_t>(codes >> bit % 4 * 16 & 0xffff);
        if (!visit(static_cast<std::uint32_t>(w * 64 + bit), code, (g.on[w] >> bit & 1) != 0))
          return;
      }
    }
  }
}

/// `g` as a function of signals that settle it.
inline partial project(draft const& d, goal const& g, std::span<signal const> signals) {
  partial p({signals.begin(), signals.end()}, 1);
  for_each_code(d, g, signals, 0, [&](std::uint32_t, std::uint32_t code, bool is_on) {
    p.set(0, code, is_on);
    return true;
  });
  return p;
}

/// Looks for few signals that settle a goal. They must tell every address where it is on from every
/// one where it is off. Only a few such pairs are kept: a branch and bound covers those, and each
/// cover that fails on the whole table supplies more.
class support_search {
 public:
  static constexpr std::size_t max_candidates = 64;

  support_search(draft const& d, goal const& g, std::span<signal const> candidates, dice& random)
      : draft_(d), goal_(g), candidates_(candidates), random_(random) {
    // Neighbouring addresses differ in the fewest signals, so they narrow the search most.
    for (std::uint32_t input = 0; input < d.first_gate() - draft::first_input; ++input) {
      std::size_t const first = random.below(d.stride());
      for (std::size_t step = 0, found = 0; step < d.stride() && found < 2; ++step) {
        std::size_t const w = (first + step * 37) & (d.stride() - 1);
        std::uint64_t const edges = g.on[w] & partial::across(g.off.data(), w, input);
        if (edges == 0) continue;
        std::uint32_t const turn = random.below(64);
        auto const address = static_cast<std::uint32_t>(
            w * 64 + (lowest(std::rotr(edges, static_cast<int>(turn))) + turn) % 64);
        add_pair(address, address ^ 1U << input);
        ++found;
      }
    }
  }

  /// The smallest set of at most `most` candidates that `steps` steps find.
  std::optional<std::vector<signal>> find(std::uint32_t most, int steps) {
    too_many_ = most + 1;
    steps_ = steps;
    branch(0, 0);
    return best_;
  }

 private:
  static constexpr std::size_t max_pairs = 256;
  using pair_set = std::array<std::uint64_t, max_pairs / 64>;

  void add_pair(std::uint32_t a, std::uint32_t b) {
    std::uint64_t differ = 0;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      std::uint64_t const* const values = draft_.values(candidates_[i]);
      std::uint64_t const differs = (values[a / 64] >> a % 64 ^ values[b / 64] >> b % 64) & 1;
      differ |= differs << i;
      told_[i][pairs_ / 64] |= differs << pairs_ % 64;
    }
    all_[pairs_ / 64] |= 1ULL << pairs_ % 64;
    tellers_[pairs_++] = differ;
  }

  /// Whether the chosen signals settle the goal. If not, it adds pairs that show why.
  bool verify() {
    // For each code, the last address that had it, above a bit for off and one for on.
    std::array<std::uint16_t, 1U << max_draft_inputs> last;
    std::fill_n(last.begin(), 1U << chosen_.size(), 0);
    std::size_t const before = pairs_;
    for_each_code(draft_, goal_, chosen_, random_.below(draft_.stride()),
                  [&](std::uint32_t address, std::uint32_t code, bool is_on) {
                    std::uint32_t const other = last[code];
                    last[code] = static_cast<std::uint16_t>(4 * address + (is_on ? 1 : 2));
                    if ((other & (is_on ? 2 : 1)) == 0) return true;
                    add_pair(address, other / 4);
                    return pairs_ < std::min(before + 2, max_pairs);
                  });
    return pairs_ == before;
  }

  void branch(std::uint64_t taken, std::uint64_t barred) {
    while (chosen_.size() < too_many_ && steps_-- > 0 && pairs_ < max_pairs) {
      std::size_t const used = (pairs_ + 63) / 64;
      pair_set open = all_;
      for (std::uint64_t rest = taken; rest != 0; rest &= rest - 1)
        for (std::size_t w = 0; w < open.size(); ++w) open[w] &= ~told_[lowest(rest)][w];
      if (open == pair_set{}) {
        if (!verify()) continue;
        best_ = chosen_;
        too_many_ = chosen_.size();
        return;
      }
      std::uint64_t options = narrowest(open, barred);
      if (options == 0) return;
      std::uint32_t pick = 0;
      for (std::uint32_t most = 0; options != 0; options &= options - 1) {
        std::uint32_t told = 0;
        for (std::size_t w = 0; w < used; ++w) told += ones(open[w] & told_[lowest(options)][w]);
        if (told <= most) continue;
        most = told;
        pick = lowest(options);
      }
      chosen_.push_back(candidates_[pick]);
      branch(taken | 1ULL << pick, barred);
      chosen_.pop_back();
      barred |= 1ULL << pick;
    }
  }

  /// Candidates of which any small enough cover has one; none if there is no such cover.
  std::uint64_t narrowest(pair_set const& open, std::uint64_t barred) {
    std::size_t const room = too_many_ - 1 - chosen_.size();
    std::uint64_t common = ~barred;
    std::uint64_t fewest = ~0ULL;
    std::uint64_t packed = 0;  // Pairs without a teller in common each need their own.
    std::size_t needed = 0;
    std::uint32_t least = 65;
    for (std::size_t w = 0; w < open.size(); ++w)
      for (std::uint64_t rest = open[w]; rest != 0; rest &= rest - 1) {
        std::uint64_t const tellers = tellers_[w * 64 + lowest(rest)] & ~barred;
        common &= tellers;
        if ((tellers & packed) == 0) {
          packed |= tellers;
          ++needed;
        }
        if (needed > room || (room == 1 && common == 0)) return 0;
        if (std::uint32_t const count = ones(tellers); count < least) {
          least = count;
          fewest = tellers;
        }
      }
    return room == 1 ? common : fewest;
  }

  draft const& draft_;
  goal const& goal_;
  std::span<signal const> candidates_;
  dice& random_;
  std::size_t pairs_ = 0;
  pair_set all_{};
  std::array<std::uint64_t, max_pairs> tellers_{};  ///< The candidates that tell a pair apart.
  std::array<pair_set, max_candidates> told_{};     ///< The pairs that a candidate tells apart.
  std::vector<signal> chosen_;
  std::optional<std::vector<signal>> best_;
  std::size_t too_many_ = 0;
  int steps_ = 0;
};

}  // namespace hardwire::luts::table_detail
