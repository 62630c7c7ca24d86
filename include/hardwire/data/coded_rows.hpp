#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/data/dataset.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire {

/// Labelled rows as a circuit's input codes.
struct coded_rows {
  std::size_t inputs = 0;
  std::vector<std::uint16_t> codes;  ///< Row-major.
  std::vector<std::uint32_t> labels;
  std::vector<float> targets;   ///< Row-major; empty where the labels are what is learnt.
  std::vector<double> weights;  ///< One a row; empty where all count alike.

  std::size_t rows() const { return labels.size(); }
  std::span<std::uint16_t const> row(std::size_t index) const {
    return {codes.data() + index * inputs, inputs};
  }
};

/// Rows without labels get class 0. Text columns must be numbered as the encoder's model has them:
/// see `with_categories`.
inline coded_rows encode_rows(encoder const& e, dataset const& data,
                              std::span<std::uint32_t const> rows) {
  coded_rows coded{.inputs = e.inputs.size()};
  coded.codes.resize(rows.size() * coded.inputs);
  coded.labels.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    reference::encode(e, data.row(rows[i]),
                      std::span(coded.codes).subspan(i * coded.inputs, coded.inputs));
    if (!data.labels.empty()) coded.labels[i] = data.labels[rows[i]];
    if (!data.weights.empty()) coded.weights.push_back(data.weights[rows[i]]);
  }
  return coded;
}

}  // namespace hardwire
