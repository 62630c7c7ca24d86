#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/encoder_fault.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/cpu/baked.hpp>
#include <hardwire/cpu/encode_model.hpp>
#include <hardwire/cpu/status.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace hardwire::cpu {
inline namespace HWY_NAMESPACE {

/// A `constexpr` circuit behind its encoder, whose thresholds the compiler lays out. It uses no
/// heap, and any number of threads may call it at once. Values are row-major, and NaN is missing.
template <circuit const& Core, encoder const& Encoder, class Engine = baked<Core>>
class baked_model {
  static_assert(encoder_fault(Encoder, Core) == nullptr,
                "hardwire: this encoder is malformed or does not make this circuit's inputs; take "
                "both from one model");

 public:
  /// One class a row.
  static status predict(std::span<float const> values, result_range auto&& classes) {
    return answer<true>(1, values, detail::result_span(classes));
  }

  /// One value for each of the circuit's outputs, a row.
  static status evaluate(std::span<float const> values, result_range auto&& outputs) {
    return answer<false>(Core.outputs.size(), values, detail::result_span(outputs));
  }

  /// The class of one row at the lowest latency, or `no_class`.
  static std::uint32_t predict_one(std::span<float const> row) {
    return with_space<code, 1>([&](std::span<code> space) {
      return Engine::predict_one(detail::codes_of_row(plan, row, space.data()));
    });
  }

  static status evaluate_one(std::span<float const> row, result_range auto&& outputs) {
    return with_space<code, 1>([&](std::span<code> space) {
      return Engine::evaluate_one(detail::codes_of_row(plan, row, space.data()), outputs);
    });
  }

 private:
  using code = std::conditional_t<(detail::depth_of(Encoder) > 255), std::uint16_t, std::uint8_t>;
  using unit = std::conditional_t<detail::encodes_to_bits(Encoder, Core), std::byte, code>;

  static constexpr auto sizes = [] {
    auto const live = live_bits(Core);
    return detail::group_planner(Encoder, detail::float_lanes, live.span()).needed();
  }();

  struct layout {
    std::array<detail::input_group, sizes.groups> groups;
    alignas(64) std::array<float, sizes.floats> tables;
  };

  static constexpr layout laid_out = [] {
    layout made{};
    auto const live = live_bits(Core);
    detail::group_planner(Encoder, detail::float_lanes, live.span())
        .lay_out(made.groups, made.tables);
    return made;
  }();

  static constexpr detail::encoder_plan plan{Encoder, laid_out.groups, laid_out.tables.data()};

  /// Room for the codes of `Rows`. The engine's scratch space goes on the stack beside it.
  template <class Unit, std::size_t Rows>
  static HWY_INLINE auto with_space(auto use) {
    constexpr std::size_t size = detail::room_for<Unit>(Rows, Core.inputs);
    return detail::with_scratch<size, Unit, /*MaxStackKiB=*/17>(
        [&](std::span<Unit> space) __attribute__((always_inline)) {
          // Some codes are never written, and the optimiser must not draw conclusions from that.
          asm("" : "=m"(*reinterpret_cast<Unit(*)[size]>(space.data())));
          return use(space);
        });
  }

  template <bool WantsClass>
  static status answer(std::size_t width, std::span<float const> values, auto results) {
    return with_space<unit, detail::piece_rows>([&](std::span<unit> space) {
      return detail::answer_rows<WantsClass>(Engine{}, plan, width, values, results, space);
    });
  }
};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu
