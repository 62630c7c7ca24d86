// One circuit on both engines: many rows at once, and one alone.
#include "models/jsc_logicnet_s.hpp"
#include "trained/jsc_logicnet_s_weights.hpp"

#include <hardwire/cpu/baked.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/model/freeze.hpp>

#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

static_assert(hw::latency<jsc_logicnet_s> == 6);      // cycles, known before any training
static_assert(hw::lut_bound<jsc_logicnet_s> <= 400);  // trained tables only get smaller

constexpr auto& core = hw::freeze<jsc_logicnet_s, jsc_logicnet_s_weights>;

int main() {
  constexpr std::size_t rows = 1000;
  std::vector<std::uint8_t> codes(rows * core.inputs);
  hw::generator random{1};
  for (auto& code : codes) code = static_cast<std::uint8_t>(random.below(4));

  std::vector<std::uint8_t> classes(rows);
  hw::cpu::status const status = hw::cpu::baked<core>::predict(codes, classes);

  hw::cpu::loaded const engine(core);
  std::uint32_t const first = engine.predict_one(std::span(codes).first(core.inputs));

  return status == hw::cpu::status::ok && first == classes[0] ? EXIT_SUCCESS : EXIT_FAILURE;
}
