#pragma once

#include <hardwire/circuit/encoder.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>

namespace hardwire::cpu {

/// A call that does not return `ok` has written nothing.
enum class status {
  ok,
  wrong_size,      ///< The input is not whole rows, or the output is not sized for that many.
  narrow_type,     ///< The output's element type cannot hold every result.
  no_decision,     ///< The circuit has outputs but no class.
  small_scratch,   ///< The caller's scratch space is under `scratch_bytes`.
  faulty_circuit,  ///< `find_fault` says why.
};

/// What `predict_one` returns where `predict` would not return `ok`.
inline constexpr std::uint32_t no_class = ~std::uint32_t{0};

/// Contiguous input codes, row by row.
template <class R>
concept code_range = std::ranges::contiguous_range<R> && input_code<std::ranges::range_value_t<R>>;

/// Contiguous bytes of input words, row by row.
template <class R>
concept packed_range = std::ranges::contiguous_range<R> &&
                       (std::same_as<std::ranges::range_value_t<R>, std::uint8_t> ||
                        std::same_as<std::ranges::range_value_t<R>, std::byte>);

/// Contiguous integers to write to.
template <class R>
concept result_range =
    std::ranges::contiguous_range<R> && std::integral<std::ranges::range_value_t<R>> &&
    std::ranges::output_range<R, std::ranges::range_value_t<R>>;

}  // namespace hardwire::cpu
