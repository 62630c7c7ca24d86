#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/batch.hpp>
#include <hardwire/train/continuous_filter.hpp>
#include <hardwire/train/estimate.hpp>
#include <hardwire/train/filter_bank.hpp>
#include <hardwire/train/filter_wiring.hpp>
#include <hardwire/train/image_shift.hpp>
#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/prefetch.hpp>
#include <hardwire/train/pruned_run.hpp>
#include <hardwire/train/pruning.hpp>
#include <hardwire/train/softmax_head.hpp>
#include <hardwire/train/team.hpp>
#include <hardwire/train/uleen_state.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::train {

/// ULEEN (Susskind et al., 2023) in training. Threads share the way forward by tile and submodel,
/// and the way back by filter, so their number changes no result. A filter's gradients are summed
/// and spent while its table is in the cache.
class uleen_learner {
 public:
  /// The training rows must outlive this.
  uleen_learner(topology const& t, coded_rows const& training, recipe const& how, generator random)
      : training_(training),
        recipe_(how),
        random_(random),
        bank_(t, random.fork(0)),
        state_(bank_, random.fork(1)),
        submodels_(t.weightless.submodels.size()),
        parts_((t.outputs() + classes_per_table - 1) / classes_per_table),
        inputs_(how.batch / tile_rows, input_tiles(t.features)),
        passes_(inputs_.size() * submodels_,
                pass{std::vector<tile<float>>(t.outputs()), std::vector<tile<float>>(t.outputs()),
                     std::vector<class_values>(parts_ * tile_rows)}),
        kept_(dropout_offsets + tile_rows),
        team_(bank_.tables().size() * inputs_.size() / 64),
        scratch_(team_.size()) {
    if (how.wiring_rounds > 0)
      filter_wiring_search(bank_, training, random.fork(9)).run(how.wiring_rounds);
    for (filter_table const& f : bank_.tables()) {
      first_address_.push_back(addresses_.size());
      addresses_.resize(addresses_.size() + f.reads() * inputs_.size());
    }
    generator draws = random.fork(2);
    for (std::int32_t& mask : kept_)
      for (std::uint32_t c = 0; c < classes_per_table; ++c)
        mask |= draws.unit() >= how.dropout ? 1 << c : 0;
  }

  /// All that changes in training. The caller may overwrite it until the next call of another kind.
  uleen_state& state() {
    is_stale_ = true;
    return state_;
  }
  static bool classifies() { return true; }

  /// The step that begins by pruning.
  std::uint64_t pruning_step(std::uint64_t steps) const {
    return detail::last_pruning(recipe_, steps);
  }

  /// Step `number` of `steps`, on a batch from `order[first]`. Returns the submodels' mean loss.
  float step(std::span<std::uint32_t const> order, std::size_t first, std::uint64_t number,
             std::uint64_t steps) {
    refresh();
    if (number == pruning_step(steps)) prune(order);
    // Biases are whole numbers in the circuit, and the tables need time to settle on those.
    std::uint64_t const rounding_step = (pruning_step(steps) + steps) / 2;
    if (number == rounding_step) state_.round_biases();

    step_random_ = random_.fork(3).fork(number);
    // A tile is split by submodel only for threads that would be idle, as its codes must follow.
    bool const splits_tiles = team_.size() > inputs_.size();
    team_.each(inputs_.size(), [&](std::size_t i) {
      inputs_[i].load(training_, order, first + i * tile_rows);
      if (recipe_.image_width != 0)
        shift_images(inputs_[i].codes, recipe_.image_width, step_random_.fork(0).fork(i));
      inputs_[i].add_noise(recipe_.input_noise, step_random_.fork(1).fork(i));
      for (std::size_t s = 0; !splits_tiles && s < submodels_; ++s) forward(i, s);
    });
    if (splits_tiles)
      team_.each(passes_.size(), [&](std::size_t p) { forward(p / submodels_, p % submodels_); });
    adam_step const moved(number, recipe_.learning_rate * cosine_schedule(number, steps));
    team_.each(bank_.tables().size(), [&](std::size_t table, std::size_t seat) {
      backward(table, moved, scratch_[seat]);
    });
    return step_heads(moved, number < rounding_step);
  }

  /// The circuit's accuracy.
  estimate validate(coded_rows const& rows) {
    return estimate_accuracy(decide(bank().scores(rows), bank_.classes()), rows.labels);
  }

  filter_bank const& bank() {
    refresh();
    state_.write_biases(bank_);
    return bank_;
  }

 private:
  /// Dropout reads a run of masks from a random place among this many.
  static constexpr std::uint32_t dropout_offsets = 4096;
  static constexpr std::size_t pruning_rows = 32'768;

  /// One tile through one submodel.
  struct pass {
    std::vector<tile<float>> scores;
    std::vector<tile<float>> of_scores;
    std::vector<class_values> of_rows;  ///< The same gradients, by 16 classes and then by row.
    float of_gain = 0;
    float loss = 0;
  };

  struct scratch {
    std::vector<class_values> of_entries;
    std::vector<float> packed;
  };

  /// A hit is worth 2 in a score, and the bias shrinks with the answers that dropout leaves.
  float bias_worth() const { return 2 * (1 - recipe_.dropout); }

  void refresh() {
    if (is_stale_) state_.write_tables(bank_);
    is_stale_ = false;
  }

  word_tile* addresses(std::size_t table, std::size_t tile_index) {
    return &addresses_[first_address_[table] + tile_index * bank_.tables()[table].reads()];
  }

