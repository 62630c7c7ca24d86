#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/train/filter_bank.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::testing {

/// Half of a row's codes depend on its label.
inline coded_rows thermometer_rows(topology const& t, std::size_t count, generator random) {
  coded_rows rows{.inputs = t.features};
  for (std::size_t r = 0; r < count; ++r) {
    rows.labels.push_back(random.below(t.outputs()));
    for (std::uint32_t i = 0; i < t.features; ++i) {
      generator of_class = generator{rows.labels.back()}.fork(i);
      rows.codes.push_back(static_cast<std::uint16_t>(
          (random.below(2) == 0 ? of_class : random).below(t.weightless.thresholds + 1)));
    }
  }
  return rows;
}

/// The entries that a row reads, one bit at a time.
inline std::vector<std::size_t> plain_reads(topology const& t, owned_weights const& w,
                                            train::filter_table const& f,
                                            std::span<std::uint16_t const> codes) {
  std::vector<std::size_t> reads(f.reads());
  for (std::size_t h = 0; h < reads.size(); ++h)
    for (std::size_t i = 0; i < f.inputs; ++i)
      if (std::uint32_t const bit = w.wiring[f.first_pin + i];
          codes[bit / t.weightless.thresholds] > bit % t.weightless.thresholds)
        reads[h] ^=
            f.shape.hashes == 0
                ? std::size_t{1} << i
                : static_cast<std::size_t>(w.parameters[f.first_constant + h * f.shape.inputs + i]);
  return reads;
}

}  // namespace hardwire::testing
