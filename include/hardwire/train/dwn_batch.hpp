#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/train/dwn_rows.hpp>
#include <hardwire/train/dwn_state.hpp>
#include <hardwire/train/softmax_head.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#ifdef __BMI2__
#include <immintrin.h>
#endif

namespace hardwire::train {

/// The bits of `word` that `mask` picks, side by side. Highway 1.0 has no such operation.
HWY_INLINE std::uint64_t picked_bits(std::uint64_t word, std::uint64_t mask) {
#if defined(__BMI2__) && defined(__x86_64__)
  return _pext_u64(word, mask);
#else
  std::uint64_t picked = 0;
  for (int at = 0; mask != 0; mask &= mask - 1)
    picked |= (word >> std::countr_zero(mask) & 1) << at++;
  return picked;
#endif
}

/// Every wire and score of a DWN on one block of rows.
struct dwn_pass {
  static constexpr std::size_t tiles = plane_rows / tile_rows;

  std::vector<plane> wires;
  std::vector<tile<float>> scores;  ///< Tile by tile, then class by class.

  explicit dwn_pass(dwn_state const& net)
      : wires(net.wires()), scores(tiles * net.spec().classes) {}

  /// From the inputs in `wires`.
  void run(dwn_state const& net) {
    plane* const outputs = &wires[net.inputs()];
    for (std::size_t table = 0; table < net.wired.size(); ++table)
      if (!net.is_pruned(table)) net.wired[table].evaluate(wires.data(), outputs[table]);
    std::uint32_t const classes = net.spec().classes;
    plane const* votes = outputs + net.layers().back().first;
    for (std::uint32_t c = 0; c < classes; ++c) {
      std::span const group(votes, net.spec().group_size(c));
      votes += group.size();
      constexpr std::size_t at_once = 8;
      for (std::size_t row = 0; row < plane_rows; row += at_once * simd::lanes()) {
        simd::vector sums[at_once];
        std::ranges::fill(sums, simd::all(0));
        for (plane const& vote : group)
#pragma GCC unroll 8
          for (std::size_t i = 0; i < at_once; ++i)
            sums[i] = hn::IfThenElse(simd::mask_at(vote.words, row + i * simd::lanes()),
                                     hn::Add(sums[i], simd::all(1)), sums[i]);
        for (std::size_t i = 0; i < at_once; ++i)
          simd::store(sums[i], scores[row / tile_rows * classes + c],
                      row % tile_rows + i * simd::lanes());
      }
    }
  }
};

/// A tile of rows to learn from. The way forward costs a small part of the way back, so many rows
/// go forward, and each is kept with a chance that follows its error. Its gradient is divided by
/// that chance, which keeps the mean what all rows would give.
class dwn_batch {
 public:
  static constexpr std::size_t words = tile_rows / 64;

  explicit dwn_batch(dwn_state const& net)
      : pass_(net),
        errors_(pass_.scores.size()),
        bits_(net.wires() * words),
        gradients_(net.spec().classes) {}

  /// A wire's bit in each row.
  std::uint64_t const* bits(std::size_t wire) const { return &bits_[wire * words]; }
  /// Of the loss by a class's score, but for a constant factor.
  tile<float> const& gradient(std::size_t index) const { return gradients_[index]; }
  /// The mean over the rows that went forward.
  float loss() const { return loss_; }

  /// `load` fills in a block's inputs and returns its labels. A vote adds `gain` to a logit.
  void gather(dwn_state const& net, float gain, generator random, auto const& load) {
    std::ranges::fill(bits_, 0);
    float losses = 0;
    float blocks = 0;
    for (std::size_t filled = 0; filled < tile_rows; ++blocks) {
      tile<std::uint16_t> const* const labels = load(pass_.wires.data(), random);
      pass_.run(net);
      add_margins(labels, net.spec().group_size(0) <= few_votes);
      losses += find_errors(labels, gain);
      filled = keep(labels, filled, tile_rows / gain, random);
    }
    loss_ = losses / blocks;
  }

