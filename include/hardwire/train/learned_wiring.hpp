#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/train/neuron.hpp>
#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/split_neurons.hpp>
#include <hardwire/train/stack.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace hardwire::train {

/// Where a step lies among the rounds of rewiring, which fill the first 85% of a run.
struct wiring_round {
  std::uint64_t number = 0;
  bool is_searching = false;
  bool ends = false;       ///< With this step.
  float moving_share = 0;  ///< Of a layer's neurons.

  static wiring_round at(std::uint64_t step, std::uint64_t steps) {
    std::uint64_t const length = std::max<std::uint64_t>(16, steps / 100);
    std::uint64_t const rounds = steps * 85 / 100 / length;
    std::uint64_t const number = step / length;
    if (number >= rounds) return {};
    return {number, true, (step + 1) % length == 0, cosine_schedule(number, rounds)};
  }
};

/// Learns one stack's wiring by pruning and regrowing, after RigL (Evci et al., 2020). In each
/// round a neuron has a fresh pool of candidate wires, and adds up how each correlates with the
/// gradient of its sum. Batch norm has taken the mean out of that gradient, and the sign does not
/// matter to a neuron with weights. The neurons with the best candidates then give up their weakest
/// pin for it.
///
/// All that a step leaves for the next is appended to the optimiser's parameters, so checkpoints
/// and the choice of an epoch keep weights and wiring together.
class learned_wiring {
 public:
  /// The stack's parameters start at `first_parameter`. It and the optimiser must outlive this.
  learned_wiring(stack& net, adamw& optimiser, std::size_t first_parameter,
                 std::uint32_t candidates, std::size_t passes, generator random)
      : net_(net), optimiser_(optimiser), first_parameter_(first_parameter), random_(random) {
    std::size_t pins = 0;
    std::size_t slots = 0;
    for (stack::layer const& l : net.layers()) {
      std::size_t const depth = pools_.size();
      pool p{.first_slot = slots, .first_pin = pins, .wires = l.spec.inputs};
      if (depth > 0) {
        p.first_wire = static_cast<std::uint32_t>(net.layers()[depth - 1].first_neuron);
        p.wires = static_cast<std::uint32_t>(net.layers()[depth - 1].live.size());
      }
      if (!l.spec.reads_in_order() && p.wires > l.spec.fan_in)
        p.size = std::min<std::size_t>(std::size_t{candidates} * l.spec.fan_in, p.wires);
      slots += p.size * l.live.size();
      pins += l.sources.size();
      pools_.push_back(p);
    }
    candidates_.resize(slots);
    seen_.assign(passes, {std::vector<float>(slots), std::vector<float>(pins)});
    totals_ = optimiser.parameters.size();
    squares_ = totals_ + slots;
    sources_ = squares_ + slots;
    optimiser.parameters.resize(sources_ + pins);
    save();
  }

  /// Gives the stack the wiring that the parameters hold, which may have been replaced.
  void load() {
    float const* saved = optimiser_.parameters.data() + sources_;
    for (std::size_t depth = 0; depth < pools_.size(); ++depth) {
      pool const& p = pools_[depth];
      stack::layer const& l = net_.layers()[depth];
      for (std::size_t i = 0; i < l.sources.size(); ++i, ++saved) {
        if (*saved == static_cast<float>(l.sources[i] - p.first_wire)) continue;
        bool const is_a_wire = *saved >= 0 && *saved < static_cast<float>(p.wires);
        if (!is_a_wire) throw error("the checkpoint's wiring is not this model's");
        net_.connect(depth, i / l.spec.fan_in, i % l.spec.fan_in,
                     p.first_wire + static_cast<std::uint32_t>(*saved));
      }
    }
  }

  void begin_step(wiring_round const& round) {
    load();
    round_ = round;
    if (round.is_searching && drawn_for_ != round.number) draw();
  }

  /// Shows a pass the gradient of one neuron's sums, and the `wires` that its layer reads. Passes
  /// may run at once.
  void watch(std::size_t pass, std::size_t depth, std::size_t n, tile<float> const& gradient,
             tile<std::uint16_t> const* wires) {
    if (!round_.is_searching) return;
    pool const& p = pools_[depth];
    for (std::size_t slot = p.slot_of(n); slot < p.slot_of(n + 1); ++slot)
      seen_[pass].correlations[slot] = simd::dot(gradient, wires[candidates_[slot]]);
    if (round_.ends && p.size > 0) weigh_pins(seen_[pass], depth, n, wires);
  }

  /// After the optimiser's step. Passes are added in order, so threads change no result.
  void end_step() {
    if (!round_.is_searching) return;
    float* const totals = optimiser_.parameters.data() + totals_;
    float* const squares = optimiser_.parameters.data() + squares_;
    for (evidence const& seen : seen_) {
      for (std::size_t slot = 0; slot < candidates_.size(); ++slot) {
        totals[slot] += seen.correlations[slot];
        squares[slot] += seen.correlations[slot] * seen.correlations[slot];
      }
    }
    if (!round_.ends) return;
    for (std::size_t depth = 0; depth < pools_.size(); ++depth) move_pins(depth);
    split_busy_neurons(net_, optimiser_, first_parameter_);
    std::fill_n(totals, 2 * candidates_.size(), 0.0F);
    save();
  }

