#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/cost.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/circuit/table.hpp>
#include <hardwire/model/stage_name.hpp>
#include <hardwire/model/thermometer_lower.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

// Weightless networks as circuits. The layers are thermometer, hashes, filters, counts and scores.
namespace hardwire::detail {

/// Hits are first counted in groups of this many, which fills six bits.
inline constexpr std::uint32_t hits_per_count = 63;

constexpr std::size_t total_filters(topology const& t) {
  std::size_t filters = 0;
  for (filter const& shape : t.weightless.submodels) filters += t.layout_of(shape).filters();
  return filters;
}

constexpr std::size_t count_groups(topology const& t) {
  return (total_filters(t) + hits_per_count - 1) / hits_per_count;
}

constexpr bool has_hashes(topology const& t) { return t.weightless.submodels[0].hashes > 0; }

/// Up to the scores.
constexpr std::uint32_t weightless_layers(topology const& t) {
  return 3U + (has_hashes(t) ? 1U : 0U) + (count_groups(t) > 1 ? 1U : 0U);
}

constexpr std::uint32_t weightless_score_bits(topology const& t) {
  std::size_t const hits =
      count_groups(t) > 1 ? count_groups(t) * hits_per_count : total_filters(t);
  return static_cast<std::uint32_t>(std::bit_width(hits + total_filters(t)));
}

/// Up to the scores, with nothing pruned.
constexpr cost weightless_cost(topology const& t) {
  weightless_spec const& spec = t.weightless;
  cost total = std::uint64_t{t.features} * chain_cost(t.feature_bits, spec.thresholds);
  for (filter const& shape : spec.submodels) {
    std::uint32_t const reads = std::max(shape.hashes, 1U);
    cost each = shape.hashes * chain_cost(shape.inputs, index_bits(shape.entries));
    for (std::uint32_t first = 0; first < spec.classes; first += classes_per_table)
      each += reads * lookup_cost(index_bits(shape.entries),
                                  std::min(classes_per_table, spec.classes - first));
    each += spec.classes * lookup_cost(reads, 1);
    total += t.layout_of(shape).filters() * each;
  }
  if (count_groups(t) > 1)
    total += spec.classes * sum_cost(total_filters(t), index_bits(hits_per_count));
  total += spec.classes * sum_cost(count_groups(t) > 1 ? count_groups(t) : total_filters(t),
                                   weightless_score_bits(t));
  return total;
}

/// Builds the circuit stage by stage. A filter that is pruned, or that a class never hits, is left
/// out of it.
class weightless_lowering {
 public:
  constexpr weightless_lowering(owned_circuit& built, topology const& t, weights const& w)
      : built_(built), t_(t), spec_(t.weightless) {
    std::uint32_t const* wiring = w.wiring.data();
    std::int32_t const* parameters = w.parameters.data();
    for (std::uint32_t s = 0; s < spec_.submodels.size(); ++s) {
      submodel_layout const layout = t.layout_of(spec_.submodels[s]);
      for (std::size_t i = 0; i < layout.filters(); ++i) {
        placed_filter const f{s,
                              layout.shape,
                              static_cast<std::uint32_t>(layout.inputs_of(i)),
                              wiring + i * layout.shape.inputs,
                              parameters,
                              parameters + layout.table(i)};
        bool is_pruned = true;
        for (std::uint32_t part = 0; part < layout.tables_per_filter(); ++part)
          is_pruned &= classes_hit(f, part) == 0;
        if (!is_pruned) filters_.push(f);
      }
      wiring += layout.bits;
      parameters += layout.parameter_count();
    }
    biases_ = parameters;
  }

  /// Adds the inputs and all stages up to the scores, and returns those.
  constexpr buffer<std::uint32_t> add_stages() {
    auto wires = add_thermometer(built_, t_.features, t_.feature_bits, spec_.thresholds);
    thermometer_.swap(wires);
    std::uint32_t layer = 1;
    if (has_hashes(t_))
      each_filter(stage_kind::parity, "_hashes", layer++, &weightless_lowering::add_hashes);
    each_filter(stage_kind::lookup, "_tables", layer, &weightless_lowering::add_tables);
    hits_.resize(filters_.count * spec_.classes, no_field);
    each_filter(stage_kind::lookup, "_hits", layer++, &weightless_lowering::add_hits);
    return add_scores(layer);
  }

 private:
  struct placed_filter {
    std::uint32_t submodel;
    filter shape;
    std::uint32_t inputs;
    std::uint32_t const* sources;
    std::int32_t const* constants;
    std::int32_t const* tables;
    std::uint32_t first_hash = 0;
    std::uint32_t first_table = 0;
  };

  /// A mask of the classes from `16 * part` on that have any entry set.
  static constexpr std::uint32_t classes_hit(placed_filter const& f, std::uint32_t part) {
    std::int32_t any = 0;
    std::int32_t const* const table = f.tables + std::size_t{part} * f.shape.entries;
    for (std::uint32_t entry = 0; entry < f.shape.entries; ++entry) any |= table[entry];
    return static_cast<std::uint32_t>(any);
  }

