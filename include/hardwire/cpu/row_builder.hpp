#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/wire_array.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

namespace hardwire::cpu::detail {

/// A shuffle picks bytes from one block of the state.
inline constexpr std::uint32_t state_block_bits = 128;
/// A permute picks them from a larger one.
inline constexpr std::uint32_t permuted_block_bits = 1024;

/// A block that one store wrote can be read at once, and one that several wrote only after a stall.
/// So up to this many results of a stage get a block each; more are packed, to save shuffles.
inline constexpr std::uint32_t max_spread_results = 4;

/// Lays out one row's state, an array of 32-bit words in which every wire is some bit, and adds
/// the scalar steps on it.
class row_builder {
 public:
  constexpr row_builder(owned_program& p, circuit const& c)
      : p_(p), c_(c), positions_(c), word_(c.fields.size(), no_word), is_output_(c.fields.size()) {
    for (std::uint32_t const index : c.outputs) is_output_[index] = true;
  }

  constexpr std::uint32_t words() const { return words_; }
  constexpr std::uint32_t* positions(std::uint32_t index) const {
    return positions_.of_field(index);
  }
  constexpr std::uint32_t position_of(std::uint32_t source) const {
    return positions_.of_wire(source);
  }

  /// The first of some new words, a multiple of `alignment`.
  constexpr std::uint32_t take_words(std::uint32_t count, std::uint32_t alignment) {
    words_ = (words_ + alignment - 1) / alignment * alignment + count;
    return words_ - count;
  }

  /// The word of a result that has a bit a lane.
  constexpr std::uint32_t take_mask(std::uint32_t lanes, bool spread) {
    return spread ? take_words(block_words, block_words) : take_words((lanes + 31) / 32, 1);
  }

  /// The first word of results that lie `bits` apart.
  constexpr std::uint32_t place_lanes(std::span<std::uint32_t const> fields, std::uint32_t lanes,
                                      std::uint32_t bits) {
    std::uint32_t const count = lanes * bits / 32;
    std::uint32_t const first = take_words(count, count);
    std::uint32_t position = 32 * first;
    for (std::uint32_t const index : fields) {
      place_at(index, position);
      if (bits == 32) mark_whole(index);
      position += bits;
    }
    return first;
  }

  /// A step's results take as few bytes as they can, so that the next step has few source blocks.
  /// But a signed output needs a whole word, as does a signed table, which may feed a contraction.
  constexpr row_step place_results(row_kernel kind, std::span<std::uint32_t const> fields,
                                   std::uint32_t lanes) {
    std::uint32_t bits = 8;
    for (std::uint32_t const index : fields) {
      field const& f = c_.fields[index];
      bool const needs_word = f.is_signed && (is_output_[index] || kind == row_kernel::lane_tables);
      bits = std::max(bits, needs_word ? 32 : std::bit_ceil(f.bits));
    }
    return {.kind = kind, .result = place_lanes(fields, lanes, bits), .results = bits};
  }

  /// Whether the field is unsigned, and lies in order inside one aligned piece of `bits` bits.
  constexpr bool lies_within(std::uint32_t index, std::uint32_t bits) const {
    field const& f = c_.fields[index];
    std::uint32_t const* const at = positions(index);
    if (f.is_signed || at[0] % bits + f.bits > bits) return false;
    for (std::uint32_t bit = 1; bit < f.bits; ++bit)
      if (at[bit] != at[0] + bit) return false;
    return true;
  }

  /// Chunk by chunk: as bytes where they are few, wide or compared, and else plane by plane. The
  /// last chunk overlaps its neighbour so as to end with the row. Where vectors cannot do that,
  /// each code gets a word.
  constexpr void place_inputs(vector_target target) {
    std::uint32_t const inputs = c_.inputs;
    // A permute's load would wait long for a narrower store.
    bool const fills_vectors = inputs >= target.lanes || target.has_permutes;
    std::uint32_t const chunk = p_.sizes.input_chunk = fills_vectors ? target.lanes : 16;
    if (chunk == 0) {
      for (std::uint32_t i = 0; i < inputs; ++i) place_in_word(i, words_++);
      return;
    }
    std::uint32_t const chunks = (inputs + chunk - 1) / chunk;
    std::uint32_t const planes = p_.sizes.planes;
    bool const is_compared = !c_.stages.empty() && c_.stages[0].kind == stage_kind::compare;
    bool const as_bytes =
        planes <= 8 && (inputs <= 16 * max_spread_results || planes > 4 || is_compared);
    std::uint32_t const pitch = chunks * planes <= max_spread_results ? state_block_bits : chunk;
    p_.sizes.chunk_pitch = as_bytes ? 0 : pitch / 8;
    for (std::uint32_t i = 0; i < inputs; ++i) {
      std::uint32_t const own = i / chunk;
      std::uint32_t const lane = own > 0 && own + 1 == chunks ? i - (inputs - chunk) : i % chunk;
      for (std::uint32_t bit = 0; bit < c_.fields[i].bits; ++bit)
        positions(i)[bit] =
            as_bytes ? 8 * (own * chunk + lane) + bit : (own * planes + bit) * pitch + lane;
    }
    words_ = as_bytes ? chunks * chunk / 4 : (chunks * planes * pitch + 31) / 32;
  }

  /// A word that holds the field's value.
  constexpr std::uint32_t word_of(std::uint32_t index) {
    if (word_[index] == no_word) {
      add_value(index, 1);
      word_[index] = finish_step(row_kernel::sum, 0);
    }
    return word_[index];
  }

  /// A term that is the field's value by shift and mask alone.
  constexpr term single_term(std::uint32_t index) {
    field const& f = c_.fields[index];
    std::uint32_t const first = positions(index)[0];
    return lies_within(index, 32) ? term{first / 32, first % 32, (1U << f.bits) - 1, 1}
                                  : term{word_of(index), 0, ~0U, 1};
  }

  /// Scattered bits of one weight are counted 64 at a time, where that takes fewer terms. Such a
  /// term starts at an even word, and has the two halves of its mask in `shift` and `mask`.
  constexpr void add_sum(std::uint32_t index) {
    field const& f = c_.fields[index];
    for (std::uint32_t i = 0; i < f.operand_count; ++i)
      add_value(c_.operands_of(f)[i], static_cast<std::uint32_t>(c_.words_of(f)[i + 1]));
    row_kernel const kind = merge_into_counts() ? row_kernel::popcount : row_kernel::sum;
    place_in_word(index, finish_step(kind, static_cast<std::uint32_t>(c_.words_of(f)[0])));
    mark_whole(index);
  }

  constexpr void add_argmax(std::uint32_t index) {
    add_operand_terms(c_.fields[index]);
    place_in_word(index, finish_step(row_kernel::argmax, 0));
    mark_whole(index);
  }

  constexpr void add_compare(std::uint32_t index) {
    field const& f = c_.fields[index];
    p_.terms.push(single_term(c_.operands_of(f)[0]));
    place_in_word(index, finish_step(row_kernel::compare, f.first_word, f.bits));
  }

  constexpr void add_parity(std::uint32_t index) {
    field const& f = c_.fields[index];
    for (std::uint32_t i = 0; i < f.operand_count; ++i) {
      std::uint32_t const position = position_of(c_.operands_of(f)[i]);
      p_.terms.push(
          {position / 32, position % 32, 1, static_cast<std::uint32_t>(c_.words_of(f)[i])});
    }
    place_in_word(index, finish_step(row_kernel::parity, 0));
  }

  constexpr void add_rescale(std::uint32_t index) {
    field const& f = c_.fields[index];
    p_.terms.push(single_term(c_.operands_of(f)[0]));
    place_in_word(index, finish_step(f.is_signed ? row_kernel::rescale_signed : row_kernel::rescale,
                                     f.first_word, f.bits));
    mark_whole(index);
  }

  /// Some outputs of one node.
  constexpr void add_node(std::uint32_t first, std::uint32_t end) {
    field const& f = c_.fields[first];
    add_operand_terms(f);
    std::uint32_t const result = finish_step(row_kernel::contract, f.first_word, f.bits);
    p_.row_steps[p_.row_steps.count - 1].results = end - first;
    words_ = result;
    for (std::uint32_t i = first; i < end; ++i) {
      place_in_word(i, words_++);
      mark_whole(i);
    }
  }

