#pragma once

#include <hardwire/circuit/encoder.hpp>
#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/fixed_format.hpp>
#include <hardwire/circuit/liveness.hpp>
#include <hardwire/circuit/owned_circuit.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <vector>

// Puts the encoder in front of a circuit, so that it takes raw fixed-point columns.
namespace hardwire {

inline constexpr std::uint32_t min_encoder_bits = 2;

/// A circuit of raw words, and the encoder that rounds and saturates floats to them.
struct raw_circuit {
  owned_circuit core;
  owned_encoder encoder;
};

namespace detail {

/// Past this many distinct thresholds, a binary search is smaller than a comparator for each.
inline constexpr std::size_t max_comparators = 63;

/// Fitted encoders pad with the extreme floats, which every value reaches or none does.
inline bool is_padding(float threshold) {
  return std::abs(threshold) >= std::numeric_limits<float>::max();
}

inline bool are_multiples(std::span<float const> thresholds, float step) {
  return std::ranges::all_of(thresholds,
                             [&](float t) { return is_padding(t) || std::fmod(t, step) == 0; });
}

/// The finest with a word on each side of every threshold, so that saturating changes no code.
inline fixed_format format_for(std::vector<float> thresholds, std::uint32_t bits, bool is_whole) {
  std::erase_if(thresholds, is_padding);
  if (thresholds.empty()) return {bits};
  auto const [least, most] = std::ranges::minmax(thresholds);
  fixed_format format{bits, 0, least <= 0};
  // Within these, every word's value is a normal float.
  constexpr int finest = 126;
  int const coarsest = static_cast<int>(bits) - 128;
  format.fraction_bits = is_whole || are_multiples(thresholds, 1) ? 0 : finest;
  for (; format.fraction_bits >= coarsest; --format.fraction_bits)
    if (format.first_reaching(least) > 0 && format.first_reaching(most) <= format.top())
      return format;
  throw error("a threshold is too large for a fixed-point word of " + std::to_string(bits) +
              " bits");
}

/// One of the circuit's input codes, on its way from a raw word.
struct raw_code {
  std::uint32_t input = 0;
  std::vector<std::int32_t> steps;  ///< The first word that reaches each threshold.
  bool is_searched = false;
  /// The code is the XOR of the masks of the set wires.
  std::vector<std::uint32_t> wires;
  std::vector<std::int32_t> masks;
};

/// Reaching threshold k turns the code k - 1 into k.
inline void add_comparators(owned_circuit& built, std::span<raw_code> codes, std::int32_t top) {
  std::map<std::uint32_t, std::vector<std::int32_t>> wanted;
  for (raw_code const& code : codes)
    for (std::int32_t const step : code.steps)
      if (!code.is_searched && step <= top) wanted[code.input].push_back(step);
  built.begin_stage(stage_kind::compare, "raw_compare", 0);
  std::map<std::uint32_t, std::uint32_t> first_field;
  for (auto& [input, steps] : wanted) {
    std::ranges::sort(steps);
    steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
    first_field[input] = built.next_field();
    for (std::size_t at = 0; at < steps.size(); at += max_field_bits)
      built.add_compare(input, std::span(steps).subspan(
                                   at, std::min<std::size_t>(max_field_bits, steps.size() - at)));
  }
  for (raw_code& code : codes) {
    if (code.is_searched) continue;
    for (auto at = code.steps.begin(); at != code.steps.end() && *at <= top;) {
      auto const end = std::upper_bound(at, code.steps.end(), *at);
      auto const& steps = wanted[code.input];
      auto const n =
          static_cast<std::uint32_t>(std::ranges::lower_bound(steps, *at) - steps.begin());
      code.wires.push_back(wire(first_field[code.input] + n / max_field_bits, n % max_field_bits));
      code.masks.push_back(
          static_cast<std::int32_t>((at - code.steps.begin()) ^ (end - code.steps.begin())));
      at = end;
    }
  }
}

/// A bit of the code a round, from the top: those found so far look up the next threshold.
inline void add_searches(owned_circuit& built, std::span<raw_code> codes, std::uint32_t bits) {
  for (std::uint32_t round = 0; round < max_input_bits; ++round) {
    std::vector<std::pair<raw_code*, std::uint32_t>> pivots;
    built.begin_stage(stage_kind::lookup, "raw_pivot" + std::to_string(round), 0);
    for (raw_code& code : codes) {
      std::uint32_t const rounds = index_bits(static_cast<std::uint32_t>(code.steps.size()) + 1);
      if (!code.is_searched || round >= rounds) continue;
      std::uint32_t const bit = rounds - 1 - round;
      // Each entry is the last word that falls short. One that all reach is -1.
      std::vector<std::int32_t> entries(std::size_t{1} << round, (1 << bits) - 1);
      for (std::size_t found = 0; found < entries.size(); ++found)
        if (std::size_t const k = (2 * found + 1) << bit; k <= code.steps.size())
          entries[found] = code.steps[k - 1] - 1;
      std::uint32_t const pivot = built.add_lookup(code.wires, bits + 1, /*is_signed=*/true);
      pack_table(entries.data(), round, bits + 1, built.table(pivot));
      pivots.emplace_back(&code, pivot);
      code.masks.insert(code.masks.begin(), 1 << bit);
    }
    built.begin_stage(stage_kind::sum, "raw_gap" + std::to_string(round), 0);
    for (auto const& [code, pivot] : pivots) {
      std::uint32_t const terms[] = {pivot, code->input};
      constexpr std::int32_t weights[] = {1, -1};
      std::uint32_t const gap = built.add_sum(terms, weights, 0);
      code->wires.insert(code->wires.begin(), wire(gap, built.bits(gap) - 1));
    }
  }
}

/// Adds all of `c` a layer later. The last fields of `built` stand for its inputs.
inline void append_after_inputs(owned_circuit& built, circuit const& c) {
  std::uint32_t const shift = built.next_field() - c.inputs;
  std::vector<std::uint32_t> operands;
  for (stage const& s : c.stages) {
    built.begin_stage(s.kind, s.label(), s.layer + 1);
    for (field const& f : c.fields.subspan(s.first_field, s.field_count)) {
      operands.assign(c.operands_of(f).begin(), c.operands_of(f).end());
      for (std::uint32_t& operand : operands)
        operand += reads_wires(s.kind) ? wire(shift, 0) : shift;
      std::ranges::copy(c.words_of(f), built.table(built.add(f, operands, f.word_count)));
    }
  }
  for (std::uint32_t const output : c.outputs) built.add_output(output + shift);
  if (c.decision != no_field) built.set_decision(c.decision + shift);
}

/// Of the two words around a fill value, the one that is on its side of more thresholds.
inline float fill_for(fixed_format format, std::span<float const> thresholds, float fill) {
  auto const crossed = [&](float value) {
    return std::ranges::count_if(thresholds, [&](float t) { return (value >= t) != (fill >= t); });
  };
  float const below = format.value_of(format.word_of(fill));
  float const above = format.value_of(std::min(format.first_reaching(fill), format.top()));
  return crossed(above) < crossed(below) ? above : below;
}

}  // namespace detail

/// `c` behind its encoder `e`, a layer later, with an input of `bits` bits for each column that it
/// reads, in the columns' order. On every value that a column's `fixed_format` holds, the answers
/// are those of `e` and `c`. The `whole_columns`, and all columns where every threshold is a whole
/// number or a half, are taken to hold integers and get no fraction bits.
inline raw_circuit with_encoder(circuit const& c, encoder const& e, std::uint32_t bits,
                                std::span<std::uint32_t const> whole_columns = {}) {
  if (bits < min_encoder_bits || bits > max_input_bits)
    throw error("a raw column must have 2 to 16 bits");
  if (e.inputs.size() != c.inputs)
    throw error("the model has no encoder for raw columns, so none can go into its core");
  if (e.scaling != row_scaling::none)
    throw error(
        "this model scales each row by its sum, which the encoder in hardware cannot do; keep the "
        "encoder outside the core, or train the model without row scaling");
  if (has_encoder(c)) throw error("this circuit has its encoder already");

  auto const thresholds_of = [&](std::uint32_t i) {
    return e.thresholds.subspan(e.inputs[i].first_threshold, e.inputs[i].threshold_count);
  };
  auto const live = live_bits(c);
  std::map<std::uint32_t, std::vector<std::uint32_t>> readers;
  for (std::uint32_t i = 0; i < c.inputs; ++i)
    if (live[i] != 0) readers[e.inputs[i].column].push_back(i);
  if (readers.empty()) readers[e.inputs[0].column] = {0};

  raw_circuit raw{.core = {}, .encoder = {.columns = e.columns}};
  bool const all_are_whole = detail::are_multiples(e.thresholds, 0.5F);
  std::vector<detail::raw_code> codes(c.inputs);
  std::map<fixed_format, std::uint32_t> first_threshold;
  for (auto const& [column, inputs] : readers) {
    std::vector<float> all;
    for (std::uint32_t const i : inputs)
      all.insert(all.end(), thresholds_of(i).begin(), thresholds_of(i).end());
    fixed_format const format = detail::format_for(
        all, bits, all_are_whole || std::ranges::count(whole_columns, column) != 0);
    auto& shared = raw.encoder.thresholds;
    auto const [first, is_new] = first_threshold.emplace(format, shared.size());
    if (is_new) std::ranges::copy(format.thresholds(), std::back_inserter(shared));
    raw.encoder.inputs.push_back({column, first->second, static_cast<std::uint32_t>(format.top()),
                                  detail::fill_for(format, all, e.inputs[inputs[0]].fill)});
    std::uint32_t const input = raw.core.add_input(bits);
    for (std::uint32_t const i : inputs) {
      detail::raw_code& code = codes[i];
      code.input = input;
      code.steps.reserve(thresholds_of(i).size());
      std::size_t distinct = 0;
      for (float const threshold : thresholds_of(i)) {
        std::int32_t const step = format.first_reaching(threshold);
        if (code.steps.empty() || code.steps.back() != step) ++distinct;
        code.steps.push_back(step);
      }
      code.is_searched = distinct > detail::max_comparators;
    }
  }

  detail::add_comparators(raw.core, codes, (1 << bits) - 1);
  detail::add_searches(raw.core, codes, bits);
  raw.core.begin_stage(stage_kind::parity, encoder_stage, 0);
  for (std::uint32_t i = 0; i < c.inputs; ++i)
    raw.core.add_parity(codes[i].wires, codes[i].masks, c.fields[i].bits);
  detail::append_after_inputs(raw.core, c);
  if (fault const found = find_fault(raw.core.view()))
    throw error(std::string("the encoder cannot go in front of this circuit: ") + found.message);
  return raw;
}

}  // namespace hardwire