 private:
  /// A layer's candidates: `size` for each neuron, of the `wires` from `first_wire` on.
  struct pool {
    std::size_t first_slot = 0;
    std::size_t first_pin = 0;
    std::uint32_t wires = 0;
    std::uint32_t first_wire = 0;
    std::size_t size = 0;

    std::size_t slot_of(std::size_t n) const { return first_slot + n * size; }
  };

  /// What one pass saw.
  struct evidence {
    std::vector<float> correlations;  ///< One a candidate.
    std::vector<float> reliance;      ///< One a pin.
  };

  struct offer {
    float worth = 0;
    std::size_t neuron = 0;
    std::uint32_t wire = 0;
  };

  void save() {
    float* saved = optimiser_.parameters.data() + sources_;
    for (std::size_t depth = 0; depth < pools_.size(); ++depth)
      for (std::uint32_t const source : net_.layers()[depth].sources)
        *saved++ = static_cast<float>(source - pools_[depth].first_wire);
  }

  /// From the seed and the round alone, so a resumed run draws the same.
  void draw() {
    generator random = random_.fork(round_.number);
    for (std::size_t depth = 0; depth < pools_.size(); ++depth) {
      pool const& p = pools_[depth];
      std::vector<std::uint32_t> deck(p.wires);
      std::iota(deck.begin(), deck.end(), p.first_wire);
      for (std::size_t n = 0; n < net_.layers()[depth].live.size(); ++n) {
        for (std::uint32_t i = 0; i < p.size; ++i) {
          std::swap(deck[i], deck[i + random.below(p.wires - i)]);
          candidates_[p.slot_of(n) + i] = deck[i];
        }
      }
    }
    drawn_for_ = round_.number;
  }

  /// How far the sums move when a pin reads another row's value. That serves any neuron function.
  void weigh_pins(evidence& seen, std::size_t depth, std::size_t n,
                  tile<std::uint16_t> const* wires) const {
    stack::layer const& l = net_.layers()[depth];
    std::uint32_t const fan_in = l.spec.fan_in;
    float const* const own = &optimiser_.parameters[first_parameter_ + l.parameters_of(n)] + 2;
    std::vector<tile<std::uint16_t>> inputs(fan_in);
    std::vector<std::uint32_t> pins(fan_in);
    std::iota(pins.begin(), pins.end(), 0U);
    for (std::uint32_t const pin : pins) inputs[pin] = wires[l.sources_of(n)[pin]];
    with_neuron(l.spec, [&](auto const& neuron) {
      tile<float> sums;
      tile<float> change;
      neuron.forward(own, inputs.data(), pins.data(), sums);
      for (std::uint32_t const pin : pins) {
        std::ranges::rotate(inputs[pin].rows, inputs[pin].rows + 1);
        neuron.forward(own, inputs.data(), pins.data(), change);
        inputs[pin] = wires[l.sources_of(n)[pin]];
        for (std::size_t row = 0; row < tile_rows; ++row) change.rows[row] -= sums.rows[row];
        seen.reliance[pools_[depth].first_pin + n * fan_in + pin] = simd::dot(change, change);
      }
    });
  }

  /// A candidate's worth is its total over the noise in that total, so that scales do not matter.
  offer best_offer(std::size_t depth, std::size_t n) const {
    stack::layer const& l = net_.layers()[depth];
    std::span const read(l.sources_of(n), l.spec.fan_in);
    offer best{.neuron = n};
    for (std::size_t slot = pools_[depth].slot_of(n); slot < pools_[depth].slot_of(n + 1); ++slot) {
      float const noise = std::sqrt(optimiser_.parameters[squares_ + slot]);
      float const worth = noise > 0 ? std::abs(optimiser_.parameters[totals_ + slot]) / noise : 0;
      if (worth > best.worth && std::ranges::find(read, candidates_[slot]) == read.end())
        best = {worth, n, candidates_[slot]};
    }
    return best;
  }

  std::size_t weakest_pin(std::size_t depth, std::size_t n) const {
    std::vector<float> reliance(net_.layers()[depth].spec.fan_in);
    for (evidence const& seen : seen_)
      for (std::size_t pin = 0; pin < reliance.size(); ++pin)
        reliance[pin] += seen.reliance[pools_[depth].first_pin + n * reliance.size() + pin];
    return static_cast<std::size_t>(std::ranges::min_element(reliance) - reliance.begin());
  }

  /// A new wire inherits the weights of the pin, which mattered least.
  void move_pins(std::size_t depth) {
    std::vector<offer> offers(net_.layers()[depth].live.size());
    for (std::size_t n = 0; n < offers.size(); ++n) offers[n] = best_offer(depth, n);
    std::ranges::stable_sort(offers, std::ranges::greater{}, &offer::worth);
    offers.resize(static_cast<std::size_t>(
        std::lround(round_.moving_share * static_cast<float>(offers.size()))));
    for (offer const& o : offers)
      if (o.worth > 0) net_.connect(depth, o.neuron, weakest_pin(depth, o.neuron), o.wire);
  }

  stack& net_;
  adamw& optimiser_;
  std::size_t first_parameter_;
  generator random_;
  std::vector<pool> pools_;
  std::vector<std::uint32_t> candidates_;
  std::optional<std::uint64_t> drawn_for_;
  std::vector<evidence> seen_;
  wiring_round round_;
  // Where the state lies among the optimiser's parameters.
  std::size_t totals_ = 0;
  std::size_t squares_ = 0;
  std::size_t sources_ = 0;
};

}  // namespace hardwire::train
