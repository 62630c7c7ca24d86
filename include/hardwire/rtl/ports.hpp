#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/decision.hpp>
#include <hardwire/circuit/fixed_format.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/text.hpp>
#include <hardwire/rtl/weight_registers.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// What the ports mean: for a person in the header comment, and for a program in core.json.
namespace hardwire::rtl::detail {

struct port_field {
  std::uint32_t index = 0;  ///< In the circuit.
  std::string name;
  std::size_t low = 0;
  std::uint32_t bits = 0;
  bool is_signed = false;

  std::string range() const { return fmt::format("[{}:{}]", low + bits - 1, low); }
};

inline void add_port_field(std::vector<port_field>& port, circuit const& c, std::uint32_t index) {
  stage const* const own = index < c.inputs ? nullptr : &stage_of(c, index);
  port.push_back({index,
                  own == nullptr ? fmt::format("in_F{}", index)
                                 : field_name(own->label(), index - own->first_field),
                  port.empty() ? 0 : port.back().low + port.back().bits, c.fields[index].bits,
                  c.fields[index].is_signed});
}

inline std::vector<port_field> input_fields(circuit const& c) {
  std::vector<port_field> port;
  for (std::uint32_t i = 0; i < c.inputs; ++i) add_port_field(port, c, i);
  return port;
}

inline std::vector<port_field> output_fields(circuit const& c) {
  std::vector<port_field> port;
  for (std::uint32_t const output : c.outputs) add_port_field(port, c, output);
  return port;
}

inline void describe_inputs(std::string& text, circuit const& c, emit_params const& params) {
  auto const& columns = params.column_names.items;
  bool const encoded = !params.encoder.inputs.empty();
  put(text, "//\n// in_data [{}:0] holds one unsigned code an input.\n", in_bits(c) - 1);
  if (format_of(c, params.encoder, 0))
    text +=
        "// The encoder is in the core, so each code is a column in fixed point: floor(value * "
        "scale)\n"
        "// + offset, saturated to its bits. With an offset, that is two's complement with the top "
        "bit\n"
        "// inverted. For a missing value send the fill code, and for a category its number as "
        "the\n"
        "// value. Columns are numbered from 0, without the label.\n";
  else if (encoded)
    text +=
        "// The encoder is not in the core. Round a column's value to a 32-bit float: its code is\n"
        "// the number of the thresholds below that it reaches (value >= threshold, as 32-bit\n"
        "// floats). A missing value counts as the fill. Columns are numbered from 0, without the\n"
        "// label.\n";
  if (encoded && params.encoder.scaling == row_scaling::power_of_two_sum)
    text +=
        "// Scale each row before the thresholds: multiply its values by 2^-floor(log2 sum), but "
        "by\n"
        "// no less than 2^-126. The sum is exact, and is of the magnitudes of all columns but "
        "those\n"
        "// that are missing, infinite or subnormal. A sum of 0 scales nothing. Fills are not "
        "scaled.\n";
  for (port_field const& f : input_fields(c)) {
    put(text, "//   {:<12} {}", f.range(), f.name);
    if (encoded) {
      input_rule const& rule = params.encoder.inputs[f.index];
      put(text, ": column {}{}, ", rule.column,
          columns.empty() ? "" : " " + comment_text(columns[rule.column]));
      if (auto const format = format_of(c, params.encoder, f.index)) {
        put(text, "scale 2^{}, offset {}, fill code {}\n", format->fraction_bits, format->offset(),
            format->word_of(rule.fill));
        continue;
      }
      std::vector<std::string> steps;
      for (float const step :
           params.encoder.thresholds.subspan(rule.first_threshold, rule.threshold_count))
        steps.push_back(fmt::to_string(step));
      put(text, "fill {}, thresholds {}", rule.fill,
          steps.empty() ? "none" : comma_list(steps, "\n//       "));
    } else if (!columns.empty()) {
      put(text, ": {}", comment_text(columns[f.index]));
    }
    text += '\n';
  }
}

/// For each field, the class whose score it is, or `no_field`.
inline std::vector<std::uint32_t> scored_classes(circuit const& c) {
  std::vector<std::uint32_t> classes(c.fields.size(), no_field);
  auto const scores = decision_rule_of(c).scores;
  for (auto k = static_cast<std::uint32_t>(scores.size()); k-- > 0;) classes[scores[k]] = k;
  return classes;
}

inline void describe_outputs(std::string& text, circuit const& c, emit_params const& params) {
  auto const classes = scored_classes(c);
  put(text, "//\n// out_data [{}:0]\n", out_bits(c) - 1);
  for (port_field const& f : output_fields(c)) {
    put(text, "//   {:<12} {}: {}", f.range(), f.name,
        f.is_signed ? "two's complement" : "unsigned");
    if (f.index == c.decision) text += ", the class";
    if (classes[f.index] != no_field) put(text, ", the score of class {}", classes[f.index]);
    text += '\n';
  }
  decision_rule const rule = decision_rule_of(c);
  if (rule.cut)
    put(text, "// The class is 1 where the score of class 1 less that of class 0 is at least {}.\n",
        *rule.cut);
  else if (!rule.scores.empty())
    text += "// The class is that of the largest score; the lowest wins a tie.\n";
  if (c.decision == no_field)
    text +=
        "// There is no class. Where the model has a decoder, it turns these integers, in this "
        "order,\n"
        "// into the model's values. It works in floats and is not in the core.\n";
  for (std::size_t k = 0; std::string const& name : params.class_names.items)
    put(text, "//   class {} is {}\n", k++, comment_text(name));
}

inline void describe_contractions(std::string& text, circuit const& c, emit_params const& params) {
  put(text,
      "//\n// Contractions are {}-parallel, with {} multipliers of {} register stage(s) each.\n"
      "// A name that ends in _d is the rest of that name, a cycle later.\n",
      name_of(params.contraction.architecture), timing_of(c, params.contraction).multipliers,
      params.contraction.multiplier_latency);
  if (!params.weight_registers) return;
  put(text,
      "//\n// {} registers hold the weights and shifts. They start as the model's, and rst keeps "
      "them.\n"
      "// weight_address  counts the contractions' values in order: each one's shift, then its "
      "weights\n"
      "// weight_write    the register takes the low bits of weight_data at this edge. Samples in\n"
      "//                 flight may see old and new weights mixed.\n"
      "// weight_value    the addressed register, at once; a weight is sign-extended\n",
      weight_registers(c).size());
}

inline void describe_control(std::string& text, emit_params const& params, timing const& time) {
  if (time.latency == 0) {
    text += "// There are no registers: out_data follows in_data, and out_valid in_valid.\n";
    return;
  }
  text +=
      "// clk        rising edge\n"
      "// rst        synchronous, active high; drops the samples in flight. Assert it once at "
      "first.\n";
  if (params.clock_enable)
    text += "// ce         an edge at which it is 0 does not count, unless rst is 1\n";
  put(text,
      "// in_valid   in_data is taken at this edge{}\n"
      "// out_valid  out_data holds an answer, for one cycle. A sample's answer is there after\n"
      "//            {} rising edge(s), counting the one that takes the sample.\n",
      time.interval == 1
          ? "; in_ready is always 1"
          : fmt::format(" if in_ready is 1, which is then 0 for {} cycle(s)", time.interval - 1),
      time.latency);
}

/// No line starts with a user's word, since tools read some first words as pragmas.
inline std::string header_comment(circuit const& c, std::string const& top,
                                  emit_params const& params, timing const& time) {
  std::string text = fmt::format(
      "// Module {}, generated by hardwire. Latency {}, one sample {}.\n//\n", top, time.latency,
      time.interval == 1 ? "a cycle" : fmt::format("every {} cycles", time.interval));
  describe_control(text, params, time);
  describe_inputs(text, c, params);
  describe_outputs(text, c, params);
  if (has_contractions(c)) describe_contractions(text, c, params);
  return text +
         "//\n"
         "// <stage>_N<i> is value i of a stage, and <stage>_N<i>_L<n> a bit on the way to it. A "
         "name\n"
         "// that ends in _q<n> is a register. A table's entry 0 lies in its lowest bits.\n\n";
}

inline std::string manifest(circuit const& c, std::string const& top, emit_params const& params,
                            timing const& time, std::vector<std::string> const& bus_files) {
  using json = nlohmann::ordered_json;
  auto const describe = [&](std::vector<port_field> const& port) {
    json fields = json::array();
    for (port_field const& f : port)
      fields.push_back({{"name", f.name},
                        {"low", f.low},
                        {"bits", f.bits},
                        {"signed", f.is_signed},
                        {"decision", f.index == c.decision}});
    return fields;
  };
  json in_fields = describe(input_fields(c));
  for (std::uint32_t i = 0; i < c.inputs; ++i)
    if (auto const format = format_of(c, params.encoder, i))
      in_fields[i].update({{"column", params.encoder.inputs[i].column},
                           {"fraction_bits", format->fraction_bits},
                           {"offset", format->offset()},
                           {"fill", format->word_of(params.encoder.inputs[i].fill)}});
  json const core = {{"top", top},
                     {"files", json::array({top + ".v"})},
                     {"bus", bus_files},
                     {"bus_bits", params.bus_bits},
                     {"test_bench", top + "_tb.v"},
                     {"in_bits", in_bits(c)},
                     {"out_bits", out_bits(c)},
                     {"latency", time.latency},
                     {"interval", time.interval},
                     {"pipeline", name_of(params.pipeline)},
                     {"clock_enable", params.clock_enable},
                     {"architecture", name_of(params.contraction.architecture)},
                     {"multiplier_latency", params.contraction.multiplier_latency},
                     {"multipliers", time.multipliers},
                     {"weight_registers", params.weight_registers ? weight_registers(c).size() : 0},
                     {"row_scaling", name_of(params.encoder.scaling)},
                     {"class_names", params.class_names.items},
                     {"out_fields", describe(output_fields(c))},
                     {"in_fields", in_fields}};
  return core.dump(2, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace) + '\n';
}

}  // namespace hardwire::rtl::detail
