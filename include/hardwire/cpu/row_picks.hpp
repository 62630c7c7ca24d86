#pragma once

#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/row_builder.hpp>

#include <cstddef>
#include <cstdint>

namespace hardwire::cpu::detail {

/// A pick fills a vector with any bytes of the state, by one shuffle for each source block. This
/// writes the data of a step made of picks: the offset of each source block, and then vectors. For
/// each pick, those are an index vector a source block and the pick's constants. The step's own
/// constants come last.
class pick_writer {
 public:
  constexpr pick_writer(owned_program& p, std::uint32_t lanes) : p_(p), lanes_(lanes) {}

  constexpr void clear() { bytes_.count = blocks_.count = picks_ = 0; }

  /// Asks for the byte that holds the state's bit `position`. Other lanes get 0.
  constexpr void want(std::uint32_t pick, std::uint32_t lane, std::uint32_t position) {
    std::uint64_t const block = std::uint64_t{position / state_block_bits} * (state_block_bits / 8);
    std::uint32_t source = 0;
    while (source < blocks_.count && blocks_.items[source] != block) ++source;
    if (source == blocks_.count) blocks_.push(block);
    bytes_.push({pick, lane, source, position % state_block_bits / 8});
    if (pick >= picks_) picks_ = pick + 1;
  }

  constexpr std::uint32_t picks() const { return picks_; }
  constexpr std::size_t shuffles() const { return picks_ * blocks_.count; }

  /// Adds the step, with constants of zero.
  constexpr void add(row_step step, std::size_t constants_a_pick, std::size_t own_constants) {
    std::size_t const words = lanes_ / 8;
    step.first = p_.shuffles.size();
    step.count = blocks_.size();
    step.picks = picks_;
    p_.shuffles.append(blocks_.span());
    p_.shuffles.resize((p_.shuffles.count + words - 1) / words * words);
    first_ = step.constant = p_.shuffles.size();
    p_.row_steps.push(step);
    pitch_ = blocks_.count + constants_a_pick;
    for (std::uint32_t pick = 0; pick < picks_; ++pick) {
      p_.shuffles.resize(p_.shuffles.count + blocks_.count * words, 0x8080808080808080);
      p_.shuffles.resize(p_.shuffles.count + constants_a_pick * words);
    }
    p_.shuffles.resize(p_.shuffles.count + own_constants * words);
    for (picked_byte const& b : bytes_) put(b.pick * pitch_ + b.source, b.lane, 0x80 ^ b.index);
  }

  /// The numbers of vectors of the step just added.
  constexpr std::size_t constant(std::size_t pick, std::size_t i) const {
    return pick * pitch_ + blocks_.count + i;
  }
  constexpr std::size_t own_constant(std::size_t i) const { return picks_ * pitch_ + i; }

  /// XORs a value into a vector, from byte `lane` on.
  constexpr void put(std::size_t vector, std::uint32_t lane, std::uint32_t value) {
    p_.shuffles.items[first_ + (vector * lanes_ + lane) / 8] ^= std::uint64_t{value}
                                                                << lane % 8 * 8;
  }

 private:
  struct picked_byte {
    std::uint32_t pick;
    std::uint32_t lane;
    std::uint32_t source;
    std::uint32_t index;
  };

  owned_program& p_;
  std::uint32_t lanes_;
  std::uint32_t picks_ = 0;
  std::size_t first_ = 0;
  std::size_t pitch_ = 0;
  buffer<picked_byte> bytes_;
  buffer<std::uint64_t> blocks_;
};

}  // namespace hardwire::cpu::detail
