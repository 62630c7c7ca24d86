#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/encoder_fault.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/cpu/encode_model.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/cpu/status.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace hardwire::cpu {
inline namespace HWY_NAMESPACE {

/// Any circuit behind its encoder. It keeps no reference to either, copies are cheap, and any
/// number of threads may call it at once. Values are row-major, and NaN is missing.
class loaded_model {
 public:
  loaded_model(circuit const& c, encoder const& e) : engine_(c), outputs_(c.outputs.size()) {
    if (find_fault(c) || encoder_fault(e, c) != nullptr) return;
    plan_ = std::make_shared<detail::owned_encoder_plan const>(e, detail::float_lanes,
                                                               live_bits(c).span());
    has_wide_codes_ = detail::depth_of(e) > 255;
    has_bits_ = detail::encodes_to_bits(e, c);
  }

  // No moves, so that every model stays usable.
  loaded_model(loaded_model const&) = default;
  loaded_model& operator=(loaded_model const&) = default;

  /// For calls on codes.
  loaded const& engine() const { return engine_; }

  /// One class a row.
  status predict(std::span<float const> values, result_range auto&& classes) const {
    return answer<true>(1, values, detail::result_span(classes));
  }

  /// One value for each of the circuit's outputs, a row.
  status evaluate(std::span<float const> values, result_range auto&& outputs) const {
    return answer<false>(outputs_, values, detail::result_span(outputs));
  }

  /// The class of one row at the lowest latency, or `no_class`.
  std::uint32_t predict_one(std::span<float const> row) const {
    if (!plan_) return no_class;
    return with_codes(row, [&](auto codes) { return engine_.predict_one(codes); });
  }

  status evaluate_one(std::span<float const> row, result_range auto&& outputs) const {
    if (!plan_) return status::faulty_circuit;
    return with_codes(row, [&](auto codes) { return engine_.evaluate_one(codes, outputs); });
  }

 private:
  /// Apart from the engine's scratch space, which is in use at the same time.
  template <class Unit>
  std::span<Unit> space(std::size_t rows) const {
    std::size_t const size = detail::room_for<Unit>(rows, plan_->view().source.inputs.size());
    auto const kept = detail::thread_scratch<loaded_model>(size * sizeof(Unit));
    return {reinterpret_cast<Unit*>(kept.data()), size};
  }

  template <class Use>
  std::invoke_result_t<Use, std::span<std::uint8_t const>> with_codes(std::span<float const> row,
                                                                      Use use) const {
    if (has_wide_codes_)
      return use(detail::codes_of_row(plan_->view(), row, space<std::uint16_t>(1).data()));
    return use(detail::codes_of_row(plan_->view(), row, space<std::uint8_t>(1).data()));
  }

  template <bool WantsClass>
  status answer(std::size_t width, std::span<float const> values, auto results) const {
    if (!plan_) return status::faulty_circuit;
    std::size_t const rows =
        std::min(detail::piece_rows, values.size() / plan_->view().source.columns);
    auto const through = [&](auto made) {
      return detail::answer_rows<WantsClass>(engine_, plan_->view(), width, values, results, made);
    };
    if constexpr (detail::float_lanes >= 8)
      if (has_bits_) return through(space<std::byte>(rows));
    return has_wide_codes_ ? through(space<std::uint16_t>(rows))
                           : through(space<std::uint8_t>(rows));
  }

  loaded engine_;
  std::shared_ptr<detail::owned_encoder_plan const> plan_;  ///< Null where the model is faulty.
  std::size_t outputs_;
  bool has_wide_codes_ = false;
  bool has_bits_ = false;
};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu
