#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/activation.hpp>
#include <hardwire/train/neuron.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::train {

/// All that one tile's pass through a stack writes: an entry for each live neuron, layer by layer.
template <activation_value Value>
struct workspace {
  std::vector<tile<float>> sums;
  std::vector<moments> statistics;
  std::vector<tile<Value>> outputs;
  std::vector<tile<float>> gradients;  ///< Of the outputs. `backward` leaves them zero.

  explicit workspace(std::size_t neurons)
      : sums(neurons), statistics(neurons), outputs(neurons), gradients(neurons) {}
};

struct unwatched {
  void operator()(auto const&... /*seen*/) const {}
};

/// Wired layers as a differentiable function. It holds neither parameters nor values, so threads
/// share it. Neurons that no output depends on are left out.
///
/// A layer's parameters are the logarithm of its quantiser's scale, then for each neuron batch
/// norm's gain and offset and the neuron function's own.
class stack {
 public:
  struct layer {
    layer_spec spec;
    std::size_t first_neuron = 0;
    std::size_t first_parameter = 0;
    std::size_t first_pin = 0;  ///< In `wiring()`.
    std::size_t stride = 0;
    std::vector<std::uint32_t> live;     ///< Each neuron's index in the topology's layer.
    std::vector<std::uint32_t> sources;  ///< Into the inputs or, past layer 0, a workspace.

    std::size_t parameters_of(std::size_t n) const { return first_parameter + 1 + n * stride; }
    std::uint32_t const* sources_of(std::size_t n) const { return &sources[n * spec.fan_in]; }
    float inverse_scale(float const* parameters) const {
      return std::exp(-parameters[first_parameter]);
    }
    /// From standardised sums to the quantiser's range.
    affine learned(float const* parameters, std::size_t n, float shrink) const {
      return {shrink * parameters[parameters_of(n)], shrink * parameters[parameters_of(n) + 1]};
    }
  };

  /// If it `will_be_rewired`, a member's input tables are all kept, so that any feature can be
  /// read.
  stack(std::span<layer_spec const> specs, std::vector<std::uint32_t> wiring,
        bool will_be_rewired = false)
      : wiring_(std::move(wiring)) {
    auto live = live_neurons(specs, wiring_);
    if (will_be_rewired && specs[0].role == layer_role::member_input)
      std::fill_n(live.items, specs[0].neurons, true);
    bool const* is_live = live.items;
    std::uint32_t const* sources = wiring_.data();
    std::vector<std::uint32_t> place_before;
    for (layer_spec const& spec : specs) {
      layer l{.spec = spec, .first_neuron = neurons_, .first_parameter = parameters_};
      l.first_pin = static_cast<std::size_t>(sources - wiring_.data());
      with_neuron(spec, [&](auto const& neuron) { l.stride = 2 + neuron.parameter_count(); });
      std::vector<std::uint32_t> place(spec.neurons);
      for (std::uint32_t n = 0; n < spec.neurons; ++n, sources += spec.fan_in) {
        if (!*is_live++) continue;
        place[n] = static_cast<std::uint32_t>(neurons_++);
        l.live.push_back(n);
        for (std::uint32_t const source : std::span(sources, spec.fan_in))
          l.sources.push_back(layers_.empty() ? source : place_before[source]);
      }
      parameters_ = l.parameters_of(l.live.size());
      place_before = std::move(place);
      layers_.push_back(std::move(l));
    }
  }

  std::size_t neurons() const { return neurons_; }
  std::size_t parameter_count() const { return parameters_; }
  /// Where the last layer starts in a workspace.
  std::size_t first_output() const { return layers_.back().first_neuron; }
  std::vector<std::uint32_t> const& wiring() const { return wiring_; }
  std::span<layer const> layers() const { return layers_; }

  /// Has a pin of the layer's live neuron `n` read `source`, which is counted as in `sources`.
  void connect(std::size_t depth, std::size_t n, std::size_t pin, std::uint32_t source) {
    layer& l = layers_[depth];
    l.sources[n * l.spec.fan_in + pin] = source;
    if (depth > 0) source = layers_[depth - 1].live[source - layers_[depth - 1].first_neuron];
    wiring_[l.first_pin + std::size_t{l.live[n]} * l.spec.fan_in + pin] = source;
  }

  /// Sets `decays` to 1 for the parameters that weight decay applies to, and leaves the others.
  void initialise(float* parameters, float* decays, generator random) const {
    for (layer const& l : layers_) {
      // In standard deviations. Scores get the wider range: the winner lies far out in its tail.
      parameters[l.first_parameter] = std::log(
          l.spec.role != layer_role::member_input && l.spec.role != layer_role::sub_neurons &&
                  l.spec.declared == layers_.back().spec.declared &&
                  l.spec.neurons == layers_.back().spec.neurons
              ? 3.0F
              : 1.2F);
      with_neuron(l.spec, [&](auto const& neuron) {
        for (std::size_t n = 0; n < l.live.size(); ++n) {
          std::size_t const own = l.parameters_of(n);
          parameters[own] = 1;
          parameters[own + 1] = 0;
          neuron.initialise(parameters + own + 2, random);
          for (std::size_t i = 2; i < l.stride; ++i) decays[own + i] = 1;
        }
      });
    }
  }

