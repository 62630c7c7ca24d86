#pragma once

#include <hardwire/cpu/simd.hpp>

#include <cstddef>

// Between cores that share no cache, a line takes as long as from memory. These hide that wait.
namespace hardwire::train {

enum class intent { read, write };

template <intent For = intent::read, class T>
HWY_INLINE void prefetch(T const* first, std::size_t count) {
  auto const* const bytes = reinterpret_cast<char const*>(first);
  for (std::size_t at = 0; at < count * sizeof(T); at += 64)
    __builtin_prefetch(bytes + at, For == intent::write ? 1 : 0);
}

/// For a long run, of which the processor would drop most prefetches.
template <class T>
HWY_INLINE void fetch(T const* first, std::size_t count) {
  auto const* const bytes = reinterpret_cast<char const volatile*>(first);
  for (std::size_t at = 0; at < count * sizeof(T); at += 64) [[maybe_unused]]
    char const byte = bytes[at];
}

}  // namespace hardwire::train
