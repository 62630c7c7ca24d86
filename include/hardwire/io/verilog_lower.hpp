#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/io/verilog_network.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace hardwire::io {

/// What the Verilog does not say. None of it changes the input or output word.
struct verilog_params {
  std::string top;               ///< By default, the module that nothing instantiates.
  std::uint32_t input_bits = 0;  ///< Of a feature. By default, as the wiring shows.
  /// Either of these cuts the output into scores, and the class is the largest, the first on a tie.
  std::uint32_t classes = 0;
  std::uint32_t score_bits = 0;
  bool signed_scores = false;  ///< Two's complement. The tools write offset binary: leave it off.
  /// In place of the largest score: the class is 1 where score `score` is at least this.
  std::optional<std::int32_t> threshold;
  std::optional<std::uint32_t> score;
  std::vector<std::string> class_names;
};

namespace verilog {

inline constexpr std::uint32_t max_score_bits = 16;

/// The widest feature such that tables read only whole features, each in order. Some table must
/// read two, or a run of narrower features would look the same.
inline std::uint32_t evident_input_bits(network const& net) {
  for (std::uint32_t width = max_input_bits; width > 1; --width) {
    bool fits = net.in_bits % width == 0;
    bool is_evident = false;
    for (auto table = net.tables.begin(); fits && table != net.tables.end(); ++table) {
      std::vector<signal> const& address = table->address;
      std::uint32_t features = 0;
      for (std::uint32_t i = 0; fits && i < address.size(); ++i) {
        if (address[i].kind != driver::input) continue;
        std::uint32_t const first = address[i].index;
        fits = first % width == 0 && i + width <= address.size();
        for (std::uint32_t k = 1; fits && k < width; ++k)
          fits = address[++i] == signal{driver::input, first + k};
        ++features;
      }
      is_evident = is_evident || features > 1;
    }
    if (fits && is_evident) return width;
  }
  return 1;
}

/// Makes the circuit: a stage and a layer for each depth of table, then the class.
class lowering {
 public:
  lowering(network const& net, verilog_params const& params)
      : net_(net),
        params_(params),
        input_bits_(params.input_bits != 0 ? params.input_bits : evident_input_bits(net)),
        fields_(net.tables.size(), no_field) {}

  owned_circuit lower() && {
    if (input_bits_ > max_input_bits || net_.in_bits % input_bits_ != 0)
      throw error(fmt::format("--input-bits must be at most {} and divide the input's {} bits",
                              max_input_bits, net_.in_bits));
    for (std::uint32_t i = 0; i < net_.in_bits; i += input_bits_) circuit_.add_input(input_bits_);
    std::vector<std::span<signal const>> const parts = output_parts();
    add_tables(parts);

    std::uint32_t const last = net_.depth - 1;
    circuit_.begin_stage(stage_kind::lookup, "output", last);
    std::vector<std::uint32_t> outputs;
    outputs.reserve(parts.size());
    for (auto const part : parts) {
      outputs.push_back(is_whole_table(part) ? fields_[part[0].index] : add_copy(part));
      circuit_.add_output(outputs.back());
    }
    if (params_.threshold) {
      if (params_.score ? *params_.score >= outputs.size() : outputs.size() > 1)
        throw error(
            fmt::format("--score must say which of the {} scores, from 0, meets the threshold",
                        outputs.size()));
      std::uint32_t const score = outputs[params_.score.value_or(0)];
      field const range = circuit_.view().fields[score];
      if (*params_.threshold <= range.lowest() || *params_.threshold > range.highest())
        throw error(
            fmt::format("the score runs from {} to {}, so --threshold {} gives one class only",
                        range.lowest(), range.highest(), *params_.threshold));
      circuit_.begin_stage(stage_kind::compare, "decision", last);
      circuit_.set_decision(circuit_.add_compare(score, {&*params_.threshold, 1}));
    } else if (score_bits() != 0) {
      if (outputs.size() < 2 || outputs.size() > max_classes)
        throw error("the largest score needs 2 to 65,536 classes; for one score, use --threshold");
      circuit_.begin_stage(stage_kind::argmax, "decision", last);
      circuit_.set_decision(circuit_.add_argmax(outputs));
    }
    // An empty stage is dropped only when another begins, so the view is cut by hand.
    circuit made = circuit_.view();
    if (made.stages.back().field_count == 0)
      made.stages = made.stages.first(made.stages.size() - 1);
    return owned_circuit(made);
  }

