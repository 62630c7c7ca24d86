#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/model/recipe.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/train/batch.hpp>
#include <hardwire/train/epochs.hpp>
#include <hardwire/train/kanele_layer.hpp>
#include <hardwire/train/kanele_pruning.hpp>
#include <hardwire/train/members.hpp>
#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/pruned_run.hpp>
#include <hardwire/train/softmax_head.hpp>

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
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
        passes_(how.batch / tile_rows, pass{input_tiles(t.features)}) {
    for (std::size_t l = 0; l < layers_.size(); ++l) {
      layers_[l].initialise(parameters(), optimiser_.decays.data(), random.fork(0).fork(l));
      for (pass& p : passes_) p.layers.push_back(layers_[l].make_pass());
      for (std::size_t input = 0; input < t.layers[l].inputs; ++input) fans_.emplace_back(l, input);
      lookups_ += t.layers[l].inputs * layers_[l].pitch() * how.batch;
    }
    softmax_head::initialise(parameters() + layers_.back().end());
  }

  /// All that changes in training, with which edges are kept.
  adamw& state() { return optimiser_; }
  static bool classifies() { return true; }

  /// Step `number` of `steps`, on a batch of rows from `order[first]`. Returns their mean loss.
  float step(std::span<std::uint32_t const> order, std::size_t first, std::uint64_t number,
             std::uint64_t steps) {
    std::uint64_t const rounds = rounds_before(number + 1, steps);
    if (recipe_.pruned > 0 && rounds != rounds_before(number, steps)) prune(order, first, rounds);
    tabulate();
    each(passes_.size(), [&](std::size_t i) {
      passes_[i].inputs.load(training_, order, first + i * tile_rows);
      passes_[i].inputs.add_noise(recipe_.input_noise, random_.fork(1).fork(number).fork(i));
      forward(passes_[i]);
      backward(passes_[i]);
    });
    each(fans_.size(), [&](std::size_t i) {
      auto const [l, input] = fans_[i];
      for (pass const& p : passes_) layers_[l].collect(input, p.inputs_of(l)[input], p.layers[l]);
      layers_[l].spend(parameters(), input, gradient_.data());
    });
    float loss = 0;
    float& of_gain = gradient_[layers_.back().end()];
    of_gain = 0;
    for (pass const& p : passes_) {
      loss += p.loss;
      of_gain += p.of_gain;
    }
    optimiser_.step({&gradient_, 1}, number, recipe_.learning_rate * cosine_schedule(number, steps),
                    recipe_.weight_decay);
    return loss / static_cast<float>(passes_.size());
  }

  /// Row-major, and the circuit's to the bit.
  std::vector<float> scores(coded_rows const& rows) {
    tabulate();
    std::vector<float> all;
    all.reserve(rows.rows() * head_.classes);
    auto const order = in_order(rows.rows());
    pass& p = passes_[0];
    for (std::size_t first = 0; first < order.size(); first += tile_rows) {
      p.inputs.load(rows, order, first);
      forward(p);
      for (std::size_t row = 0; row < std::min(tile_rows, order.size() - first); ++row)
        for (auto const& score : p.layers.back().outputs) all.push_back(score.rows[row]);
    }
    return all;
  }

  estimate validate(coded_rows const& rows) {
    double const right = count_matches(decide(scores(rows), head_.classes), rows.labels).accuracy();
    return {right, std::sqrt(right * (1 - right) / static_cast<double>(rows.rows()))};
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

  /// Through std::function, so that oneTBB's loop is compiled once.
  void each(std::size_t count, std::function<void(std::size_t)> const& body) const {
    if (lookups_ >= 1U << 19)
      tbb::parallel_for(std::size_t{0}, count, body);
    else
      for (std::size_t i = 0; i < count; ++i) body(i);
  }

  void tabulate() {
    each(fans_.size(),
         [&](std::size_t i) { layers_[fans_[i].first].tabulate(parameters(), fans_[i].second); });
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
  std::vector<std::pair<std::size_t, std::size_t>> fans_;  ///< Every input of every layer.
  std::size_t lookups_ = 0;                                ///< In a step.
};

namespace detail {

inline trained_network train_kanele(training_job const& job) {
  kanele_learner student(job.shape, job.rows.training, job.how, job.random.fork(1));
  curves history = run_with_pruning(student, job);
  return {student.fold(), std::move(history), student.scores(job.rows.test)};
}

}  // namespace detail
}  // namespace hardwire::train
