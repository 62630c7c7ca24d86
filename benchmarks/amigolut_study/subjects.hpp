#pragma once

#include "../../examples/models/hgcal_amigolut_logicnet_s.hpp"
#include "../../examples/models/jsc_logicnet_s.hpp"
#include "../../examples/models/mnist_logicnet_xs.hpp"

#include <hardwire/model/regression.hpp>
#include <hardwire/model/types.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// The networks that the study makes ensembles of.
namespace study {

using method = hw::ensemble_method;
using scheme = hw::quantiser_scheme;

/// One kind of member.
struct subject {
  std::string_view name;
  std::uint32_t most_members = 1;
  std::array<hw::topology, 3> by_scheme;
};

/// `Bits` is what a member takes of each feature. The unique scheme's members quantise the input
/// themselves, so they get a code of `FineBits` in place of AmigoLUT's six.
template <std::uint32_t Features, std::uint32_t Bits, std::uint32_t FineBits, class Member,
          template <class, class> class Task = hw::classifier>
constexpr subject subject_of(std::string_view name, std::uint32_t most_members) {
  using own_bits = hw::input_bits<Bits>;
  using amigolut = Task<hw::quantised<Features, 6>, hw::ensemble<1, Member, own_bits>>;
  using unique = Task<hw::quantised<Features, FineBits>,
                      hw::ensemble<1, Member, own_bits, hw::unique_quantisers>>;
  using shared =
      Task<hw::quantised<Features, Bits>, hw::ensemble<1, Member, hw::shared_quantisers>>;
  return {name, most_members, {amigolut::topology, unique::topology, shared::topology}};
}

template <class Input, class Network>
Network network_of(hw::classifier<Input, Network> const&);

template <std::uint32_t FanIn, std::uint32_t Bits, class Neuron, std::uint32_t... Neurons>
using even_network = hw::network<hw::layer<hw::shape{Neurons, FanIn, Bits}, Neuron>...>;

template <std::uint32_t Neurons, std::uint32_t Bits = 1>
using mnist_l_layer = hw::layer<hw::shape{.neurons = Neurons, .fan_in = 12, .bits = Bits}>;

/// In each list the first is the small member that methods and schemes are compared on.
inline constexpr std::array mnist_subjects{
    subject_of<784, 1, 8, decltype(network_of(mnist_logicnet_xs{}))>("LogicNet-XS", 16),
    subject_of<784, 1, 8,
               hw::network<mnist_l_layer<1024>, mnist_l_layer<1024>, mnist_l_layer<1024>,
                           mnist_l_layer<1024>, mnist_l_layer<1024>, mnist_l_layer<128>,
                           mnist_l_layer<10, 4>>>("LogicNet-L", 2)};

// Nine bits are all the levels that the 720 training rows of a fold can tell apart.
inline constexpr std::array jet_subjects{
    subject_of<16, 2, 9, decltype(network_of(jsc_logicnet_s{}))>("LogicNet-S", 32),
    subject_of<16, 3, 9, even_network<4, 3, hw::logicnet, 64, 32, 32, 32, 5>>("LogicNet-M", 4),
    subject_of<16, 2, 9, even_network<3, 2, hw::polylut<3>, 64, 5>>("PolyLUT-XS", 8),
    subject_of<16, 2, 9, even_network<3, 2, hw::neuralut<16>, 64, 5>>("NeuraLUT-XS", 4)};

template <class Input, class Network>
using hgcal_autoencoder =
    hw::autoencoder<hw::quantised<Input::features, Input::bits, hw::row_scaling::power_of_two_sum>,
                    Network>;

inline constexpr std::array hgcal_subjects{
    subject_of<48, 4, 8, hgcal_logicnet_s_member, hgcal_autoencoder>("LogicNet-S", 8)};

struct configuration {
  subject const* member = nullptr;
  study::method method = method::averaging;
  study::scheme scheme = scheme::amigolut;
  std::uint32_t members = 1;

  hw::topology topology() const {
    hw::topology t = member->by_scheme[static_cast<std::size_t>(scheme)];
    t.ensemble.method = method;
    t.ensemble.members = members;
    return t;
  }
};

constexpr std::string_view name_of(method m) {
  constexpr std::array names{"single", "averaging", "bagging", "AdaBoost"};
  return names[static_cast<std::size_t>(m)];
}

constexpr std::string_view name_of(scheme s) {
  constexpr std::array names{"AmigoLUT", "unique", "shared"};
  return names[static_cast<std::size_t>(s)];
}

}  // namespace study
