#pragma once

#include "higgs_events.hpp"

#include <hardwire/model/dwn.hpp>
#include <hardwire/model/recipe.hpp>

namespace hw = hardwire;

/// A DWN for Higgs signal against background, within 1,000 LUTs. Trials settle its recipe.
struct higgs_lut_1000 : hw::classifier<hw::thermometer<higgs_features, 32, hw::spacing::quantile>,
                                       hw::dwn<2, hw::tables{475}, hw::tables{314}>> {
  static constexpr hw::preparation preparation = higgs_preparation;
};
