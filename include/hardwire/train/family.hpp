#pragma once

#include <hardwire/data/fit_encoder.hpp>
#include <hardwire/data/fit_thermometer.hpp>
#include <hardwire/model/family.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/train/dwn.hpp>
#include <hardwire/train/kanele.hpp>
#include <hardwire/train/members.hpp>
#include <hardwire/train/prepare_fit.hpp>
#include <hardwire/train/targets.hpp>
#include <hardwire/train/tree_encoder.hpp>
#include <hardwire/train/tree_fit.hpp>
#include <hardwire/train/weightless.hpp>

#include <optional>

// How each family fits the encoder that it trains with, and then its network to the coded rows.
namespace hardwire::train::detail {

using hardwire::detail::dwn_family;
using hardwire::detail::kanele_family;
using hardwire::detail::neuron_family;
using hardwire::detail::tree_family;
using hardwire::detail::weightless_family;
using hardwire::detail::with_family;

/// The encoder that the circuit reads, where that is not the one that the family trains with.
std::optional<owned_encoder> circuit_encoder(auto /*family*/, owned_encoder const& /*training*/) {
  return {};
}

inline owned_encoder encoder_for(neuron_family family, recipe const& /*how*/,
                                 subset const& training) {
  topology const& t = family.t;
  if (t.rebuilds_shares()) return share_encoder(t.features, t.feature_bits, t.scaling);
  return fit_encoder(training.data, training.rows, t.feature_bits, t.scaling);
}

inline trained_network train_family(neuron_family /*family*/, training_job const& job,
                                    saved_model& /*model*/) {
  return train_members(job);
}

inline owned_encoder encoder_for(kanele_family family, recipe const& how, subset const& training) {
  return encoder_for(neuron_family{family.t}, how, training);
}

inline trained_network train_family(kanele_family /*family*/, training_job const& job,
                                    saved_model& /*model*/) {
  return train_kanele(job);
}

inline owned_encoder encoder_for(weightless_family family, recipe const& how,
                                 subset const& training) {
  weightless_spec const& spec = family.t.weightless;
  return fit_thermometer(
      training.data, training.rows,
      {spec.thresholds, spec.spacing, how.image_width != 0, how.moves_idle_thresholds});
}

inline trained_network train_family(weightless_family /*family*/, training_job const& job,
                                    saved_model& /*model*/) {
  return train_weightless(job);
}

inline owned_encoder encoder_for(dwn_family family, recipe const& how, subset const& training) {
  dwn_spec const& spec = family.t.dwn;
  return fit_thermometer(
      training.data, training.rows,
      {spec.thresholds, spec.spacing, how.image_width != 0, how.moves_idle_thresholds});
}

/// It trains on a code a feature, in a small part of the memory that the circuit's inputs take.
inline std::optional<owned_encoder> circuit_encoder(dwn_family family,
                                                    owned_encoder const& training) {
  return bit_by_bit(training, family.t.dwn.thresholds);
}

inline trained_network train_family(dwn_family /*family*/, training_job const& job,
                                    saved_model& /*model*/) {
  return train_dwn(job);
}

inline owned_encoder encoder_for(tree_family family, recipe const& how, subset const& training) {
  return fit_angles(training.data, training.rows, family.t.feature_bits, how.angles,
                    how.arc == 0 ? default_arc(family.t) : how.arc);
}

inline trained_network train_family(tree_family /*family*/, training_job const& job,
                                    saved_model& model) {
  return train_tree(job, model);
}

}  // namespace hardwire::train::detail