 private:
  /// 0 where there is no class.
  std::size_t score_bits() const {
    std::size_t const total = net_.outputs.size();
    std::size_t classes = params_.classes;
    if (classes == 0 && params_.score_bits == 0)
      classes = params_.threshold ? 1 : params_.class_names.size();
    if (classes == 0 && params_.score_bits == 0) return 0;
    std::size_t const bits = params_.score_bits != 0 ? params_.score_bits : total / classes;
    if (bits == 0 || bits > max_score_bits || total % bits != 0 ||
        (classes != 0 && classes * bits != total))
      throw error(
          fmt::format("the output's {} bits do not divide into such scores, of 1 to {} bits "
                      "each; check --classes and --score-bits",
                      total, max_score_bits));
    return bits;
  }

  bool is_whole_table(std::span<signal const> bits) const {
    if (bits[0].kind != driver::table ||
        net_.tables[bits[0].index].contents->value_bits != bits.size())
      return false;
    for (std::uint32_t i = 0; i < bits.size(); ++i)
      if (bits[i] != signal{driver::table, bits[0].index, i}) return false;
    return true;
  }

  /// The scores or, with no class, whole tables where they stand in order and else single bits.
  std::vector<std::span<signal const>> output_parts() const {
    std::size_t const score = score_bits();
    std::vector<std::span<signal const>> parts;
    for (std::span rest(net_.outputs); !rest.empty(); rest = rest.subspan(parts.back().size())) {
      std::size_t size = std::max<std::size_t>(score, 1);
      if (score == 0 && rest[0].kind == driver::table) {
        std::size_t const whole = net_.tables[rest[0].index].contents->value_bits;
        if (whole <= rest.size() && is_whole_table(rest.first(whole))) size = whole;
      }
      parts.push_back(rest.first(size));
    }
    // Bounds what add_copy may allocate.
    if (parts.size() << score > max_table_entries) throw error("there are too many wide scores");
    return parts;
  }

  void add_tables(std::vector<std::span<signal const>> const& parts) {
    std::vector<bool> is_signed(net_.tables.size());
    for (auto const part : parts)
      if (is_whole_table(part)) is_signed[part[0].index] = params_.signed_scores;
    // A table deeper than the output cannot reach it.
    std::vector<std::vector<std::size_t>> layers(net_.depth);
    for (std::size_t i = 0; i < net_.tables.size(); ++i)
      if (net_.tables[i].depth <= net_.depth) layers[net_.tables[i].depth - 1].push_back(i);
    for (std::uint32_t layer = 0; layer < net_.depth; ++layer) {
      circuit_.begin_stage(stage_kind::lookup, fmt::format("layer{}", layer), layer);
      for (std::size_t const i : layers[layer]) {
        flat_table const& t = *net_.tables[i].contents;
        fields_[i] = add_lookup(
            net_.tables[i].address, t.value_bits, is_signed[i],
            [&](std::uint32_t a) { return table_entry(t.words.data(), t.value_bits, a); });
      }
    }
  }

  std::uint32_t add_copy(std::span<signal const> bits) {
    return add_lookup(bits, static_cast<std::uint32_t>(bits.size()), params_.signed_scores,
                      [](std::uint32_t address) { return address; });
  }

  /// Address bits that are tied to constants are folded into the table.
  template <class Entry>
  std::uint32_t add_lookup(std::span<signal const> address, std::uint32_t bits, bool is_signed,
                           Entry entry) {
    std::vector<std::uint32_t> wires;
    std::uint32_t free = 0;
    std::uint32_t tied = 0;
    for (std::uint32_t i = 0; i < address.size(); ++i) {
      auto const [kind, index, position] = address[i];
      if (kind == driver::constant) {
        tied |= index << i;
        continue;
      }
      free |= 1U << i;
      wires.push_back(kind == driver::input ? wire(index / input_bits_, index % input_bits_)
                                            : wire(fields_[index], position));
    }
    std::vector<std::uint32_t> entries(std::size_t{1} << wires.size());
    for (std::uint32_t subset = 0; std::uint32_t& e : entries) {
      e = entry(subset | tied);
      subset = (subset - free) & free;  // The next larger subset of the free bits.
    }
    std::uint32_t const made = circuit_.add_lookup(wires, bits, is_signed);
    pack_table(entries.data(), static_cast<std::uint32_t>(wires.size()), bits,
               circuit_.table(made));
    return made;
  }

  network const& net_;
  verilog_params const& params_;
  std::uint32_t input_bits_;
  std::vector<std::uint32_t> fields_;  ///< Of each table.
  owned_circuit circuit_;
};

}  // namespace verilog
}  // namespace hardwire::io
