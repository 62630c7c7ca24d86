#pragma once

#include <hardwire/circuit/encoder.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire {

/// The filters of one submodel: each reads `inputs` thermometer bits and looks up `entries` bits at
/// `hashes` hashes of them. With no hashes the inputs are the address, as in WiSARD.
struct filter {
  std::uint32_t inputs = 0;
  std::uint32_t entries = 0;
  std::uint32_t hashes = 0;
};

enum class weightless_method : std::uint32_t { none, wisard, bloom_wisard, bthowen, uleen };

/// A weightless network as a plain value.
struct weightless_spec {
  weightless_method method = weightless_method::none;
  std::uint32_t classes = 0;
  std::uint32_t thresholds = 0;  ///< A feature.
  hardwire::spacing spacing = spacing::gaussian;
  std::span<filter const> submodels;
};

/// An entry of a table holds a bit for each of up to this many classes, so one read serves them
/// all.
inline constexpr std::uint32_t classes_per_table = 16;

/// Where one submodel lies in `weights`. Submodels follow one another, and after the last the
/// parameters hold a bias for each class, from 0 to the total of filters.
///
/// Its wiring has a thermometer bit for each input, as many as there are bits, threshold t of
/// feature f being bit `f * thresholds + t`. Filter i reads those from `i * inputs` on, so the last
/// may read fewer.
///
/// Its parameters are each hash's `inputs` H3 constants, then each filter's tables: for every 16
/// classes, a mask of them an entry. A filter whose masks are all 0 is pruned.
struct submodel_layout {
  filter shape;
  std::size_t bits;
  std::uint32_t classes;

  constexpr std::size_t filters() const { return (bits + shape.inputs - 1) / shape.inputs; }
  constexpr std::size_t inputs_of(std::size_t index) const {
    return index + 1 < filters() ? shape.inputs : bits - index * shape.inputs;
  }
  constexpr std::size_t tables_per_filter() const {
    return (classes + classes_per_table - 1) / classes_per_table;
  }
  /// The offset of a filter's table for the classes from `16 * part` on.
  constexpr std::size_t table(std::size_t index, std::size_t part = 0) const {
    return std::size_t{shape.hashes} * shape.inputs +
           (index * tables_per_filter() + part) * shape.entries;
  }
  constexpr std::size_t parameter_count() const { return table(filters()); }
};

}  // namespace hardwire
