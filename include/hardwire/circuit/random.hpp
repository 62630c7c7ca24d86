#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace hardwire {

/// SplitMix64, with distributions of its own: the standard ones differ between libraries, and one
/// seed must give one model.
class generator {
 public:
  constexpr explicit generator(std::uint64_t seed) : state_(seed) {}

  constexpr std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  /// Uniform in [0, bound), for a bound above 0.
  constexpr std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>(next() % bound);
  }

  /// Uniform in [0, 1).
  constexpr float unit() { return static_cast<float>(next() >> 40) * 0x1p-24F; }

  template <class Range>
  constexpr void shuffle(Range& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[next() % i]);
  }

  /// A generator for one purpose, such as one epoch, whose draws disturb no other's.
  constexpr generator fork(std::uint64_t purpose) const {
    return generator{generator{state_ ^ generator{purpose}.next()}.next()};
  }

 private:
  std::uint64_t state_;
};

}  // namespace hardwire
