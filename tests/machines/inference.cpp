// Checks the engines and the encoder against the reference, and prints Highway's target and a
// digest of every result. The digest must be the same on all machines.
#include <hardwire/circuit/fixed_circuit.hpp>
#include <hardwire/cpu/baked.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/cpu/loaded_model.hpp>
#include <hardwire/model/freeze.hpp>

#include "cpu/random_encoder.hpp"
#include "machines/check.hpp"
#include "models/iris_ttn.hpp"
#include "models/jsc_logicnet_s.hpp"
#include "support/random_tree.hpp"
#include "trained/iris_ttn_weights.hpp"
#include "trained/jsc_logicnet_s_weights.hpp"

#include <algorithm>
#include <array>
#include <cinttypes>

namespace {

using namespace hardwire;
using namespace hardwire::testing;

std::uint64_t digest = 0;

void absorb(auto const& values) {
  for (auto const value : values)
    digest = generator{digest ^ static_cast<std::uint64_t>(value)}.next();
}

/// Any bytes are valid packed rows.
void check_packed(auto const& engine, circuit const& c, std::size_t rows, std::uint64_t seed) {
  generator random{seed};
  std::size_t const pitch = (in_bits(c) + 7) / 8;
  std::vector<std::uint8_t> packed(rows * pitch);
  for (auto& byte : packed) byte = static_cast<std::uint8_t>(random.next());
  std::vector<std::uint16_t> codes(rows * c.inputs);
  for (std::size_t r = 0; r < rows; ++r)
    for (std::size_t i = 0, place = r * pitch * 8; i < c.inputs; ++i)
      for (std::uint32_t bit = 0; bit < c.fields[i].bits; ++bit, ++place)
        codes[r * c.inputs + i] |=
            static_cast<std::uint16_t>((packed[place / 8] >> place % 8 & 1) << bit);
  std::vector<std::int32_t> outputs(rows * c.outputs.size());
  require(engine.evaluate_packed(packed, outputs) == cpu::status::ok &&
              outputs == reference_outputs(c, codes),
          "packed rows give the reference's outputs", seed);
  absorb(outputs);
}

template <class Code = std::uint8_t>
void check_loaded(owned_circuit const& built, std::uint64_t seed) {
  constexpr std::array sizes{0U, 1U, 2U, 63U, 64U, 65U, 200U, 511U, 513U, 1100U, 130U};
  circuit const c = built.view();
  std::size_t const rows = sizes[seed % sizes.size()];
  cpu::loaded const engine(c);
  absorb(checked_outputs(engine, c, random_codes<Code>(c, rows, seed), seed));
  check_packed(engine, c, rows, seed);
}

template <circuit const& Core>
void check_baked() {
  absorb(checked_outputs(cpu::baked<Core>{}, Core, random_codes(Core, 600, 1), 1));
  check_packed(cpu::baked<Core>{}, Core, 600, 1);
}

template <model_type Model, weights const& Weights>
void check_frozen() {
  constexpr auto& core = freeze<Model, Weights>;
  owned_circuit const at_run_time = lower(Model::topology, Weights);
  require(at_run_time.view() == core, "the compiler and the program make the same tables");
  absorb(core.operands);
  absorb(core.words);
  check_baked<core>();
}

constexpr owned_circuit small_circuit() {
  return random_circuit(
      2, {.max_inputs = 70, .max_stages = 5, .max_stage_fields = 5, .max_address_bits = 11});
}

/// Tables of one size, which the engines read several at a time.
owned_circuit even_layer(std::uint32_t address_bits, std::uint32_t bits) {
  generator random{address_bits};
  owned_circuit built;
  for (int i = 0; i < 70; ++i) built.add_input(bits);
  built.begin_stage(stage_kind::lookup, "tables", 0);
  for (int i = 0; i < 70; ++i) {
    std::vector<std::uint32_t> address(address_bits);
    for (auto& source : address) source = random_wire(built, random, 70);
    std::uint32_t const index = built.add_lookup(address, bits);
    std::generate_n(built.table(index), table_words(address_bits, bits),
                    [&] { return random.next(); });
    built.add_output(index);
    built.set_decision(index);
  }
  return built;
}

/// Thermometers, whose comparisons go to the engine as packed rows.
void check_model(std::uint64_t seed) {
  owned_circuit const built = random_circuit(seed, {.max_inputs = 100, .max_input_bits = 1});
  circuit const c = built.view();
  owned_encoder const fitted = random_encoder(c.inputs, 1, seed);
  auto const values = random_values(fitted.view(), 530, seed);
  std::vector<std::int32_t> outputs(530 * c.outputs.size());
  require(cpu::loaded_model(c, fitted.view()).evaluate(values, outputs) == cpu::status::ok &&
              outputs == reference_outputs(c, reference_codes<std::uint8_t>(fitted.view(), values)),
          "raw values give the reference's outputs", seed);
}

}  // namespace

int main() {
  for (std::uint64_t seed = 0; seed < 44; ++seed) {
    check_loaded(random_circuit(seed, {.max_inputs = seed % 4 == 0 ? 200U : 40U,
                                       .max_stage_fields = seed % 5 == 0 ? 60U : 10U}),
                 seed);
    check_loaded<std::uint16_t>(random_circuit(seed, {.max_input_bits = 16}), seed);
    check_loaded(random_tree(seed), seed);
    if (seed < 8) check_model(seed);
  }
  for (std::uint64_t seed = 0; seed < 100; ++seed)
    require(encodes_exactly<std::uint8_t>(seed) && encodes_exactly<std::uint16_t>(seed + 100),
            "the encoder gives the reference's codes", seed);
  for (std::uint32_t const address_bits : {2U, 6U, 8U, 10U, 12U})
    for (std::uint32_t const bits : {1U, 2U, 3U, 8U})
      check_loaded(even_layer(address_bits, bits), 10);
  check_baked<constant_circuit<small_circuit>>();
  check_frozen<jsc_logicnet_s, jsc_logicnet_s_weights>();
  check_frozen<iris_ttn, iris_ttn_weights>();
  std::printf("%s %016" PRIx64 "\n", hwy::TargetName(HWY_TARGET), digest);
}
