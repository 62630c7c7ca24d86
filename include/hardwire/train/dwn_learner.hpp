#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/dwn_batch.hpp>
#include <hardwire/train/dwn_state.hpp>
#include <hardwire/train/dwn_update.hpp>
#include <hardwire/train/estimate.hpp>
#include <hardwire/train/prefetch.hpp>
#include <hardwire/train/team.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::train {

/// Trains a DWN's entries and wiring. The way forward is the circuit's own, bit for bit. Work is
/// cut into fixed shares whose results are added in order, so the count of threads changes nothing.
class dwn_learner {
 public:
  /// The rows must outlive this, and the recipe must give a sharpness.
  dwn_learner(topology const& t, plane_blocks const& rows, recipe const& how, generator random)
      : rows_(rows),
        how_(how),
        random_(random),
        net_(t, how, rows.lively_wires(), random.fork(0)),
        noise_(how.input_noise, random.fork(1)),
        gain_(how.sharpness / std::sqrt(static_cast<float>(t.dwn.group_size(0)))),
        batches_(how.batch / tile_rows, dwn_batch(net_)),
        updaters_(net_.wired.size() < 200    ? 1
                  : net_.wired.size() < 2000 ? 2
                                             : 4,
                  dwn_updater(net_, batches_.size())),
        team_(updaters_.size() > 1 ? std::max(updaters_.size(), batches_.size()) : 1) {
    for (std::uint32_t c = 0; c < t.dwn.classes; ++c)
      voted_.insert(voted_.end(), t.dwn.group_size(c), c);
  }

  /// The caller may change the parameters.
  dwn_state& state() {
    is_stale_ = true;
    return net_;
  }
  static bool classifies() { return true; }

  /// It draws its own rows, so it needs no order.
  float step(std::span<std::uint32_t const> /*order*/, std::size_t /*first*/, std::uint64_t number,
             std::uint64_t steps) {
    refresh();
    float const rate = how_.learning_rate * cosine_schedule(number, steps);
    dwn_step const now{number,
                       static_cast<float>(static_cast<double>(number) / static_cast<double>(steps)),
                       rate, adam_step(number, rate), random_.fork(2).fork(number)};
    team_.each(batches_.size(), [&](std::size_t i) {
      batches_[i].gather(net_, gain_, random_.fork(3).fork(number).fork(i),
                         [this](plane* inputs, generator& random) { return load(inputs, random); });
    });
    for (std::size_t l = net_.layers().size(); l-- > 0;)
      team_.each(updaters_.size(),
                 [&](std::size_t share) { update(net_.layers()[l], share, now); });
    prune(now, steps);
    float loss = 0;
    for (dwn_batch const& batch : batches_) loss += batch.loss();
    return loss / static_cast<float>(batches_.size());
  }

  plane_rows_in_order prepare(coded_rows const& rows) const { return {rows, rows_.thresholds()}; }

  /// Row-major, and equal to the circuit's.
  std::vector<float> scores(plane_rows_in_order const& rows) {
    refresh();
    std::size_t const classes = net_.spec().classes;
    std::vector<float> all(rows.rows() * classes);
    dwn_pass pass(net_);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      if (row % plane_rows == 0) {
        std::ranges::copy(rows.blocks.block(row / plane_rows), pass.wires.begin());
        pass.run(net_);
      }
      for (std::size_t c = 0; c < classes; ++c)
        all[row * classes + c] =
            pass.scores[row % plane_rows / tile_rows * classes + c].rows[row % tile_rows];
    }
    return all;
  }

  estimate validate(plane_rows_in_order const& rows) {
    return estimate_accuracy(decide(scores(rows), net_.spec().classes), rows.labels);
  }

  owned_weights weights() {
    refresh();
    return net_.weights();
  }

 private:
  static constexpr float warped_share = 0.75F;

  void refresh() {
    if (std::exchange(is_stale_, false)) net_.rewire();
  }

  tile<std::uint16_t> const* load(plane* inputs, generator& random) const {
    std::uint32_t const block = random.below(rows_.blocks());
    if (how_.image_width != 0 && how_.warps && random.unit() < warped_share)
      warp_images(rows_.block(block), inputs, rows_.thresholds(), how_.image_width, random);
    else
      std::ranges::copy(rows_.block(block), inputs);
    noise_.add(inputs, rows_, random);
    return rows_.labels(block);
  }

  /// In order, since the layer's tables will read them at random.
  void fetch_bits(dwn_state::layer const& l) const {
    std::size_t const first = l.first == 0 ? 0 : net_.inputs() + (&l)[-1].first;
    for (dwn_batch const& batch : batches_)
      fetch(batch.bits(first), (net_.inputs() + l.first - first) * dwn_batch::words);
  }

  void update(dwn_state::layer const& l, std::size_t share, dwn_step const& now) {
    dwn_updater& updater = updaters_[share];
    auto const start = [&](std::size_t i) {
      return l.first + (l.end - l.first) * i / updaters_.size();
    };
    if (l.first != 0) updater.forget((&l)[-1]);
    if (team_.size() > 1) fetch_bits(l);
    for (std::size_t table = start(share); table < start(share + 1); ++table) {
      bool const is_last = &l == &net_.layers().back();
      if (!is_last && team_.size() > 1 && table + 1 < l.end)
        for (dwn_updater const& other : updaters_)
          prefetch(other.passed_back(table + 1).data(), other.passed_back(table + 1).size());
      if (net_.is_pruned(table)) continue;
      if (is_last) {
        for (std::size_t t = 0; t < batches_.size(); ++t)
          updater.gradient()[t] = batches_[t].gradient(voted_[table - l.first]);
      } else {
        std::ranges::fill(updater.gradient(), tile<float>{});
        for (dwn_updater const& other : updaters_)
          updater.add_to_gradient(other.passed_back(table));
      }
      updater.update(net_, l, table, batches_, how_, now);
    }
  }

  /// Quickly at first, while there are idle tables to lose.
  void prune(dwn_step const& now, std::uint64_t steps) {
    float const next =
        static_cast<float>(static_cast<double>(now.number + 1) / static_cast<double>(steps));
    float const left = std::clamp(
        (dwn_step::pruning_ends - next) / (dwn_step::pruning_ends - dwn_step::pruning_starts), 0.0F,
        1.0F);
    if (now.done <= dwn_step::pruning_ends && (left == 0 || now.number % 10 == 0))
      net_.prune(left * left, random_.fork(4).fork(now.number));
  }

  plane_blocks const& rows_;
  recipe how_;
  generator random_;
  dwn_state net_;
  feature_noise noise_;
  float gain_;
  std::vector<dwn_batch> batches_;
  std::vector<dwn_updater> updaters_;
  std::vector<std::uint32_t> voted_;  ///< For each table of the last layer, its class.
  bool is_stale_ = false;
  team team_;
};

}  // namespace hardwire::train
