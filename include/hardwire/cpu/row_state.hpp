#pragma once

#include <hardwire/cpu/program.hpp>
#include <hardwire/cpu/simd.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

// Reading and writing one row's state, which row_builder.hpp lays out.
namespace hardwire::cpu::detail {
inline namespace HWY_NAMESPACE {

HWY_INLINE std::uint32_t read_word(std::uint8_t const* state, std::size_t word) {
  std::uint32_t value = 0;
  std::memcpy(&value, state + 4 * word, 4);
  return value;
}

HWY_INLINE std::uint32_t read_bits(term const& t, std::uint8_t const* state) {
  return read_word(state, t.word) >> t.shift & t.mask;
}

HWY_INLINE void write_word(std::uint8_t* state, std::size_t word, std::uint32_t value) {
  std::memcpy(state + 4 * word, &value, 4);
}

#if HARDWIRE_HAS_BYTE_SHUFFLES

/// Writes a whole block of the state, zeros after the mask, so that a load of it need not wait.
template <class Tag>
HWY_INLINE void store_mask(Tag tag, hn::Mask<Tag> mask, std::uint8_t* to) {
  using block [[gnu::vector_size(16)]] = std::uint64_t;
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  block const padded = {bits, 0};
  std::memcpy(to, &padded, sizeof padded);
}

inline constexpr hn::ScalableTag<std::uint32_t> quads;
inline constexpr hn::ScalableTag<std::int32_t> signed_quads;
using quad_vector = hn::Vec<decltype(quads)>;
using lane_mask = hn::Mask<decltype(bytes)>;

/// Reads the data that a `pick_writer` wrote.
class pick_reader {
 public:
  HWY_INLINE pick_reader(row_step const& step, std::uint64_t const* vectors)
      : blocks_(vectors + step.first),
        sources_(step.count),
        pitch_(step.picks * vector_bytes),
        is_permuted_(HARDWIRE_HAS_PERMUTES && step.is_permuted),
        indices_(reinterpret_cast<std::uint8_t const*>(vectors + step.constant)),
        next_(indices_ + sources_ * pitch_) {}

  /// The constants that `next` has not yet given.
  HWY_INLINE std::uint8_t const* constants() const { return next_; }
  HWY_INLINE vector next() {
    next_ += vector_bytes;
    return load(next_ - vector_bytes);
  }
  HWY_INLINE quad_vector next_quads() { return hn::BitCast(quads, next()); }

  /// Picks from number `first` on, which share each load of the state.
  template <std::size_t Count>
  HWY_INLINE void pick(std::uint8_t const* state, std::size_t first,
                       vector (&picked)[Count]) const {
#if HARDWIRE_HAS_PERMUTES
    if (is_permuted_)
      return from_sources(
          state, first, picked,
          [](std::uint8_t const* block, vector indices, auto... earlier)
              __attribute__((always_inline)) {
                vector own{_mm512_permutex2var_epi8(load(block).raw, indices.raw,
                                                    load(block + vector_bytes).raw)};
                ((own = hn::IfThenElse(lane_mask{_mm512_movepi8_mask(indices.raw)}, earlier, own)),
                 ...);
                return own;
              });
#endif
    from_sources(state, first, picked,
                 [](std::uint8_t const* block, vector indices, auto... earlier)
                     __attribute__((always_inline)) {
                       return (hn::TableLookupBytesOr0(hn::LoadDup128(bytes, block), indices) |
                               ... | earlier);
                     });
  }
  HWY_INLINE vector pick(std::uint8_t const* state, std::size_t number) const {
    vector picked[1];
    pick(state, number, picked);
    return picked[0];
  }

 private:
  template <std::size_t Count>
  HWY_INLINE void from_sources(std::uint8_t const* state, std::size_t first,
                               vector (&picked)[Count], auto shuffle) const {
    std::uint8_t const* indices = indices_ + first * vector_bytes;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Count; ++i)
      picked[i] = shuffle(state + blocks_[0], load(indices + i * vector_bytes));
    for (std::size_t source = 1; source < sources_; ++source) {
      indices += pitch_;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Count; ++i)
        picked[i] = shuffle(state + blocks_[source], load(indices + i * vector_bytes), picked[i]);
    }
  }

  std::uint64_t const* blocks_;
  std::size_t sources_;
  std::size_t pitch_;
  [[maybe_unused]] bool is_permuted_;
  std::uint8_t const* indices_;
  std::uint8_t const* next_;
};

#endif

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu::detail
