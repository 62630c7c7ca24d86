#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/cpu/interpreter.hpp>
#include <hardwire/cpu/prepared.hpp>
#include <hardwire/cpu/run.hpp>
#include <hardwire/cpu/status.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace hardwire::cpu {
inline namespace HWY_NAMESPACE {

/// The engine for a circuit that is known only at run time. It keeps no reference to the circuit,
/// copies are cheap, and any number of threads may call one engine at once.
///
/// Codes are row-major. A code too large for its input is read as the largest that fits.
class loaded {
 public:
  explicit loaded(circuit const& c)
      : prepared_(std::make_shared<detail::prepared_program const>(c, detail::own_target)) {}

  // No moves, so that every engine stays usable.
  loaded(loaded const&) = default;
  loaded& operator=(loaded const&) = default;

  std::size_t scratch_bytes() const { return prepared_->steps().sizes.scratch_bytes(); }
  std::size_t packed_bytes() const { return prepared_->steps().sizes.packed_bytes; }

  /// One class a row.
  status predict(code_range auto const& codes, result_range auto&& classes,
                 std::span<std::byte> scratch) const {
    return detail::run_many<detail::wanted::decision>(runner(), detail::code_span(codes),
                                                      detail::result_span(classes), scratch);
  }
  status predict(code_range auto const& codes, result_range auto&& classes) const {
    return predict(codes, classes, detail::thread_scratch(scratch_bytes()));
  }

  /// One value for each of the circuit's outputs, a row.
  status evaluate(code_range auto const& codes, result_range auto&& outputs,
                  std::span<std::byte> scratch) const {
    return detail::run_many<detail::wanted::outputs>(runner(), detail::code_span(codes),
                                                     detail::result_span(outputs), scratch);
  }
  status evaluate(code_range auto const& codes, result_range auto&& outputs) const {
    return evaluate(codes, outputs, detail::thread_scratch(scratch_bytes()));
  }

  /// `predict` on rows of `packed_bytes` bytes: each the core's input word, lowest byte first.
  status predict_packed(packed_range auto const& rows, result_range auto&& classes,
                        std::span<std::byte> scratch) const {
    return detail::run_many<detail::wanted::decision>(runner(), detail::packed_span(rows),
                                                      detail::result_span(classes), scratch);
  }
  status predict_packed(packed_range auto const& rows, result_range auto&& classes) const {
    return predict_packed(rows, classes, detail::thread_scratch(scratch_bytes()));
  }

  /// `evaluate` on such rows.
  status evaluate_packed(packed_range auto const& rows, result_range auto&& outputs,
                         std::span<std::byte> scratch) const {
    return detail::run_many<detail::wanted::outputs>(runner(), detail::packed_span(rows),
                                                     detail::result_span(outputs), scratch);
  }
  status evaluate_packed(packed_range auto const& rows, result_range auto&& outputs) const {
    return evaluate_packed(rows, outputs, detail::thread_scratch(scratch_bytes()));
  }

  /// The class of one row at the lowest latency, or `no_class`.
  std::uint32_t predict_one(code_range auto const& row) const {
    std::uint32_t result = no_class;
    one<detail::wanted::decision>(detail::code_span(row), std::span(&result, 1));
    return result;
  }

  status evaluate_one(code_range auto const& row, result_range auto&& outputs) const {
    return one<detail::wanted::outputs>(detail::code_span(row), detail::result_span(outputs));
  }

 private:
  detail::interpreter runner() const { return {*prepared_}; }

  template <detail::wanted Wanted>
  status one(auto row, auto results) const {
    alignas(detail::slot_bytes) std::byte small[2048];
    std::size_t const size = prepared_->steps().sizes.row_scratch_bytes();
    std::byte* const state = size <= sizeof small ? small : detail::thread_scratch(size).data();
    return detail::run_one<Wanted>(runner(), row, results, reinterpret_cast<std::uint8_t*>(state));
  }

  std::shared_ptr<detail::prepared_program const> prepared_;
};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu
