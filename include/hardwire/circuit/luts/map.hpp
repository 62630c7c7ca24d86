#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/luts/argmax.hpp>
#include <hardwire/circuit/luts/collapse.hpp>
#include <hardwire/circuit/luts/compare.hpp>
#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/luts/parity.hpp>
#include <hardwire/circuit/luts/rescale.hpp>
#include <hardwire/circuit/luts/sum.hpp>
#include <hardwire/circuit/luts/tables.hpp>
#include <hardwire/circuit/passes/reachable.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/circuit/table.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::luts {

/// Some stages of a circuit as LUTs and carry chains.
struct mapped_logic {
  network net;
  std::map<signal, std::uint32_t> sources;  ///< The wire of the circuit that each one is.
  /// The bits of each field that an output or a later stage reads.
  std::map<std::uint32_t, std::vector<signal>> results;
  /// Where wide tables were only sampled, the LUTs that the others of a stage are likely to add.
  std::map<std::string, std::uint64_t> unmapped_luts;

  std::vector<signal> result_signals() const {
    std::vector<signal> all;
    for (auto const& [index, bits] : results) all.insert(all.end(), bits.begin(), bits.end());
    return all;
  }
};

namespace detail {

class mapper {
 public:
  /// Of the tables that are wider than a LUT, one in `sampling` is decomposed. Past 1 the network
  /// serves for counting alone.
  mapper(circuit const& c, reachable const& reach, std::span<std::uint32_t const> live,
         std::uint32_t lut_inputs, std::uint32_t sampling)
      : c_(c), reach_(reach), live_(live), sampling_(sampling), logic_{network(lut_inputs)} {
    values_.resize(c.fields.size());
  }

  /// `stages` are some of the circuit's in a row, and none contracts.
  mapped_logic map(std::span<stage const> stages) && {
    if (stages.empty()) return std::move(logic_);
    for (stage const& s : stages) {
      sample_ = {};
      for (std::uint32_t i = s.first_field; s.kind == stage_kind::compare && i < s.end_field(); ++i)
        thresholds_[c_.operands_of(c_.fields[i])[0]] += c_.fields[i].bits;
      for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
        if (live_[i] == 0) continue;
        logic_.net.begin_field(i);
        values_[i] = map_field(s.kind, i);
      }
      if (sample_.mapped_bits != 0)
        logic_.unmapped_luts[s.name] =
            std::max(sample_.stand_ins, sample_.luts * sample_.skipped_bits / sample_.mapped_bits) -
            sample_.stand_ins;
    }
    std::uint32_t const first = stages.front().first_field;
    std::uint32_t const end = stages.back().end_field();
    auto const give = [&](std::uint32_t index) {
      if (first <= index && index < end) logic_.results[index] = values_[index].bits;
    };
    for (std::uint32_t const output : c_.outputs) give(output);
    for (stage const& s : c_.stages)
      for (std::uint32_t i = std::max(s.first_field, end); i < s.end_field(); ++i)
        if (live_[i] != 0)
          for (std::uint32_t const operand : c_.operands_of(c_.fields[i]))
            give(source_field(s.kind, operand));
    collapse(logic_.net, logic_.result_signals());
    return std::move(logic_);
  }

 private:
  value const& operand(std::uint32_t index) {
    value& v = values_[index];
    if (!v.bits.empty()) return v;
    value_range const range = reach_.range(index);
    v = {{}, c_.fields[index].is_signed, range.lowest, range.highest};
    for (std::uint32_t bit = 0; bit < c_.fields[index].bits; ++bit) {
      v.bits.push_back(logic_.net.source());
      logic_.sources[v.bits.back()] = wire(index, bit);
    }
    return v;
  }

  value map_field(stage_kind kind, std::uint32_t index) {
    field const& f = c_.fields[index];
    std::vector<signal> wires;
    std::vector<value> fields;
    for (std::uint32_t const read : c_.operands_of(f)) {
      if (reads_wires(kind))
        wires.push_back(operand(field_of(read)).bits[bit_of(read)]);
      else
        fields.push_back(operand(read));
    }
    network& net = logic_.net;
    switch (kind) {
      case stage_kind::sum:
        return map_sum(net, fields, c_.words_of(f), f);
      case stage_kind::argmax:
        return map_argmax(net, fields, f);
      case stage_kind::compare:
        return map_compare(net, fields[0], c_.words_of(f), f, thresholds_[c_.operands_of(f)[0]]);
      case stage_kind::rescale:
        return map_rescale(net, fields[0], c_.words_of(f), f);
      case stage_kind::parity:
        return map_parity(net, wires, c_.words_of(f), f);
      default:
        value_range const range = reach_.range(index);
        return {map_lookup(index, wires), f.is_signed, range.lowest, range.highest};
    }
  }

  std::vector<signal> map_lookup(std::uint32_t index, std::span<signal const> address) {
    field const& f = c_.fields[index];
    network& net = logic_.net;
    bool const is_wide = address.size() > net.lut_inputs();
    std::uint64_t const table_bits = std::uint64_t(std::popcount(live_[index])) << address.size();
    signal const before = net.size();
    if (is_wide && sample_.tables++ % sampling_ != 0) {
      auto bits = stand_in(address, index);
      sample_.skipped_bits += table_bits;
      sample_.stand_ins += net.size() - before;
      return bits;
    }
    std::vector<std::uint32_t> entries(std::size_t{1} << f.operand_count);
    for (std::uint32_t a = 0; a < entries.size(); ++a)
      entries[a] = table_entry(c_.words_of(f).data(), f.bits, a);
    auto const care = reach_.care(index);
    auto bits = map_table(net, {address, entries, live_[index], care.span()}, f.bits);
    if (is_wide) {
      sample_.mapped_bits += table_bits;
      for (signal s = before; s < net.size(); ++s) sample_.luts += luts_of(net, s);
    }
    return bits;
  }

  /// Full LUTs that read what the table reads, and equal no others.
  std::vector<signal> stand_in(std::span<signal const> address, std::uint32_t index) {
    network& net = logic_.net;
    auto const join = [&](std::span<signal const> inputs) {
      std::uint64_t const truth = random_.next();
      return net.lut(inputs, [truth](std::uint32_t a) { return (truth >> a & 1) != 0; });
    };
    std::vector<signal> inputs(address.begin(), address.end());
    while (inputs.size() > net.lut_inputs()) {
      signal const joined = join(std::span(inputs).first(net.lut_inputs()));
      inputs.erase(inputs.begin(),
                   inputs.begin() + 1 +
                       std::min<std::ptrdiff_t>(net.lut_inputs() - 1,
                                                std::ssize(inputs) - net.lut_inputs()));
      inputs.push_back(joined);
    }
    std::vector<signal> bits(c_.fields[index].bits, low);
    for (std::uint32_t bit = 0; bit < bits.size(); ++bit)
      if ((live_[index] >> bit & 1) != 0) bits[bit] = join(inputs);
    return bits;
  }

  struct stage_sample {
    std::uint64_t tables = 0;
    std::uint64_t mapped_bits = 0;
    std::uint64_t luts = 0;
    std::uint64_t skipped_bits = 0;
    std::uint64_t stand_ins = 0;
  };

  circuit const& c_;
  reachable const& reach_;
  std::span<std::uint32_t const> live_;
  std::uint32_t sampling_;
  mapped_logic logic_;
  std::vector<value> values_;
  std::map<std::uint32_t, std::size_t> thresholds_;  ///< How many each field is compared with.
  stage_sample sample_;
  generator random_{1};
};

}  // namespace detail
}  // namespace hardwire::luts