  /// Whether there is such a table, and its data passes between threads.
  bool is_shared(std::size_t table) const {
    return team_.size() > 1 && table < bank_.tables().size() && !state_.is_pruned(table);
  }

  /// As many as are worth prefetching.
  std::size_t first_entries(std::size_t table) const {
    return std::min<std::size_t>(bank_.tables()[table].shape.entries, 256);
  }

  filter_reads met(std::size_t table, std::size_t tile_index) {
    generator random = step_random_.fork(2 + table * inputs_.size() + tile_index);
    return {addresses(table, tile_index), &kept_[random.below(dropout_offsets)]};
  }

  void forward(std::size_t tile_index, std::size_t submodel) {
    pass& p = passes_[submodel * inputs_.size() + tile_index];
    input_tiles const& rows = inputs_[tile_index];
    for (std::size_t c = 0; c < p.scores.size(); ++c)
      std::ranges::fill(p.scores[c].rows, bias_worth() * state_.bias(submodel, c));
    auto const tables = bank_.tables();
    auto const own = std::ranges::equal_range(tables, submodel, {}, &filter_table::submodel);
    for (filter_table const& f : own) {
      auto const table = static_cast<std::size_t>(&f - tables.data());
      if (is_shared(table + 2)) {
        prefetch<intent::write>(addresses(table + 2, tile_index), tables[table + 2].reads());
        prefetch(bank_.entries(tables[table + 2]).data(), first_entries(table + 2));
      }
      if (state_.is_pruned(table)) continue;
      bank_.hash(f, rows, addresses(table, tile_index));
      add_answers(bank_, f, met(table, tile_index), p.scores.data());
    }
    std::size_t const filters = own.size() / parts_;
    // The gain starts where the scores of random tables give logits of deviation 1.
    softmax_head const head{bank_.classes(), 8 * std::sqrt(static_cast<float>(filters))};
    p.loss = head.loss(&state_.gain(submodel), p.scores.data(), rows.labels, p.of_scores.data(),
                       &p.of_gain);
    for (std::size_t c = 0; c < p.scores.size(); ++c)
      for (std::size_t row = 0; row < tile_rows; ++row)
        p.of_rows[c / classes_per_table * tile_rows + row].of[c % classes_per_table] =
            p.of_scores[c].rows[row];
  }

  void backward(std::size_t table, adam_step const& moved, scratch& own) {
    if (is_shared(table + 1)) {
      filter_table const& next = bank_.tables()[table + 1];
      prefetch(addresses(table + 1, 0), next.reads() * std::min<std::size_t>(inputs_.size(), 4));
      prefetch<intent::write>(bank_.entries(next).data(), first_entries(table + 1));
    }
    if (state_.is_pruned(table)) return;
    filter_table const& f = bank_.tables()[table];
    if (own.of_entries.size() < f.shape.entries) {
      own.of_entries.resize(f.shape.entries);
      own.packed.resize((std::size_t{f.shape.entries} + 1) * classes_per_table);
    }
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      add_entry_gradients(f, bank_.entries(f).data(), met(table, i),
                          &passes_[f.submodel * inputs_.size() + i]
                               .of_rows[f.first_class / classes_per_table * tile_rows],
                          own.of_entries.data());
    pack_and_clear({own.of_entries.data(), f.shape.entries}, f.classes, own.packed.data());
    state_.step_table(table, own.packed.data(), moved);
    take_signs(state_.values(table), f.classes, bank_.entries(f));
  }

  float step_heads(adam_step const& moved, bool moves_biases) {
    std::vector<float> gradients = state_.head_gradients();
    float loss = 0;
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      pass const& p = passes_[i];
      float* const own = &gradients[i / inputs_.size() * (p.scores.size() + 1)];
      own[0] += p.of_gain;
      for (std::size_t c = 0; c < p.scores.size(); ++c)
        for (float const g : p.of_scores[c].rows) own[1 + c] += bias_worth() * g;
      loss += p.loss;
    }
    state_.step_heads(gradients, moved, moves_biases);
    return loss / static_cast<float>(passes_.size());
  }

  /// A filter's mean answer passes to the biases, which go on learning from there.
  void prune(std::span<std::uint32_t const> order) {
    if (recipe_.pruned == 0) return;
    auto const uses =
        measure_use(bank_, training_, order.first(std::min(order.size(), pruning_rows)));
    for (std::size_t const table : least_useful(bank_.tables(), uses, recipe_.pruned)) {
      filter_table const& f = bank_.tables()[table];
      state_.prune(table);
      for (std::size_t c = 0; c < f.classes; ++c)
        state_.bias(f.submodel, f.first_class + c) += static_cast<float>(uses[table].hit_rate[c]);
    }
    state_.write_tables(bank_);
  }

  coded_rows const& training_;
  recipe recipe_;
  generator random_;
  generator step_random_{0};
  filter_bank bank_;
  uleen_state state_;
  bool is_stale_ = true;  ///< Whether the bank's bits may differ from the state's signs.
  std::size_t submodels_;
  std::size_t parts_;  ///< Tables a filter.
  std::vector<input_tiles> inputs_;
  std::vector<pass> passes_;
  std::vector<std::int32_t> kept_;
  std::vector<word_tile> addresses_;  ///< By table, tile and read.
  std::vector<std::size_t> first_address_;
  team team_;
  std::vector<scratch> scratch_;  ///< One a seat.
};

}  // namespace hardwire::train
