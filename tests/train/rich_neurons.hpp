#pragma once

#include "finite_differences.hpp"

#include <hardwire/circuit/table.hpp>
#include <hardwire/model/neuron.hpp>
#include <hardwire/train/activation.hpp>

#include <vector>

// Checks for any neuron, against `define(parameters, centred inputs)` in double precision.
namespace hardwire::testing {

template <class Neuron>
struct neuron_trial {
  layer_spec layer;
  Neuron neuron{layer};
  generator random{layer.address_bits()};
  std::uint32_t top = (1U << layer.input_bits) - 1;
  std::vector<float> parameters = std::vector<float>(neuron.parameter_count());
  std::vector<std::uint32_t> sources;
  std::vector<train::tile<std::uint16_t>> codes{layer.fan_in};

  explicit neuron_trial(layer_spec const& spec) : layer(spec) {
    neuron.initialise(parameters.data(), random);
    for (std::uint32_t pin = layer.fan_in; pin-- > 0;) sources.push_back(pin);
    for (auto& t : codes)
      for (auto& code : t.rows) code = static_cast<std::uint16_t>(random.below(top + 1));
  }

  void check_gradients(auto const& define) {
    auto const probe = random_tiles(1, 1, random)[0];
    std::vector<float> gradient(parameters.size(), 7);
    float_tiles of_inputs(layer.fan_in);
    neuron.backward(parameters.data(), codes.data(), sources.data(), probe, gradient.data(),
                    of_inputs.data());
    column w(parameters.begin(), parameters.end());
    std::vector<column> inputs;
    inputs.reserve(codes.size());
    for (auto const& t : codes) inputs.emplace_back(t.rows, std::end(t.rows));
    auto const sum_at = [&](std::size_t row) {
      column x;
      for (std::uint32_t const source : sources) x.push_back(2 * inputs[source][row] / top - 1);
      return define(w, x);
    };

    train::tile<float> sums;
    neuron.forward(parameters.data(), codes.data(), sources.data(), sums);
    for (std::size_t row = 0; row < train::tile_rows; ++row) {
      CHECK(sums.rows[row] == Approx(sum_at(row)).margin(1e-5));
      for (std::size_t i = 0; i < layer.fan_in; ++i) {
        double const middle = std::exchange(inputs[i][row], inputs[i][row] + 1e-7);
        double const above = sum_at(row);
        inputs[i][row] = middle;
        CHECK(of_inputs[i].rows[row] ==
              Approx(probe.rows[row] * (above - sum_at(row)) / 1e-7).margin(1e-4));
      }
    }
    // A sample of the parameters, at a step that shares no factor with any pitch.
    for (std::size_t i = 0; i < w.size(); i += w.size() > 100 ? 11 : 1) {
      auto const loss = [&](double step) {
        double const middle = std::exchange(w[i], w[i] + step);
        double total = 0;
        for (std::size_t row = 0; row < train::tile_rows; ++row)
          total += probe.rows[row] * sum_at(row);
        w[i] = middle;
        return total;
      };
      CHECK(gradient[i] == Approx((loss(1e-7) - loss(-1e-7)) / 2e-7).margin(1e-3));
    }

    std::vector<float> alone(parameters.size());
    neuron.backward(parameters.data(), codes.data(), sources.data(), probe, alone.data(), nullptr);
    CHECK(alone == gradient);
  }

  /// The frozen table may differ from the floats only within 1/2000 of the range of a threshold.
  void check_folding() {
    train::tile<float> sums;
    neuron.forward(parameters.data(), codes.data(), sources.data(), sums);
    train::affine const to_code = train::quantiser(layer.bits)
                                      .to_code()
                                      .after({0.7F, 0.1F})
                                      .after(train::moments_of(sums).standardiser());
    std::vector<std::int32_t> folded(parameter_count(layer));
    neuron.fold(parameters.data(), to_code, folded);
    std::vector<std::uint64_t> table(table_words(layer.address_bits(), layer.bits));
    detail::tabulator{layer}(folded.data(), table.data());
    double const levels = 1U << layer.bits;
    for (std::size_t row = 0; row < train::tile_rows; ++row) {
      std::uint32_t address = 0;
      for (std::uint32_t pin = 0; pin < layer.fan_in; ++pin)
        address |= std::uint32_t{codes[sources[pin]].rows[row]} << pin * layer.input_bits;
      auto const code = [&](double nudge) {
        double const exact = to_code.gain * sums.rows[row] + to_code.offset + nudge * levels;
        return static_cast<std::uint32_t>(std::clamp(exact, 0.0, levels - 1));
      };
      std::uint32_t const entry = table_entry(table.data(), layer.bits, address);
      CHECK(entry >= code(-5e-4));
      CHECK(entry <= code(5e-4));
    }
  }
};

}  // namespace hardwire::testing
