#pragma once

#include <hardwire/circuit/luts/table_bound_set.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts::table_detail {

/// Codes for the values of more bound inputs than one LUT has. Columns that are alike share a code,
/// so that as many addresses as possible stay free for the steps that follow.
class column_clusters {
 public:
  column_clusters(partial p, std::span<signal const> bound)
      : bound_(bound.begin(), bound.end()), sums_(std::size_t{1} << bound.size()) {
    auto const others = static_cast<std::uint32_t>(p.width() - bound.size());
    for (std::uint32_t i = 0; i < bound.size(); ++i) p.move_input(bound[i], others + i);
    kept_.assign(p.inputs.begin(), p.inputs.begin() + others);

    std::uint32_t const rows = 1U << others;
    std::uint32_t const piece = std::min(rows, 64U);
    length_ = 2 * ((rows * p.outputs() + 63) / 64);
    columns_.resize(length_ * sums_.size());
    for (std::size_t column = 0; column < sums_.size(); ++column)
      for (std::size_t to = 0; to < rows * p.outputs(); to += piece) {
        std::size_t const from = column * rows + (to & (rows - 1));
        std::size_t const output = to >> others;
        std::uint64_t const on = p.on(output)[from / 64] >> from % 64 & first_bits(piece);
        std::uint64_t const off = p.off(output)[from / 64] >> from % 64 & first_bits(piece);
        columns_[column * length_ + to / 64 * 2] |= on << to % 64;
        columns_[column * length_ + to / 64 * 2 + 1] |= off << to % 64;
        sums_[column] += std::uint64_t{ones(on)} << output;
      }
  }

  /// Each column joins the nearest cluster that it fits. Gives up past `most` bits of code.
  std::optional<encoding> encode(std::uint32_t most) const {
    std::vector<std::size_t> cluster_of(sums_.size());
    std::vector<std::pair<std::uint64_t, std::size_t>> founders;
    words clusters;
    for (std::size_t column = 0; column < sums_.size(); ++column) {
      std::uint64_t const* const own = &columns_[column * length_];
      std::size_t nearest = founders.size();
      std::uint32_t least = conflict;
      for (std::size_t i = 0; i < founders.size(); ++i)
        if (std::uint32_t const lost = loss(own, &clusters[i * length_]); lost < least) {
          least = lost;
          nearest = i;
        }
      if (nearest >> most != 0) return std::nullopt;
      if (nearest == founders.size()) founders.emplace_back(sums_[column], nearest);
      clusters.resize(founders.size() * length_);
      for (std::size_t w = 0; w < length_; ++w) clusters[nearest * length_ + w] |= own[w];
      cluster_of[column] = nearest;
    }
    // Codes that rise with the table's values are smooth too, and so cheaper themselves.
    std::ranges::sort(founders);
    std::vector<std::size_t> codes(founders.size());
    for (std::size_t code = 0; code < codes.size(); ++code) codes[founders[code].second] = code;
    encoding step{std::vector<function>(static_cast<std::size_t>(std::bit_width(codes.size() - 1))),
                  kept_};
    for (std::size_t bit = 0; bit < step.code.size(); ++bit)
      step.code[bit] =
          tabulate(bound_, [&](std::uint32_t a) { return (codes[cluster_of[a]] >> bit & 1) != 0; });
    return step;
  }

 private:
  static constexpr std::uint32_t conflict = ~0U;

  /// The entries that only one of two columns fixes.
  std::uint32_t loss(std::uint64_t const* a, std::uint64_t const* b) const {
    std::uint32_t lost = 0;
    for (std::size_t w = 0; w < length_; w += 2) {
      if (((a[w] & b[w + 1]) | (a[w + 1] & b[w])) != 0) return conflict;
      lost += ones((a[w] | a[w + 1]) ^ (b[w] | b[w + 1]));
    }
    return lost;
  }

  std::vector<signal> bound_;
  std::vector<signal> kept_;
  words sums_;  ///< Of each column's values.
  std::size_t length_ = 0;
  words columns_;  ///< For each, a word where outputs are on and one where they are off, in turn.
};

/// A step for all the outputs of `p` together, which does not wait for the `late` signals. Wide
/// sets are too many to try, but the bits of one number are neighbours in an address, so runs are
/// tried.
inline std::optional<encoding> find_joint_encoding(partial const& p, std::span<signal const> late,
                                                   network const& target, dice& random) {
  std::uint32_t const k = target.lut_inputs();
  auto const outputs = static_cast<std::uint32_t>(p.outputs());
  auto const cost = [&](std::size_t bound, std::size_t kept, std::size_t bits) {
    return (16 * bits << (bound - k)) +
           std::size_t{outputs} * likely_cost(static_cast<std::uint32_t>(kept + bits), k);
  };
  auto best = bound_set_search(p, k, random)
                  .find(outputs * likely_cost(p.width(), k),
                        p.width() > max_function_inputs ? late : late.first(0));
  std::size_t limit = best ? cost(k, best->kept.size(), best->code.size()) : cost(k, p.width(), 0);
  std::vector<signal> ring = p.inputs;
  for (signal const s : late) std::erase(ring, s);
  std::ranges::sort(ring);
  auto const widest = std::min<std::size_t>({target.widest(), ring.size(), p.width() - 1});
  for (std::uint32_t size = k + 1; size <= widest; ++size)
    for (std::size_t turn = 0; turn < ring.size(); ++turn) {
      std::ranges::rotate(ring, ring.begin() + 1);
      std::uint32_t most = size - 1;
      while (most > 0 && cost(size, p.width() - size, most) >= limit) --most;
      if (most == 0) break;
      if (auto step = column_clusters(p, std::span(ring).first(size)).encode(most)) {
        limit = cost(size, step->kept.size(), step->code.size());
        best = std::move(step);
      }
    }
  return best;
}

}  // namespace hardwire::luts::table_detail
