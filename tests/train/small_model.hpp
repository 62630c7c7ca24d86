#pragma once

#include <hardwire/circuit/reference.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/model/types.hpp>

namespace hardwire::testing {

struct small_model
    : classifier<quantised<9, 2>, network<layer<shape{.neurons = 15, .fan_in = 3, .bits = 2}>,
                                          layer<shape{.neurons = 3, .fan_in = 4, .bits = 4}>>> {
  static constexpr hardwire::recipe recipe{.epochs = 30, .batch = 128};
};

struct interruption {};

/// By the reference evaluator.
inline double accuracy_of(saved_model const& model, dataset const& data) {
  coded_rows const rows = encode_rows(model.encoder.view(), data, all_rows(data));
  std::vector<std::uint32_t> chosen(rows.rows());
  for (std::size_t r = 0; r < rows.rows(); ++r)
    chosen[r] = reference::predict(model.core.view(), rows.row(r));
  return count_matches(chosen, rows.labels).accuracy();
}

}  // namespace hardwire::testing