 private:
  /// So that a tie, which half the classes lose, counts as an error.
  static constexpr float margin = 0.5F;
  /// Even a row that is well learnt is kept now and then.
  static constexpr float least_chance = 0.02F;

  /// With this few votes a class, ties are so common that a network must learn to use them.
  static constexpr std::uint32_t few_votes = 4;

  void add_margins(tile<std::uint16_t> const* labels, bool lower_class_wins) {
    std::size_t const classes = gradients_.size();
    for (std::size_t row = 0; row < plane_rows; ++row) {
      tile<float>* const scores = &pass_.scores[row / tile_rows * classes];
      std::size_t const label = labels[row / tile_rows].rows[row % tile_rows];
      scores[label].rows[row % tile_rows] -= margin;
      for (std::size_t c = label + 1; lower_class_wins && c < classes; ++c)
        scores[c].rows[row % tile_rows] -= 2 * margin;
    }
  }

  float find_errors(tile<std::uint16_t> const* labels, float gain) {
    std::size_t const classes = gradients_.size();
    softmax_head const head{static_cast<std::uint32_t>(classes), 1};
    float const log_gain = std::log(gain);
    float loss = 0;
    for (std::size_t t = 0; t < dwn_pass::tiles; ++t) {
      tile<float>* const scores = &pass_.scores[t * classes];

      float unused = 0;
      loss += head.loss(&log_gain, scores, labels[t], &errors_[t * classes], &unused);
    }
    return loss / dwn_pass::tiles;
  }

  /// Returns how many rows there are now. `scale` turns a gradient into an error from 0 to 1.
  std::size_t keep(tile<std::uint16_t> const* labels, std::size_t filled, float scale,
                   generator& random) {
    std::size_t const classes = gradients_.size();
    auto const error = [&](std::size_t row, std::size_t c) {
      return scale * errors_[row / tile_rows * classes + c].rows[row % tile_rows];
    };
    auto const chance = [&](std::size_t row) {
      return std::min(1.0F,
                      least_chance - error(row, labels[row / tile_rows].rows[row % tile_rows]));
    };
    plane kept;
    // From anywhere, or the rows that come after the tile is full would always be the same.
    std::size_t const start = random.below(plane_rows);
    for (std::size_t i = 0, count = filled; i < plane_rows && count < tile_rows; ++i) {
      std::size_t const row = (start + i) % plane_rows;
      std::uint64_t const is_kept = random.unit() < chance(row) ? 1 : 0;
      kept.words[row / 64] |= is_kept << row % 64;
      count += is_kept;
    }
    for (std::size_t w = 0; w < plane_words; ++w) {
      if (kept.words[w] == 0) continue;
      append_bits(w, kept.words[w], filled);
      for (std::uint64_t rest = kept.words[w]; rest != 0; rest &= rest - 1, ++filled) {
        std::size_t const row = 64 * w + static_cast<std::size_t>(std::countr_zero(rest));
        float const weight = 1 / chance(row);
        for (std::size_t c = 0; c < classes; ++c)
          gradients_[c].rows[filled] = weight * error(row, c);
      }
    }
    return filled;
  }

  void append_bits(std::size_t word, std::uint64_t mask, std::size_t filled) {
    std::size_t const shift = filled % 64;
    bool const spills = shift + static_cast<std::size_t>(std::popcount(mask)) > 64;
    std::uint64_t* to = &bits_[filled / 64];
    for (plane const& wire : pass_.wires) {
      std::uint64_t const picked = picked_bits(wire.words[word], mask);
      to[0] |= picked << shift;
      if (spills) to[1] = picked >> (64 - shift);
      to += words;
    }
  }

  dwn_pass pass_;
  std::vector<tile<float>> errors_;
  std::vector<std::uint64_t> bits_;
  std::vector<tile<float>> gradients_;
  float loss_ = 0;
};

}  // namespace hardwire::train
