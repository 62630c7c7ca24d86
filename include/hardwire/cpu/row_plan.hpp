#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/truth_table.hpp>
#include <hardwire/cpu/program.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hardwire::cpu::detail {

/// Past this, choosing among a table's bytes with vector blends loses to a scalar load.
inline constexpr std::uint32_t max_shuffled_address_bits = 9;
/// A shuffle picks bytes from one block of the state.
inline constexpr std::uint32_t state_block_bits = 128;

/// Plans one row. Its state is an array of 32-bit words in which every wire is some bit. With no
/// rows to spread over the lanes, a vector holds one output bit of many tables instead.
///
/// The data of a `tables` step, in `shuffles`: the number of each source block; for each address
/// bit, a vector of bit masks and a vector of byte indices for each block; then the tables, a
/// vector for each byte. The list of blocks is padded to a whole vector.
class row_planner {
 public:
  constexpr row_planner(owned_program& p, circuit const& c, std::uint32_t lanes)
      : p_(p), c_(c), lanes_(lanes) {
    std::uint32_t wires = 0;
    first_wire_.reserve(c.fields.size());
    for (field const& f : c.fields) {
      first_wire_.push(wires);
      wires += f.bits;
    }
    position_.resize(wires);
  }

  /// `results` are the fields of `p.ports`.
  constexpr void plan(buffer<std::uint32_t> const& live, std::span<std::uint32_t const> results) {
    place_inputs();
    for (stage const& s : c_.stages) {
      if (s.kind == stage_kind::lookup) {
        add_lookups(s, live);
        continue;
      }
      for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
        if (live[i] != 0) s.kind == stage_kind::sum ? add_sum(i) : add_argmax(i);
    }
    if (c_.decision != no_field) p_.ports[results.size() - 1].word = whole_word(c_.decision);
    p_.sizes.decision_steps = size_of(p_.row_steps);
    for (std::size_t i = 0; i < c_.outputs.size(); ++i) p_.ports[i].word = whole_word(results[i]);
    p_.sizes.state_words = words_ + state_block_bits / 32;
  }

 private:
  static constexpr std::uint32_t size_of(auto const& items) {
    return static_cast<std::uint32_t>(items.count);
  }
  constexpr std::uint32_t* positions(std::uint32_t index) const {
    return position_.items + first_wire_.items[index];
  }

