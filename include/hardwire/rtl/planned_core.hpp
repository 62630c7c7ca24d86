#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/encoder_fault.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/luts/core_plan.hpp>
#include <hardwire/rtl/flow_files.hpp>
#include <hardwire/rtl/params.hpp>

#include <fmt/format.h>

#include <cstddef>

namespace hardwire::rtl {

/// Throws if no core can be built of this circuit in this way.
inline void check_request(circuit const& c, emit_params const& params) {
  if (fault const f = find_fault(c)) throw error(fmt::format("bad circuit: {}", f.message));
  if (auto const depth = params.contraction.multiplier_latency;
      depth == 0 || depth > max_multiplier_latency)
    throw error(fmt::format("a multiplier's latency must be from 1 to {}, not {}",
                            max_multiplier_latency, depth));
  if (params.weight_registers && !has_contractions(c))
    throw error("only contractions have weight registers, and this circuit has none");
  if (params.lut_inputs < luts::min_lut_inputs || params.lut_inputs > luts::max_lut_inputs)
    throw error(fmt::format("a LUT must have 4 to 6 inputs, not {}", params.lut_inputs));
  if (params.pipeline.registers == registers::by_levels &&
      (params.pipeline.levels == 0 || !params.optimise))
    throw error(
        "a pipeline by levels needs one or more, and a core mapped to LUTs, not a plain one");
  if (params.pipeline.registers == registers::none && has_contractions(c) &&
      params.contraction.architecture == architecture::partial_parallel)
    throw error("multipliers that take turns need registers: choose the full architecture");
  detail::check_flows(params);
  encoder const& e = params.encoder;
  if (!e.inputs.empty() && e.inputs.size() != c.inputs)
    throw error(fmt::format("the encoder gives {} codes, but the circuit takes {}", e.inputs.size(),
                            c.inputs));
  if (char const* const message = e.inputs.empty() ? nullptr : encoder_fault(e, c))
    throw error(message);
  std::size_t const columns = e.inputs.empty() ? c.inputs : e.columns;
  if (std::size_t const names = params.column_names.items.size(); names != 0 && names != columns)
    throw error(fmt::format("there are {} column names for {} columns", names, columns));
  if (params.test_codes.size() % c.inputs != 0)
    throw error(fmt::format("test_codes must hold whole rows of {} codes", c.inputs));
}

/// A checked request with its plan. Mapping to LUTs is most of the work of emitting, so a caller
/// that also wants the core's cost or toggles makes this once. It views the circuit.
struct planned_core {
  circuit const source;
  emit_params const params;
  luts::core_plan const plan;

  explicit planned_core(circuit const& c, emit_params const& how = {})
      : source(c), params(how), plan(checked_plan(c, how)) {}

 private:
  static luts::core_plan checked_plan(circuit const& c, emit_params const& how) {
    check_request(c, how);
    return luts::core_plan(c, how.plan());
  }
};

}  // namespace hardwire::rtl
