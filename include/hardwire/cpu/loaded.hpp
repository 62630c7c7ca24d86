#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/passes/simplify.hpp>
#include <hardwire/cpu/block_kernels.hpp>
#include <hardwire/cpu/plan.hpp>
#include <hardwire/cpu/row_kernels.hpp>
#include <hardwire/cpu/run.hpp>
#include <hardwire/cpu/status.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace hardwire::cpu {
namespace detail {
inline namespace HWY_NAMESPACE {

class interpreter {
 public:
  explicit interpreter(circuit const& given) {
    if (find_fault(given)) return;
    owned_circuit const simplified = simplify(given);
    circuit const c = simplified.view();
    owned_ = plan(c, shuffle_lanes, /*max_unrolled_gates=*/0);
    tables_.assign(c.words.begin(), c.words.end());
    gates_.resize(owned_.gates.count);
    std::transform(owned_.gates.begin(), owned_.gates.end(), gates_.begin(), pack);
    owned_.gates = {};
    steps_ = view_of(owned_);
    // Vectors that straddle cache lines would halve the one-row path's speed.
    shuffles_.resize(owned_.shuffles.count / 8 + 1);
    auto* const aligned = reinterpret_cast<std::uint64_t*>(shuffles_.data());
    steps_.shuffles = {aligned, std::copy(owned_.shuffles.begin(), owned_.shuffles.end(), aligned)};
    owned_.shuffles = {};
  }
  interpreter(interpreter const&) = delete;
  interpreter& operator=(interpreter const&) = delete;

  program const& steps() const { return steps_; }
  void run_block(std::uint8_t* scratch) const {
    interpret_block(steps_, gates_.data(), tables_.data(), scratch);
  }
  void run_row(std::uint8_t* state, bool decision_only) const {
    auto const all = steps_.row_steps;
    interpret_row(steps_, decision_only ? all.first(steps_.sizes.decision_steps) : all,
                  tables_.data(), state);
  }

 private:
  struct alignas(slot_bytes) cache_line {
    std::uint64_t words[8];
  };

  owned_program owned_;
  std::vector<packed_gate> gates_;
  std::vector<cache_line> shuffles_;
  std::vector<std::uint64_t> tables_;
  program steps_;
};

/// Each thread keeps the largest space that it has needed.
inline std::span<std::byte> thread_scratch(std::size_t size) {
  thread_local std::vector<std::byte> space;
  if (space.size() < size) space.resize(size);
  return space;
}

}  // namespace HWY_NAMESPACE
}  // namespace detail

inline namespace HWY_NAMESPACE {

/// The engine for a circuit that is known only at run time. It keeps no reference to the circuit,
/// copies are cheap, and any number of threads may call one engine at once.
///
/// Codes are row-major. A code too large for its input is read as the largest that fits.
class loaded {
 public:
  explicit loaded(circuit const& c) : runner_(std::make_shared<detail::interpreter const>(c)) {}

  // No moves, so that every engine stays usable.
  loaded(loaded const&) = default;
  loaded& operator=(loaded const&) = default;

  std::size_t scratch_bytes() const { return runner_->steps().sizes.scratch_bytes(); }

  /// One class a row.
  status predict(code_range auto const& codes, result_range auto&& classes,
                 std::span<std::byte> scratch) const {
    return detail::run_many<detail::wanted::decision>(*runner_, detail::code_span(codes),
                                                      detail::result_span(classes), scratch);
  }
  status predict(code_range auto const& codes, result_range auto&& classes) const {
    return predict(codes, classes, detail::thread_scratch(scratch_bytes()));
  }

  /// One value for each of the circuit's outputs, a row.
  status evaluate(code_range auto const& codes, result_range auto&& outputs,
                  std::span<std::byte> scratch) const {
    return detail::run_many<detail::wanted::outputs>(*runner_, detail::code_span(codes),
                                                     detail::result_span(outputs), scratch);
  }
  status evaluate(code_range auto const& codes, result_range auto&& outputs) const {
    return evaluate(codes, outputs, detail::thread_scratch(scratch_bytes()));
  }

  /// The class of one row at the lowest latency, or `no_class`.
  std::uint32_t predict_one(code_range auto const& row) const {
    std::uint32_t result = no_class;
    detail::run_one<detail::wanted::decision>(*runner_, detail::code_span(row),
                                              std::span(&result, 1), row_state());
    return result;
  }

  status evaluate_one(code_range auto const& row, result_range auto&& outputs) const {
    return detail::run_one<detail::wanted::outputs>(*runner_, detail::code_span(row),
                                                    detail::result_span(outputs), row_state());
  }

 private:
  std::uint8_t* row_state() const {
    return reinterpret_cast<std::uint8_t*>(
        detail::thread_scratch(runner_->steps().sizes.row_scratch_bytes()).data());
  }

  std::shared_ptr<detail::interpreter const> runner_;
};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu
