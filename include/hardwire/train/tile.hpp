#pragma once

#include <hardwire/cpu/simd.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace hardwire::train {

namespace hn = hwy::HWY_NAMESPACE;

/// Rows that pass through a network together, and over which batch norm takes its statistics.
inline constexpr std::size_t tile_rows = 128;

/// One value for each of those rows, along the vector lanes.
template <class T>
struct alignas(64) tile {
  T rows[tile_rows] = {};
};

/// What lies between layers. Training keeps codes, at half the cache of floats. With floats the
/// quantisers do not round, which gives the function whose gradient is the straight-through one.
template <class T>
concept activation_value = std::same_as<T, std::uint16_t> || std::same_as<T, float>;

namespace simd {

/// Capped so that four vectors never outrun a tile.
using floats = hn::CappedTag<float, 16>;
using ints = hn::Rebind<std::int32_t, floats>;
using codes = hn::Rebind<std::uint16_t, floats>;
using vector = hn::Vec<floats>;

HWY_INLINE std::size_t lanes() { return hn::Lanes(floats{}); }
HWY_INLINE vector all(float value) { return hn::Set(floats{}, value); }
HWY_INLINE float total(vector v) { return hn::GetLane(hn::SumOfLanes(floats{}, v)); }

HWY_INLINE vector load(tile<float> const& t, std::size_t row) {
  return hn::Load(floats{}, t.rows + row);
}
HWY_INLINE vector load(tile<std::uint16_t> const& t, std::size_t row) {
  return hn::ConvertTo(floats{}, hn::PromoteTo(ints{}, hn::Load(codes{}, t.rows + row)));
}

HWY_INLINE void store(vector v, tile<float>& t, std::size_t row) {
  hn::Store(v, floats{}, t.rows + row);
}
/// Drops the fraction.
HWY_INLINE void store(vector v, tile<std::uint16_t>& t, std::size_t row) {
  hn::Store(hn::DemoteTo(codes{}, hn::ConvertTo(ints{}, v)), codes{}, t.rows + row);
}

/// The sum over rows of a * b.
template <activation_value Value>
HWY_INLINE float dot(tile<float> const& a, tile<Value> const& b) {
  vector even = all(0);
  vector odd = all(0);
  for (std::size_t row = 0; row < tile_rows; row += 2 * lanes()) {
    even = hn::MulAdd(load(a, row), load(b, row), even);
    odd = hn::MulAdd(load(a, row + lanes()), load(b, row + lanes()), odd);
  }
  return total(hn::Add(even, odd));
}

}  // namespace simd
}  // namespace hardwire::train