  constexpr void add_scalar_lookup(std::uint32_t index) {
    field const& f = c_.fields[index];
    std::uint32_t weight = 1;
    for (std::uint32_t const source : c_.operands_of(f)) {
      add_bit(positions(field_of(source))[bit_of(source)], weight);
      weight *= 2;
    }
    place_in_word(index, finish_step(row_kernel::lookup, f.first_word, f.bits));
  }

 private:
  static constexpr std::uint32_t block_words = state_block_bits / 32;
  static constexpr std::uint32_t no_word = ~0U;

  constexpr void mark_whole(std::uint32_t index) { word_[index] = positions(index)[0] / 32; }

  constexpr void place_at(std::uint32_t index, std::uint32_t position) {
    std::uint32_t* const at = positions(index);
    for (std::uint32_t bit = 0, bits = c_.fields[index].bits; bit < bits; ++bit)
      at[bit] = position + bit;
  }
  constexpr void place_in_word(std::uint32_t index, std::uint32_t word) {
    place_at(index, 32 * word);
  }

  /// Turns the terms of the step being built into counts, if those are clearly fewer.
  constexpr bool merge_into_counts() {
    // Looking no further back than this keeps planning linear.
    constexpr std::size_t reach = 16;
    std::size_t const most = (p_.terms.count - first_term_) * 2 / 3;
    buffer<term> counts;
    for (std::size_t i = first_term_; i < p_.terms.count; ++i) {
      term const t = p_.terms.items[i];
      for (std::uint32_t bit = 0; bit < 32 && t.mask >> bit != 0; ++bit) {
        std::uint32_t const mask = 1U << (t.shift + bit);
        term const own{t.word & ~1U, (1 - t.word % 2) * mask, t.word % 2 * mask, t.weight << bit};
        term* match = nullptr;
        for (std::size_t k = counts.count - std::min(counts.count, reach); k < counts.count; ++k)
          if (term& other = counts.items[k]; other.word == own.word && other.weight == own.weight &&
                                             (other.mask & own.mask) == 0 &&
                                             (other.shift & own.shift) == 0)
            match = &other;
        if (match == nullptr) {
          if (counts.count == most) return false;
          counts.push(own);
        } else {
          match->mask |= own.mask;
          match->shift |= own.shift;
        }
      }
    }
    p_.terms.count = first_term_;
    p_.terms.append(counts.span());
    return true;
  }

  /// Adds a bit to the step being built, as part of the last term where it continues that.
  constexpr void add_bit(std::uint32_t position, std::uint32_t weight) {
    if (p_.terms.count > first_term_) {
      term& last = p_.terms[p_.terms.count - 1];
      auto const length = static_cast<std::uint32_t>(std::popcount(last.mask));
      if (last.word == position / 32 && last.shift + length == position % 32 &&
          last.weight << length == weight) {
        last.mask = last.mask << 1 | 1;
        return;
      }
    }
    p_.terms.push({position / 32, position % 32, 1, weight});
  }

  constexpr void add_value(std::uint32_t index, std::uint32_t weight) {
    field const& f = c_.fields[index];
    for (std::uint32_t bit = 0; bit < f.bits; ++bit)
      add_bit(positions(index)[bit], (f.is_signed && bit + 1 == f.bits ? 0 - weight : weight)
                                         << bit);
  }

  constexpr std::uint32_t finish_step(row_kernel kind, std::uint32_t constant,
                                      std::uint32_t bits = 0) {
    p_.row_steps.push({kind, words_, first_term_, p_.terms.size() - first_term_, constant, bits});
    first_term_ = p_.terms.size();
    return words_++;
  }

  /// One term an operand. Some take steps of their own, which must come first.
  constexpr void add_operand_terms(field const& f) {
    buffer<term> terms;
    for (std::uint32_t const operand : c_.operands_of(f)) terms.push(single_term(operand));
    p_.terms.append(terms.span());
  }

  owned_program& p_;
  circuit c_;
  std::uint32_t words_ = 0;
  std::uint32_t first_term_ = 0;
  wire_array positions_;
  buffer<std::uint32_t> word_;  ///< The word that has a field to itself, sign-extended, if any.
  buffer<bool> is_output_;
};

}  // namespace hardwire::cpu::detail
