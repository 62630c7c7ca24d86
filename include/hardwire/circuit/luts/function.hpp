#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>

namespace hardwire::luts {

/// One bit of a network.
using signal = std::uint32_t;
inline constexpr signal low = 0;
inline constexpr signal high = 1;

inline constexpr std::uint32_t min_lut_inputs = 4;
inline constexpr std::uint32_t max_lut_inputs = 6;
/// An UltraScale+ slice joins up to eight six-input LUTs through multiplexers that cost none.
inline constexpr std::uint32_t max_function_inputs = 9;

/// A truth table over signals, of which the first is address bit 0.
struct function {
  std::uint32_t count = 0;
  std::array<signal, max_function_inputs> pins{};
  std::array<std::uint64_t, (1U << max_function_inputs) / 64> truth{};  ///< Zero past its end.

  std::span<signal const> inputs() const { return {pins.data(), count}; }
  bool at(std::uint32_t address) const { return (truth[address / 64] >> address % 64 & 1) != 0; }
  bool reads(signal s) const { return std::ranges::find(inputs(), s) != inputs().end(); }

  /// The signal that a reduced function is, where it needs no LUT.
  std::optional<signal> as_signal() const {
    if (count == 0) return at(0) ? high : low;
    if (count == 1 && at(1)) return pins[0];
    return std::nullopt;
  }

  std::uint32_t luts() const {
    return as_signal() ? 0 : 1U << (std::max(count, max_lut_inputs) - max_lut_inputs);
  }

  auto operator<=>(function const&) const = default;
};

template <class F>
concept truth_source = std::predicate<F const&, std::uint32_t>;

function tabulate(std::span<signal const> inputs, truth_source auto const& value_at) {
  function f{.count = static_cast<std::uint32_t>(inputs.size())};
  std::ranges::copy(inputs, f.pins.begin());
  for (std::uint32_t address = 0; address < 1U << f.count; ++address)
    if (value_at(address)) f.truth[address / 64] |= std::uint64_t{1} << address % 64;
  return f;
}

inline function identity(signal s) { return {1, {s}, {2}}; }

/// The value of `f` at an address of `others`, which hold all its inputs but the constants.
class reader {
 public:
  reader(function const& f, std::span<signal const> others) : f_(f) {
    for (std::uint32_t pin = 0; pin < f.count; ++pin) {
      if (f.pins[pin] == high) fixed_ |= 1U << pin;
      for (std::size_t i = 0; i < others.size(); ++i)
        if (others[i] == f.pins[pin]) pins_[i] |= 1U << pin;
    }
  }

  bool operator()(std::uint32_t address, std::uint32_t also_set = 0) const {
    std::uint32_t own = fixed_ | also_set;
    for (std::size_t i = 0; address != 0; ++i, address >>= 1) own |= (address & 1) * pins_[i];
    return f_.at(own);
  }

 private:
  function const& f_;
  std::uint32_t fixed_ = 0;
  std::array<std::uint32_t, max_function_inputs> pins_{};
};

/// Rising signals, without repeats or constants.
class signal_set {
 public:
  void insert(std::span<signal const> signals, signal but = low) {
    for (signal const s : signals) {
      auto* const end = items_.data() + count_;
      auto* const at = std::lower_bound(items_.data(), end, s);
      if (s <= high || s == but || (at != end && *at == s)) continue;
      std::move_backward(at, end, end + 1);
      *at = s;
      ++count_;
    }
  }
  std::span<signal const> span() const { return {items_.data(), count_}; }

 private:
  std::array<signal, std::size_t{2} * max_function_inputs> items_{};
  std::size_t count_ = 0;
};

/// The one form of a function: rising inputs, none of them constant, repeated or ignored.
inline function reduced(function const& f) {
  signal_set distinct;
  distinct.insert(f.inputs());
  function const sorted = tabulate(distinct.span(), reader(f, distinct.span()));
  signal_set used;
  for (std::uint32_t pin = 0; pin < sorted.count; ++pin)
    for (std::uint32_t address = 0; address < 1U << sorted.count; ++address)
      if (sorted.at(address) != sorted.at(address ^ 1U << pin)) {
        used.insert({&sorted.pins[pin], 1});
        break;
      }
  if (used.span().size() == sorted.count) return sorted;
  return tabulate(used.span(), reader(sorted, used.span()));
}

/// `outer` with `inner` in place of its input `s`, if that takes no more than `limit` inputs.
inline std::optional<function> substitute(function const& outer, signal s, function const& inner,
                                          std::uint32_t limit) {
  signal_set all;
  all.insert(outer.inputs(), s);
  all.insert(inner.inputs());
  if (all.span().size() > limit) return std::nullopt;
  std::uint32_t pins = 0;
  for (std::uint32_t pin = 0; pin < outer.count; ++pin)
    pins |= outer.pins[pin] == s ? 1U << pin : 0;
  reader const read_outer(outer, all.span());
  reader const read_inner(inner, all.span());
  return reduced(tabulate(all.span(), [&](std::uint32_t address) {
    return read_outer(address, read_inner(address) ? pins : 0);
  }));
}

}  // namespace hardwire::luts
