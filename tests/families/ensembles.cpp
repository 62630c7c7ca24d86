#include <hardwire/model/assemble.hpp>

#include "families/journey.hpp"

#include <boost/hana/cartesian_product.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/type.hpp>
#include <boost/hana/unpack.hpp>

#include <vector>

namespace hardwire::testing {
namespace {

namespace hana = boost::hana;

template <class Neuron, class Method, class Scheme>
using tiny_ensemble =
    classifier<quantised<6, std::same_as<Scheme, shared_quantisers> ? 2 : 4>,
               ensemble<5,
                        network<layer<shape{.neurons = 4, .fan_in = 2, .bits = 2}, Neuron>,
                                layer<shape{.neurons = 3, .fan_in = 2, .bits = 2}, Neuron>>,
                        Method, Scheme>>;

using tiny_trees = network<assemble<assembly{12, 6, 1, 2, 3, 2}, neuralut<4, 2, 2>>,
                           assemble<assembly{12, 3, 2, 2, 2, 4}, neuralut<4, 2, 2>>>;

std::vector<topology> every_combination() {
  std::vector<topology> all;
  hana::for_each(hana::cartesian_product(hana::make_tuple(
                     hana::tuple_t<logicnet, polylut<2>, polylut_add<2>, neuralut<4>>,
                     hana::tuple_t<averaging, bagging, adaboost>,
                     hana::tuple_t<amigolut_quantisers, unique_quantisers, shared_quantisers>)),
                 [&](auto choice) {
                   all.push_back(decltype(hana::unpack(
                       choice, hana::template_<tiny_ensemble>))::type::topology);
                 });
  return all;
}

/// Untrained weights, since a test cannot train while it compiles.
template <model_type Model>
struct drawn_weights {
  static constexpr topology t = Model::topology;
  std::uint32_t wiring[1024] = {};
  std::int32_t parameters[8192] = {};
  std::size_t pins = 0;
  std::size_t count = 0;

  constexpr drawn_weights() {
    generator random{7};
    for (std::uint32_t m = 0; m < t.ensemble.members; ++m) {
      for (layer_spec const& l : t.layers) {
        for (std::uint32_t i = 0; i < l.neurons * l.fan_in; ++i)
          wiring[pins++] = l.reads_in_order() ? i : random.below(l.inputs);
        for (std::size_t i = 0; i < l.neurons * parameter_count(l); ++i)
          parameters[count++] = static_cast<std::int32_t>(random.below(90'000)) - 30'000;
      }
    }
    for (std::uint32_t m = 0; t.ensemble.is_weighted() && m < t.ensemble.members; ++m)
      parameters[count++] = static_cast<std::int32_t>(random.below(max_member_weight + 1));
  }
};

template <model_type Model>
constexpr drawn_weights<Model> drawn_arrays;
template <model_type Model>
constexpr weights drawn{fingerprint(Model::topology),
                        {drawn_arrays<Model>.wiring, drawn_arrays<Model>.pins},
                        {drawn_arrays<Model>.parameters, drawn_arrays<Model>.count}};

template <model_type Model>
void check_drawn() {
  check_frozen_and_baked<Model, drawn<Model>>();
}

}  // namespace

TEST_CASE("every neuron, method and scheme learns, and its core equals the CPU") {
  dataset const data = blobs(400, 6, 3, 1);
  design cores;
  for (topology const& t : every_combination()) {
    CAPTURE(t.layers[1].neuron.kind, t.layers.size(), t.ensemble.method, t.ensemble.scheme);
    check_learns_and_agrees(t, {.epochs = 25, .batch = 128, .validation = 0.25F}, data, data,
                            cores);
  }
  cores.check_in_icarus();
}

TEST_CASE("every neuron, method and scheme is frozen by the compiler and baked") {
  check_drawn<tiny_ensemble<logicnet, adaboost, amigolut_quantisers>>();
  check_drawn<tiny_ensemble<polylut<2>, bagging, unique_quantisers>>();
  check_drawn<tiny_ensemble<polylut_add<2>, averaging, shared_quantisers>>();
  check_drawn<tiny_ensemble<neuralut<4>, averaging, amigolut_quantisers>>();
}

TEST_CASE("trees of tables learn, alone or in an ensemble, and only their leaves are rewired") {
  using alone = classifier<quantised<6, 3>, tiny_trees>;
  STATIC_REQUIRE(latency<alone> == 2 + 3 + 1);
  STATIC_REQUIRE(table_bits<alone> == 12 * 8 * 3 + 6 * 64 * 2 + (12 + 6) * 16 * 2 + 3 * 16 * 4);
  check_drawn<alone>();
  design cores;
  for (topology const& t :
       {alone::topology, classifier<quantised<6, 3>, amigolut<2, tiny_trees>>::topology}) {
    auto const fitted = check_learns_and_agrees(t, {.epochs = 60, .batch = 128, .candidates = 4},
                                                blobs(400, 6, 3, 1), blobs(300, 6, 3, 2), cores);
    std::span<std::uint32_t const> wiring = fitted.weights.wiring;
    for (layer_spec const& l : t.layers) {
      std::size_t const pins = std::size_t{l.neurons} * l.fan_in;
      if (l.role == layer_role::branches)
        CHECK(std::ranges::equal(wiring.first(pins), in_order(pins)));
      wiring = wiring.subspan(pins);
    }
  }
  cores.check_in_icarus();
}

}  // namespace hardwire::testing
