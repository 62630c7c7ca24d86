#pragma once

#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_builder.hpp>

#include <cstddef>
#include <cstdint>

namespace hardwire::cpu::detail {

/// A pick fills a vector with any bytes of the state, by one shuffle or permute for each source
/// block. This writes the data of a step made of picks: the offset of each source block, and then
/// vectors. Those are each source's index vector for each pick, each pick's constants, and the
/// step's own constants.
class pick_writer {
 public:
  constexpr pick_writer(owned_program& p, vector_target target) : p_(p), target_(target) {}

  constexpr std::uint32_t lanes() const { return target_.lanes; }
  constexpr bool has_permutes() const { return target_.has_permutes; }

  /// Starts a step of at least this many picks.
  constexpr void clear(std::uint32_t picks = 0) {
    narrow_.clear();
    bytes_.count = 0;
    picks_ = picks;
  }

  /// Asks for the byte that holds the state's bit `position`. Other lanes get 0 from shuffles,
  /// and any byte from permutes.
  constexpr void want(std::uint32_t pick, std::uint32_t lane, std::uint32_t position) {
    narrow_.add(position / state_block_bits);
    bytes_.push({pick, lane, position / 8});
    if (pick >= picks_) picks_ = pick + 1;
  }

  constexpr std::uint32_t picks() const { return picks_; }

  /// What the picks cost, in shuffles.
  constexpr std::size_t shuffles() {
    return picks_ * (is_permuted() ? permute_cost() : narrow_.blocks.count);
  }

  /// Adds the step, with constants of zero.
  constexpr void add(row_step step, std::size_t constants_a_pick, std::size_t own_constants) {
    step.is_permuted |= is_permuted();
    sources const& from = step.is_permuted ? wide_ : narrow_;
    std::uint32_t const block_bytes =
        (step.is_permuted ? permuted_block_bits : state_block_bits) / 8;
    std::size_t const words = lanes() / 8;
    step.first = p_.vectors.size();
    step.count = from.blocks.size();
    step.picks = picks_;
    for (std::uint32_t const block : from.blocks)
      p_.vectors.push(std::uint64_t{block} * block_bytes);
    p_.vectors.resize((p_.vectors.count + words - 1) / words * words);
    step.constant = p_.vectors.size();
    p_.row_steps.push(step);

    first_constant_ = step.constant + from.blocks.count * picks_ * words;
    constants_a_pick_ = constants_a_pick;
    p_.vectors.resize(first_constant_, 0x8080808080808080);
    p_.vectors.resize(first_constant_ + (picks_ * constants_a_pick + own_constants) * words);
    std::uint64_t* const indices = p_.vectors.items + step.constant;
    for (picked_byte const& b : bytes_)
      indices[((from.ranks.items[b.byte / block_bytes] - 1) * picks_ + b.pick) * words +
              b.lane / 8] ^= (0x80ULL ^ b.byte % block_bytes) << b.lane % 8 * 8;
  }

  /// A vector of constants of the step just added.
  constexpr std::uint64_t* constant(std::size_t pick, std::size_t i) const {
    return p_.vectors.items + first_constant_ +
           (pick * constants_a_pick_ + i) * (target_.lanes / 8);
  }
  constexpr std::uint64_t* own_constant(std::size_t i) const { return constant(picks_, i); }

  /// XORs a value into a vector, from byte `lane` on.
  static constexpr void put(std::uint64_t* vector, std::uint32_t lane, std::uint32_t value) {
    vector[lane / 8] ^= std::uint64_t{value} << lane % 8 * 8;
  }

 private:
  struct picked_byte {
    std::uint32_t pick;
    std::uint32_t lane;
    std::uint32_t byte;
  };

  struct sources {
    buffer<std::uint32_t> blocks;
    buffer<std::uint32_t> ranks;  ///< By block: its place in `blocks` from 1, or else 0.

    constexpr void add(std::uint32_t block) {
      if (block >= ranks.count) ranks.resize(block + 1);
      if (ranks.items[block] != 0) return;
      blocks.push(block);
      ranks.items[block] = blocks.size();
    }
    constexpr void clear() {
      for (std::uint32_t const block : blocks) ranks.items[block] = 0;
      blocks.count = 0;
    }
  };

  /// With the wait for the many stores that wrote the blocks.
  constexpr std::size_t permute_cost() const { return 2 * wide_.blocks.count + 2; }

  constexpr bool is_permuted() {
    wide_.clear();
    for (std::uint32_t const block : narrow_.blocks)
      wide_.add(block / (permuted_block_bits / state_block_bits));
    return target_.has_permutes && permute_cost() < narrow_.blocks.count;
  }

  owned_program& p_;
  vector_target target_;
  std::uint32_t picks_ = 0;
  std::size_t first_constant_ = 0;
  std::size_t constants_a_pick_ = 0;
  buffer<picked_byte> bytes_;
  sources narrow_;
  sources wide_;
};

/// Builds a number in each 32-bit lane from runs: bits that are neighbours both in one byte of the
/// state and in the number. A pick fetches four runs a lane, each to be rotated, masked and added.
class run_writer {
 public:
  constexpr explicit run_writer(pick_writer& data) : data_(data) {}

  constexpr void clear() {
    data_.clear();
    runs_.count = 0;
  }

  /// Adds the state's bit `position`, or its inverse, at bit `place`. Lanes come in order.
  constexpr void add_bit(std::uint32_t lane, std::uint32_t position, std::uint32_t place,
                         bool is_inverted = false) {
    run* last = runs_.items + runs_.count;
    bool const is_first = runs_.count == 0 || (--last)->lane != lane;
    std::uint32_t const inverted = is_inverted ? 1U << position % 8 : 0;
    if (!is_first && position % 8 != 0 && position == last->position + last->length &&
        place == last->place + last->length) {
      ++last->length;
      last->inverted |= inverted;
      return;
    }
    std::uint32_t const number = is_first ? 0 : last->number + 1;
    data_.want(number / 4, 4 * lane + number % 4, position);
    runs_.push({lane, number, position, 1, place, inverted});
  }

  constexpr std::size_t runs() const { return runs_.count; }

  /// A pick's constants are the bits to invert, if it may, then each run's rotation and mask.
  constexpr void add(row_step step, bool may_invert, std::size_t own_constants) {
    std::size_t const first = may_invert ? 1 : 0;
    data_.add(step, first + 8, own_constants);
    for (run const& r : runs_) {
      std::uint32_t const pick = r.number / 4;
      std::uint32_t const byte = r.number % 4;
      if (may_invert) data_.put(data_.constant(pick, 0), 4 * r.lane + byte, r.inverted);
      data_.put(data_.constant(pick, first + std::size_t{2} * byte), 4 * r.lane,
                (r.place - 8 * byte - r.position % 8) % 32);
      data_.put(data_.constant(pick, first + std::size_t{2} * byte + 1), 4 * r.lane,
                ((1U << r.length) - 1) << r.place);
    }
  }

 private:
  struct run {
    std::uint32_t lane;
    std::uint32_t number;
    std::uint32_t position;
    std::uint32_t length;
    std::uint32_t place;
    std::uint32_t inverted;
  };

  pick_writer& data_;
  buffer<run> runs_;
};

}  // namespace hardwire::cpu::detail
