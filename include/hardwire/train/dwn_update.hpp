#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/train/dwn_batch.hpp>
#include <hardwire/train/dwn_state.hpp>
#include <hardwire/train/dwn_tables.hpp>
#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/prefetch.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::train {

/// Where a run stands. The wiring is searched first, then settles, and the entries have the end to
/// themselves.
struct dwn_step {
  static constexpr float pruning_starts = 0.1F;
  static constexpr float pruning_ends = 0.55F;
  static constexpr float redrawing_ends = 0.6F;
  static constexpr float wiring_ends = 0.8F;
  static constexpr std::uint64_t redrawing_period = 30;

  std::uint64_t number;
  float done;  ///< From 0 to 1.
  float rate;
  adam_step adam;
  generator random;
};

/// Takes some tables of a layer through one step. Each thread has one, with its own gradients for
/// the layer before.
class dwn_updater {
 public:
  dwn_updater(dwn_state const& net, std::size_t tiles)
      : tiles_(tiles),
        addresses_(tiles),
        of_pin_(tiles),
        own_(tiles),
        passed_back_(net.layers().back().first * tiles),
        has_passed_(net.layers().back().first) {}

  /// The gradient by the output of the table to be updated next, a tile for each batch.
  std::span<tile<float>> gradient() { return own_; }

  /// Before it takes its tables of the layer after this one.
  void forget(dwn_state::layer const& l) {
    std::fill(has_passed_.begin() + l.first, has_passed_.begin() + l.end, 0);
  }

  /// What it passed back to a table: a tile for each batch, or none.
  std::span<tile<float> const> passed_back(std::size_t table) const {
    return {&passed_back_[table * tiles_], has_passed_[table] != 0 ? tiles_ : 0};
  }

  void add_to_gradient(std::span<tile<float> const> part) { add(part, own_.data()); }

  void update(dwn_state& net, dwn_state::layer const& l, std::size_t table,
              std::span<dwn_batch const> batches, recipe const& how, dwn_step const& step) {
    wired_table const wired = net.wired[table];
    for (std::uint32_t p = 0; l.first != 0 && p < l.shape.fan_in; ++p)
      if (std::size_t const source = wired.pins[p] - net.inputs(); has_passed_[source] == 0)
        prefetch<intent::write>(&passed_back_[source * tiles_], tiles_);
    find_addresses(wired, batches);
    pin_slopes const slopes(net.entries(table), l.shape.fan_in, how.smoothing);
    bool const is_wiring = l.shape.learns_wiring && step.done < dwn_step::wiring_ends;
    for (std::uint32_t p = 0; p < l.shape.fan_in; ++p) {
      // Scoring candidates is most of a step's work, and every other step is as good.
      bool const is_scored = is_wiring && (step.number + table + p) % 2 == 0;
      if (is_scored || l.first != 0) find_pin_gradient(slopes.of(p));
      if (l.first != 0) pass_back(wired.pins[p] - net.inputs());
      if (is_scored) score_candidates(net.choice(table, p), batches, step);
    }
    if (is_wiring && step.done < dwn_step::redrawing_ends &&
        (step.number + table) % dwn_step::redrawing_period == 0) {
      generator random = step.random.fork(table);
      for (std::uint32_t p = 0; p < l.shape.fan_in; ++p)
        net.redraw(l, net.choice(table, p), random);
    }
    if (l.end - l.first > l.shape.count && step.done < dwn_step::pruning_ends)
      net.use(table) += 0.02F * (use_of(net.inputs() + table, batches) - net.use(table));
    update_entries(net, table, l.shape.fan_in, how, step);
    net.rewire(l, table);
  }

 private:
  void find_addresses(wired_table const& wired, std::span<dwn_batch const> batches) {
    constexpr simd::ints d;
    for (std::size_t t = 0; t < tiles_; ++t)
      for (std::size_t row = 0; row < tile_rows; row += simd::lanes()) {
        auto address = hn::Zero(d);
#pragma GCC unroll 6
        for (std::uint32_t p = 0; p < max_dwn_fan_in; ++p)
          address =
              hn::IfThenElse(hn::RebindMask(d, simd::mask_at(batches[t].bits(wired.pins[p]), row)),
                             hn::Or(address, hn::Set(d, 1 << p)), address);
        hn::Store(address, d, addresses_[t].rows + row);
      }
  }

  HWY_INLINE void find_pin_gradient(address_values const& slope) {
    for (std::size_t t = 0; t < tiles_; ++t)
      for (std::size_t row = 0; row < tile_rows; row += simd::lanes())
        simd::store(hn::Mul(slope.at(hn::Load(simd::ints{}, addresses_[t].rows + row)),
                            simd::load(own_[t], row)),
                    of_pin_[t], row);
  }

  static void add(std::span<tile<float> const> from, tile<float>* to) {
    for (std::size_t t = 0; t < from.size(); ++t)
      for (std::size_t row = 0; row < tile_rows; row += simd::lanes())
        simd::store(hn::Add(simd::load(to[t], row), simd::load(from[t], row)), to[t], row);
  }

