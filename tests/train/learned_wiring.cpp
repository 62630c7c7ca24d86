#include "support/catch.hpp"

#include <hardwire/circuit/reference.hpp>
#include <hardwire/model/regression.hpp>
#include <hardwire/train/members.hpp>

#include <set>
#include <vector>

namespace hardwire::testing {
namespace {

template <class Neuron>
using few_pins = network<layer<shape{.neurons = 6, .fan_in = 3, .bits = 2}, Neuron>,
                         layer<shape{.neurons = 2, .fan_in = 3, .bits = 3}, Neuron>>;
using haystack_input = quantised<200, 2>;
template <class Network>
constexpr topology needle_finder = classifier<haystack_input, Network>::topology;

/// The class, and the two values to regress, follow from three of 200 random inputs.
coded_rows haystack(std::size_t count, std::uint64_t seed) {
  generator random{seed};
  coded_rows rows{.inputs = 200};
  for (std::size_t r = 0; r < count; ++r) {
    for (std::size_t i = 0; i < rows.inputs; ++i)
      rows.codes.push_back(static_cast<std::uint16_t>(random.below(4)));
    auto const x = [&](std::size_t i) { return static_cast<float>(rows.codes[r * 200 + i]); };
    rows.labels.push_back(x(17) - x(101) + x(180) > 1.5F ? 1 : 0);
    rows.targets.insert(rows.targets.end(), {x(17) - x(101), x(180)});
  }
  return rows;
}

struct needle_search {
  topology shape;
  recipe how{.epochs = 40, .batch = 128, .input_noise = 0, .candidates = 16};
  train::detail::coded_parts rows{haystack(2048, 1), haystack(512, 2), haystack(512, 3)};

  train::detail::trained_network run(train::checkpoint const& from = {},
                                     train::callbacks const& tell = {}) const {
    return train::detail::train_members({shape, rows, how, generator{1}, from, tell});
  }

