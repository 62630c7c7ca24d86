#pragma once

#include <hardwire/cpu/encode.hpp>
#include <hardwire/cpu/interpreter.hpp>
#include <hardwire/cpu/run.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>

// The vector code of the loaded engine and the encoder, as a table of functions.
namespace hardwire::tools {

template <input_code Code>
struct code_kernels {
  template <class Value>
  using runner = cpu::status(cpu::detail::prepared_program const&, std::span<Code const>,
                             std::span<Value>, std::span<std::byte> scratch);

  void (*encode)(cpu::detail::encoder_plan const&, std::span<float const>, std::size_t rows,
                 std::span<Code>);
  runner<std::uint32_t>* predict;
  runner<std::int32_t>* evaluate;
};

struct simd_kernels {
  std::int64_t target;  ///< Highway's bit for it.
  cpu::detail::vector_target vectors;
  std::uint32_t float_lanes;
  std::tuple<code_kernels<std::uint8_t>, code_kernels<std::uint16_t>> by_code;
};

inline namespace HWY_NAMESPACE {

template <cpu::detail::wanted Wanted, input_code Code, std::integral Value>
cpu::status run_prepared(cpu::detail::prepared_program const& prepared, std::span<Code const> codes,
                         std::span<Value> results, std::span<std::byte> scratch) {
  return cpu::detail::run_many<Wanted>(cpu::detail::interpreter{prepared}, codes, results, scratch);
}

template <input_code Code>
inline constexpr code_kernels<Code> own_code_kernels{
    cpu::detail::encode_rows<Code>,
    run_prepared<cpu::detail::wanted::decision, Code, std::uint32_t>,
    run_prepared<cpu::detail::wanted::outputs, Code, std::int32_t>};

/// For the flags of the unit that includes this.
inline constexpr simd_kernels own_kernels{
    HWY_TARGET,
    cpu::detail::own_target,
    cpu::detail::float_lanes,
    {own_code_kernels<std::uint8_t>, own_code_kernels<std::uint16_t>}};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::tools