  /// The first to reach a table overwrites, so that no thread has to clear another's lines.
  void pass_back(std::size_t table) {
    if (std::exchange(has_passed_[table], 1) != 0)
      return add(of_pin_, &passed_back_[table * tiles_]);
    for (std::size_t t = 0; t < tiles_; ++t)
      for (std::size_t row = 0; row < tile_rows; row += simd::lanes())
        simd::store(simd::load(of_pin_[t], row), passed_back_[table * tiles_ + t], row);
  }

  /// To first order, a pin on another wire changes the loss by its gradient over that wire's set
  /// rows, less that over the present wire's.
  void score_candidates(pin_choice const& pin, std::span<dwn_batch const> batches,
                        dwn_step const& step) const {
    constexpr std::size_t at_once = 4;
    std::size_t const count = pin.wires.size();
    float change[max_candidates + at_once];
    for (std::size_t first = 0; first < count; first += at_once) {
      simd::vector sums[at_once];
      std::ranges::fill(sums, simd::all(0));
      for (std::size_t t = 0; t < tiles_; ++t) {
        std::uint64_t const* bits[at_once];
#pragma GCC unroll 4
        for (std::size_t i = 0; i < at_once; ++i)
          bits[i] = batches[t].bits(pin.wire(std::min(first + i, count - 1)));
#pragma GCC unroll 8
        for (std::size_t row = 0; row < tile_rows; row += simd::lanes())
#pragma GCC unroll 4
          for (std::size_t i = 0; i < at_once; ++i)
            sums[i] = hn::IfThenElse(simd::mask_at(bits[i], row),
                                     hn::Add(sums[i], simd::load(of_pin_[t], row)), sums[i]);
      }
#pragma GCC unroll 4
      for (std::size_t i = 0; i < at_once; ++i) change[first + i] = simd::total(sums[i]);
    }
    float squares = 0;
    for (std::size_t c = count; c-- > 0;) {
      change[c] -= change[0];
      squares += change[c] * change[c];
    }
    float const memory = std::max(0.02F, 2 / static_cast<float>(step.number + 2));
    pin.mean_square += memory * (squares / static_cast<float>(count) + 1e-20F - pin.mean_square);
    float const stride = 0.4F * step.rate / (std::sqrt(pin.mean_square) + 1e-9F);
    bool is_beaten = false;
    for (std::size_t c = 1; c < count; ++c) {
      pin.scores[c] -= stride * change[c];
      is_beaten |= pin.scores[c] > 0;
    }
    if (is_beaten) pin.choose(0.05F);
  }

  /// The loss's sensitivity to the output, times how much the output varies.
  float use_of(std::size_t wire, std::span<dwn_batch const> batches) const {
    float squares = 0;
    int set = 0;
    for (std::size_t t = 0; t < tiles_; ++t) {
      squares += simd::dot(own_[t], own_[t]);
      for (std::size_t w = 0; w < dwn_batch::words; ++w)
        set += std::popcount(batches[t].bits(wire)[w]);
    }
    float const share = static_cast<float>(set) / static_cast<float>(tiles_ * tile_rows);
    return squares * share * (1 - share) + 1e-20F;
  }

  void update_entries(dwn_state& net, std::size_t table, std::uint32_t fan_in, recipe const& how,
                      dwn_step const& step) const {
    // Rows in succession often share an address, and would wait for one another's sum.
    alignas(64) float sums[4][table_entries] = {};
    for (std::size_t t = 0; t < tiles_; ++t)
#pragma GCC unroll 8
      for (std::size_t row = 0; row < tile_rows; ++row)
        sums[row % 4][addresses_[t].rows[row]] += own_[t].rows[row];
    for (std::size_t a = 0; a < table_entries; ++a)
      sums[0][a] += sums[1][a] + sums[2][a] + sums[3][a];
    address_values gradients(sums[0]);
    // Early on, an address that is seldom seen learns from its neighbours.
    gradients.smooth(0.1F * (1 - step.done), fan_in);
    address_values entries(net.entries(table));
    if (how.spectral_decay > 0)
      entries.smooth(std::min(0.5F, how.spectral_decay * step.rate), fan_in);
    for (std::size_t i = 0; i < address_values::parts; ++i) {
      std::size_t const at = table * table_entries + i * simd::lanes();
      auto const moved =
          step.adam(entries.part(i), gradients.part(i), &net.mean[at], &net.mean_square[at]);
      hn::StoreU(hn::Min(hn::Max(moved, simd::all(-1)), simd::all(1)), simd::floats{},
                 net.entries(table) + i * simd::lanes());
    }
  }

  std::size_t tiles_;
  std::vector<tile<std::int32_t>> addresses_;
  std::vector<tile<float>> of_pin_;
  std::vector<tile<float>> own_;
  std::vector<tile<float>> passed_back_;
  std::vector<std::uint8_t> has_passed_;  ///< To each table, in this step.
};

}  // namespace hardwire::train
