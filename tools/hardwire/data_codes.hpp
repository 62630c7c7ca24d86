#pragma once

#include "predict_rows.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::tools {

/// The row-major codes of the first `rows` of `data`.
inline std::vector<std::uint16_t> first_codes(saved_model const& model, dataset const& data,
                                              std::size_t rows) {
  std::vector<std::uint16_t> codes(rows * model.core.view().inputs);
  require_ok(
      simd_encode(model.encoder.view(), std::span(data.values).first(rows * data.columns), codes));
  return codes;
}

}  // namespace hardwire::tools
