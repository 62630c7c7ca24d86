#include <hardwire/circuit/fault.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/model/freeze.hpp>
#include <hardwire/model/weightless.hpp>

#include "support/catch.hpp"
#include "support/random_circuit.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace hardwire::testing {
namespace {

/// `pruned` of every four filters are empty.
owned_weights random_filters(topology const& t, std::uint32_t pruned, generator random) {
  owned_weights w{fingerprint(t)};
  for (filter const& shape : t.weightless.submodels) {
    submodel_layout const layout = t.layout_of(shape);
    std::vector<std::uint32_t> order(layout.bits);
    std::iota(order.begin(), order.end(), 0U);
    random.shuffle(order);
    w.wiring.insert(w.wiring.end(), order.begin(), order.end());
    for (std::size_t i = 0; i < layout.table(0); ++i)
      w.parameters.push_back(static_cast<std::int32_t>(random.below(shape.entries)));
    for (std::size_t f = 0; f < layout.filters(); ++f) {
      std::uint64_t const classes = random.below(4) < pruned ? 0 : random.next() | random.next();
      for (std::size_t i = layout.table(f); i < layout.table(f + 1); ++i)
        w.parameters.push_back(
            static_cast<std::int32_t>((random.next() | random.next()) & classes & 0xffff));
    }
  }
  auto const most = static_cast<std::uint32_t>(detail::total_filters(t));
  for (std::uint32_t c = 0; c < t.outputs(); ++c)
    w.parameters.push_back(static_cast<std::int32_t>(c == 1 ? most : random.below(most)));
  return w;
}

/// As the papers describe inference, with no circuit.
std::vector<std::int32_t> filter_scores(topology const& t, weights w, std::uint8_t const* codes) {
  auto const biases = w.parameters.last(t.outputs());
  std::vector<std::int32_t> scores(biases.begin(), biases.end());
  std::uint32_t const steps = t.weightless.thresholds;
  for (filter const& shape : t.weightless.submodels) {
    submodel_layout const layout = t.layout_of(shape);
    for (std::size_t f = 0; f < layout.filters(); ++f) {
      for (std::uint32_t c = 0; c < t.outputs(); ++c) {
        bool hit = true;
        for (std::uint32_t h = 0; h < std::max(shape.hashes, 1U); ++h) {
          std::size_t address = 0;
          for (std::size_t i = 0; i < layout.inputs_of(f); ++i)
            if (std::uint32_t const bit = w.wiring[f * shape.inputs + i];
                codes[bit / steps] > bit % steps)
              address ^= shape.hashes == 0
                             ? std::size_t{1} << i
                             : static_cast<std::size_t>(w.parameters[h * shape.inputs + i]);
          hit = hit && (w.parameters[layout.table(f, c / 16) + address] >> c % 16 & 1) != 0;
        }
        scores[c] += hit ? 1 : 0;
      }
    }
    w.wiring = w.wiring.subspan(layout.bits);
    w.parameters = w.parameters.subspan(layout.parameter_count());
  }
  return scores;
}

}  // namespace

TEST_CASE("a weightless circuit counts its filters' hits, and keeps what its type promised") {
  topology const t = GENERATE(
      classifier<thermometer<7, 3>, wisard<3, 4>>::topology,
      classifier<thermometer<9, 40>, bthowen<20, filter{37, 16, 8}>>::topology,
      classifier<thermometer<90, 5>, uleen<2, filter{4, 2, 1}, filter{9, 128, 2}>>::topology);
  std::uint32_t const pruned = GENERATE(0U, 1U, 4U);
  owned_weights const w = random_filters(t, pruned, generator{pruned});
  owned_circuit const built = lower(t, w.view());
  circuit const c = built.view();
  REQUIRE_FALSE(find_fault(c));
  CHECK(latency_of(c) == latency_of(t));
  CHECK(out_bits(c) == t.outputs() * output_bits_of(t) + index_bits(t.outputs()));
  CHECK(cost_of(c).lut_bound <= cost_of(t).lut_bound);
  CHECK((cost_of(c).tables == 0) == (pruned == 4));

  auto const codes = random_codes(c, 40, 1);
  auto const outputs = reference_outputs(c, codes);
  for (std::size_t r = 0; r < 40; ++r) {
    auto const first = outputs.begin() + static_cast<std::ptrdiff_t>(r * c.outputs.size());
    REQUIRE(std::vector(first, first + t.outputs()) ==
            filter_scores(t, w.view(), &codes[r * c.inputs]));
  }
}

TEST_CASE("the compiler freezes a weightless network") {
  using model = classifier<thermometer<1, 2>, bloom_wisard<2, filter{2, 2, 1}>>;
  // The hash is the first threshold's bit. Class 0 has entry 0, and class 1 entry 1.
  static constexpr std::uint32_t wiring[] = {0, 1};
  static constexpr std::int32_t parameters[] = {1, 0, 0b01, 0b10, 0, 0};
  static constexpr weights w{fingerprint(model::topology), wiring, parameters};
  STATIC_REQUIRE(reference::predict(freeze<model, w>, std::array{0}) == 0);
  STATIC_REQUIRE(reference::predict(freeze<model, w>, std::array{2}) == 1);
  STATIC_REQUIRE(latency<model> == 5);
}

}  // namespace hardwire::testing
