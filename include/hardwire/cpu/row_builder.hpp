#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/cpu/program.hpp>

#include <bit>
#include <cstdint>

namespace hardwire::cpu::detail {

/// A shuffle picks bytes from one block of the state.
inline constexpr std::uint32_t state_block_bits = 128;

/// A block that one store wrote can be read at once, and one that several wrote only after a stall.
/// So up to this many results of a stage get a block each; more are packed, to save shuffles.
inline constexpr std::uint32_t max_spread_results = 4;

/// Lays out one row's state, an array of 32-bit words in which every wire is some bit, and adds
/// the scalar steps on it.
class row_builder {
 public:
  constexpr row_builder(owned_program& p, circuit const& c) : p_(p), c_(c) {
    std::uint32_t wires = 0;
    first_wire_.reserve(c.fields.size());
    for (field const& f : c.fields) {
      first_wire_.push(wires);
      wires += f.bits;
    }
    position_.resize(wires);
    is_whole_.resize(c.fields.size());
  }

  constexpr std::uint32_t words() const { return words_; }
  constexpr std::uint32_t* positions(std::uint32_t index) const {
    return position_.items + first_wire_.items[index];
  }
  constexpr std::uint32_t position_of(std::uint32_t source) const {
    return position_.items[first_wire_.items[field_of(source)] + bit_of(source)];
  }

  /// The first of some new words, a multiple of `alignment`.
  constexpr std::uint32_t take_words(std::uint32_t count, std::uint32_t alignment) {
    words_ = (words_ + alignment - 1) / alignment * alignment + count;
    return words_ - count;
  }

  /// Chunk by chunk, then plane by plane. The last chunk overlaps its neighbour so as to end with
  /// the row. Where vectors cannot do that, each code gets a word.
  constexpr void place_inputs(std::uint32_t lanes) {
    std::uint32_t const inputs = c_.inputs;
    std::uint32_t const chunk = p_.sizes.input_chunk = lanes == 0        ? 0
                                                       : inputs >= lanes ? lanes
                                                                         : 16;
    if (chunk == 0) {
      for (std::uint32_t i = 0; i < inputs; ++i) place_in_word(i, words_++);
      return;
    }
    std::uint32_t const chunks = (inputs + chunk - 1) / chunk;
    std::uint32_t const planes = p_.sizes.planes;
    std::uint32_t const pitch = chunks * planes <= max_spread_results ? state_block_bits : chunk;
    p_.sizes.chunk_pitch = pitch / 8;
    for (std::uint32_t i = 0; i < inputs; ++i) {
      std::uint32_t const own = i / chunk;
      std::uint32_t const lane = own > 0 && own + 1 == chunks ? i - (inputs - chunk) : i % chunk;
      for (std::uint32_t bit = 0; bit < c_.fields[i].bits; ++bit)
        positions(i)[bit] = (own * planes + bit) * pitch + lane;
    }
    words_ = (chunks * planes * pitch + 31) / 32;
  }

  /// A word that holds the field's value.
  constexpr std::uint32_t word_of(std::uint32_t index) {
    return is_whole_[index] ? positions(index)[0] / 32 : whole_word(index);
  }

  constexpr void add_sum(std::uint32_t index) {
    field const& f = c_.fields[index];
    for (std::uint32_t i = 0; i < f.operand_count; ++i)
      add_value(c_.operands_of(f)[i], static_cast<std::uint32_t>(c_.words_of(f)[i + 1]));
    place_in_word(index,
                  finish_step(row_kernel::sum, static_cast<std::uint32_t>(c_.words_of(f)[0])));
    is_whole_[index] = true;
  }

  constexpr void add_argmax(std::uint32_t index) {
    add_operand_terms(c_.fields[index]);
    place_in_word(index, finish_step(row_kernel::argmax, 0));
    is_whole_[index] = true;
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
    is_whole_[index] = true;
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
      is_whole_[i] = true;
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
  constexpr void place_in_word(std::uint32_t index, std::uint32_t word) {
    for (std::uint32_t bit = 0; bit < c_.fields[index].bits; ++bit)
      positions(index)[bit] = 32 * word + bit;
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

  /// A new word that holds the field's value.
  constexpr std::uint32_t whole_word(std::uint32_t index) {
    add_value(index, 1);
    return finish_step(row_kernel::sum, 0);
  }

  /// A term that is the field's value by shift and mask alone.
  constexpr term single_term(std::uint32_t index) {
    field const& f = c_.fields[index];
    std::uint32_t const first = positions(index)[0];
    bool in_one_piece = !f.is_signed && first % 32 + f.bits <= 32;
    for (std::uint32_t bit = 0; bit < f.bits; ++bit)
      in_one_piece = in_one_piece && positions(index)[bit] == first + bit;
    return in_one_piece ? term{first / 32, first % 32, (1U << f.bits) - 1, 1}
                        : term{word_of(index), 0, ~0U, 1};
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
  buffer<std::uint32_t> first_wire_;
  buffer<std::uint32_t> position_;
  buffer<bool> is_whole_;  ///< Whether a field has a word to itself, sign-extended.
};

}  // namespace hardwire::cpu::detail
