#pragma once

#include <hardwire/cpu/block_kernels.hpp>
#include <hardwire/cpu/prepared.hpp>
#include <hardwire/cpu/row_kernels.hpp>

#include <cstdint>

namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

/// The `step_runner` of a program that was prepared for this target's `own_target`.
struct interpreter {
  prepared_program const& prepared;

  program const& steps() const { return prepared.steps(); }
  void run_block(std::uint8_t* scratch) const {
    interpret_block(steps(), prepared.gates(), prepared.tables(), scratch);
  }
  void run_row(std::uint8_t* state, bool decision_only) const {
    auto const all = steps().row_steps;
    interpret_row(steps(), decision_only ? all.first(steps().sizes.decision_steps) : all,
                  prepared.tables(), state);
  }
};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
