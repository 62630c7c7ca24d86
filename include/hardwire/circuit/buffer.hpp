#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace hardwire::detail {

/// A growable array for code that also runs in the compiler's evaluator, where std::vector's layers
/// of calls cost several times the time and memory. Hot loops index `items` directly.
template <class T>
  requires std::is_trivially_copyable_v<T>
struct buffer {
  T* items = nullptr;
  std::size_t count = 0;
  std::size_t capacity = 0;

  constexpr buffer() = default;
  constexpr explicit buffer(std::size_t size, T value = T{}) { resize(size, value); }
  constexpr explicit buffer(std::span<T const> values) { append(values); }
  constexpr buffer(buffer const& other) { append(other.span()); }
  constexpr buffer(buffer&& other) noexcept { swap(other); }
  constexpr buffer& operator=(buffer other) noexcept {
    swap(other);
    return *this;
  }
  constexpr ~buffer() { delete[] items; }

  constexpr void swap(buffer& other) noexcept {
    std::swap(items, other.items);
    std::swap(count, other.count);
    std::swap(capacity, other.capacity);
  }

  constexpr void reserve(std::size_t wanted) {
    if (wanted <= capacity) return;
    capacity = wanted > 2 * capacity ? wanted : 2 * capacity;
    T* const grown = new T[capacity];
    for (std::size_t i = 0; i < count; ++i) grown[i] = items[i];
    delete[] items;
    items = grown;
  }

  constexpr void resize(std::size_t size, T value = T{}) {
    reserve(size);
    for (std::size_t i = count; i < size; ++i) items[i] = value;
    count = size;
  }

  constexpr void push(T value) {
    if (count == capacity) reserve(count + 8);
    items[count++] = value;
  }

  constexpr void append(std::span<T const> values) {
    reserve(count + values.size());
    T const* const source = values.data();
    for (std::size_t i = 0, size = values.size(); i < size; ++i) items[count++] = source[i];
  }

  constexpr T& operator[](std::size_t index) { return items[index]; }
  constexpr T const& operator[](std::size_t index) const { return items[index]; }
  /// Indices into a circuit or a program are 32-bit.
  constexpr std::uint32_t size() const { return static_cast<std::uint32_t>(count); }
  constexpr T* begin() const { return items; }
  constexpr T* end() const { return items + count; }
  constexpr std::span<T const> span() const { return {items, count}; }
};

/// A buffer's contents in storage that outlives constant evaluation.
template <class T, std::size_t Capacity>
struct fixed_buffer {
  T items[Capacity == 0 ? 1 : Capacity]{};
  std::size_t count = 0;

  constexpr explicit fixed_buffer(std::span<T const> values) : count(values.size()) {
    T const* const source = values.data();
    for (std::size_t i = 0; i < count; ++i) items[i] = source[i];
  }
  constexpr std::span<T const> span() const { return {items, count}; }
};

}  // namespace hardwire::detail
