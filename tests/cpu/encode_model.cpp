#include <hardwire/circuit/fixed_circuit.hpp>
#include <hardwire/cpu/baked_model.hpp>
#include <hardwire/cpu/loaded_model.hpp>

#include "cpu/random_encoder.hpp"
#include "support/catch.hpp"
#include "support/random_circuit.hpp"

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace hardwire::testing {
namespace {

/// Every call against the reference encoder and evaluator. The last output must be the decision.
void require_model_agreement(auto const& model, circuit const& c, encoder const& e,
                             std::size_t rows) {
  std::vector<float> const values = random_values(e, rows, rows);
  auto const expected = reference_outputs(c, reference_codes<std::uint16_t>(e, values));
  std::size_t const width = c.outputs.size();
  std::vector<std::int32_t> outputs(expected.size());
  REQUIRE(model.evaluate(values, outputs) == cpu::status::ok);
  REQUIRE(outputs == expected);
  std::vector<std::uint8_t> classes(rows);
  REQUIRE(model.predict(values, classes) == cpu::status::ok);

  outputs.assign(outputs.size(), -1);
  std::size_t wrong = 0;
  for (std::size_t r = 0; r < rows; ++r) {
    auto const row = std::span(values).subspan(r * e.columns, e.columns);
    model.evaluate_one(row, std::span(outputs).subspan(r * width, width));
    if (classes[r] != expected[r * width + width - 1] || model.predict_one(row) != classes[r])
      ++wrong;
  }
  REQUIRE(outputs == expected);
  REQUIRE(wrong == 0);
}

/// Weighs the first 12 and the last 3 of 43 inputs, so that the others are not live.
template <std::uint32_t Bits>
constexpr owned_circuit sparse_circuit() {
  owned_circuit built;
  for (int i = 0; i < 43; ++i) built.add_input(Bits);
  built.begin_stage(stage_kind::sum, "sums", 0);
  std::uint32_t const read[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 40, 41, 42};
  std::int32_t const weights[] = {1, 2, 4, 1, 2, 4, 1, 2, 4, 1, 2, 4, 1, 2, 4};
  std::uint32_t const sums[] = {
      built.add_sum(std::span(read).first(8), std::span(weights).first(8), 0),
      built.add_sum(std::span(read).last(7), std::span(weights).last(7), 0)};
  built.begin_stage(stage_kind::argmax, "decision", 1);
  std::uint32_t const decision = built.add_argmax(sums);
  for (std::uint32_t const output : {sums[0], sums[1], decision}) built.add_output(output);
  built.set_decision(decision);
  return built;
}

constexpr std::array<float, 19> shared_thresholds{-1.5F, -1,   -0.9F, -0.7F, -0.7F, -0.2F, -0.1F,
                                                  0,     0.1F, 0.2F,  0.4F,  0.5F,  0.6F,  0.8F,
                                                  0.9F,  1,    1.1F,  1.4F,  1.7F};

template <std::uint32_t Depth>
constexpr auto constant_rules = [] {
  std::array<input_rule, 43> rules{};
  for (std::uint32_t i = 0; i < rules.size(); ++i)
    rules[i] = {i / 2, i % 3, i == 5 ? 0 : Depth, 0.3F};
  return rules;
}();

template <std::uint32_t Depth>
constexpr encoder constant_encoder{22, constant_rules<Depth>, shared_thresholds};

}  // namespace

TEST_CASE("a loaded model answers raw values as the reference does") {
  constexpr std::size_t batches[] = {0, 1, 70, 513, 1100};
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    std::uint32_t const bits = std::array{1U, 3U, 6U, 9U}[seed % 4];
    owned_circuit const built = random_circuit(
        seed,
        {.max_inputs = seed % 3 == 0 ? 150U : 40U, .max_input_bits = bits, .max_address_bits = 8});
    circuit const c = built.view();
    // Sometimes codes pass the width of their inputs.
    owned_encoder const fitted =
        random_encoder(c.inputs, (1U << bits) - (seed % 7 == 0 ? 0 : 1), seed);
    require_model_agreement(cpu::loaded_model(c, fitted.view()), c, fitted.view(),
                            batches[seed % 5]);
  }
}

TEST_CASE("a baked model answers raw values as the reference does") {
  constexpr auto& bits = constant_circuit<sparse_circuit<1>>;
  require_model_agreement(cpu::baked_model<bits, constant_encoder<1>>{}, bits, constant_encoder<1>,
                          600);
  constexpr auto& codes = constant_circuit<sparse_circuit<5>>;
  require_model_agreement(cpu::baked_model<codes, constant_encoder<17>>{}, codes,
                          constant_encoder<17>, 600);
}

TEST_CASE("a model refuses parts of rows, and an encoder that is malformed or does not fit") {
  owned_circuit const built = sparse_circuit<5>();
  cpu::loaded_model const model(built.view(), constant_encoder<17>);
  std::vector<float> const values(44);
  std::vector<std::uint8_t> classes(2, 9);
  std::vector<std::int32_t> outputs(3);
  CHECK(model.predict(std::span(values).first(43), classes) == cpu::status::wrong_size);
  CHECK(model.predict(std::span(values).first(22), classes) == cpu::status::wrong_size);
  CHECK(model.predict_one(values) == cpu::no_class);
  CHECK(model.evaluate_one(std::span(values).first(21), outputs) == cpu::status::wrong_size);

  encoder const whole = constant_encoder<17>;
  auto falling = shared_thresholds;
  falling[18] = 0;
  auto with_nan = shared_thresholds;
  with_nan[0] = std::numeric_limits<float>::quiet_NaN();
  auto nan_fill = constant_rules<17>;
  nan_fill[42].fill = with_nan[0];
  for (encoder const& e :
       {encoder{}, encoder{21, whole.inputs, whole.thresholds},
        encoder{22, whole.inputs, whole.thresholds.first(18)}, encoder{22, whole.inputs, falling},
        encoder{22, whole.inputs, with_nan}, encoder{22, nan_fill, whole.thresholds}}) {
    cpu::loaded_model const unfit(built.view(), e);
    CHECK(unfit.predict(values, classes) == cpu::status::faulty_circuit);
    CHECK(unfit.predict_one(std::span(values).first(22)) == cpu::no_class);
  }
  CHECK(classes == std::vector<std::uint8_t>{9, 9});
}

}  // namespace hardwire::testing
