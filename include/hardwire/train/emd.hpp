#pragma once

#include <hardwire/data/emd.hpp>
#include <hardwire/train/assess.hpp>

#include <fmt/core.h>

#include <span>
#include <utility>

namespace hardwire::train {

/// Has an autoencoder also scored by the mean earth mover's distance, as `errors.distance`. That
/// changes nothing in the model.
inline fit_params with_emd(topology const& t, fit_params params, earth_mover mover) {
  if (t.task != task::autoencode)
    throw error("only an autoencoder is scored by the earth mover's distance; give no positions");
  if (mover.cells() != t.features)
    throw error(fmt::format("there are positions for {} cells, but the model rebuilds {}",
                            mover.cells(), t.features));
  params.mean_distance = [own = std::move(mover)](std::span<float const> truth,
                                                  std::span<float const> predicted) {
    return mean_emd(own, truth, predicted);
  };
  return params;
}

/// Fits an autoencoder on `data`. Its mean distance on `test` is `total.errors.distance`.
inline assessed assess_emd(topology const& t, dataset const& data, dataset const& test,
                           earth_mover const& mover, fit_params const& params = {},
                           callbacks const& tell = {}) {
  return assess(t, data, test, with_emd(t, params, mover), tell);
}

}  // namespace hardwire::train
