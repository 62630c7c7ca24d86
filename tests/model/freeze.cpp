#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/model/freeze.hpp>

#include "support/catch.hpp"
#include "support/random_circuit.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace hardwire::testing {
namespace {

using small =
    classifier<quantised<6, 3>, network<layer<shape{.neurons = 9, .fan_in = 3, .bits = 2}>,
                                        layer<shape{.neurons = 3, .fan_in = 2, .bits = 4}>>>;

struct small_arrays {
  std::array<std::uint32_t, 9 * 3 + 3 * 2> wiring{};
  std::array<std::int32_t, 9 * 4 + 3 * 3> parameters{};

  constexpr small_arrays(std::uint64_t seed, std::uint32_t spread) {
    generator random{seed};
    for (auto& source : wiring) source = random.below(6);
    for (auto& p : parameters) p = static_cast<std::int32_t>(random.below(spread) - spread / 2);
  }
  constexpr weights view() const { return {fingerprint(small::topology), wiring, parameters}; }
};

constexpr small_arrays fixed_arrays(1, 200'000);
constexpr weights fixed_weights = fixed_arrays.view();
constexpr frozen_weights fixed_tables{fixed_weights.fingerprint, freeze<small, fixed_weights>};

/// The network neuron by neuron, with no tables.
std::vector<std::int32_t> scores_of(weights const& w, std::vector<std::int32_t> values) {
  auto source = w.wiring.begin();
  auto parameter = w.parameters.begin();
  for (layer_spec const& l : small::layers) {
    std::vector<std::int32_t> next;
    for (std::uint32_t n = 0; n < l.neurons; ++n) {
      double sum = *parameter++;
      for (std::uint32_t i = 0; i < l.fan_in; ++i)
        sum += static_cast<double>(*parameter++) * values[*source++];
      next.push_back(static_cast<std::int32_t>(std::clamp(sum / 65536, 0.0, (1 << l.bits) - 1.0)));
    }
    values = next;
  }
  return values;
}

}  // namespace

TEST_CASE("a type's widths, latency and cost are constants") {
  STATIC_REQUIRE(input_width<small> == 18);
  STATIC_REQUIRE(output_width<small> == 3 * 4 + 2);
  STATIC_REQUIRE(latency<small> == 3);
  STATIC_REQUIRE(table_bits<small> == 6 * 512 * 2 + 3 * 16 * 4);
  STATIC_REQUIRE(lut_bound<small> == 6 * 2 * 11 + 3 * 4 + 2 * 10);
}

TEST_CASE("the frozen circuit keeps what its type promised") {
  constexpr auto& core = freeze<small, fixed_weights>;
  STATIC_REQUIRE(!find_fault(core));
  STATIC_REQUIRE(in_bits(core) == input_width<small>);
  STATIC_REQUIRE(out_bits(core) == output_width<small>);
  STATIC_REQUIRE(latency_of(core) == latency<small>);
  STATIC_REQUIRE(cost_of(core).lut_bound <= lut_bound<small>);
  // Nothing reads the first layer's last three neurons.
  STATIC_REQUIRE(core.stages[0].field_count <= 6);
}

TEST_CASE("freezing gives one circuit at compile time, at run time and from stored tables") {
  owned_circuit const built = lower(small::topology, fixed_arrays.view());
  CHECK(built.view() == freeze<small, fixed_weights>);
  CHECK(built.view() == freeze<small, fixed_tables>);
}

TEST_CASE("tables equal the neurons that they replace, even for extreme weights") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    small_arrays const arrays(seed, seed % 4 == 0 ? ~0U : 300'000);
    owned_circuit const built = lower(small::topology, arrays.view());
    auto const codes = random_codes(built.view(), 50, seed);
    auto const outputs = reference_outputs(built.view(), codes);
    for (std::ptrdiff_t r = 0; r < 50; ++r) {
      auto expected = scores_of(arrays.view(), {codes.begin() + 6 * r, codes.begin() + 6 * r + 6});
      expected.push_back(
          static_cast<std::int32_t>(std::ranges::max_element(expected) - expected.begin()));
      REQUIRE(std::vector(outputs.begin() + 4 * r, outputs.begin() + 4 * r + 4) == expected);
    }
  }
}

}  // namespace hardwire::testing
