#pragma once

#include <hardwire/circuit/luts/table_draft.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts::table_detail {

/// A Roth-Karp step: LUTs over the same bound inputs, which then matter only through those LUTs.
struct encoding {
  std::vector<function> code;
  std::vector<signal> kept;  ///< The other inputs, and any bound ones that are still read.
};

/// Sixteenths of a LUT that one output over `width` inputs is likely to take.
inline std::uint32_t likely_cost(std::uint32_t width, std::uint32_t lut_inputs) {
  std::uint32_t const multiplexers = (max_lut_inputs - lut_inputs) * 4;
  std::uint32_t cost = width > lut_inputs ? 32 + multiplexers : 16;
  for (std::uint32_t w = lut_inputs + 1; w < width; ++w) cost = cost * 15 / 8 + multiplexers;
  return cost;
}

/// Tries sets of as many bound inputs as a LUT has. A column is one value of them; two conflict if
/// some value of the others tells them apart, and a colouring of the conflicts gives each column
/// its code.
class bound_set_search {
 public:
  bound_set_search(partial p, std::uint32_t lut_inputs, dice& random)
      : p_(std::move(p)), bound_(lut_inputs), random_(random) {}

  /// The step with the lowest likely cost in all, if one is at most `limit`. It binds none of
  /// `unbound`.
  std::optional<encoding> find(std::uint32_t limit, std::span<signal const> unbound = {}) {
    limit_ = limit;
    std::vector<signal> inputs = p_.inputs;
    std::ranges::sort(inputs);
    for (signal const s : unbound) std::erase(inputs, s);
    for (std::uint32_t set = 0; set < 1U << inputs.size(); ++set) {
      if (ones(set) != bound_) continue;
      // Among many inputs, only sets of two runs of neighbours.
      if (inputs.size() > 9 && ones(set & ~(set << 1 | set >> (inputs.size() - 1))) > 2) continue;
      std::uint32_t place = 0;
      for (std::size_t i = inputs.size(); i-- > 0;)
        if ((set >> i & 1) != 0) p_.move_input(inputs[i], place++);
      find_conflicts();
      share(0, 0);
    }
    return best_;
  }

 private:
  std::uint64_t all_columns() const { return first_bits(1U << bound_); }

  void find_conflicts() {
    conflicts_.fill(0);
    for (std::size_t output = 0; output < p_.outputs(); ++output)
      for (std::uint32_t row = 0; row < 1U << p_.width(); row += 1U << bound_) {
        std::uint64_t const on = p_.on(output)[row / 64] >> row % 64 & all_columns();
        std::uint64_t const off = p_.off(output)[row / 64] >> row % 64 & all_columns();
        if (on == 0 || off == 0) continue;
        for (std::uint64_t rest = on; rest != 0; rest &= rest - 1) conflicts_[lowest(rest)] |= off;
        for (std::uint64_t rest = off; rest != 0; rest &= rest - 1) conflicts_[lowest(rest)] |= on;
      }
  }

  /// The columns of one colour, if two colours are enough for `group`.
  std::optional<std::uint64_t> two_colours(std::uint64_t group) const {
    std::array<std::uint64_t, 2> sides{};
    for (std::uint64_t left = group; left != 0;) {
      std::uint64_t front = left & -left;
      for (std::size_t side = 0; front != 0; side ^= 1) {
        sides[side] |= front;
        left &= ~front;
        std::uint64_t next = 0;
        for (; front != 0; front &= front - 1) next |= conflicts_[lowest(front)];
        if ((next & sides[side]) != 0) return std::nullopt;
        front = next & left;
      }
    }
    return sides[1];
  }

  /// Adds the codes of `group` to `code_`, and gives their bits; more than `most` if it gave up.
  std::uint32_t colour(std::uint64_t group, std::uint32_t most) {
    if (auto const side = two_colours(group)) {
      code_[0] |= *side;
      return 1;
    }
    if (most == 1) return 2;
    std::uint32_t colours = 0;
    for (; group != 0; ++colours) {
      if (colours >> most != 0) return most + 1;
      std::uint64_t members = 0;
      for (std::uint64_t fit = group; fit != 0;) {
        members |= fit & -fit;
        fit &= ~(members | conflicts_[lowest(fit)]);
      }
      group &= ~members;
      for (std::uint32_t rest = colours; rest != 0; rest &= rest - 1)
        code_[lowest(rest)] |= members;
    }
    return static_cast<std::uint32_t>(std::bit_width(colours - 1));
  }

  std::uint32_t cost(std::uint32_t code_bits, std::uint32_t dropped) const {
    return 16 * code_bits +
           static_cast<std::uint32_t>(p_.outputs()) * likely_cost(p_.width() - dropped, bound_);
  }

  /// Columns that differ in a `shared` input may have one code, as what follows reads it too.
  /// Sharing more can shorten the code, but never drops more inputs.
  void share(std::uint32_t shared, std::uint32_t next) {
    std::uint32_t const hidden = bound_ - ones(shared);
    std::uint32_t most = hidden - 1;
    while (most > 0 && cost(1, hidden - most) > limit_) --most;
    if (most == 0) return;
    std::uint64_t group = all_columns();
    for (std::uint32_t rest = shared; rest != 0; rest &= rest - 1)
      group &= ~variable_mask[lowest(rest)];
    code_.fill(0);
    std::uint32_t bits = 0;
    for (std::uint32_t value = shared;; value = (value - 1) & shared) {
      bits = std::max(bits, colour(group << value, most));
      if (bits > most) return;
      if (value == 0) break;
    }
    offer(shared, bits, cost(bits, hidden - bits));
    for (std::uint32_t i = next; i < bound_ && bits > 1; ++i) share(shared | 1U << i, i + 1);
  }

  void offer(std::uint32_t shared, std::uint32_t bits, std::uint32_t likely) {
    if (likely > limit_) return;
    ties_ = likely < limit_ ? 1 : ties_ + 1;
    limit_ = likely;
    if (random_.below(ties_) != 0) return;
    encoding step{std::vector<function>(bits, function{.count = bound_}), {}};
    for (std::uint32_t bit = 0; bit < bits; ++bit) {
      std::copy_n(p_.inputs.begin(), bound_, step.code[bit].pins.begin());
      step.code[bit].truth[0] = code_[bit];
    }
    for (std::uint32_t i = 0; i < p_.width(); ++i)
      if (i >= bound_ || (shared >> i & 1) != 0) step.kept.push_back(p_.inputs[i]);
    best_ = std::move(step);
  }

  partial p_;
  std::uint32_t bound_;
  dice& random_;
  std::array<std::uint64_t, 64> conflicts_{};
  std::array<std::uint64_t, max_lut_inputs> code_{};
  std::uint32_t limit_ = 0;
  std::uint32_t ties_ = 0;
  std::optional<encoding> best_;
};

}  // namespace hardwire::luts::table_detail
