#pragma once

#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/topology.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// A value's codes span -2 to 2, as an edge's argument and as a node's sum.
inline constexpr float edge_span = 4;

/// The functions that edges are made of, worked out once a code. Function 0 is the SiLU, and the
/// B-splines follow.
class edge_basis {
 public:
  struct term {
    std::uint32_t function = 0;
    float value = 0;
    float slope = 0;  ///< By the place.
  };

  static std::size_t functions(neuron_spec const& spec) { return 1 + spec.width + spec.degree; }

  /// `places` has each code's place in the span, from 0 up to but not including 1.
  edge_basis(neuron_spec const& spec, std::span<float const> places) : each_(spec.degree + 2) {
    terms_.reserve(places.size() * each_);
    for (float const place : places) {
      float const x = edge_span * (place - 0.5F);
      float const gate = 1 / (1 + std::exp(-x));
      terms_.push_back({0, x * gate, edge_span * gate * (1 + x * (1 - gate))});
      add_splines(spec.width, spec.degree, place);
    }
  }

  /// The functions that are not zero at a code.
  std::span<term const> at(std::size_t code) const { return {&terms_[code * each_], each_}; }

 private:
  /// De Boor's triangle, for knots one apart.
  void add_splines(std::uint32_t grid, std::uint32_t degree, float place) {
    auto const intervals = static_cast<float>(grid);
    std::uint32_t const interval =
        std::min(static_cast<std::uint32_t>(place * intervals), grid - 1);
    float const within = place * intervals - static_cast<float>(interval);
    std::size_t const first = terms_.size();
    for (std::uint32_t k = 0; k <= degree; ++k) terms_.push_back({1 + interval + k});
    term* const own = &terms_[first];
    own[0].value = 1;
    for (std::uint32_t d = 1; d <= degree; ++d) {
      for (std::uint32_t k = d + 1; k-- > 0;) {
        float const rising = k == 0 ? 0 : own[k - 1].value;
        float const falling = own[k].value;
        own[k].slope = intervals * (rising - falling);
        own[k].value = (rising * (within + static_cast<float>(d - k)) +
                        falling * (static_cast<float>(k + 1) - within)) /
                       static_cast<float>(d);
      }
    }
  }

  std::size_t each_;
  std::vector<term> terms_;
};

/// A node's codes are evenly spaced.
inline std::vector<float> even_places(std::uint32_t bits) {
  std::vector<float> places(std::size_t{1} << bits);
  for (std::size_t code = 0; code < places.size(); ++code)
    places[code] = (static_cast<float>(code) + 0.5F) / static_cast<float>(places.size());
  return places;
}

/// A feature's codes lie at their ranks among the rows, so that a flag, which has only codes 0 and
/// 1, spans as much as any other column. A code that no row has stands with the one before it.
inline std::vector<float> ranked_places(coded_rows const& rows, std::size_t input,
                                        std::uint32_t bits) {
  std::vector<double> counts(std::size_t{1} << bits);
  for (std::size_t row = 0; row < rows.rows(); ++row) ++counts[rows.row(row)[input]];
  std::vector<float> places;
  places.reserve(counts.size());
  double below = 0;
  double middle = 0;
  for (double const count : counts) {
    if (count > 0) middle = below + count / 2;
    places.push_back(static_cast<float>(middle / static_cast<double>(rows.rows())));
    below += count;
  }
  return places;
}

}  // namespace hardwire::train
