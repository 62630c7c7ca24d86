#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/train/boosting.hpp>
#include <hardwire/train/filter_bank.hpp>
#include <hardwire/train/team.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::train {

/// Chooses which thermometer bits each filter reads. It fits a stand-in for the network, a sum of
/// one float table a filter at its first hash, one filter at a time, and keeps each random change
/// of a pin that lets that filter explain more of what the others leave.
class filter_wiring_search {
 public:
  filter_wiring_search(filter_bank& bank, coded_rows const& rows, generator random)
      : bank_(bank), classes_(bank.classes()), random_(random) {
    row_list sample = in_order(rows.rows());
    if (!rows.weights.empty()) sample = draw_rows(rows.weights, random_.fork(0));
    random_.shuffle(sample);
    rows_ = std::min(sample.size(), max_rows);
    columns_.resize(rows_ * rows.inputs);
    labels_.resize(rows_);
    for (std::size_t r = 0; r < rows_; ++r) {
      labels_[r] = rows.labels[sample[r]];
      for (std::size_t i = 0; i < rows.inputs; ++i)
        columns_[i * rows_ + r] = static_cast<std::uint8_t>(rows.row(sample[r])[i]);
    }
    bits_ = static_cast<std::uint32_t>(rows.inputs) * bank.thresholds();
    logits_.resize(rows_ * classes_);
    residuals_.resize(logits_.size());
    tables_.resize(bank.tables().size());
  }

  void run(std::uint32_t rounds) {
    for (; rounds > 0; --rounds)
      for (std::size_t t = 0; t < tables_.size(); ++t)
        if (bank_.tables()[t].first_class == 0) improve(bank_.tables()[t], tables_[t]);
  }

 private:
  using addresses = std::vector<std::uint32_t>;

  static constexpr std::size_t max_rows = 32'768;
  static constexpr std::size_t trials = 64;

  struct change {
    std::size_t pin = 0;
    std::uint32_t bit = 0;
  };

  struct trial {
    addresses at;
    std::vector<float> sums;
    float worth = 0;
  };

  void toggle(addresses& at, std::uint32_t bit, std::uint32_t constant) const {
    std::uint8_t const* const codes = &columns_[bit / bank_.thresholds() * rows_];
    std::uint32_t const step = bit % bank_.thresholds();
    for (std::size_t r = 0; r < rows_; ++r) at[r] ^= codes[r] > step ? constant : 0;
  }

  void each_row(auto const& body) {
    constexpr std::size_t block = 2048;
    team_.each((rows_ + block - 1) / block, [&](std::size_t index) {
      for (std::size_t r = index * block; r < std::min(rows_, (index + 1) * block); ++r) body(r);
    });
  }

  void add_table(std::vector<float> const& table, addresses const& at, float sign) {
    each_row([&](std::size_t r) {
      for (std::size_t c = 0; c < classes_; ++c)
        logits_[r * classes_ + c] += sign * table[at[r] * classes_ + c];
    });
  }

  void find_residuals() {
    each_row([&](std::size_t r) {
      float const* const logits = &logits_[r * classes_];
      float* const own = &residuals_[r * classes_];
      float const best = *std::max_element(logits, logits + classes_);
      float total = 0;
      for (std::size_t c = 0; c < classes_; ++c) total += own[c] = std::exp(logits[c] - best);
      for (std::size_t c = 0; c < classes_; ++c)
        own[c] = (c == labels_[r] ? 1.0F : 0.0F) - own[c] / total;
    });
  }

  /// Sums the residuals by entry, and returns how far a step on each would lower the loss.
  float worth(addresses const& at, std::vector<float>& sums) const {
    std::ranges::fill(sums, 0);
    for (std::size_t r = 0; r < rows_; ++r)
      for (std::size_t c = 0; c < classes_; ++c)
        sums[at[r] * classes_ + c] += residuals_[r * classes_ + c];
    float total = 0;
    for (float const sum : sums) total += std::abs(sum);
    return total;
  }

  void improve(filter_table const& f, std::vector<float>& table) {
    table.resize(f.shape.entries * classes_);
    addresses at(rows_);
    for (std::size_t pin = 0; pin < f.inputs; ++pin)
      toggle(at, bank_.source(f, pin), bank_.first_constant(f, pin));
    add_table(table, at, -1);
    find_residuals();

    float best = worth(at, table);
    std::array<change, trials> changes;
    for (change& c : changes) c = {random_.below(f.inputs), random_.below(bits_)};
    // Few changes are kept, so several are tried at once. Those after a kept one are tried again.
    std::vector<trial> tried(team_.size(), {{}, table});
    for (std::size_t next = 0; next < trials;) {
      std::size_t const count = std::min(tried.size(), trials - next);
      team_.each(count, [&](std::size_t i) {
        auto const [pin, bit] = changes[next + i];
        tried[i].at = at;
        toggle(tried[i].at, bank_.source(f, pin), bank_.first_constant(f, pin));
        toggle(tried[i].at, bit, bank_.first_constant(f, pin));
        tried[i].worth = worth(tried[i].at, tried[i].sums);
      });
      for (trial& t : std::span(tried).first(count)) {
        auto const [pin, bit] = changes[next++];
        if (t.worth <= best) continue;
        best = t.worth;
        std::swap(at, t.at);
        bank_.rewire(f, pin, bit);
        break;
      }
    }

    // Like the filters that it stands for, every table has the same say.
    float const say = 2 / std::sqrt(static_cast<float>(tables_.size()));
    worth(at, table);
    for (float& entry : table) entry = say * std::clamp(entry, -1.0F, 1.0F);
    add_table(table, at, 1);
  }

  filter_bank& bank_;
  std::size_t classes_;
  generator random_;
  std::size_t rows_ = 0;
  std::uint32_t bits_ = 0;
  std::vector<std::uint8_t> columns_;  ///< Input codes, column by column.
  std::vector<std::uint32_t> labels_;
  std::vector<float> logits_;
  std::vector<float> residuals_;
  std::vector<std::vector<float>> tables_;
  team team_{8};
};

}  // namespace hardwire::train
