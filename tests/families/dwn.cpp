#include <hardwire/model/dwn.hpp>

#include "families/journey.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace dwn_test {
namespace {

using namespace hardwire;
using namespace hardwire::testing;

template <tables... Layers>
using on_blobs = classifier<thermometer<6, 5, spacing::quantile>, dwn<3, Layers...>>;

using uneven = on_blobs<tables{30}, tables{20}>;
using published = on_blobs<tables{40, 4}, tables{30, 2, false}>;
using reduced = on_blobs<tables{30}, tables{12}, tables{3}>;
using threaded = on_blobs<tables{150}, tables{60}>;

constexpr recipe quick{.epochs = 60, .sharpness = 2};

/// Two tables and two classes. Class 0 scores a AND b, and class 1 scores a XOR b.
using tiny = classifier<thermometer<1, 3>, dwn<2, tables{2, 2}>>;
constexpr std::uint32_t tiny_wiring[] = {0, 2, 2, 0};
constexpr std::int32_t tiny_entries[] = {0b1000, 0, 0b0110, 0};
constexpr weights tiny_weights{fingerprint(tiny::topology), tiny_wiring, tiny_entries};

TEST_CASE("DWNs learn, and agree with the CPU and their cores") {
  dataset const data = blobs(400, 6, 3, 1);
  dataset const scored = blobs(400, 6, 3, 2);
  design cores;
  auto const fitted = check_learns_and_agrees(uneven::topology, quick, data, scored, cores);
  CHECK(in_bits(fitted.model.core.view()) == input_width<uneven>);
  CHECK(out_bits(fitted.model.core.view()) == output_width<uneven>);
  CHECK(latency_of(fitted.model.core.view()) == latency<uneven>);
  CHECK(fitted.weights.wiring.size() == 6 * (30 + 20));
  check_learns_and_agrees(
      published::topology,
      {.epochs = 60, .sharpness = 2, .smoothing = 0.25F, .spectral_decay = 0.01F}, data, scored,
      cores);
  check_learns_and_agrees(reduced::topology, quick, data, scored, cores);
  cores.check_in_icarus();
}

TEST_CASE("the compiler freezes a DWN from its entries") {
  check_frozen_and_baked<tiny, tiny_weights>();
  constexpr auto& core = freeze<tiny, tiny_weights>;
  STATIC_REQUIRE(reference::predict(core, std::array{1, 1, 0}) == 1);
  STATIC_REQUIRE(reference::predict(core, std::array{1, 1, 1}) == 0);
}

TEST_CASE("a pin's slope is the extended finite difference, summed as the paper's code sums it") {
  generator random{1};
  float entries[64];
  for (float& entry : entries) entry = 2 * random.unit() - 1;
  for (std::uint32_t fan_in = 1; fan_in <= 6; ++fan_in)
    for (std::uint32_t pin = 0; pin < fan_in; ++pin) {
      auto const slope = train::pin_slopes(entries, fan_in, 0.25F).of(pin);
      for (std::uint32_t a = 0; a < 1U << fan_in; ++a) {
        double sum = 0;
        for (std::uint32_t other = 0; other < 1U << fan_in; ++other)
          sum += ((other >> pin & 1) != 0 ? 1.0 : -1.0) * entries[other] *
                 std::pow(1 / 3.0, std::popcount((a ^ other) & ~(1U << pin)));
        float const own =
            train::hn::GetLane(slope.at(train::hn::Set(train::simd::ints{}, static_cast<int>(a))));
        REQUIRE(std::abs(own - 0.5 * std::pow(0.75, fan_in - 1) * sum) < 1e-5);
      }
    }
}

TEST_CASE("learned wiring finds the two features that matter among many") {
  using needle = classifier<thermometer<200, 1, spacing::linear>, dwn<2, tables{2}>>;
  dataset data{.columns = 200, .class_names = {"no", "yes"}};
  generator random{1};
  for (std::size_t row = 0; row < 2000; ++row) {
    for (std::size_t f = 0; f < 200; ++f)
      data.values.push_back(static_cast<float>(random.below(2)));
    data.labels.push_back(data.row(row)[17] + data.row(row)[123] == 2 ? 1 : 0);
  }
  auto const fitted =
      train::fit(needle::topology, data, {.recipe = {.epochs = 200, .sharpness = 2}});
  // Twelve pins that were wired at random would read both once in 300 times.
  CHECK(std::ranges::count(fitted.weights.wiring, 17U) > 0);
  CHECK(std::ranges::count(fitted.weights.wiring, 123U) > 0);
}

TEST_CASE("a DWN is the same at any thread count, resumed or not, and scores as its circuit") {
  dataset const data = blobs(400, 6, 3, 1);
  recipe const how{.epochs = 20, .image_width = 3};
  std::vector<train::checkpoint> saved;
  auto const whole = train::fit(threaded::topology, data, {.recipe = how, .threads = 1},
                                {.on_checkpoint = [&](auto const& c) { saved.push_back(c); }});
  CHECK(nlohmann::json::parse(whole.model.training)["recipe"]["sharpness"] > 0);
  auto const resumed =
      train::fit(threaded::topology, data, {.recipe = how, .resume_from = saved[5]});
  CHECK(resumed.weights == whole.weights);

  auto const thermometer = fit_thermometer(data, all_rows(data), {5, spacing::quantile});
  coded_rows const rows = encode_rows(thermometer.view(), data, all_rows(data));
  auto const bits = train::detail::bit_by_bit(thermometer, 5);
  check_same_scores(
      threaded::topology,
      train::detail::train_dwn({threaded::topology, {rows, {}, rows}, quick, generator{1}}),
      encode_rows(bits.view(), data, all_rows(data)));
}

}  // namespace
}  // namespace dwn_test