  /// Batch norm uses the `fixed` statistics, one a neuron, or without them the tile's own.
  template <activation_value Value>
  void forward(float const* parameters, tile<Value> const* inputs, workspace<Value>& work,
               std::span<moments const> fixed = {}) const {
    for (layer const& l : layers_) {
      std::size_t const first = l.first_neuron;
      // In runs, so that one neuron's square root overlaps the next one's sums, within L1.
      constexpr std::size_t run = 16;
      quantiser const q(l.spec.bits);
      float const shrink = l.inverse_scale(parameters);
      with_neuron(l.spec, [&](auto const& neuron) {
        for (std::size_t begin = 0; begin < l.live.size(); begin += run) {
          std::size_t const end = std::min(begin + run, l.live.size());
          affine to_range[run];
          for (std::size_t n = begin; n < end; ++n)
            neuron.forward(parameters + l.parameters_of(n) + 2, inputs, l.sources_of(n),
                           work.sums[first + n]);
          for (std::size_t n = begin; n < end; ++n) {
            moments const m = fixed.empty() ? moments_of(work.sums[first + n]) : fixed[first + n];
            work.statistics[first + n] = m;
            to_range[n - begin] = l.learned(parameters, n, shrink).after(m.standardiser());
          }
          for (std::size_t n = begin; n < end; ++n)
            q.forward(work.sums[first + n], to_range[n - begin], work.outputs[first + n]);
        }
      });
      inputs = work.outputs.data();
    }
  }

  /// After `forward` on the tile's own statistics, and with the last layer's `work.gradients` set:
  /// sets the parameters' `gradient`, and adds to `input_gradients` unless that is null.
  /// `watch(depth, n, tile)` is shown the gradient of each live neuron's sums.
  template <activation_value Value, class Watch = unwatched>
  void backward(float const* parameters, tile<Value> const* inputs, workspace<Value>& work,
                float* gradient, tile<float>* input_gradients = nullptr,
                Watch const& watch = {}) const {
    for (std::size_t depth = layers_.size(); depth-- > 0;) {
      layer const& l = layers_[depth];
      quantiser const q(l.spec.bits);
      float const shrink = l.inverse_scale(parameters);
      float of_scale = 0;
      with_neuron(l.spec, [&](auto const& neuron) {
        for (std::size_t n = 0; n < l.live.size(); ++n) {
          std::size_t const at = l.first_neuron + n;
          std::size_t const own = l.parameters_of(n);
          affine const learned = l.learned(parameters, n, shrink);
          affine const of_learned = q.backward(work.sums[at], work.statistics[at].standardiser(),
                                               learned, work.gradients[at]);
          gradient[own] = shrink * of_learned.gain;
          gradient[own + 1] = shrink * of_learned.offset;
          of_scale -= learned.gain * of_learned.gain + learned.offset * of_learned.offset;
          watch(depth, n, work.gradients[at]);
          neuron.backward(parameters + own + 2, depth == 0 ? inputs : work.outputs.data(),
                          l.sources_of(n), work.gradients[at], gradient + own + 2,
                          depth == 0 ? input_gradients : work.gradients.data());
          for (std::size_t row = 0; row < tile_rows; row += simd::lanes())
            simd::store(simd::all(0), work.gradients[at], row);
        }
      });
      gradient[l.first_parameter] = of_scale;
    }
  }

  /// The integer parameters of `weights`, with batch norm and the quantisers folded in.
  std::vector<std::int32_t> fold(float const* parameters, std::span<moments const> fixed) const {
    std::vector<std::int32_t> folded;
    for (layer const& l : layers_) {
      std::size_t const first = folded.size();
      std::size_t const each = hardwire::parameter_count(l.spec);
      folded.resize(first + l.spec.neurons * each);
      with_neuron(l.spec, [&](auto const& neuron) {
        for (std::size_t n = 0; n < l.live.size(); ++n) {
          affine const to_range = l.learned(parameters, n, l.inverse_scale(parameters))
                                      .after(fixed[l.first_neuron + n].standardiser());
          neuron.fold(parameters + l.parameters_of(n) + 2,
                      quantiser(l.spec.bits).to_code().after(to_range),
                      std::span(folded).subspan(first + l.live[n] * each, each));
        }
      });
    }
    return folded;
  }

 private:
  std::vector<std::uint32_t> wiring_;
  std::vector<layer> layers_;
  std::size_t neurons_ = 0;
  std::size_t parameters_ = 0;
};

}  // namespace hardwire::train