  /// Plane by plane, in chunks. The last chunk overlaps its neighbour so as to end with the row.
  /// Where vectors cannot do that, each code gets a word.
  constexpr void place_inputs() {
    std::uint32_t const inputs = c_.inputs;
    std::uint32_t const chunk = p_.sizes.input_chunk = lanes_ == 0        ? 0
                                                       : inputs >= lanes_ ? lanes_
                                                                          : 16;
    if (chunk == 0) {
      for (std::uint32_t i = 0; i < inputs; ++i) place_in_word(i, words_++);
      return;
    }
    std::uint32_t const plane = (inputs + chunk - 1) / chunk * chunk;
    for (std::uint32_t i = 0; i < inputs; ++i) {
      bool const overlaps = inputs > chunk && i >= plane - chunk;
      for (std::uint32_t bit = 0; bit < c_.fields[i].bits; ++bit)
        positions(i)[bit] = bit * plane + i + (overlaps ? plane - inputs : 0);
    }
    words_ = (p_.sizes.planes * plane + 31) / 32;
  }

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
    p_.row_steps.push({kind, words_, first_term_, size_of(p_.terms) - first_term_, constant, bits});
    first_term_ = size_of(p_.terms);
    return words_++;
  }

  /// A new word that holds the field's value.
  constexpr std::uint32_t whole_word(std::uint32_t index) {
    add_value(index, 1);
    return finish_step(row_kernel::sum, 0);
  }

  constexpr void add_sum(std::uint32_t index) {
    field const& f = c_.fields[index];
    for (std::uint32_t i = 0; i < f.operand_count; ++i)
      add_value(c_.operands_of(f)[i], static_cast<std::uint32_t>(c_.words_of(f)[i + 1]));
    place_in_word(index,
                  finish_step(row_kernel::sum, static_cast<std::uint32_t>(c_.words_of(f)[0])));
  }

  constexpr void add_argmax(std::uint32_t index) {
    field const& f = c_.fields[index];
    std::uint32_t const first = words_;
    for (std::uint32_t const operand : c_.operands_of(f)) whole_word(operand);
    p_.row_steps.push({row_kernel::argmax, words_, first, f.operand_count});
    place_in_word(index, words_++);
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

  constexpr void add_lookups(stage const& s, buffer<std::uint32_t> const& live) {
    buffer<std::uint32_t> group;
    std::uint32_t used = 0;
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
      if (live[i] == 0) continue;
      field const& f = c_.fields[i];
      if (f.operand_count > max_shuffled_address_bits || f.bits > lanes_) {
        add_scalar_lookup(i);
        continue;
      }
      if (used + f.bits > lanes_) {
        add_group(group.span());
        group.count = used = 0;
      }
      group.push(i);
      used += f.bits;
    }
    if (used > 0) add_group(group.span());
  }

  /// One vector of tables, unless their sources are so scattered that scalar code is cheaper.
  constexpr void add_group(std::span<std::uint32_t const> group) {
    std::uint32_t address_bits = 3;
    std::uint32_t pins = 0;
    buffer<std::uint64_t> blocks;
    for (std::uint32_t const index : group) {
      field const& f = c_.fields[index];
      address_bits = std::max(address_bits, f.operand_count);
      pins += f.operand_count + 4;
      std::uint32_t const* const wires = c_.operands.data() + f.first_operand;
      for (std::uint32_t i = 0; i < f.operand_count; ++i)
        if (std::uint32_t const block = position_of(wires[i]) / state_block_bits;
            rank(blocks, block) == blocks.count)
          blocks.push(block);
    }
    if (address_bits * blocks.count + (1U << address_bits) / 8 > 2 * std::size_t{pins}) {
      for (std::uint32_t const index : group) add_scalar_lookup(index);
      return;
    }

    std::uint32_t const vector_words = lanes_ / 8;
    std::uint32_t const sources = size_of(blocks);
    p_.row_steps.push({row_kernel::tables, words_, size_of(p_.shuffles), sources, 0, address_bits});
    blocks.resize((sources + vector_words - 1) / vector_words * vector_words);
    p_.shuffles.append(blocks.span());
    blocks.count = sources;
    std::size_t const first = p_.shuffles.count;
    for (std::uint32_t i = 0; i < address_bits; ++i) {
      // Until a lane is given a source, it reads bit 0 of no byte, which is 0.
      p_.shuffles.resize(p_.shuffles.count + vector_words, 0x0101010101010101);
      p_.shuffles.resize(p_.shuffles.count + std::size_t{sources} * vector_words,
                         0x8080808080808080);
    }
    p_.shuffles.resize(p_.shuffles.count + (vector_words << address_bits) / 8);

    std::uint32_t lane = 0;
    for (std::uint32_t const index : group) {
      for (std::uint32_t bit = 0; bit < c_.fields[index].bits; ++bit, ++lane) {
        positions(index)[bit] = 32 * words_ + lane;
        fill_lane(p_.shuffles.items + first, lane, c_.fields[index], bit, blocks, address_bits);
      }
    }
    words_ += (lanes_ + 31) / 32;
  }

  constexpr void fill_lane(std::uint64_t* vectors, std::uint32_t lane, field const& f,
                           std::uint32_t bit, buffer<std::uint64_t> const& blocks,
                           std::uint32_t address_bits) const {
    std::uint64_t* const column = vectors + lane / 8;
    std::size_t const step = lanes_ / 8;
    std::uint32_t const shift = lane % 8 * 8;
    std::uint32_t const* const wires = c_.operands.data() + f.first_operand;
    for (std::uint32_t i = 0; i < f.operand_count; ++i) {
      std::uint32_t const position = position_of(wires[i]);
      std::uint64_t* const masks = column + i * (blocks.count + 1) * step;
      *masks ^= (1ULL ^ 1ULL << position % 8) << shift;
      masks[(1 + rank(blocks, position / state_block_bits)) * step] ^=
          (0x80ULL ^ position % state_block_bits / 8) << shift;
    }
    std::uint64_t truth[hardwire::detail::truth_words(max_shuffled_address_bits)] = {};
    hardwire::detail::extract_truth(c_.words.data() + f.first_word, f.operand_count, f.bits, bit,
                                    truth);
    std::uint64_t* const table = column + address_bits * (blocks.count + 1) * step;
    for (std::uint32_t byte = 0; 8 * byte < 1U << f.operand_count; ++byte)
      table[byte * step] |= (truth[byte / 8] >> byte % 8 * 8 & 0xff) << shift;
  }

  constexpr std::uint32_t position_of(std::uint32_t source) const {
    return position_.items[first_wire_.items[field_of(source)] + bit_of(source)];
  }

  static constexpr std::size_t rank(buffer<std::uint64_t> const& blocks, std::uint32_t block) {
    std::size_t i = 0;
    while (i < blocks.count && blocks.items[i] != block) ++i;
    return i;
  }

  owned_program& p_;
  circuit c_;
  std::uint32_t lanes_;
  std::uint32_t words_ = 0;
  std::uint32_t first_term_ = 0;
  buffer<std::uint32_t> first_wire_;
  buffer<std::uint32_t> position_;
};

}  // namespace hardwire::cpu::detail
