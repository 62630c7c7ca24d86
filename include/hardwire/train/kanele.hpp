#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/batch.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/estimate.hpp>
#include <hardwire/train/job.hpp>
#include <hardwire/train/kanele_layer.hpp>
#include <hardwire/train/kanele_pruning.hpp>
#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/pruned_run.hpp>
#include <hardwire/train/softmax_head.hpp>
#include <hardwire/train/team.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::train {

/// KANELÉ in training. Threads share the rows by tile and the edges by input, so their number
/// changes no result.
class kanele_learner {
 public:
  /// The training rows must outlive this.
  kanele_learner(topology const& t, coded_rows const& training, recipe const& how, generator random)
      : fingerprint_(fingerprint(t)),
        training_(training),
        recipe_(how),
        random_(random),
        layers_(make_layers(t, training)),
        head_{t.outputs(), static_cast<float>(1U << t.layers.back().bits)},
        optimiser_(layers_.back().end() + softmax_head::parameter_count()),
        gradient_(optimiser_.parameters),
        passes_(how.batch / tile_rows, pass{input_tiles(t.features)}),
        team_(lookups() >> 16) {
    for (std::size_t l = 0; l < layers_.size(); ++l) {
      layers_[l].initialise(parameters(), optimiser_.decays.data(), random.fork(0).fork(l));
      for (pass& p : passes_) p.layers.push_back(layers_[l].make_pass());
      std::size_t const inputs = t.layers[l].inputs;
      std::size_t const together = std::max<std::size_t>(1, 32 / layers_[l].pitch());
      for (std::size_t input = 0; input < inputs; input += together)
        fans_.push_back({l, input, std::min(input + together, inputs)});
    }
    softmax_head::initialise(parameters() + layers_.back().end());
  }

  /// All that changes in training, with which edges are kept. The caller may overwrite it until the
  /// next call of another kind.
  adamw& state() {
    is_stale_ = true;
    return optimiser_;
  }
  static bool classifies() { return true; }

  /// Step `number` of `steps`, on a batch of rows from `order[first]`. Returns their mean loss.
  float step(std::span<std::uint32_t const> order, std::size_t first, std::uint64_t number,
             std::uint64_t steps) {
    std::uint64_t const rounds = rounds_before(number + 1, steps);
    if (recipe_.pruned > 0 && rounds != rounds_before(number, steps)) prune(order, first, rounds);
    tabulate();
    team_.each(passes_.size(), [&](std::size_t i) {
      passes_[i].inputs.load(training_, order, first + i * tile_rows);
      if (team_.size() > 1)
        for (edge_layer const& layer : layers_) layer.fetch_tables();
      passes_[i].inputs.add_noise(recipe_.input_noise, random_.fork(1).fork(number).fork(i));
      forward(passes_[i]);
      backward(passes_[i]);
    });
    float const rate = recipe_.learning_rate * cosine_schedule(number, steps);
    adam_step const moved(number, rate);
    auto const move = [&](std::size_t begin, std::size_t end) {
      optimiser_.step_part(edge_layer::eight{}, begin, end, {&gradient_, 1}, moved,
                           rate * recipe_.weight_decay);
    };
    // An edge goes from its gradient to its next table on one thread.
    team_.each(fans_.size(), [&](std::size_t i) {
      auto const [l, begin, end] = fans_[i];
      edge_layer& layer = layers_[l];
      for (std::size_t input = begin; input < end; ++input) {
        for (pass const& p : passes_) layer.collect(input, p.inputs_of(l)[input], p.layers[l]);
        layer.spend(parameters(), input, gradient_.data());
      }
      move(begin == 0 ? layer.bias(0) : layer.kept(begin), layer.kept(end));
      for (std::size_t input = begin; input < end; ++input) layer.tabulate(parameters(), input);
    });
    float loss = 0;
    float& of_gain = gradient_[layers_.back().end()];
    of_gain = 0;
    for (pass const& p : passes_) {
      loss += p.loss;
      of_gain += p.of_gain;
    }
    move(layers_.back().end(), gradient_.size());
    return loss / static_cast<float>(passes_.size());
  }

  /// Row-major, and the circuit's to the bit.
  std::vector<float> scores(coded_rows const& rows) {
    tabulate();
    std::vector<float> all(rows.rows() * head_.classes);
    auto const order = in_order(rows.rows());
    std::size_t const tiles = (order.size() + tile_rows - 1) / tile_rows;
    team_.each(passes_.size(), [&](std::size_t i) {
      pass& p = passes_[i];
      for (std::size_t index = i; index < tiles; index += passes_.size()) {
        std::size_t const first = index * tile_rows;
        p.inputs.load(rows, order, first);
        forward(p);
        float* next = &all[first * head_.classes];
        for (std::size_t row = 0; row < std::min(tile_rows, order.size() - first); ++row)
          for (auto const& score : p.layers.back().outputs) *next++ = score.rows[row];
      }
    });
    return all;
  }