  /// Of the frozen circuit, by the reference evaluator.
  double accuracy(owned_weights const& learned, coded_rows const& on) const {
    owned_circuit const core = lower(shape, learned.view());
    std::vector<std::uint32_t> chosen(on.rows());
    for (std::size_t r = 0; r < on.rows(); ++r)
      chosen[r] = reference::predict(core.view(), on.row(r));
    return count_matches(chosen, on.labels).accuracy();
  }
};

void check_pins(topology const& t, std::span<std::uint32_t const> wiring) {
  while (!wiring.empty()) {
    for (layer_spec const& l : t.layers) {
      for (std::uint32_t n = 0; n < l.neurons; ++n, wiring = wiring.subspan(l.fan_in)) {
        std::set const read(wiring.begin(), wiring.begin() + l.fan_in);
        REQUIRE(read.size() == l.fan_in);
        REQUIRE(*read.rbegin() < l.inputs);
        for (std::uint32_t pin = 0; l.reads_in_order() && pin < l.fan_in; ++pin)
          REQUIRE(wiring[pin] == n * l.fan_in + pin);
      }
    }
  }
}

}  // namespace

TEST_CASE("learned wiring finds the inputs that matter, for every family and ensemble") {
  needle_search search{GENERATE(
      as<topology>{}, needle_finder<few_pins<logicnet>>, needle_finder<few_pins<polylut<2>>>,
      needle_finder<few_pins<polylut_add<2>>>, needle_finder<few_pins<neuralut<4>>>,
      needle_finder<ensemble<2, few_pins<logicnet>, averaging, amigolut_quantisers>>,
      needle_finder<ensemble<2, few_pins<logicnet>, bagging, unique_quantisers>>,
      needle_finder<ensemble<2, few_pins<logicnet>, adaboost, shared_quantisers>>)};
  CAPTURE(search.shape.layers.back().neuron.kind, search.shape.ensemble.method);
  owned_weights const learned = search.run().weights;
  check_pins(search.shape, learned.wiring);
  CHECK(search.accuracy(learned, search.rows.test) > 0.95);
  search.how.candidates = 0;
  CHECK(search.accuracy(search.run().weights, search.rows.test) < 0.85);
}

TEST_CASE("learned wiring serves a model with a decoder") {
  needle_search search{regressor<haystack_input, few_pins<logicnet>>::topology};
  float const learned = search.run().curves.validation_loss.back();
  search.how.candidates = 0;
  CHECK(learned < search.run().curves.validation_loss.back() / 4);
}

TEST_CASE("learned wiring is the same on any number of threads, and after an interruption") {
  // Large enough for threads, and an epoch of 6 steps ends within a round of 16.
  needle_search search{
      needle_finder<ensemble<4, few_pins<neuralut<4>>, averaging, amigolut_quantisers>>,
      {.epochs = 10, .batch = 384, .candidates = 4}};
  std::vector<train::checkpoint> kept;
  auto const whole = tbb::task_arena(1).execute([&] {
    return search.run({}, {.on_checkpoint = [&](auto const& state) { kept.push_back(state); }});
  });
  CHECK(search.run().weights == whole.weights);
  for (std::size_t const epoch : {1U, 4U, 8U, 10U})
    CHECK(search.run(kept[epoch - 1]).weights == whole.weights);

  std::get<std::vector<float>>(kept[0]["parameters"].values).back() = 1e6F;
  CHECK_THROWS_WITH(search.run(kept[0]), Catch::Contains("checkpoint's wiring"));
}

TEST_CASE("an early epoch is kept with the wiring that it had") {
  needle_search search{needle_finder<few_pins<logicnet>>, {.epochs = 40, .candidates = 16}};
  // All that training learns then does harm.
  for (std::uint32_t& label : search.rows.validation.labels) label = 1 - label;
  auto const trained = search.run();
  auto const& curve = trained.curves.validation_accuracy;
  REQUIRE(curve[trained.curves.chosen_epoch - 1] > curve.back() + 0.2);
  CHECK(search.accuracy(trained.weights, search.rows.validation) ==
        Approx(curve[trained.curves.chosen_epoch - 1]).margin(0.004));
}

TEST_CASE("splitting busy neurons gives every neuron a reader, and changes no output") {
  topology const t = GENERATE(as<topology>{}, needle_finder<few_pins<logicnet>>,
                              needle_finder<few_pins<polylut_add<2>>>);
  generator const random{4};
  train::stack net(t.layers, train::draw_wiring(t, std::vector<double>(200, 1), random));
  train::adamw optimiser(net.parameter_count());
  net.initialise(optimiser.parameters.data(), optimiser.decays.data(), random.fork(1));
  std::size_t const depth = t.layers.size() / 2;
  auto const first = static_cast<std::uint32_t>(net.layers()[depth - 1].first_neuron);
  for (std::size_t n = 0; n < net.layers()[depth].live.size(); ++n)
    for (std::uint32_t pin = 0; pin < 3; ++pin) net.connect(depth, n, pin, first + 1 + pin);

  train::input_tiles inputs(200);
  inputs.load(haystack(train::tile_rows, 1), in_order(train::tile_rows), 0);
  auto const sums = [&] {
    train::workspace<std::uint16_t> work(net.neurons());
    net.forward(optimiser.parameters.data(), inputs.codes.data(), work);
    std::vector<float> all;
    for (train::tile<float> const& sum : std::span(work.sums).subspan(net.first_output()))
      all.insert(all.end(), sum.rows, std::end(sum.rows));
    return all;
  };
  auto const before = sums();
  train::split_busy_neurons(net, optimiser, 0);
  CHECK(sums() == before);
  check_pins(t, net.wiring());
  auto const live = live_neurons(t.layers, net.wiring());
  CHECK(std::ranges::count(live.span(), false) == 0);
}

}  // namespace hardwire::testing
