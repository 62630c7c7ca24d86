#pragma once

#include "predict_rows.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hardwire::tools {

/// The row-major codes of the first `rows` of `data`.
inline std::vector<std::uint16_t> first_codes(saved_model const& model, dataset const& data,
                                              std::size_t rows) {
  std::vector<std::uint16_t> codes(rows * model.core.view().inputs);
  require_ok(simd_encoder(model.encoder.view())
                 .encode(std::span(data.values).first(rows * data.columns), codes));
  return codes;
}

/// Likewise of a file, in memory that does not grow with it. The later rows are read too, since a
/// fault that spoils these may show only there.
inline std::vector<std::uint16_t> read_first_codes(saved_model const& model,
                                                   std::string const& path, std::size_t rows) {
  std::vector<std::uint16_t> codes;
  stream_rows_for(model, path, {.unlabelled = true}, [&](dataset const& batch) {
    std::size_t const taken = std::min(rows, batch.rows());
    auto const more = first_codes(model, batch, taken);
    codes.insert(codes.end(), more.begin(), more.end());
    rows -= taken;
  });
  return codes;
}

}  // namespace hardwire::tools
