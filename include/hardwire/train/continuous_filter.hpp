#pragma once

#include <hardwire/train/filter_bank.hpp>
#include <hardwire/train/tile.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

// One of ULEEN's continuous Bloom filters. An entry is a float a class, and the filter answers the
// least of the signs that it reads, so the way forward needs only the bank's bits.
namespace hardwire::train {

/// A value for each of a table's classes, along the vector lanes.
struct alignas(64) class_values {
  float of[classes_per_table] = {};
};

/// What a filter met in one tile of rows.
struct filter_reads {
  word_tile const* addresses;  ///< A tile for each read.
  std::int32_t const* kept;    ///< For each row, a mask of the classes that dropout leaves.
};

/// Adds 1 to the score of each kept class that is hit, and -1 to that of each other kept class.
inline void add_answers(filter_bank const& bank, filter_table const& f, filter_reads met,
                        tile<float>* scores) {
  using namespace simd;
  for (std::size_t row = 0; row < tile_rows; row += lanes()) {
    int_vector const hits = bank.hits(f, met.addresses, row);
    int_vector const kept = hn::LoadU(ints{}, met.kept + row);
    int_vector bit = hn::Set(ints{}, 1);
    for (tile<float>& score : std::span(scores + f.first_class, f.classes)) {
      auto const has = [&](int_vector masks) {
        return hn::RebindMask(floats{}, hn::TestBit(masks, bit));
      };
      vector const answer =
          hn::IfThenElseZero(has(kept), hn::IfThenElse(has(hits), all(1), all(-1)));
      store(hn::Add(load(score, row), answer), score, row);
      bit = hn::Add(bit, bit);
    }
  }
}

namespace detail {

/// `Reads` is 0 where it is not known until run time.
template <std::uint32_t Reads>
void add_entry_gradients(filter_table const& f, std::int32_t const* masks, filter_reads met,
                         class_values const* of_rows, class_values* of_entries) {
  using namespace simd;
  alignas(64) static constexpr std::int32_t bits[classes_per_table] = {
      1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  std::size_t const reads = Reads != 0 ? Reads : f.reads();
  for (std::size_t c = 0; c < f.classes; c += lanes()) {
    int_vector const bit = hn::Load(ints{}, bits + c);
    auto const has = [&](std::int32_t mask) {
      return hn::RebindMask(floats{}, hn::TestBit(hn::Set(ints{}, mask), bit));
    };
    for (std::size_t row = 0; row < tile_rows; ++row) {
      std::int32_t at[hardwire::detail::max_hashes];
      std::int32_t hit = -1;
      for (std::size_t h = 0; h < reads; ++h) hit &= masks[at[h] = met.addresses[h].rows[row]];
      vector ties = all(0);
      for (std::size_t h = 0; h < reads; ++h)
        ties = hn::Add(ties, hn::IfThenElseZero(has(hit | ~masks[at[h]]), all(1)));
      vector const share = hn::IfThenElseZero(
          has(met.kept[row]), hn::Div(hn::Load(floats{}, of_rows[row].of + c), ties));
      for (std::size_t h = 0; h < reads; ++h) {
        float* const sum = of_entries[at[h]].of + c;
        hn::Store(
            hn::Add(hn::Load(floats{}, sum), hn::IfThenElseZero(has(hit | ~masks[at[h]]), share)),
            floats{}, sum);
      }
    }
  }
}

}  // namespace detail

/// From the gradients by each row's answers to those by the entries. The sign passes them straight
/// through, and the reads that tie for the least share them equally.
inline void add_entry_gradients(filter_table const& f, std::int32_t const* masks, filter_reads met,
                                class_values const* of_rows, class_values* of_entries) {
  if (f.reads() == 1) return detail::add_entry_gradients<1>(f, masks, met, of_rows, of_entries);
  if (f.reads() == 2) return detail::add_entry_gradients<2>(f, masks, met, of_rows, of_entries);
  detail::add_entry_gradients<0>(f, masks, met, of_rows, of_entries);
}

/// Moves each entry's first `classes` values together and clears the entries. `packed` needs room
/// for 16 more, which become 0.
inline void pack_and_clear(std::span<class_values> entries, std::size_t classes, float* packed) {
  using namespace simd;
  for (class_values& entry : entries) {
    for (std::size_t c = 0; c < classes; c += lanes()) {
      hn::StoreU(hn::Load(floats{}, entry.of + c), floats{}, packed + c);
      hn::Store(all(0), floats{}, entry.of + c);
    }
    packed += classes;
  }
  std::fill_n(packed, classes_per_table, 0.0F);
}

/// Sets a mask's bit where its class's value is not negative. Reads up to a vector past the values.
inline void take_signs(float const* values, std::size_t classes, std::span<std::int32_t> masks) {
  using namespace simd;
  for (std::int32_t& mask : masks) {
    std::uint32_t signs = 0;
    for (std::size_t c = 0; c < classes; c += lanes()) {
      std::uint8_t bytes[8] = {};
      hn::StoreMaskBits(floats{}, hn::Ge(hn::LoadU(floats{}, values + c), all(0)), bytes);
      signs |= (bytes[0] | std::uint32_t{bytes[1]} << 8) << c;
    }
    mask = static_cast<std::int32_t>(signs & ((1U << classes) - 1));
    values += classes;
  }
}

}  // namespace hardwire::train
