#pragma once

#include "higgs_events.hpp"

#include <hardwire/model/preparation.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/tree.hpp>

namespace hw = hardwire;

/// A tree tensor network of the size that Borella et al. give their LHCb jets: 16 features, bond 8.
/// It reads the momenta, b-tags and masses, and no directions.
struct higgs_ttn : hw::classifier<hw::feature_map<16>, hw::tensor_network<hw::tree{.bond = 8}>> {
  static constexpr hw::recipe recipe{.angles = hw::spacing::gaussian, .arc = 0.5F};
  static constexpr hw::preparation preparation{
      .label = higgs_preparation.label,
      .drop =
          "lepton_eta,lepton_phi,missing_energy_phi,jet_1_eta,jet_1_phi,jet_2_eta,jet_2_phi,"
          "jet_3_eta,jet_3_phi,jet_4_eta,jet_4_phi,m_lv",
      .deduplicate = higgs_preparation.deduplicate,
      .test_share = higgs_preparation.test_share};
};
