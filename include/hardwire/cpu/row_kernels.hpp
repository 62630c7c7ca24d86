#pragma once

#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/cpu/contract_kernels.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_lane_kernels.hpp>
#include <hardwire/cpu/row_state.hpp>
#include <hardwire/cpu/row_table_kernels.hpp>
#include <hardwire/cpu/simd.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>

// One row's scalar steps, and the loop over all its steps.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

/// A step's count of terms is a number, or a constant for the baked engine to unroll.
HWY_INLINE void for_each_term(std::uint32_t count, auto use) {
  for (std::uint32_t i = 0; i < count; ++i) use(i);
}
template <std::uint32_t Count>
HWY_INLINE void for_each_term(std::integral_constant<std::uint32_t, Count> /*count*/, auto use) {
#pragma GCC unroll 16
  for (std::uint32_t i = 0; i != Count; ++i) use(i);
}

/// Folds each term's bits, times its weight.
HWY_INLINE std::uint32_t fold_terms(term const* terms, auto count, std::uint8_t const* state,
                                    auto fold) {
  std::uint32_t total = 0;
  for_each_term(count, [&](std::uint32_t i) __attribute__((always_inline)) {
    total = fold(total, read_bits(terms[i], state) * terms[i].weight);
  });
  return total;
}

HWY_INLINE std::uint32_t count_terms(term const* terms, auto count, std::uint8_t const* state) {
  std::uint32_t total = 0;
  for_each_term(count, [&](std::uint32_t i) __attribute__((always_inline)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, state + std::size_t{4} * terms[i].word, sizeof bits);
    bits &= std::uint64_t{terms[i].mask} << 32 | terms[i].shift;
    total += static_cast<std::uint32_t>(std::popcount(bits)) * terms[i].weight;
  });
  return total;
}

HWY_INLINE std::uint32_t argmax_terms(term const* terms, auto count, std::uint8_t const* state) {
  // The index rides below the score, inverted, so one maximum with no branch finds the lowest.
  std::int64_t best = INT64_MIN;
  for_each_term(count, [&](std::uint32_t i) __attribute__((always_inline)) {
    best = std::max(best,
                    std::int64_t{static_cast<std::int32_t>(read_bits(terms[i], state))} << 32 | ~i);
  });
  return ~static_cast<std::uint32_t>(best);
}

HWY_INLINE std::uint32_t compare_term(term const& t, std::uint64_t const* thresholds,
                                      std::uint32_t bits, std::uint8_t const* state) {
  auto const value = static_cast<std::int32_t>(read_bits(t, state));
  std::uint32_t reached = 0;
  for (std::uint32_t bit = 0; bit < bits; ++bit)
    reached |= (value >= static_cast<std::int64_t>(thresholds[bit]) ? 1U : 0U) << bit;
  return reached;
}

inline void contract_terms(row_step const& step, term const* terms, std::uint64_t const* words,
                           std::uint8_t* state) {
  std::int32_t operands[2 * max_bond];
  std::int32_t results[max_contract_outputs];
  for (std::size_t i = 0; i < step.count; ++i)
    operands[i] = static_cast<std::int32_t>(read_bits(terms[i], state));
  contract_row(operands, step.count, words, step.bits, step.results, results);
  for (std::size_t i = 0; i < step.results; ++i)
    write_word(state, step.result + i, static_cast<std::uint32_t>(results[i]));
}

/// The value of a scalar step that gives one word.
template <row_kernel Kind>
HWY_INLINE std::uint32_t scalar_result(row_step const& step, term const* terms,
                                       [[maybe_unused]] auto count,
                                       [[maybe_unused]] std::uint64_t const* tables,
                                       std::uint8_t const* state) {
  using enum row_kernel;
  if constexpr (Kind == popcount)
    return step.constant + count_terms(terms, count, state);
  else if constexpr (Kind == sum)
    return step.constant + fold_terms(terms, count, state, std::plus{});
  else if constexpr (Kind == lookup)
    return table_entry(tables + step.constant, step.bits,
                       fold_terms(terms, count, state, std::plus{}));
  else if constexpr (Kind == parity)
    return fold_terms(terms, count, state, std::bit_xor{});
  else if constexpr (Kind == compare)
    return compare_term(*terms, tables + step.constant, step.bits, state);
  else if constexpr (Kind == argmax)
    return argmax_terms(terms, count, state);
  else
    return static_cast<std::uint32_t>(
        hardwire::rescale(static_cast<std::int32_t>(read_bits(*terms, state)),
                          tables + step.constant, {step.bits, Kind == rescale_signed}));
}

/// `count` is the step's own.
template <row_kernel Kind>
HWY_INLINE void run_row_step(program const& p, row_step const& step, [[maybe_unused]] auto count,
                             [[maybe_unused]] std::uint64_t const* tables,
                             [[maybe_unused]] std::uint8_t* state) {
  using enum row_kernel;
  if constexpr (Kind <= lane_contractions) {
#if HARDWIRE_HAS_BYTE_SHUFFLES
    pick_reader const data(step, p.vectors.data());
    if constexpr (Kind == narrow_tables) dispatch_tables(step, data, state);
    if constexpr (Kind == wide_tables) run_wide_tables(step, data, tables, state);
    if constexpr (Kind == lane_tables) run_lane_tables(step, data, tables, state);
    if constexpr (Kind == lane_parities) run_lane_parities(step, data, state);
    if constexpr (Kind == lane_sums || Kind == lane_rescales)
      run_lane_sums<Kind == lane_rescales>(step, data, state);
    if constexpr (Kind == lane_compares) run_lane_compares(step, data, state);
    if constexpr (Kind == lane_contractions) run_lane_contractions(step, data, state);
#endif
  } else if constexpr (term const* const terms = p.terms.data() + step.first; Kind == contract) {
    contract_terms(step, terms, tables + step.constant, state);
  } else {
    write_word(state, step.result, scalar_result<Kind>(step, terms, count, tables, state));
  }
}

inline void interpret_row(program const& p, std::span<row_step const> steps,
                          std::uint64_t const* tables, std::uint8_t* state) {
  // A store to the state could alias `p`, which would be read again at every step.
  program const own{.terms = p.terms, .vectors = p.vectors};
  for (row_step const& step : steps) {
    [&]<std::uint32_t... Kind>(std::integer_sequence<std::uint32_t, Kind...>)
        __attribute__((always_inline)) {
          // Compilers turn this into a switch.
          (void)((step.kind == row_kernel{Kind} &&
                  (run_row_step<row_kernel{Kind}>(own, step, step.count, tables, state), true)) ||
                 ...);
        }(std::make_integer_sequence<std::uint32_t,
                                     static_cast<std::uint32_t>(row_kernel::rescale_signed) + 1>{});
  }
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
