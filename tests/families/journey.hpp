#pragma once

#include <hardwire/cpu/baked.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/model/freeze.hpp>
#include <hardwire/train/fit.hpp>

#include "cpu/agreement.hpp"
#include "rtl/fixtures.hpp"
#include "support/blobs.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

// What every family must do on its way from a type to a core.
namespace hardwire::testing {

/// Trains on `data`, checks the circuit on `scored` and against the CPU, and adds it to `cores`.
inline train::fitted check_learns_and_agrees(topology const& t, recipe const& how,
                                             dataset const& data, dataset const& scored,
                                             design& cores) {
  auto fitted = train::fit(t, data, {.recipe = how});
  circuit const core = fitted.model.core.view();
  coded_rows const rows = encode_rows(fitted.model.encoder.view(), scored, all_rows(scored));
  cpu::loaded const engine(core);
  std::vector<std::uint32_t> classes(rows.rows());
  engine.predict(rows.codes, classes);
  CHECK(count_matches(classes, rows.labels).accuracy() > 0.8);
  require_agreement(engine, core, random_codes(core, 600, 1));
  cores.add(core);
  return fitted;
}

/// For a trainer that works on the circuit's own integers.
inline void check_same_scores(topology const& t, train::detail::trained_network const& trained,
                              coded_rows const& test) {
  owned_circuit const lowered = lower(t, trained.weights.view());
  auto const outputs = reference_outputs(
      lowered.view(), std::vector<std::uint8_t>(test.codes.begin(), test.codes.end()));
  std::vector<float> scores;
  for (std::size_t i = 0; i < outputs.size(); ++i)
    if (i % (t.outputs() + 1) < t.outputs()) scores.push_back(static_cast<float>(outputs[i]));
  CHECK(scores == trained.test_scores);
}

template <model_type Model, weights const& Weights>
void check_frozen_and_baked() {
  constexpr auto& core = freeze<Model, Weights>;
  STATIC_REQUIRE(latency_of(core) == latency<Model>);
  STATIC_REQUIRE(out_bits(core) == output_width<Model>);
  owned_circuit const at_run_time = lower(Model::topology, Weights);
  CHECK(at_run_time.view() == core);
  require_agreement(cpu::baked<core>{}, core, random_codes(core, 600, 1));
}

}  // namespace hardwire::testing