  estimate validate(coded_rows const& rows) {
    return estimate_accuracy(decide(scores(rows), head_.classes), rows.labels);
  }

  owned_weights fold() {
    tabulate();
    owned_weights folded{fingerprint_};
    std::vector<bool> is_read(head_.classes, true);
    for (std::size_t l = layers_.size(); l-- > 0;)
      is_read = layers_[l].fold(parameters(), is_read, folded);
    return folded;
  }

 private:
  static constexpr std::uint64_t pruning_rounds = 32;
  static constexpr std::size_t pruning_rows = 4096;

  /// The edges that leave some inputs of one layer.
  struct fan {
    std::size_t layer;
    std::size_t first;
    std::size_t end;
  };

  struct pass {
    input_tiles inputs;
    std::vector<edge_pass> layers;
    float loss = 0;
    float of_gain = 0;

    edge_layer::codes const* inputs_of(std::size_t l) const {
      return l == 0 ? inputs.codes.data() : layers[l - 1].outputs.data();
    }
  };

  static std::vector<edge_layer> make_layers(topology const& t, coded_rows const& training) {
    std::vector<edge_layer> layers;
    layers.reserve(t.layers.size());
    for (layer_spec const& l : t.layers) {
      std::vector<edge_basis> bases;
      if (!layers.empty()) bases.emplace_back(l.neuron, even_places(l.input_bits));
      for (std::size_t input = 0; layers.empty() && input < l.inputs; ++input)
        bases.emplace_back(l.neuron, ranked_places(training, input, l.input_bits));
      layers.emplace_back(l, std::move(bases), layers.empty() ? 0 : layers.back().end());
    }
    return layers;
  }

  float* parameters() { return optimiser_.parameters.data(); }

  /// In a step.
  std::size_t lookups() const {
    std::size_t count = 0;
    for (edge_layer const& layer : layers_) count += layer.spec().inputs * layer.pitch();
    return count * recipe_.batch;
  }

  void tabulate() {
    if (!std::exchange(is_stale_, false)) return;
    for (edge_layer& layer : layers_)
      for (std::size_t input = 0; input < layer.spec().inputs; ++input)
        layer.tabulate(parameters(), input);
  }

  void forward(pass& p) {
    for (std::size_t l = 0; l < layers_.size(); ++l)
      layers_[l].forward(parameters(), p.inputs_of(l), p.layers[l]);
  }

  void backward(pass& p) {
    edge_pass& last = p.layers.back();
    p.loss = head_.loss(parameters() + layers_.back().end(), last.outputs.data(), p.inputs.labels,
                        last.of_outputs.data(), &p.of_gain);
    for (std::size_t l = layers_.size(); l-- > 0;)
      layers_[l].backward(p.inputs_of(l), p.layers[l],
                          l == 0 ? nullptr : p.layers[l - 1].of_outputs.data());
  }

  /// The rounds are spread over the last three quarters of the time before fine tuning.
  std::uint64_t rounds_before(std::uint64_t step, std::uint64_t steps) const {
    std::uint64_t const end = detail::last_pruning(recipe_, steps) + 1;
    std::uint64_t const start = end / 4;
    return (std::clamp(step, start, end) - start) * pruning_rounds / (end - start);
  }

  /// Early rounds take the most, while there are edges to spare.
  void prune(std::span<std::uint32_t const> order, std::size_t first, std::uint64_t round) {
    tabulate();
    edge_pruner pruner(layers_);
    pass& p = passes_[0];
    for (std::size_t row = 0; row < std::min(pruning_rows, order.size()); row += tile_rows) {
      p.inputs.load(training_, order, first + row);
      forward(p);
      backward(p);
      for (std::size_t l = 0; l < layers_.size(); ++l)
        pruner.observe(l, p.inputs_of(l), p.layers[l]);
    }
    double const left = 1 - static_cast<double>(round) / pruning_rounds;
    pruner.prune(parameters(), recipe_.pruned * (1 - left * left * left));
    is_stale_ = true;
  }

  std::uint64_t fingerprint_;
  coded_rows const& training_;
  recipe recipe_;
  generator random_;
  std::vector<edge_layer> layers_;
  softmax_head head_;
  adamw optimiser_;
  std::vector<float> gradient_;  ///< Summed over the tiles: Adam does not see its scale.
  std::vector<pass> passes_;
  std::vector<fan> fans_;
  bool is_stale_ = true;  ///< Whether the tables may differ from the parameters.
  team team_;
};

namespace detail {

inline trained_network train_kanele(training_job const& job) {
  kanele_learner student(job.shape, job.rows.training, job.how, job.random.fork(1));
  curves history = run_with_pruning(student, job);
  return {student.fold(), std::move(history), student.scores(job.rows.test)};
}

}  // namespace detail
}  // namespace hardwire::train
