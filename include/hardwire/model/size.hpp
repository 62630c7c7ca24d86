#pragma once

#include <hardwire/model/family.hpp>
#include <hardwire/model/topology.hpp>

#include <cstdint>

namespace hardwire {

/// The numbers that training sets, before they become tables: every neuron's, or an entry of every
/// filter for each class. Pruned ones count; wiring, hashes, the encoder and a decoder do not.
constexpr std::uint64_t trained_parameters(topology const& t) {
  return detail::with_family(t, [](auto family) { return family.trained_parameters(); });
}

}  // namespace hardwire
