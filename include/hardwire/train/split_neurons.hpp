#pragma once

#include <hardwire/train/optimiser.hpp>
#include <hardwire/train/stack.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <queue>
#include <utility>
#include <vector>

namespace hardwire::train {

namespace detail {

/// Makes neuron `to` the same function as `from`. One that reads in order cannot share its inputs,
/// so they are copied too.
inline void copy_neuron(stack& net, adamw& optimiser, std::size_t first_parameter,
                        std::size_t depth, std::size_t from, std::size_t to) {
  stack::layer const& l = net.layers()[depth];
  for (std::vector<float>* all : {&optimiser.parameters, &optimiser.mean, &optimiser.mean_square}) {
    float* const own = all->data() + first_parameter;
    std::copy_n(own + l.parameters_of(from), l.stride, own + l.parameters_of(to));
  }
  for (std::size_t pin = 0; pin < l.spec.fan_in; ++pin) {
    if (l.spec.reads_in_order()) {
      std::size_t const first = net.layers()[depth - 1].first_neuron;
      copy_neuron(net, optimiser, first_parameter, depth - 1, l.sources_of(from)[pin] - first,
                  l.sources_of(to)[pin] - first);
    } else {
      net.connect(depth, to, pin, l.sources_of(from)[pin]);
    }
  }
}

}  // namespace detail

/// A neuron that has lost its last reader would learn no more. It becomes a copy of its layer's
/// most read neuron and takes over half of the readers. No output changes, and the two then drift
/// apart. Neurons that are tied to their features, with no free wiring before them, stay as they
/// are.
inline void split_busy_neurons(stack& net, adamw& optimiser, std::size_t first_parameter) {
  auto const layers = net.layers();
  std::size_t first_free = 0;
  while (first_free < layers.size() && layers[first_free].spec.reads_in_order()) ++first_free;
  // From the outputs back, since a copy leaves the wires that it read before.
  for (std::size_t depth = layers.size() - 1; depth > first_free; --depth) {
    stack::layer const& l = layers[depth];
    std::size_t const first = layers[depth - 1].first_neuron;
    std::vector<std::vector<std::size_t>> readers(layers[depth - 1].live.size());
    for (std::size_t pin = 0; pin < l.sources.size(); ++pin)
      readers[l.sources[pin] - first].push_back(pin);
    std::priority_queue<std::pair<std::size_t, std::size_t>> busiest;
    for (std::size_t n = 0; n < readers.size(); ++n) busiest.emplace(readers[n].size(), n);

    for (std::size_t idle = 0; idle < readers.size() && busiest.top().first > 1; ++idle) {
      if (!readers[idle].empty()) continue;
      std::size_t const busy = busiest.top().second;
      busiest.pop();
      detail::copy_neuron(net, optimiser, first_parameter, depth - 1, busy, idle);
      auto const pins = std::exchange(readers[busy], {});
      for (std::size_t i = 0; i < pins.size(); ++i) {
        std::size_t const source = i % 2 == 0 ? busy : idle;
        readers[source].push_back(pins[i]);
        net.connect(depth, pins[i] / l.spec.fan_in, pins[i] % l.spec.fan_in,
                    static_cast<std::uint32_t>(first + source));
      }
      for (std::size_t const n : {busy, idle}) busiest.emplace(readers[n].size(), n);
    }
  }
}

}  // namespace hardwire::train
