#include <hardwire/model/assemble.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/model/freeze.hpp>
#include <hardwire/model/kanele.hpp>
#include <hardwire/model/weightless.hpp>

namespace hw = hardwire;

template <hw::shape... Shapes>
using model = hw::classifier<hw::quantised<16, 2>, hw::network<hw::layer<Shapes>...>>;

template <std::uint32_t FanIn, class Neuron>
using one_layer =
    hw::classifier<hw::quantised<16, 2>, hw::network<hw::layer<hw::shape{5, FanIn, 2}, Neuron>>>;

#if defined(CASE_fan_in)
static_assert(hw::latency<model<hw::shape{8, 3, 2}, hw::shape{5, 9, 2}>> > 0);
#elif defined(CASE_address)
static_assert(hw::lut_bound<model<hw::shape{8, 12, 2}, hw::shape{5, 3, 2}>> > 0);
#elif defined(CASE_no_classes)
struct derived : model<hw::shape{8, 3, 2}, hw::shape{0, 3, 2}> {};
#elif defined(CASE_no_bits)
struct derived : model<hw::shape{.neurons = 8, .fan_in = 3}, hw::shape{5, 3, 2}> {};
#elif defined(CASE_no_layers)
struct derived : model<> {};
#elif defined(CASE_member_layer)
using member =
    hw::network<hw::layer<hw::shape{8, 3, 2}, hw::polylut_add<2>>, hw::layer<hw::shape{5, 9, 2}>>;
struct derived : hw::classifier<hw::quantised<16, 6>, hw::amigolut<4, member>> {};
#elif defined(CASE_too_large)
using member = hw::network<hw::layer<hw::shape{50, 5, 4}>, hw::layer<hw::shape{10, 5, 4}>>;
struct derived
    : hw::classifier<hw::quantised<784, 6>, hw::amigolut<128, member, hw::input_bits<4>>> {};
#elif defined(CASE_no_members)
struct derived : hw::classifier<hw::quantised<16, 6>,
                                hw::amigolut<0, hw::network<hw::layer<hw::shape{5, 3, 2}>>>> {};
#elif defined(CASE_sub_neurons)
struct derived : hw::classifier<hw::quantised<16, 1>,
                                hw::network<hw::layer<hw::shape{5, 9, 2}, hw::polylut_add<2>>>> {};
#elif defined(CASE_one_sub_neuron)
struct derived : one_layer<2, hw::polylut_add<2, 1>> {};
#elif defined(CASE_degree)
struct derived : one_layer<3, hw::polylut<0>> {};
#elif defined(CASE_monomials)
struct derived : one_layer<8, hw::polylut<8>> {};
#elif defined(CASE_width)
struct derived : one_layer<3, hw::neuralut<65>> {};
#elif defined(CASE_depth)
struct derived : one_layer<3, hw::neuralut<8, 9, 0>> {};
#elif defined(CASE_skip)
struct derived : one_layer<3, hw::neuralut<8, 4, 3>> {};
#elif defined(CASE_filter_entries)
struct derived : hw::classifier<hw::thermometer<16, 3>,
                                hw::uleen<5, hw::filter{8, 64, 2}, hw::filter{8, 100, 2}>> {};
#elif defined(CASE_no_thermometer)
struct derived : hw::classifier<hw::quantised<16, 2>, hw::wisard<5, 8>> {};
#elif defined(CASE_leaves)
struct derived : hw::classifier<hw::quantised<16, 2>,
                                hw::network<hw::assemble<hw::assembly{30, 5, 1, 2, 3, 3}>>> {};
#elif defined(CASE_node_bits)
struct derived : hw::classifier<hw::quantised<16, 2>,
                                hw::kanele<hw::splines{5}, hw::nodes{8, 4}, hw::nodes{5, 13}>> {};
#elif defined(CASE_other_weights)
constexpr hw::weights other{.fingerprint = fingerprint(model<hw::shape{5, 3, 3}>::topology)};
constexpr auto& core = hw::freeze<model<hw::shape{5, 3, 2}>, other>;
#endif
