#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/saved_model.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace matrix {

/// Layers of random tables on random wires. Each class sums its share of the last layer.
struct shape {
  std::uint32_t inputs = 0;
  std::uint32_t input_bits = 0;
  std::vector<std::uint32_t> layers;
  std::uint32_t address_bits = 0;
  std::uint32_t bits = 0;
  std::uint32_t classes = 0;
};

inline hardwire::saved_model draw(shape const& s) {
  hardwire::generator random{1};
  hardwire::saved_model model{.name = "shape"};
  hardwire::owned_circuit& core = model.core;
  std::vector<float> steps((1U << s.input_bits) - 1);
  std::iota(steps.begin(), steps.end(), 0.5F);
  model.encoder.columns = s.inputs;
  std::vector<std::uint32_t> last(s.inputs);
  for (std::uint32_t& input : last) {
    input = core.add_input(s.input_bits);
    model.encoder.add_input(input, steps, 0);
  }

  std::uint32_t layer = 0;
  for (std::uint32_t const tables : s.layers) {
    // Dealt from a shuffled pack, so that every wire is read where there are pins enough.
    std::vector<std::uint32_t> pack;
    for (std::uint32_t const f : last)
      for (std::uint32_t bit = 0; bit < core.bits(f); ++bit) pack.push_back(hardwire::wire(f, bit));
    std::size_t dealt = pack.size();
    core.begin_stage(hardwire::stage_kind::lookup, "layer" + std::to_string(layer), layer);
    ++layer;
    last.resize(tables);
    std::vector<std::uint32_t> entries(std::size_t{1} << s.address_bits);
    for (std::uint32_t& table : last) {
      if (dealt + s.address_bits > pack.size()) {
        random.shuffle(pack);
        dealt = 0;
      }
      table = core.add_lookup(std::span(pack).subspan(dealt, s.address_bits), s.bits);
      dealt += s.address_bits;
      for (std::uint32_t& entry : entries) entry = random.below(1U << s.bits);
      hardwire::pack_table(entries.data(), s.address_bits, s.bits, core.table(table));
    }
  }

  core.begin_stage(hardwire::stage_kind::sum, "scores", layer);
  std::vector<std::int32_t> const ones(last.size() / s.classes, 1);
  std::vector<std::uint32_t> scores(s.classes);
  for (std::size_t k = 0; k < scores.size(); ++k)
    scores[k] = core.add_sum(std::span(last).subspan(k * ones.size(), ones.size()), ones, 0);
  core.add_classes(scores, layer + 1);
  return model;
}

}  // namespace matrix
