#pragma once

#include <hardwire/cpu/block_results.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_inputs.hpp>
#include <hardwire/cpu/row_state.hpp>
#include <hardwire/cpu/simd.hpp>
#include <hardwire/cpu/status.hpp>
#include <hardwire/cpu/transpose.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>

// What the engines share: the checks, and the way from rows to results around the steps.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

/// Runs a program's steps on scratch space. `run_row(state, true)` may stop at the decision.
template <class T>
concept step_runner = requires(T const& runner, std::uint8_t* scratch) {
  { runner.steps() } -> std::same_as<program const&>;
  runner.run_block(scratch);
  runner.run_row(scratch, true);
};

enum class wanted { decision, outputs };

template <wanted Wanted>
constexpr std::span<port const> ports_of(program const& p) {
  return Wanted == wanted::outputs ? p.ports.first(p.sizes.outputs)
                                   : p.ports.subspan(p.sizes.outputs);
}

template <wanted Wanted, std::integral Value>
constexpr status check_call(program const& p, std::size_t codes, std::size_t pitch,
                            std::size_t results, std::size_t rows) {
  auto const ports = ports_of<Wanted>(p);
  if (p.sizes.inputs == 0) return status::faulty_circuit;
  if (ports.empty()) return status::no_decision;
  if (codes != rows * pitch || results != rows * ports.size()) return status::wrong_size;
  using limits = std::numeric_limits<Value>;
  bool const holds = Wanted == wanted::decision
                         ? ports[0].bits <= limits::digits
                         : p.sizes.output_digits <= limits::digits &&
                               (limits::is_signed || !p.sizes.has_signed_output);
  return holds ? status::ok : status::narrow_type;
}

/// `state` has `row_scratch_bytes()`.
template <wanted Wanted, input_code Code, std::integral Value>
HWY_INLINE status run_one(step_runner auto const& runner, std::span<Code const> codes,
                          std::span<Value> results, std::uint8_t* state) {
  program const& p = runner.steps();
  if (status const s =
          check_call<Wanted, Value>(p, codes.size(), p.sizes.inputs, results.size(), 1);
      s != status::ok)
    return s;
  pack_row(p, codes.data(), state);
  runner.run_row(state, Wanted == wanted::decision);
  Value* to = results.data();
  for (port const& from : ports_of<Wanted>(p))
    *to++ = static_cast<Value>(static_cast<std::int32_t>(read_bits(from.value, state)));
  return status::ok;
}

/// The codes of one input word, for the path that takes one row.
inline void unpack_row(program const& p, packed_byte const* word, std::uint16_t* codes) {
  std::uint32_t held = 0;
  int held_bits = 0;
  for (std::uint16_t const limit : p.limits.first(p.sizes.inputs)) {
    int const bits = std::countr_one(limit);
    for (; held_bits < bits; held_bits += 8)
      held |= std::to_integer<std::uint32_t>(*word++) << held_bits;
    *codes++ = static_cast<std::uint16_t>(held & limit);
    held >>= bits;
    held_bits -= bits;
  }
}

/// Rows are codes, or the bytes of input words.
template <wanted Wanted, class Code, std::integral Value>
  requires input_code<Code> || std::same_as<Code, packed_byte>
status run_many(step_runner auto const& runner, std::span<Code const> codes,
                std::span<Value> results, std::span<std::byte> space) {
  program const& p = runner.steps();
  std::size_t const pitch = input_code<Code> ? p.sizes.inputs : p.sizes.packed_bytes;
  std::size_t const rows = pitch == 0 ? 0 : codes.size() / pitch;
  if (status const s = check_call<Wanted, Value>(p, codes.size(), pitch, results.size(), rows);
      s != status::ok)
    return s;
  if (space.size() < p.sizes.scratch_bytes()) return status::small_scratch;
  auto* scratch = reinterpret_cast<std::uint8_t*>(space.data());
  scratch += (0 - reinterpret_cast<std::uintptr_t>(scratch)) % slot_bytes;

  auto const ports = ports_of<Wanted>(p);
  std::memset(scratch + low * slot_bytes, 0, slot_bytes);
  std::memset(scratch + high * slot_bytes, 0xff, slot_bytes);
  std::size_t row = 0;
  while (rows - row > (input_code<Code> ? p.sizes.few_rows : p.sizes.few_packed_rows)) {
    std::size_t const count = std::min(block_rows, rows - row);
    slice_inputs(p, codes.data() + row * pitch, count, scratch);
    runner.run_block(scratch);
    Value* const to = results.data() + row * ports.size();
    if constexpr (Wanted == wanted::decision)
      write_port(p, ports[0], scratch, count, to, 1);
    else
      write_ports(p, ports, scratch, count, to);
    row += count;
  }
  for (; row < rows; ++row) {
    auto const to = results.subspan(row * ports.size(), ports.size());
    if constexpr (input_code<Code>) {
      run_one<Wanted>(runner, codes.subspan(row * pitch, pitch), to, scratch);
    } else {
      auto* const own = reinterpret_cast<std::uint16_t*>(scratch + p.sizes.row_scratch_bytes());
      unpack_row(p, codes.data() + row * pitch, own);
      run_one<Wanted>(runner, std::span<std::uint16_t const>(own, p.sizes.inputs), to, scratch);
    }
  }
  return status::ok;
}

constexpr auto code_span(code_range auto const& codes) {
  return std::span<std::ranges::range_value_t<decltype(codes)> const>(codes);
}

auto packed_span(packed_range auto const& rows) {
  return std::as_bytes(std::span<std::ranges::range_value_t<decltype(rows)> const>(rows));
}

template <result_range Results>
constexpr auto result_span(Results& results) {
  return std::span<std::ranges::range_value_t<Results>>(results);
}

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
