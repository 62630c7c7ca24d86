#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/data/accuracy.hpp>
#include <hardwire/data/coded_rows.hpp>
#include <hardwire/data/split.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weightless.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/batch.hpp>
#include <hardwire/train/tile.hpp>

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace hardwire::train {

using word_tile = tile<std::int32_t>;

namespace simd {

using int_vector = hn::Vec<ints>;

HWY_INLINE int_vector load(word_tile const& t, std::size_t row) {
  return hn::Load(ints{}, t.rows + row);
}
HWY_INLINE void store(int_vector v, word_tile& t, std::size_t row) {
  hn::Store(v, ints{}, t.rows + row);
}

}  // namespace simd

/// One filter, for up to 16 classes, and where it lies in `weights`.
struct filter_table {
  std::uint32_t submodel;
  filter shape;
  std::uint32_t inputs;
  std::uint32_t first_class;
  std::uint32_t classes;
  std::size_t first_pin;
  std::size_t first_constant;
  std::size_t first_entry;

  std::uint32_t reads() const { return std::max(shape.hashes, 1U); }
};

/// For each thermometer bit, how many of some 8,192 rows give it its rarer value.
inline std::vector<std::size_t> bit_variety(coded_rows const& rows, std::size_t thresholds) {
  std::vector<std::size_t> set(rows.inputs * thresholds);
  std::size_t seen = 0;
  for (std::size_t r = 0; r < rows.rows(); r += rows.rows() / 8192 + 1, ++seen)
    for (std::size_t i = 0; i < rows.inputs; ++i)
      for (std::size_t step = 0; step < std::min<std::size_t>(rows.row(r)[i], thresholds); ++step)
        ++set[i * thresholds + step];
  for (std::size_t& count : set) count = std::min(count, seen - count);
  return set;
}

/// The integer form of a weightless network, which its trainers fill in. It hashes a tile of rows
/// along the vector lanes, which costs less than fetching stored hashes would.
class filter_bank {
 public:
  /// With random wiring and hashes, and empty tables. Given how much each thermometer bit
  /// varies, every filter gets a like share of lively and of idle bits.
  filter_bank(topology const& t, generator random, std::span<std::size_t const> variety = {})
      : classes_(t.outputs()), thresholds_(t.weightless.thresholds), weights_{fingerprint(t)} {
    for (std::uint32_t s = 0; filter const& shape : t.weightless.submodels) {
      submodel_layout const layout = t.layout_of(shape);
      std::size_t const first = weights_.parameters.size();
      for (std::size_t f = 0; f < layout.filters(); ++f)
        for (std::uint32_t c = 0; c < classes_; c += classes_per_table)
          tables_.push_back({s, shape, static_cast<std::uint32_t>(layout.inputs_of(f)), c,
                             std::min(classes_per_table, classes_ - c),
                             weights_.wiring.size() + f * shape.inputs, first,
                             first + layout.table(f, c / classes_per_table)});
      row_list bits = in_order(layout.bits);
      random.shuffle(bits);
      if (!variety.empty()) bits = deal(bits, variety, layout, random);
      weights_.wiring.insert(weights_.wiring.end(), bits.begin(), bits.end());
      for (std::uint32_t h = 0; h < shape.hashes; ++h) draw_hash(shape, random);
      weights_.parameters.resize(first + layout.parameter_count());
      ++s;
    }
    weights_.parameters.resize(weights_.parameters.size() + classes_);
    for (std::uint32_t const bit : weights_.wiring) pins_.push_back(pin_of(bit));
  }

  owned_weights const& weights() const { return weights_; }
  std::uint32_t classes() const { return classes_; }
  /// Submodel by submodel, then filter by filter.
  std::span<filter_table const> tables() const { return tables_; }
  std::span<std::int32_t> biases() { return std::span(weights_.parameters).last(classes_); }
  /// A mask of classes an entry.
  std::span<std::int32_t> entries(filter_table const& f) {
    return {&weights_.parameters[f.first_entry], f.shape.entries};
  }

  std::uint32_t thresholds() const { return thresholds_; }
  /// The thermometer bit that one input of a filter reads.
  std::uint32_t source(filter_table const& f, std::size_t input) const {
    return weights_.wiring[f.first_pin + input];
  }
  /// What that input adds to the filter's first hash.
  std::uint32_t first_constant(filter_table const& f, std::size_t input) const {
    return static_cast<std::uint32_t>(weights_.parameters[f.first_constant + input]);
  }
  void rewire(filter_table const& f, std::size_t input, std::uint32_t bit) {
    weights_.wiring[f.first_pin + input] = bit;
    pins_[f.first_pin + input] = pin_of(bit);
  }

  /// Gives the entries that each row reads, in `f.reads()` tiles.
  void hash(filter_table const& f, input_tiles const& rows, word_tile* addresses) const {
    for (std::uint32_t h = 0; h < f.reads(); h += 2) {
      if (h + 1 < f.reads())
        hash_at_once<true>(f, h, rows, addresses + h);
      else
        hash_at_once<false>(f, h, rows, addresses + h);
    }
  }

  /// Masks of the classes that are hit, for one vector of rows.
  HWY_INLINE simd::int_vector hits(filter_table const& f, word_tile const* addresses,
                                   std::size_t row) const {
    auto const read = [&](std::size_t h) {
      return hn::GatherIndex(simd::ints{}, &weights_.parameters[f.first_entry],
                             simd::load(addresses[h], row));
    };
    simd::int_vector all_set = read(0);
    for (std::size_t h = 1; h < f.reads(); ++h) all_set = hn::And(all_set, read(h));
    return all_set;
  }

  word_tile hits(filter_table const& f, input_tiles const& rows,
                 std::span<word_tile> scratch) const {
    hash(f, rows, scratch.data());
    word_tile masks;
    for (std::size_t row = 0; row < tile_rows; row += simd::lanes())
      simd::store(hits(f, scratch.data(), row), masks, row);
    return masks;
  }

  /// The circuit's scores, row-major.
  std::vector<float> scores(coded_rows const& rows) const {
    row_list order = in_order(rows.rows());
    std::vector<float> all(rows.rows() * classes_);
    auto const bias = std::span(weights_.parameters).last(classes_);
    tbb::parallel_for(std::size_t{0}, order.size(), tile_rows, [&](std::size_t first) {
      input_tiles inputs(rows.inputs);
      inputs.load(rows, order, first);
      std::vector<word_tile> addresses(hardwire::detail::max_hashes);
      std::vector<word_tile> counts(classes_);
      for (filter_table const& f : tables_)
        count(hits(f, inputs, addresses), {&counts[f.first_class], f.classes});
      for (std::size_t row = 0; row < std::min(tile_rows, order.size() - first); ++row)
        for (std::size_t c = 0; c < classes_; ++c)
          all[(first + row) * classes_ + c] = static_cast<float>(counts[c].rows[row] + bias[c]);
    });
    return all;
  }

  double accuracy(coded_rows const& rows) const {
    return count_matches(decide(scores(rows), classes_), rows.labels).accuracy();
  }

 private:
  struct pin {
    std::uint32_t feature;
    std::int32_t step;  ///< The bit is set where the feature's code is above this.
  };

  pin pin_of(std::uint32_t bit) const {
    return {bit / thresholds_, static_cast<std::int32_t>(bit % thresholds_)};
  }

  /// Deals the bits out from the liveliest down, one to each filter a round.
  static std::vector<std::uint32_t> deal(std::vector<std::uint32_t> bits,
                                         std::span<std::size_t const> variety,
                                         submodel_layout const& layout, generator& random) {
    std::ranges::stable_sort(bits, std::greater{}, [&](std::uint32_t bit) { return variety[bit]; });
    std::vector<std::uint32_t> dealt(bits.size());
    std::span<std::uint32_t> rest = bits;
    for (std::size_t round = 0; !rest.empty(); ++round) {
      bool const has_last = round < layout.inputs_of(layout.filters() - 1);
      auto hand = rest.first(layout.filters() - (has_last ? 0 : 1));
      random.shuffle(hand);
      for (std::size_t f = 0; f < hand.size(); ++f)
        dealt[f * layout.shape.inputs + round] = hand[f];
      rest = rest.subspan(hand.size());
    }
    return dealt;
  }

  /// Each run of as many constants as an address has bits is linearly independent. So no input is
  /// ignored, every entry can be reached, and a filter with room for every tuple confuses none.
  void draw_hash(filter shape, generator& random) {
    std::vector<std::uint32_t> basis;
    for (std::uint32_t drawn = 0; drawn < shape.inputs;) {
      if (1U << basis.size() == shape.entries) basis.clear();
      std::uint32_t const constant = random.below(shape.entries);
      std::uint32_t rest = constant;
      for (std::uint32_t const earlier : basis) rest = std::min(rest, rest ^ earlier);
      if (rest == 0) continue;
      basis.push_back(rest);
      weights_.parameters.push_back(static_cast<std::int32_t>(constant));
      ++drawn;
    }
  }

  template <bool IsPair>
  void hash_at_once(filter_table const& f, std::size_t h, input_tiles const& rows,
                    word_tile* addresses) const {
    using namespace simd;
    pin const* const pins = &pins_[f.first_pin];
    std::int32_t const* const constants =
        &weights_.parameters[f.first_constant + h * f.shape.inputs];
    for (std::size_t row = 0; row < tile_rows; row += 2 * lanes()) {
      int_vector first_low = hn::Zero(ints{});
      int_vector first_high = first_low;
      int_vector second_low = first_low;
      int_vector second_high = first_low;
      for (std::size_t i = 0; i < f.inputs; ++i) {
        auto const add = [&](std::size_t at, int_vector& first, int_vector& second) {
          auto const code = hn::Load(codes{}, rows.codes[pins[i].feature].rows + at);
          auto const is_set = hn::Gt(hn::PromoteTo(ints{}, code), hn::Set(ints{}, pins[i].step));
          auto const term = [&](std::int32_t constant) {
            return hn::IfThenElseZero(is_set, hn::Set(ints{}, constant));
          };
          first = hn::Xor(first, term(IsPair || f.shape.hashes > 0 ? constants[i] : 1 << i));
          if constexpr (IsPair) second = hn::Xor(second, term(constants[f.shape.inputs + i]));
        };
        add(row, first_low, second_low);
        add(row + lanes(), first_high, second_high);
      }
      store(first_low, addresses[0], row);
      store(first_high, addresses[0], row + lanes());
      if constexpr (IsPair) {
        store(second_low, addresses[1], row);
        store(second_high, addresses[1], row + lanes());
      }
    }
  }

  static void count(word_tile const& masks, std::span<word_tile> counts) {
    using namespace simd;
    for (std::size_t row = 0; row < tile_rows; row += lanes()) {
      int_vector rest = load(masks, row);
      for (word_tile& own : counts) {
        store(hn::Add(load(own, row), hn::And(rest, hn::Set(ints{}, 1))), own, row);
        rest = hn::ShiftRight<1>(rest);
      }
    }
  }

  std::uint32_t classes_;
  std::uint32_t thresholds_;
  owned_weights weights_;
  std::vector<filter_table> tables_;
  std::vector<pin> pins_;
};

}  // namespace hardwire::train
