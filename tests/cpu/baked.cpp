#include <hardwire/circuit/fixed_circuit.hpp>
#include <hardwire/cpu/baked.hpp>

#include "cpu/agreement.hpp"

#include <algorithm>

namespace hardwire::testing {
namespace {

template <std::uint64_t Seed>
constexpr owned_circuit small_random_circuit() {
  return random_circuit(
      Seed, {.max_inputs = 70, .max_stages = 5, .max_stage_fields = 5, .max_address_bits = 11});
}

template <std::uint64_t Seed>
void check_baked() {
  constexpr auto& core = constant_circuit<small_random_circuit<Seed>>;
  for (std::size_t const rows : {0U, 1U, 130U, 1025U}) {
    CAPTURE(Seed, rows);
    require_agreement(cpu::baked<core>{}, core, random_codes(core, rows, Seed));
  }
}

/// Gates, then a table too random for gates, then gates.
constexpr owned_circuit gathering_circuit() {
  generator random{1};
  owned_circuit built;
  std::uint32_t const inputs[] = {built.add_input(8), built.add_input(8)};
  built.begin_stage(stage_kind::sum, "sum", 0);
  std::int32_t const weights[] = {5, -3};
  std::uint32_t const sum = built.add_sum(inputs, weights, 1);
  built.begin_stage(stage_kind::lookup, "table", 1);
  std::uint32_t address[11] = {};
  for (std::uint32_t bit = 0; bit < 11; ++bit) address[bit] = wire(sum, bit);
  std::uint32_t const table = built.add_lookup(address, 4);
  for (std::uint32_t w = 0; w < table_words(11, 4); ++w) built.table(table)[w] = random.next();
  built.begin_stage(stage_kind::argmax, "decision", 2);
  std::uint32_t const scores[] = {table, sum};
  std::uint32_t const decision = built.add_argmax(scores);
  built.add_output(table);
  built.add_output(decision);
  built.set_decision(decision);
  return built;
}

}  // namespace

TEST_CASE("the baked engine equals the reference on random circuits") {
  check_baked<1>();
  check_baked<2>();
  check_baked<3>();
}

TEST_CASE("the baked engine mixes gates and gathers, in the caller's scratch space") {
  constexpr auto& core = constant_circuit<gathering_circuit>;
  using engine = cpu::baked<core>;
  auto const steps = cpu::detail::plan(core, {}, 0).block_steps;
  REQUIRE(std::any_of(steps.begin(), steps.end(),
                      [](auto step) { return step.kind == cpu::detail::kernel::gather; }));
  auto const codes = random_codes(core, 777, 1);
  require_agreement(engine{}, core, codes);
  require_agreement(cpu::baked<core, /*MaxUnrolledGates=*/0>{}, core, codes);
  require_agreement(cpu::baked<core, /*MaxUnrolledGates=*/48>{}, core, codes);

  // Dirty, and at every alignment.
  std::vector<std::byte> space(engine::scratch_bytes + 63, std::byte{0x5a});
  auto const expected = reference_outputs(core, codes);
  for (std::size_t offset = 0; offset < 64; ++offset) {
    std::vector<std::int32_t> outputs(expected.size());
    REQUIRE(
        engine::evaluate(codes, outputs, std::span(space).subspan(offset, engine::scratch_bytes)) ==
        cpu::status::ok);
    REQUIRE(outputs == expected);
  }
}

}  // namespace hardwire::testing
