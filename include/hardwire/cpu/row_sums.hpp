#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_builder.hpp>
#include <hardwire/cpu/row_picks.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire::cpu::detail {

/// Gives each sum or rescaling of one row a 32-bit lane, where that beats scalar steps. A sum whose
/// only reader is a rescaling is put off, and made in that one's lane.
class sum_planner {
 public:
  using field_list = std::span<std::uint32_t const>;

  constexpr sum_planner(circuit const& c, row_builder& row, pick_writer& data, bool may_unroll)
      : c_(c),
        row_(row),
        data_(data),
        runs_(data),
        may_unroll_(may_unroll),
        is_put_off_(c.fields.size()) {
    if (std::ranges::count(c.stages, stage_kind::rescale, &stage::kind) == 0) return;
    buffer<std::uint32_t> readers(c.fields.size());
    for (stage const& s : c.stages)
      for (field const& f : c.fields.subspan(s.first_field, s.field_count))
        for (std::uint32_t const operand : c.operands_of(f))
          ++readers[source_field(s.kind, operand)];
    for (std::uint32_t const output : c.outputs) ++readers[output];
    if (c.decision != no_field) ++readers[c.decision];
    for (stage const& s : c.stages) {
      for (std::uint32_t i = s.first_field; s.kind == stage_kind::rescale && i < s.end_field();
           ++i) {
        std::uint32_t const source = source_of(i);
        is_put_off_[source] = source >= c.inputs && readers[source] == 1 &&
                              stage_of(c, source).kind == stage_kind::sum;
      }
    }
  }

  /// The fields of a stage of sums, or of rescalings.
  constexpr void add_stage(field_list fields, bool rescales) {
    buffer<std::uint32_t> wanted;
    for (std::uint32_t const index : fields)
      if (!is_put_off_[index]) wanted.push(index);
    std::size_t const lanes = std::max(data_.lanes() / 4, 1U);
    for (std::size_t i = 0; i < wanted.count; i += lanes) {
      field_list const group(wanted.items + i, std::min(lanes, wanted.count - i));
      if (suits_lanes(group, rescales))
        add_group(group, rescales);
      else
        for (std::uint32_t const index : group) rescales ? add_rescale(index) : row_.add_sum(index);
    }
  }

 private:
  constexpr std::uint32_t source_of(std::uint32_t rescaling) const {
    return c_.operands[c_.fields[rescaling].first_operand];
  }

  /// Shows `use` each field and weight of the number that a lane starts from, and returns its bias.
  constexpr std::uint32_t each_term(std::uint32_t index, bool rescales, auto use) const {
    if (rescales) index = source_of(index);
    if (rescales && !is_put_off_[index]) {
      use(index, 1);
      return 0;
    }
    field const& f = c_.fields[index];
    std::uint32_t const* const operands = c_.operands.data() + f.first_operand;
    std::uint64_t const* const words = c_.words.data() + f.first_word;
    for (std::uint32_t i = 0; i < f.operand_count; ++i)
      use(operands[i], static_cast<std::int32_t>(words[i + 1]));
    return static_cast<std::uint32_t>(words[0]);
  }

  static constexpr std::uint32_t magnitude(std::int32_t weight) {
    return static_cast<std::uint32_t>(weight < 0 ? -std::int64_t{weight} : weight);
  }

  /// By rough counts of instructions. Scalar code counts the lone bits of a word all at once.
  constexpr bool suits_lanes(field_list fields, bool rescales) {
    if (data_.lanes() == 0) return false;
    data_.clear();
    std::size_t scalar_cost = 0;
    std::size_t most_runs = 0;
    for (std::uint32_t const index : fields) {
      // Rounding must not overflow the lane.
      if (rescales && c_.fields[source_of(index)].bits == max_field_bits) return false;
      std::size_t runs = 0;
      std::uint32_t last_word = ~0U;
      each_term(index, rescales, [&](std::uint32_t operand, std::int32_t weight) {
        std::uint32_t const bits = c_.fields[operand].bits;
        std::uint32_t const word = row_.positions(operand)[0] / 64;
        if (word != last_word) data_.want(0, 0, 64 * word);  // To count the source blocks.
        runs += std::size_t{(bits + 7) / 8} *
                static_cast<std::size_t>(std::popcount(magnitude(weight)));
        if (bits > 1 || word != last_word) scalar_cost += may_unroll_ ? 6 : 8;
        last_word = word;
      });
      scalar_cost += std::size_t{may_unroll_ ? 4U : 16U} * (rescales ? 3 : 1);
      most_runs = std::max(most_runs, runs);
    }
    return most_runs > 0 && 30 + (24 + 3 * data_.shuffles()) * ((most_runs + 3) / 4) < scalar_cost;
  }

  constexpr void add_rescale(std::uint32_t index) {
    if (is_put_off_[source_of(index)]) row_.add_sum(source_of(index));
    row_.add_rescale(index);
  }

  /// Adds a field times a weight to a lane, and returns what its inverted bits add too much.
  constexpr std::uint32_t add_term(std::uint32_t lane, std::uint32_t operand, std::int32_t weight) {
    field const& term = c_.fields[operand];
    std::uint32_t excess = 0;
    for (std::uint32_t powers = magnitude(weight); powers != 0; powers &= powers - 1) {
      auto place = static_cast<std::uint32_t>(std::countr_zero(powers));
      for (std::uint32_t bit = 0; bit < term.bits; ++bit, ++place) {
        bool const is_negative = (weight < 0) != (term.is_signed && bit + 1 == term.bits);
        runs_.add_bit(lane, row_.positions(operand)[bit], place, is_negative);
        if (is_negative) excess += 1U << place;  // -x = (1 - x) - 1
      }
    }
    return excess;
  }

  constexpr void add_group(field_list fields, bool rescales) {
    runs_.clear();
    buffer<std::uint32_t> biases(fields.size());
    for (std::uint32_t lane = 0; lane < fields.size(); ++lane) {
      std::uint32_t excess = 0;
      biases[lane] =
          each_term(fields[lane], rescales, [&](std::uint32_t operand, std::int32_t weight) {
            excess += add_term(lane, operand, weight);
          });
      biases[lane] -= excess;
    }
    row_step const step = row_.place_results(
        rescales ? row_kernel::lane_rescales : row_kernel::lane_sums, fields, data_.lanes() / 4);
    runs_.add(step, /*may_invert=*/true, rescales ? 7 : 2);
    for (std::uint32_t lane = 0; lane < fields.size(); ++lane) {
      field const& f = c_.fields[fields[lane]];
      std::size_t next = 0;
      auto const put = [&](auto value) {
        data_.put(data_.own_constant(next++), 4 * lane, static_cast<std::uint32_t>(value));
      };
      put(biases[lane]);
      if (rescales) {
        auto const words = c_.words_of(f);
        put(0 - words[0]);
        put(std::uint64_t{1} << words[1] >> 1);
        put(words[1]);
        put(f.lowest());
        put(f.highest());
      }
      put(~0U >> (32 - step.results));
    }
  }

  circuit c_;
  row_builder& row_;
  pick_writer& data_;
  run_writer runs_;
  bool may_unroll_;
  buffer<bool> is_put_off_;
};

}  // namespace hardwire::cpu::detail
