#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/circuit/luts/cycles.hpp>
#include <hardwire/circuit/luts/map.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/passes/simplify.hpp>
#include <hardwire/circuit/schedule.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hardwire::luts {

struct plan_params {
  /// Without it, every layer is left as the circuit has it.
  bool optimise = true;
  std::uint32_t lut_inputs = max_lut_inputs;
  hardwire::pipeline pipeline = {};
  contract_params contraction = {};
  /// Past 1, only one wide table in so many is decomposed, and the plan serves for counting alone.
  std::uint32_t sampling = 1;
};

/// Layers that are built as one, with a register after them: a single layer as the circuit has
/// it, or all those between two contractions as LUTs.
struct section {
  std::span<stage const> stages;
  timing time;
  std::optional<mapped_logic> logic = {};
  cycles when = {};
};

/// All that a core's Verilog, timing and cost follow from.
class core_plan {
 public:
  explicit core_plan(circuit const& given, plan_params const& params = {}) : params_(params) {
    if (params.optimise)
      owned_ = simplify(given);
    else
      owned_ = owned_circuit(given);
    circuit const c = owned_.view();
    auto const layers = layer_timings(c, params.contraction);
    auto const stages_of = [&](std::uint32_t first, std::uint32_t end) {
      return std::span(std::ranges::lower_bound(c.stages, first, {}, &stage::layer),
                       std::ranges::lower_bound(c.stages, end, {}, &stage::layer));
    };
    auto const is_mapped = [&](std::uint32_t layer) {
      auto const own = stages_of(layer, layer + 1);
      return params.optimise && (own.empty() || own[0].kind != stage_kind::contract);
    };
    circuit sent = c;
    sent.decision = no_field;  // Only the outputs leave a core.
    live_ = live_bits(has_contractions(c) ? c : sent);
    std::optional<reachable> reach;
    for (std::uint32_t first = 0, end = 1; first < layers.size(); first = end++) {
      while (is_mapped(first) && end < layers.size() && is_mapped(end)) ++end;
      section& s = sections_.emplace_back(section{stages_of(first, end), layers[first]});
      if (!is_mapped(first)) continue;
      if (!reach) reach.emplace(c);
      s.logic = detail::mapper(c, *reach, live(), params.lut_inputs, params.sampling).map(s.stages);
      s.when = assign_cycles(s.logic->net, s.logic->result_signals(), params.pipeline, end - first,
                             [&](std::uint32_t index) { return stage_of(c, index).layer - first; });
      s.time.latency = s.when.last + 1;
    }
  }
  core_plan(core_plan const&) = delete;
  core_plan& operator=(core_plan const&) = delete;

  /// The circuit after the lossless passes.
  circuit view() const { return owned_.view(); }
  plan_params const& params() const { return params_; }
  std::span<std::uint32_t const> live() const { return live_.span(); }
  std::span<section const> sections() const { return sections_; }
  bool has_registers() const { return params_.pipeline.registers != registers::none; }

  /// Whether all the logic is LUTs of at most six inputs and carry chains.
  bool is_fully_mapped() const {
    for (section const& s : sections_) {
      if (!s.logic) return false;
      network const& net = s.logic->net;
      for (signal bit = 0; bit < net.size(); ++bit)
        if (s.when.live[bit] && net[bit].kind == node_kind::lut &&
            net.function_of(bit).count > max_lut_inputs)
          return false;
    }
    return true;
  }

  timing time() const {
    timing total;
    for (section const& s : sections_) total += s.time;
    if (!has_registers()) total.latency = 0;
    return total;
  }

 private:
  plan_params params_;
  owned_circuit owned_;
  hardwire::detail::buffer<std::uint32_t> live_;
  std::vector<section> sections_;
};

}  // namespace hardwire::luts
