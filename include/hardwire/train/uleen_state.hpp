#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/train/continuous_filter.hpp>
#include <hardwire/train/filter_bank.hpp>
#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/softmax_head.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// ULEEN's floats, and Adam's moments beside them. They are each table's values, by entry and then
/// class; each submodel's gain and biases; and a flag for each table that is pruned.
class uleen_state {
 public:
  std::vector<float> parameters;
  std::vector<float> mean;
  std::vector<float> mean_square;

  uleen_state(filter_bank const& bank, generator random)
      : classes_(bank.classes()), submodels_(bank.tables().back().submodel + 1) {
    // The gap lets a table be read a vector past its end while another thread writes the next.
    for (filter_table const& f : bank.tables())
      starts_.push_back(starts_.back() + padded(std::size_t{f.shape.entries} * f.classes) + gap);
    flags_ = starts_.back() + padded(submodels_ * (classes_ + 1));
    mean = mean_square = parameters = std::vector<float>(flags_ + bank.tables().size());
    for (float& value : std::span(parameters).first(starts_.back()))
      value = 0.1F * (2 * random.unit() - 1);
    for (std::size_t s = 0; s < submodels_; ++s) softmax_head::initialise(&gain(s));
  }

  float* values(std::size_t table) { return &parameters[starts_[table]]; }
  float& gain(std::size_t submodel) {
    return parameters[starts_.back() + submodel * (classes_ + 1)];
  }
  /// In hits.
  float& bias(std::size_t submodel, std::size_t c) { return (&gain(submodel))[1 + c]; }
  bool is_pruned(std::size_t table) const { return parameters[flags_ + table] != 0; }
  void prune(std::size_t table) { parameters[flags_ + table] = 1; }

  void round_biases() {
    for (std::size_t s = 0; s < submodels_; ++s)
      for (std::size_t c = 0; c < classes_; ++c) bias(s, c) = std::round(bias(s, c));
  }

  /// Values stay within [-1, 1], so that a sign can always be turned again.
  void step_table(std::size_t table, float const* gradients, adam_step const moved) {
    using namespace simd;
    float* const own = values(table);
    float* const first = &mean[starts_[table]];
    float* const second = &mean_square[starts_[table]];
    std::size_t const count = starts_[table + 1] - starts_[table] - gap;
    for (std::size_t i = 0; i < count; i += lanes()) {
      vector const next = moved(hn::LoadU(floats{}, own + i), hn::LoadU(floats{}, gradients + i),
                                first + i, second + i);
      hn::StoreU(hn::Min(hn::Max(next, all(-1)), all(1)), floats{}, own + i);
    }
  }

  /// Zeros, for each submodel's gain and then its biases.
  std::vector<float> head_gradients() const { return std::vector<float>(flags_ - starts_.back()); }

  void step_heads(std::span<float const> gradients, adam_step const& moved, bool moves_biases) {
    using namespace simd;
    std::vector<float> next(gradients.size());
    for (std::size_t i = 0, at = starts_.back(); i < next.size(); i += lanes(), at += lanes())
      hn::StoreU(moved(hn::LoadU(floats{}, &parameters[at]), hn::LoadU(floats{}, &gradients[i]),
                       &mean[at], &mean_square[at]),
                 floats{}, &next[i]);
    for (std::size_t i = 0; i < submodels_ * (classes_ + 1); ++i)
      if (moves_biases || i % (classes_ + 1) == 0) parameters[starts_.back() + i] = next[i];
  }

  void write_tables(filter_bank& bank) {
    for (std::size_t table = 0; filter_table const& f : bank.tables()) {
      if (is_pruned(table))
        std::ranges::fill(bank.entries(f), 0);
      else
        take_signs(values(table), f.classes, bank.entries(f));
      ++table;
    }
  }

  /// The least becomes 0. A class that lags by more than all filters could not win anyway.
  void write_biases(filter_bank& bank) {
    std::vector<float> sums(classes_);
    for (std::size_t s = 0; s < submodels_; ++s)
      for (std::size_t c = 0; c < classes_; ++c) sums[c] += bias(s, c);
    auto const filters =
        static_cast<float>(std::ranges::count(bank.tables(), 0U, &filter_table::first_class));
    float const base = std::max(std::ranges::min(sums), std::ranges::max(sums) - filters);
    for (std::size_t c = 0; c < classes_; ++c)
      bank.biases()[c] = static_cast<std::int32_t>(std::lround(std::max(sums[c] - base, 0.0F)));
  }

 private:
  static constexpr std::size_t gap = 16;
  static std::size_t padded(std::size_t count) { return (count + 15) / 16 * 16; }

  std::size_t classes_;
  std::size_t submodels_;
  std::vector<std::size_t> starts_{0};  ///< Of each table, then of the gains and biases.
  std::size_t flags_ = 0;
};

}  // namespace hardwire::train
