#pragma once

#include <hardwire/model/dwn_spec.hpp>
#include <hardwire/train/dwn_rows.hpp>
#include <hardwire/train/tile.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

// One table of six pins: its bits on the way forward, and its float entries on the way back.
namespace hardwire::train {

inline constexpr std::size_t table_entries = std::size_t{1} << max_dwn_fan_in;

/// A table as the circuit will have it. Pins past its fan-in read a wire that is always 0.
struct wired_table {
  std::array<std::uint32_t, max_dwn_fan_in> pins{};
  std::uint64_t truth = 0;

  /// Picks among the 16 functions of the first two pins, then halves them pin by pin.
  void evaluate(plane const* wires, plane& result) const {
    constexpr simd::words d;
    for (std::size_t i = 0; i < plane_words; i += hn::Lanes(d)) {
      auto const pin = [&](std::size_t p) { return hn::Load(d, wires[pins[p]].words + i); };
      auto const ones = hn::Set(d, ~std::uint64_t{0});
      hn::Vec<simd::words> const of_first[4] = {hn::Zero(d), hn::Xor(pin(0), ones), pin(0), ones};
      hn::Vec<simd::words> of_two[16];
#pragma GCC unroll 16
      for (std::size_t f = 0; f < 16; ++f)
        of_two[f] = simd::select(pin(1), of_first[f / 4], of_first[f % 4]);
      auto const of_four = [&](std::size_t quarter) {
        auto const leaf = [&](std::size_t n) {
          return of_two[truth >> (16 * quarter + 4 * n) & 15];
        };
        return simd::select(pin(3), simd::select(pin(2), leaf(3), leaf(2)),
                            simd::select(pin(2), leaf(1), leaf(0)));
      };
      hn::Store(simd::select(pin(5), simd::select(pin(4), of_four(3), of_four(2)),
                             simd::select(pin(4), of_four(1), of_four(0))),
                d, result.words + i);
    }
  }
};

/// A float for each address of a table.
class address_values {
 public:
  static constexpr std::size_t lanes = hn::MaxLanes(simd::floats{});
  static constexpr std::size_t parts = table_entries / lanes;
  /// The pins that choose a lane. The others choose a part.
  static constexpr std::uint32_t lane_pins = std::countr_zero(lanes);

  HWY_INLINE explicit address_values(float const* values) {
    for (std::size_t i = 0; i < parts; ++i)
      parts_[i] = hn::LoadU(simd::floats{}, values + i * lanes);
  }

  HWY_INLINE simd::vector part(std::size_t index) const { return parts_[index]; }

  /// Moves every value by `share` towards its neighbour across each pin. That scales a Walsh
  /// coefficient of order k by (1 - 2 share)^k.
  HWY_INLINE void smooth(float share, std::uint32_t fan_in) {
#pragma GCC unroll 6
    for (std::uint32_t pin = 0; pin < max_dwn_fan_in; ++pin) {
      if (pin >= fan_in) break;
      address_values const before = *this;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < parts; ++i)
        parts_[i] =
            hn::MulAdd(hn::Sub(before.across(pin, i), parts_[i]), simd::all(share), parts_[i]);
    }
  }

  /// The value with the pin set less that with it clear, times `factor`.
  HWY_INLINE address_values differences(std::uint32_t pin, float factor) const {
    address_values result = *this;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < parts; ++i) {
      auto const is_set = hn::TestBit(hn::Iota(simd::ints{}, static_cast<int>(i * lanes)),
                                      hn::Set(simd::ints{}, 1 << pin));
      result.parts_[i] = hn::Mul(hn::Sub(parts_[i], across(pin, i)),
                                 hn::IfThenElse(hn::RebindMask(simd::floats{}, is_set),
                                                simd::all(factor), simd::all(-factor)));
    }
    return result;
  }

  /// The value at each lane's address.
  HWY_INLINE simd::vector at(hn::Vec<simd::ints> address) const {
    return among<max_dwn_fan_in>(0, address);
  }

 private:
  HWY_INLINE simd::vector across(std::uint32_t pin, std::size_t index) const {
    if (pin >= lane_pins) return parts_[index ^ std::size_t{1} << (pin - lane_pins)];
    return shuffled(index, hn::Xor(hn::Iota(simd::ints{}, 0), hn::Set(simd::ints{}, 1 << pin)));
  }

  HWY_INLINE simd::vector shuffled(std::size_t index, hn::Vec<simd::ints> address) const {
    if constexpr (lanes == 1) return parts_[index];
    auto const lane = hn::And(address, hn::Set(simd::ints{}, static_cast<int>(lanes) - 1));
    return hn::TableLookupLanes(parts_[index], hn::IndicesFromVec(simd::floats{}, lane));
  }

  template <std::uint32_t Pins>
  HWY_INLINE simd::vector among(std::size_t first, hn::Vec<simd::ints> address) const {
    if constexpr (Pins == lane_pins) {
      return shuffled(first, address);
    } else {
      auto const is_set = hn::TestBit(address, hn::Set(simd::ints{}, 1 << (Pins - 1)));
      return hn::IfThenElse(hn::RebindMask(simd::floats{}, is_set),
                            among<Pins - 1>(first + (1U << (Pins - 1 - lane_pins)), address),
                            among<Pins - 1>(first, address));
    }
  }

  simd::vector parts_[parts];
};

/// The extended finite difference: a pin's effect on the output at each address, averaged over the
/// addresses near it. A `smoothing` of a quarter gives the DWN paper's code.
class pin_slopes {
 public:
  HWY_INLINE pin_slopes(float const* entries, std::uint32_t fan_in, float smoothing)
      : smoothed_(entries), factor_(0.5F / (1 - 2 * smoothing)) {
    smoothed_.smooth(smoothing, fan_in);
  }
  HWY_INLINE address_values of(std::uint32_t pin) const {
    return smoothed_.differences(pin, factor_);
  }

 private:
  address_values smoothed_;
  float factor_;
};

}  // namespace hardwire::train
