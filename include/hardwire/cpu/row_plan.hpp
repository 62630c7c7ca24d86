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

/// A block that one store wrote can be read at once, and one that several wrote only after a stall.
/// So up to this many results of a stage get a block each; more are packed, to save shuffles.
inline constexpr std::uint32_t max_spread_results = 4;

/// Where the parts of a `tables` step's data start, in vectors. First comes a mask for each address
/// bit, to find it in its byte. Then the tables, a vector for each of their bytes. Then, for each
/// source block, that byte's index for each address bit. Last, the number of each source block.
struct shuffle_layout {
  std::size_t address_bits;

  constexpr std::size_t tables() const { return address_bits; }
  constexpr std::size_t indices(std::size_t source) const {
    return tables() + (std::size_t{1} << address_bits) / 8 + source * address_bits;
  }
};

/// Plans one row. Its state is an array of 32-bit words in which every wire is some bit. With no
/// rows to spread over the lanes, a vector holds one output bit of many tables instead.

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
    is_whole_.resize(c.fields.size());
  }

  /// `results` are the fields of `p.ports`.
  constexpr void plan(buffer<std::uint32_t> const& live, std::span<std::uint32_t const> results) {
    place_inputs();
    for (stage const& s : c_.stages) {
      if (s.kind == stage_kind::lookup) {
        add_lookups(s, live);
        continue;
      }
      for (std::uint32_t i = s.first_field; i < s.end_field(); ++i) {
        if (live[i] == 0) continue;
        s.kind == stage_kind::sum ? add_sum(i) : add_argmax(i);
        is_whole_[i] = true;
      }
    }
    if (c_.decision != no_field) p_.ports[results.size() - 1].word = word_of(c_.decision);
    p_.sizes.decision_steps = p_.row_steps.size();
    for (std::size_t i = 0; i < c_.outputs.size(); ++i) p_.ports[i].word = word_of(results[i]);
    p_.sizes.state_words = words_ + state_block_bits / 32;
  }

 private:
  constexpr std::uint32_t* positions(std::uint32_t index) const {
    return position_.items + first_wire_.items[index];
  }

  /// Chunk by chunk, then plane by plane. The last chunk overlaps its neighbour so as to end with
  /// the row. Where vectors cannot do that, each code gets a word.
  constexpr void place_inputs() {
    std::uint32_t const inputs = c_.inputs;
    std::uint32_t const chunk = p_.sizes.input_chunk = lanes_ == 0        ? 0
                                                       : inputs >= lanes_ ? lanes_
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

  constexpr std::uint32_t word_of(std::uint32_t index) {
    return is_whole_[index] ? positions(index)[0] / 32 : whole_word(index);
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

  constexpr void add_sum(std::uint32_t index) {
    field const& f = c_.fields[index];
    for (std::uint32_t i = 0; i < f.operand_count; ++i)
      add_value(c_.operands_of(f)[i], static_cast<std::uint32_t>(c_.words_of(f)[i + 1]));
    place_in_word(index,
                  finish_step(row_kernel::sum, static_cast<std::uint32_t>(c_.words_of(f)[0])));
  }

  constexpr void add_argmax(std::uint32_t index) {
    field const& f = c_.fields[index];
    buffer<term> scores;
    for (std::uint32_t const operand : c_.operands_of(f)) scores.push(single_term(operand));
    p_.terms.append(scores.span());
    place_in_word(index, finish_step(row_kernel::argmax, 0));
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
    std::uint32_t stage_bits = 0;
    for (std::uint32_t i = s.first_field; i < s.end_field(); ++i)
      if (live[i] != 0) stage_bits += c_.fields[i].bits;
    bool const spread = stage_bits <= max_spread_results * lanes_;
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
        add_group(group.span(), spread);
        group.count = used = 0;
      }
      group.push(i);
      used += f.bits;
    }
    if (used > 0) add_group(group.span(), spread);
  }

  /// One vector of tables, unless their sources are so scattered that scalar code is cheaper.
  constexpr void add_group(std::span<std::uint32_t const> group, bool spread) {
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

    constexpr std::uint32_t block_words = state_block_bits / 32;
    if (spread) words_ = (words_ + block_words - 1) / block_words * block_words;
    std::uint32_t const vector_words = lanes_ / 8;
    std::uint32_t const sources = blocks.size();
    p_.row_steps.push({row_kernel::tables, words_, p_.shuffles.size(), sources, 0, address_bits});
    shuffle_layout const layout{address_bits};
    std::size_t const first = p_.shuffles.count;
    // Until a lane is given a source, it reads bit 0 of no byte, which is 0.
    p_.shuffles.resize(first + layout.tables() * vector_words, 0x0101010101010101);
    p_.shuffles.resize(first + layout.indices(0) * vector_words, 0);
    p_.shuffles.resize(first + layout.indices(sources) * vector_words, 0x8080808080808080);
    p_.shuffles.append(blocks.span());
    p_.shuffles.resize((p_.shuffles.count + vector_words - 1) / vector_words * vector_words);

    std::uint32_t lane = 0;
    for (std::uint32_t const index : group) {
      for (std::uint32_t bit = 0; bit < c_.fields[index].bits; ++bit, ++lane) {
        positions(index)[bit] = 32 * words_ + lane;
        fill_lane(p_.shuffles.items + first, lane, c_.fields[index], bit, blocks, layout);
      }
    }
    words_ += spread ? block_words : (lanes_ + 31) / 32;
  }

  constexpr void fill_lane(std::uint64_t* vectors, std::uint32_t lane, field const& f,
                           std::uint32_t bit, buffer<std::uint64_t> const& blocks,
                           shuffle_layout layout) const {
    std::uint64_t* const column = vectors + lane / 8;
    std::size_t const step = lanes_ / 8;
    std::uint32_t const shift = lane % 8 * 8;
    std::uint32_t const* const wires = c_.operands.data() + f.first_operand;
    for (std::uint32_t i = 0; i < f.operand_count; ++i) {
      std::uint32_t const position = position_of(wires[i]);
      column[i * step] ^= (1ULL ^ 1ULL << position % 8) << shift;
      column[(layout.indices(rank(blocks, position / state_block_bits)) + i) * step] ^=
          (0x80ULL ^ position % state_block_bits / 8) << shift;
    }
    std::uint64_t truth[hardwire::detail::truth_words(max_shuffled_address_bits)] = {};
    hardwire::detail::extract_truth(c_.words.data() + f.first_word, f.operand_count, f.bits, bit,
                                    truth);
    std::uint64_t* const table = column + layout.tables() * step;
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
  buffer<bool> is_whole_;  ///< Whether a field has a word to itself, sign-extended.
};

}  // namespace hardwire::cpu::detail
