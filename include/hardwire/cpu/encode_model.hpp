#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/encode.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/status.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

// What `baked_model` and `loaded_model` share: the way from raw values through an engine.
namespace hardwire::cpu::detail {

inline namespace HWY_NAMESPACE {

/// Whether the masks of comparisons are packed rows as they are.
constexpr bool encodes_to_bits(encoder const& e, circuit const& c) {
  return float_lanes >= 8 && depth_of(e) <= 1 && in_bits(c) == c.inputs;
}

/// The rows that are encoded and answered together: whole blocks of an engine, and few enough for
/// their codes to stay in cache.
inline constexpr std::size_t piece_rows = block_rows;

/// Units for the codes of `rows`, with a vector to spare.
template <encoded_unit Unit>
constexpr std::size_t room_for(std::size_t rows, std::size_t inputs) {
  return rows * units_for<Unit>(inputs) + sizeof(float_vector);
}

/// A class a row, or else `width` outputs. `space` has room for a piece.
template <bool WantsClass, encoded_unit Unit, std::integral Value>
status answer_rows(auto const& engine, encoder_plan const& plan, std::size_t width,
                   std::span<float const> values, std::span<Value> results, std::span<Unit> space) {
  encoder const& e = plan.source;
  std::size_t const rows = values.size() / e.columns;
  if (values.size() != rows * e.columns || results.size() != rows * width)
    return status::wrong_size;
  // The engine refuses the first piece or none, and is asked even where there are no rows.
  for (std::size_t first = 0; first == 0 || first < rows; first += piece_rows) {
    std::size_t const count = std::min(piece_rows, rows - first);
    encode_rows(plan, values.subspan(first * e.columns), count, space);
    std::span<Unit const> const made = space.first(count * units_for<Unit>(e.inputs.size()));
    auto const to = results.subspan(first * width, count * width);
    status s = status::ok;
    if constexpr (input_code<Unit> && WantsClass)
      s = engine.predict(made, to);
    else if constexpr (input_code<Unit>)
      s = engine.evaluate(made, to);
    else if constexpr (WantsClass)
      s = engine.predict_packed(made, to);
    else
      s = engine.evaluate_packed(made, to);
    if (s != status::ok) return s;
  }
  return status::ok;
}

/// A row's codes in `space`. Where it is not one row there are none, which an engine refuses.
template <input_code Code>
HWY_INLINE std::span<Code const> codes_of_row(encoder_plan const& plan, std::span<float const> row,
                                              Code* space) {
  if (row.size() != plan.source.columns) return {};
  encode_row(plan, row.data(), space);
#if HWY_TARGET != HWY_SCALAR
  // The engine loads a short row at once, and would wait for narrower stores to reach the cache.
  if constexpr (sizeof(Code) == 1) {
    hn::Repartition<Code, decltype(floats)> const whole;
    if (plan.source.inputs.size() <= sizeof(float_vector))
      hn::StoreU(load_pieces<float_lanes>(whole, space, float_lanes), whole, space);
  }
#endif
  return {space, plan.source.inputs.size()};
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
