#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/train/team.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Rows as the bits of their thermometers, 512 rows to a cache line.
namespace hardwire::train {

inline constexpr std::size_t plane_rows = 512;
inline constexpr std::size_t plane_words = plane_rows / 64;

/// One wire's bit in each of 512 rows.
struct alignas(64) plane {
  std::uint64_t words[plane_words] = {};
};

namespace simd {

using words = hn::CappedTag<std::uint64_t, plane_words>;

HWY_INLINE hn::Vec<words> select(hn::Vec<words> choice, hn::Vec<words> if_set,
                                 hn::Vec<words> if_clear) {
  return hn::Xor(if_clear, hn::And(choice, hn::Xor(if_set, if_clear)));
}

/// The bits of one vector's rows, from `row` on.
HWY_INLINE hn::Mask<floats> mask_at(std::uint64_t const* bits, std::size_t row) {
  auto const* const bytes = reinterpret_cast<std::uint8_t const*>(bits) + row / 8;
  if constexpr (hn::MaxLanes(floats{}) >= 8) return hn::LoadMaskBits(floats{}, bytes);
  std::uint8_t const shifted[8] = {static_cast<std::uint8_t>(*bytes >> row % 8)};
  return hn::LoadMaskBits(floats{}, shifted);
}

}  // namespace simd

/// Blocks of 512 rows in a given order. The last is filled up from the start.
class plane_blocks {
 public:
  plane_blocks(coded_rows const& rows, std::span<std::uint32_t const> order,
               std::uint32_t thresholds)
      : thresholds_(thresholds),
        wires_(rows.inputs * thresholds),
        blocks_((order.size() + plane_rows - 1) / plane_rows),
        planes_(blocks_ * wires_),
        labels_(blocks_ * plane_rows / tile_rows) {
    team().each(blocks_, [&](std::size_t index) { turn_block(rows, order, index); });
  }

  std::uint32_t thresholds() const { return thresholds_; }
  std::size_t wires() const { return wires_; }
  std::uint32_t blocks() const { return static_cast<std::uint32_t>(blocks_); }
  std::span<plane const> block(std::size_t index) const {
    return {&planes_[index * wires_], wires_};
  }
  tile<std::uint16_t> const* labels(std::size_t block) const {
    return &labels_[block * plane_rows / tile_rows];
  }

  /// The wires that ever change, each as often as its variance deserves. Never empty.
  std::vector<std::uint32_t> lively_wires() const {
    std::vector<std::uint32_t> lively;
    for (std::uint32_t w = 0; w < wires_; ++w) {
      double set = 0;
      for (std::size_t b = 0; b < blocks_; ++b)
        for (std::uint64_t const word : block(b)[w].words) set += std::popcount(word);
      set /= static_cast<double>(blocks_ * plane_rows);
      lively.insert(lively.end(), static_cast<std::size_t>(std::ceil(32 * set * (1 - set))), w);
    }
    if (lively.empty()) lively.push_back(0);
    return lively;
  }

 private:
  /// First a bit at each row's own code, then each threshold gathers the codes that reach it.
  void turn_block(coded_rows const& rows, std::span<std::uint32_t const> order, std::size_t index) {
    std::uint32_t const thresholds = thresholds_;
    std::vector<std::uint64_t> at_code(wires_ + rows.inputs);
    plane* const block = &planes_[index * wires_];
    for (std::size_t first = index * plane_rows; first < (index + 1) * plane_rows; first += 64) {
      std::ranges::fill(at_code, 0);
      for (std::size_t r = first; r < first + 64; ++r) {
        std::uint32_t const row = order[r % order.size()];
        labels_[r / tile_rows].rows[r % tile_rows] = static_cast<std::uint16_t>(rows.labels[row]);
        for (std::size_t at = 0; std::uint16_t const code : rows.row(row)) {
          at_code[at + code] |= std::uint64_t{1} << r % 64;
          at += thresholds + 1;
        }
      }
      for (std::size_t f = 0; f < rows.inputs; ++f)
        for (std::uint64_t reached = 0, t = thresholds; t-- > 0;)
          block[f * thresholds + t].words[first % plane_rows / 64] = reached |=
              at_code[f * (thresholds + 1) + t + 1];
    }
  }

  std::uint32_t thresholds_;
  std::size_t wires_;
  std::size_t blocks_;
  std::vector<plane> planes_;
  std::vector<tile<std::uint16_t>> labels_;
};

/// Rows to be scored, turned once however often that is done.
struct plane_rows_in_order {
  plane_blocks blocks;
  std::vector<std::uint32_t> labels;

  plane_rows_in_order(coded_rows const& rows, std::uint32_t thresholds)
      : blocks(rows, in_order(rows.rows()), thresholds), labels(rows.labels) {}

  std::size_t rows() const { return labels.size(); }
};

/// Copies a block of images, all shifted, turned, stretched and slanted alike by a little. Each
/// pixel takes the nearest one's bits, and the edge is repeated.
inline void warp_images(std::span<plane const> from, plane* to, std::uint32_t thresholds,
                        std::uint32_t width, generator& random) {
  auto const up_to = [&](float most) { return most * (2 * random.unit() - 1); };
  auto const height = static_cast<std::uint32_t>(from.size() / thresholds / width);
  auto const right = static_cast<float>(width - 1);
  auto const bottom = static_cast<float>(height - 1);
  float const reach = std::max(0.75F, static_cast<float>(width) / 32);
  float const x0 = right / 2 + up_to(reach);
  float const y0 = bottom / 2 + up_to(reach);
  float const turn = up_to(0.15F);
  float const slant = up_to(0.1F);
  float const across = 1 + up_to(0.1F);
  float const down = 1 + up_to(0.1F);
  auto const nearest = [](float at, float last) {
    return static_cast<std::size_t>(std::lrint(std::clamp(at, 0.0F, last)));
  };
  for (std::uint32_t row = 0; row < height; ++row)
    for (std::uint32_t column = 0; column < width; ++column) {
      float const x = static_cast<float>(column) - right / 2;
      float const y = static_cast<float>(row) - bottom / 2;
      std::size_t const pixel = nearest(y0 + down * y + turn * x, bottom) * width +
                                nearest(x0 + across * x + (slant - turn) * y, right);
      for (std::uint32_t t = 0; t < thresholds; ++t) *to++ = from[pixel * thresholds + t];
    }
}

/// Gives a share of each feature's rows the value of another row.
class feature_noise {
 public:
  feature_noise(float share, generator random) : masks_(share > 0 ? 1024 : 0) {
    for (plane& mask : masks_)
      for (std::size_t r = 0; r < plane_rows; ++r)
        if (random.unit() < share) mask.words[r / 64] |= std::uint64_t{1} << r % 64;
  }

  void add(plane* inputs, plane_blocks const& rows, generator& random) const {
    if (masks_.empty()) return;
    auto const others = rows.block(random.below(rows.blocks()));
    // So that a row never meets itself, even where there is one block.
    auto const turn = static_cast<int>(1 + random.below(63));
    for (std::size_t first = 0; first < others.size(); first += rows.thresholds()) {
      plane const& mask = masks_[random.next() % 1024];
      for (std::size_t w = first; w < first + rows.thresholds(); ++w)
        for (std::size_t i = 0; i < plane_words; ++i)
          inputs[w].words[i] ^=
              (inputs[w].words[i] ^ std::rotl(others[w].words[i], turn)) & mask.words[i];
    }
  }

 private:
  std::vector<plane> masks_;
};

}  // namespace hardwire::train
