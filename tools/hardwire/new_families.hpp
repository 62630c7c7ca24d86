#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/luts/estimate.hpp>
#include <hardwire/model/facts.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

// The type that `new` starts from: one function a family, from a table's facts and a LUT budget.
namespace hardwire::tools::starter {

struct table_facts {
  std::uint32_t features = 0;
  std::uint32_t classes = 0;
  std::size_t rows = 0;
  std::uint32_t image_width = 0;  ///< 0 unless the rows are square images.

  bool is_small() const { return rows < 5000; }
};

struct choice {
  std::string_view header;  ///< In hardwire/model/.
  std::string input;        ///< The two arguments of `classifier`, with `hw` for `hardwire`.
  std::string network;
  std::string recipe;      ///< Its designated initialisers.
  std::uint64_t luts = 0;  ///< Enough for any weights. Over the budget if the family cannot fit.
};

/// The dearest within the budget, else the cheapest.
inline choice best_of(std::vector<choice> all, std::uint64_t budget) {
  std::ranges::stable_sort(all, {}, &choice::luts);
  auto const past = std::ranges::upper_bound(all, budget, {}, &choice::luts);
  return past == all.begin() ? *past : *std::prev(past);
}

/// Layers that narrow from `width` neurons to the classes, no faster than every neuron is read.
inline choice pyramid(table_facts const& facts, std::string_view neuron, std::uint32_t width,
                      std::uint32_t input_bits, shape last) {
  std::vector<shape> shapes{last};
  do {
    shapes.push_back({std::min(width, shapes.back().neurons * shapes.back().fan_in), 3, 2});
  } while (shapes.back().neurons < width);
  std::ranges::reverse(shapes);
  if (input_bits == 1) shapes[0].fan_in = 6;

  std::vector<layer_spec> layers;
  std::vector<std::string> lines;
  layer_spec before{.neurons = facts.features, .bits = input_bits};
  for (shape const& s : shapes) {
    before = layers.emplace_back(layer_spec{before.neurons, before.bits, s.neurons,
                                            std::min(s.fan_in, before.neurons), s.bits});
    lines.push_back(
        fmt::format("    hw::layer<hw::shape{{.neurons = {}, .fan_in = {}, .bits = {}}}, hw::{}>",
                    s.neurons, before.fan_in, s.bits, neuron));
  }
  return {"types.hpp", fmt::format("hw::quantised<{}, {}>", facts.features, input_bits),
          fmt::format("hw::network<\n{}>", fmt::join(lines, ",\n")),
          facts.is_small() ? ".input_noise = 0.06F" : ".input_noise = 0.01F",
          cost_of(topology{facts.features, input_bits, layers}).lut_bound};
}

inline choice table_network(table_facts const& facts, std::uint64_t budget,
                            std::string_view neuron) {
  // More neurons than the features and rows can keep busy only overfit.
  std::size_t const widest = std::clamp<std::size_t>(
      std::min(std::size_t{4} * std::max(facts.features, facts.classes), facts.rows / 8), 16, 1024);
  std::uint32_t const few_bits = facts.image_width > 0 ? 1 : 2;
  std::vector<choice> all;
  for (std::uint32_t width = 4; width <= widest; width += std::max(2U, width / 8 * 2)) {
    all.push_back(pyramid(facts, neuron, width, few_bits, {facts.classes, 3, 2}));
    all.push_back(pyramid(facts, neuron, width, few_bits, {facts.classes, 4, 4}));
    // Finer inputs cost ten times as much, so they wait until every feature is read.
    if (facts.image_width == 0 && width >= facts.features)
      all.push_back(pyramid(facts, neuron, width, 3, {facts.classes, 4, 4}));
  }
  return best_of(std::move(all), budget);
}

inline choice logicnet_for(table_facts const& facts, std::uint64_t budget) {
  return table_network(facts, budget, "logicnet");
}

inline choice polylut_for(table_facts const& facts, std::uint64_t budget) {
  return table_network(facts, budget, "polylut<2>");
}

inline choice neuralut_for(table_facts const& facts, std::uint64_t budget) {
  choice chosen = table_network(facts, budget, "neuralut<8>");
  chosen.recipe = ".learning_rate = 0.01F, " + chosen.recipe;
  return chosen;
}

inline choice bloom_network(table_facts const& facts, std::uint64_t budget, std::string_view name,
                            std::initializer_list<filter> filters) {
  bool const is_image = facts.image_width > 0;
  std::vector<choice> all;
  for (std::uint32_t const thresholds : {1U, 2U, 3U, 5U, 7U, 11U, 15U})
    for (filter f : filters) {
      if (is_image && thresholds > 3) continue;
      f.inputs = std::min(f.inputs, facts.features * thresholds);
      topology const t{.features = facts.features,
                       .feature_bits = index_bits(thresholds + 1),
                       .weightless = {weightless_method::uleen, facts.classes, thresholds,
                                      spacing::gaussian, std::span(&f, 1)}};
      all.push_back(
          {"weightless.hpp",
           fmt::format("hw::thermometer<{}, {}, hw::spacing::{}>", facts.features, thresholds,
                       is_image ? "gaussian" : "quantile"),
           fmt::format("hw::{}<{}, hw::filter{{.inputs = {}, .entries = {}, .hashes = {}}}>", name,
                       facts.classes, f.inputs, f.entries, f.hashes),
           "", cost_of(t).lut_bound});
    }
  return best_of(std::move(all), budget);
}

inline choice uleen_for(table_facts const& facts, std::uint64_t budget) {
  choice chosen = bloom_network(facts, budget, "uleen", {{6, 64, 1}, {12, 64, 1}});
  chosen.recipe = facts.image_width == 0
                      ? ".epochs = 30"
                      : fmt::format(
                            ".epochs = 30, .learning_rate = 0.01F, .input_noise = 0, "
                            ".image_width = {}",
                            facts.image_width);
  return chosen;
}

inline choice bthowen_for(table_facts const& facts, std::uint64_t budget) {
  choice chosen = facts.image_width == 0
                      ? bloom_network(facts, budget, "bthowen", {{8, 64, 1}, {12, 256, 2}})
                      : bloom_network(facts, budget, "bthowen", {{12, 64, 1}, {28, 1024, 2}});
  chosen.recipe = ".wiring_rounds = 5";
  return chosen;
}

inline choice tensor_network_for(table_facts const& facts, std::uint64_t budget) {
  if (facts.features < 2 || facts.features > 1U << max_tree_levels || facts.classes > 256)
    throw error("a tensor network takes 2 to 4,096 features and up to 256 classes");
  std::vector<choice> all;
  for (auto const& [bond, bits] : std::array<std::pair<std::uint32_t, std::uint32_t>, 6>{
           {{2, 10}, {2, 12}, {3, 12}, {4, 12}, {4, 16}, {facts.is_small() ? 4 : 8, 16}}}) {
    tree const shape{.bond = bond,
                     .outputs = facts.classes == 2 ? 1 : facts.classes,
                     .bits = bits,
                     .fraction_bits = bits - 2};
    topology const t{.features = facts.features, .feature_bits = 6, .tree = {2, shape}};
    all.push_back({"tree.hpp", fmt::format("hw::feature_map<{}>", facts.features),
                   fmt::format("hw::tensor_network<\n    hw::tree{{.bond = {}, .outputs = {}, "
                               ".bits = {}, .fraction_bits = {}}}>",
                               bond, shape.outputs, bits, shape.fraction_bits),
                   ".angles = hw::spacing::quantile", cost_of(t).lut_bound});
  }
  return best_of(std::move(all), budget);
}

/// What the mapper makes of the classes' counts and their argmax.
inline std::uint64_t counting_luts(std::uint32_t classes, std::uint32_t votes_each) {
  owned_circuit built;
  hardwire::detail::buffer<std::uint32_t> votes(std::size_t{classes} * votes_each);
  for (std::uint32_t& vote : votes) vote = wire(built.add_input(1), 0);
  auto const scores =
      hardwire::detail::add_group_sums(built, std::vector(classes, votes_each), votes, 0);
  built.add_classes(scores.span(), 1);
  return luts::estimate_of(built.view()).luts;
}

/// Two layers, the first half as large again as the second. Every table is one LUT at most.
inline choice dwn_for(table_facts const& facts, std::uint64_t budget) {
  std::uint32_t const classes = facts.classes;
  // A little is held back, since equal or constant votes change how a count is mapped. Two classes
  // may get a cut, which is dearer than their argmax.
  auto const past_hidden = [classes](std::uint32_t votes_each) {
    std::uint64_t const counting = counting_luts(classes, votes_each);
    return std::uint64_t{classes} * votes_each + counting + counting / 50 + 1 +
           (classes == 2 ? index_bits(votes_each + 1) + 2 : 0);
  };
  auto const luts_of = [&](std::uint32_t votes_each) {
    return past_hidden(votes_each) + 3 * classes * votes_each / 2;
  };
  // More tables than the rows can keep busy only cost time.
  budget = std::min(
      {budget, std::max<std::uint64_t>(facts.rows / 2, luts_of(8)), std::uint64_t{200'000}});
  auto const sizes = std::views::iota(2U, static_cast<std::uint32_t>(2 + budget / classes / 2));
  std::uint32_t const votes_each =
      1 + static_cast<std::uint32_t>(
              std::ranges::partition_point(
                  sizes, [&](std::uint32_t size) { return luts_of(size) <= budget; }) -
              sizes.begin());
  std::uint64_t const rest = past_hidden(votes_each);
  std::uint64_t const hidden =
      std::clamp<std::uint64_t>(budget - std::min(budget, rest), classes, 3 * classes * votes_each);

  bool const is_image = facts.image_width > 0;
  std::uint32_t const thresholds = is_image || facts.features > 1024 ? 3
                                   : facts.features > 128            ? 8
                                   : facts.is_small()                ? 16
                                                                     : 32;
  return {"dwn.hpp",
          fmt::format("hw::thermometer<{}, {}, hw::spacing::quantile>", facts.features, thresholds),
          fmt::format("hw::dwn<{}, hw::tables{{{}}}, hw::tables{{{}}}>", classes, hidden,
                      classes * votes_each),
          is_image ? fmt::format(".input_noise = 0.02F, .image_width = {}", facts.image_width)
                   : ".input_noise = 0.04F",
          hidden + rest};
}

struct family {
  char const* name;
  choice (*choose)(table_facts const&, std::uint64_t budget);
  std::uint64_t usual_luts;  ///< The budget where the user gives none.
};

/// The first is the default.
inline constexpr std::array families{family{"dwn", dwn_for, 1000},
                                     family{"logicnet", logicnet_for, 3000},
                                     family{"polylut", polylut_for, 3000},
                                     family{"neuralut", neuralut_for, 3000},
                                     family{"uleen", uleen_for, 10'000},
                                     family{"bthowen", bthowen_for, 40'000},
                                     family{"ttn", tensor_network_for, 100'000}};

}  // namespace hardwire::tools::starter
