#pragma once

#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/io/import_source.hpp>
#include <hardwire/io/import_thermometer.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/model/saved_model.hpp>
#include <hardwire/model/weightless.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// BTHOWeN's and ULEEN's arrays, as the weights of a weightless network.
namespace hardwire::io::arrays {

inline constexpr std::size_t max_submodels = 64;
inline constexpr std::int32_t max_bias = 1 << 24;

/// Its shapes are checked.
struct submodel_arrays {
  source_array tables;
  source_array hash_values;
  source_array input_order;
  std::optional<source_array> mask;
  std::size_t classes = 0;
  std::size_t filters = 0;
  filter shape;

  submodel_arrays(source& from, std::string const& suffix)
      : tables(from.get("tables" + suffix, "its shape is (classes, filters, entries)")),
        hash_values(from.get("hash_values" + suffix, "its shape is (hashes, inputs)")),
        input_order(from.get("input_order" + suffix, "it has a thermometer bit for each input")),
        mask(from.find("mask" + suffix)) {
    auto const& sizes = tables.shape();
    tables.need_shape(sizes.size() == 3 && sizes[0] >= 2 && sizes[0] <= max_classes &&
                          sizes[1] > 0 && std::has_single_bit(sizes[2]) && sizes[2] >= 2 &&
                          sizes[2] <= 1U << max_address_bits,
                      "(classes, filters, entries), with 2 to 65,536 classes and for entries a "
                      "power of two from 2 to 1,048,576");
    auto const& hashes = hash_values.shape();
    hash_values.need_shape(hashes.size() == 2 && hash_values.size() > 0 &&
                               hashes[0] <= hardwire::detail::max_hashes &&
                               hashes[1] <= hardwire::detail::max_filter_inputs,
                           "(hashes, inputs), with 1 to 8 hashes and 1 to 256 inputs");
    classes = sizes[0];
    filters = sizes[1];
    shape = {static_cast<std::uint32_t>(hashes[1]), static_cast<std::uint32_t>(sizes[2]),
             static_cast<std::uint32_t>(hashes[0])};
    if (input_order.shape() != std::vector{filters, hashes[1]})
      input_order.need_sizes({filters * shape.inputs}, "filters times inputs");
    if (mask) mask->need_sizes({classes, filters}, "classes and filters");
  }

  /// Filters of `t` past this submodel's own stay pruned.
  void append_to(owned_weights& w, topology const& t, thermometer const& input,
                 entry_rule const& rule) const {
    submodel_layout const layout = t.layout_of(shape);
    std::size_t const first_wire = w.wiring.size();
    w.wiring.resize(first_wire + layout.bits);
    for (std::size_t i = 0; i < input_order.size(); ++i) {
      std::uint32_t const bit =
          input_order.index(i, std::max(input.bits.size(), input_order.size()));
      w.wiring[first_wire + i] =
          bit < input.bits.size()
              ? input.bits[bit].feature * t.weightless.thresholds + input.bits[bit].rank
              : input.thresholds;
    }
    std::size_t const first = w.parameters.size();
    w.parameters.resize(first + layout.parameter_count());
    for (std::size_t i = 0; i < hash_values.size(); ++i)
      w.parameters[first + i] = hash_values.whole(i, 0, shape.entries - 1);
    rule.check(tables);
    for (std::size_t c = 0; c < classes; ++c)
      for (std::size_t f = 0; f < filters; ++f) {
        if (mask && mask->whole(c * filters + f, 0, 1) == 0) continue;
        std::int32_t* const entries = &w.parameters[first + layout.table(f, c / classes_per_table)];
        for (std::size_t e = 0; e < shape.entries; ++e)
          if (rule.is_set(tables.finite((c * filters + f) * shape.entries + e)))
            entries[e] |= 1 << c % classes_per_table;
      }
  }
};

inline saved_model read_weightless(source& from, thermometer input,
                                   std::vector<submodel_arrays> const& submodels) {
  std::size_t const classes = submodels[0].classes;
  std::vector<filter> shapes;
  shapes.reserve(submodels.size());
  // The zeros that pad a source's input are the bit of a further threshold, which no code reaches.
  std::size_t thresholds = input.thresholds;
  for (submodel_arrays const& s : submodels) {
    s.tables.need_sizes({classes, s.filters, s.shape.entries}, "the first submodel's classes");
    if (s.input_order.size() >= input.bits.size() + s.shape.inputs)
      throw s.input_order.fault(fmt::format(
          "it has {} inputs, but the thresholds give {} bits, and padding fills less than a filter",
          s.input_order.size(), input.bits.size()));
    thresholds = std::max(thresholds, (s.input_order.size() - 1) / input.features + 1);
    shapes.push_back(s.shape);
  }
  topology const t{.features = input.features,
                   .feature_bits = index_bits(input.thresholds + 1),
                   .weightless = {.method = weightless_method::uleen,
                                  .classes = static_cast<std::uint32_t>(classes),
                                  .thresholds = static_cast<std::uint32_t>(thresholds),
                                  .submodels = shapes}};
  if (hardwire::detail::filter_bits(t) > hardwire::detail::max_filter_bits ||
      hardwire::detail::total_filters(t) * classes > max_fields / 4)
    throw submodels[0].tables.fault(
        "filters of this shape over all the thermometer's bits are past the limit of 2^30 entries "
        "or 2^22 filters");

  entry_rule const rule(from);
  owned_weights w;
  for (submodel_arrays const& s : submodels) s.append_to(w, t, input, rule);
  auto const bias = from.find("bias");
  if (bias) bias->need_sizes({classes}, "one a class");
  for (std::size_t c = 0; c < classes; ++c)
    w.parameters.push_back(bias ? bias->whole(c, -max_bias, max_bias) : 0);

  saved_model model{.core = lower(t, w.view()), .encoder = std::move(input.encoder)};
  // A trained model's biases lie from 0 to its count of filters, and the scores are sized for that.
  auto const [least, most] = std::ranges::minmax(std::span(w.parameters).last(classes));
  if (least < 0 || std::cmp_greater(most, hardwire::detail::total_filters(t))) {
    std::size_t const reach = hardwire::detail::count_groups(t) * hardwire::detail::hits_per_count +
                              static_cast<std::size_t>(std::max(most, -least));
    for (std::uint32_t const score : model.core.view().outputs.first(classes))
      model.core.widen(score, static_cast<std::uint32_t>(std::bit_width(reach)) + 1);
  }
  return model;
}

inline saved_model read_bthowen(source& from) {
  std::vector<submodel_arrays> const submodels{{from, ""}};
  return read_weightless(from, read_bthowen_thermometer(from), submodels);
}

inline saved_model read_uleen(source& from) {
  std::vector<submodel_arrays> submodels{{from, "_0"}};
  while (from.has(fmt::format("tables_{}", submodels.size()))) {
    if (submodels.size() == max_submodels) throw error("there are more than 64 submodels");
    submodels.emplace_back(from, fmt::format("_{}", submodels.size()));
  }
  return read_weightless(from, read_stated_thermometer(from), submodels);
}

}  // namespace hardwire::io::arrays