  constexpr void each_filter(stage_kind kind, char const* suffix, std::uint32_t layer,
                             void (weightless_lowering::*add)(placed_filter&)) {
    for (std::size_t i = 0; i < filters_.count; ++i) {
      if (i == 0 || filters_[i].submodel != filters_[i - 1].submodel)
        built_.begin_stage(
            kind, stage_name{}.add("submodel").add(filters_[i].submodel).add(suffix).view(), layer);
      (this->*add)(filters_[i]);
    }
  }

  constexpr buffer<std::uint32_t> tuple_of(placed_filter const& f) const {
    buffer<std::uint32_t> wires;
    for (std::uint32_t i = 0; i < f.inputs; ++i) wires.push(thermometer_[f.sources[i]]);
    return wires;
  }

  constexpr buffer<std::uint32_t> address_of(placed_filter const& f, std::uint32_t hash) const {
    if (f.shape.hashes == 0) return tuple_of(f);
    std::uint32_t const index = f.first_hash + hash;
    buffer<std::uint32_t> wires;
    for (std::uint32_t bit = 0; bit < built_.bits(index); ++bit) wires.push(wire(index, bit));
    return wires;
  }

  constexpr void add_hashes(placed_filter& f) {
    auto const tuple = tuple_of(f);
    f.first_hash = built_.next_field();
    for (std::size_t h = 0; h < f.shape.hashes; ++h)
      built_.add_parity(tuple.span(), {f.constants + h * f.shape.inputs, f.inputs},
                        index_bits(f.shape.entries));
  }

  constexpr void add_tables(placed_filter& f) {
    f.first_table = built_.next_field();
    for (std::uint32_t first = 0; first < spec_.classes; first += classes_per_table) {
      std::uint32_t const bits = std::min(classes_per_table, spec_.classes - first);
      for (std::uint32_t h = 0; h < std::max(f.shape.hashes, 1U); ++h) {
        auto const address = address_of(f, h);
        std::uint32_t const index = built_.add_lookup(address.span(), bits);
        pack_table(f.tables + std::size_t{first / classes_per_table} * f.shape.entries,
                   address.size(), bits, built_.table(index));
      }
    }
  }

  /// A class is hit where all of the filter's reads have its bit.
  constexpr void add_hits(placed_filter& f) {
    std::uint32_t const reads = std::max(f.shape.hashes, 1U);
    std::uint32_t possible = 0;
    for (std::uint32_t c = 0; c < spec_.classes; ++c) {
      std::uint32_t const part = c / classes_per_table;
      if (c % classes_per_table == 0) possible = classes_hit(f, part);
      if ((possible >> c % classes_per_table & 1) == 0) continue;
      std::uint32_t bits[max_address_bits] = {};
      for (std::uint32_t h = 0; h < reads; ++h)
        bits[h] = wire(f.first_table + part * reads + h, c % classes_per_table);
      std::uint32_t const hit = built_.add_lookup({bits, reads}, 1);
      std::uint32_t const all_set = (1U << reads) - 1;
      built_.table(hit)[all_set / 64] = std::uint64_t{1} << all_set % 64;
      hits_[c * filters_.count + static_cast<std::size_t>(&f - filters_.items)] = hit;
    }
  }

  constexpr std::uint32_t add_count(std::span<std::uint32_t const> terms, std::int32_t bias) {
    return built_.add_sum(terms, buffer<std::int32_t>(terms.size(), 1).span(), bias);
  }

  constexpr buffer<std::uint32_t> add_scores(std::uint32_t layer) {
    bool const has_groups = count_groups(t_) > 1;
    if (has_groups) built_.begin_stage(stage_kind::sum, "counts", layer++);
    buffer<std::uint32_t> terms;
    buffer<std::size_t> starts(1);
    for (std::size_t c = 0; c < spec_.classes; ++c) {
      buffer<std::uint32_t> hits;
      for (std::uint32_t const hit : hits_.span().subspan(c * filters_.count, filters_.count))
        if (hit != no_field) hits.push(hit);
      if (!has_groups) terms.append(hits.span());
      for (std::uint32_t first = 0; has_groups && first < hits.size(); first += hits_per_count)
        terms.push(add_count(
            hits.span().subspan(first, std::min(hits_per_count, hits.size() - first)), 0));
      starts.push(terms.count);
    }
    built_.begin_stage(stage_kind::sum, "scores", layer);
    buffer<std::uint32_t> scores;
    for (std::size_t c = 0; c < spec_.classes; ++c) {
      scores.push(
          add_count(terms.span().subspan(starts[c], starts[c + 1] - starts[c]), biases_[c]));
      built_.widen(scores[c], weightless_score_bits(t_));
    }
    return scores;
  }

  owned_circuit& built_;
  topology t_;
  weightless_spec spec_;
  std::int32_t const* biases_ = nullptr;
  buffer<placed_filter> filters_;
  buffer<std::uint32_t> thermometer_;
  buffer<std::uint32_t> hits_;  ///< For each class, a field or `no_field` a filter.
};

}  // namespace hardwire::detail
