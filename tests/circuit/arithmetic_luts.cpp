#include <hardwire/circuit/luts/argmax.hpp>
#include <hardwire/circuit/luts/compare.hpp>
#include <hardwire/circuit/luts/parity.hpp>
#include <hardwire/circuit/luts/rescale.hpp>
#include <hardwire/circuit/luts/simulate.hpp>
#include <hardwire/circuit/luts/sum.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/circuit/reference.hpp>

#include "support/catch.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace hardwire::luts {
namespace {

/// Operands in a network, with 64 rows of values for them.
struct arithmetic_bench {
  generator dice;
  network net;
  std::vector<value> operands;
  std::vector<std::uint64_t> rows;

  explicit arithmetic_bench(std::uint32_t seed, std::uint32_t lut_inputs)
      : dice(seed), net(lut_inputs) {}

  std::int64_t between(std::int64_t lowest, std::int64_t highest) {
    return lowest + static_cast<std::int64_t>(dice.next() %
                                              static_cast<std::uint64_t>(highest - lowest + 1));
  }

  /// Row 0 holds the lowest value and row 1 the highest. Those up to 15 lie near one or the other.
  void add_operand(field const& f, value_range range, bool with_inverters = false) {
    std::vector<std::uint64_t> words(f.bits);
    for (std::uint32_t row = 0; row < 64; ++row) {
      std::int64_t const inset =
          row < 2 ? 0 : std::min(between(0, 1), range.highest - range.lowest);
      std::int64_t const x = row >= 16      ? between(range.lowest, range.highest)
                             : row % 2 == 0 ? range.lowest + inset
                                            : range.highest - inset;
      for (std::uint32_t bit = 0; bit < f.bits; ++bit)
        words[bit] |= static_cast<std::uint64_t>(x >> bit & 1) << row;
    }
    value v{{}, f.is_signed, range.lowest, range.highest};
    for (std::uint64_t const word : words) {
      bool const inverted = with_inverters && dice.below(4) == 0;
      signal const s = net.source();
      rows.resize(net.size());
      rows[s] = inverted ? ~word : word;
      v.bits.push_back(inverted ? net.invert(s) : s);
    }
    operands.push_back(v);
  }

  /// Signed or not; with tight bounds, or with constants and bits of earlier operands, or plain.
  void add_any_operand(std::uint32_t most_bits) {
    field const f{.bits = 1 + dice.below(most_bits), .is_signed = dice.below(3) == 0};
    std::uint32_t const style = dice.below(4);
    std::int64_t const lowest = style == 0 ? between(f.lowest(), f.highest()) : f.lowest();
    add_operand(f, {lowest, style == 0 ? between(lowest, f.highest()) : f.highest()}, true);
    if (style != 1) return;
    for (signal& s : operands.back().bits)
      if (dice.below(2) == 0) s = dice.below(dice.below(2) == 0 ? 2 : net.size());
  }

  std::int32_t read(value const& v, std::uint32_t row) const {
    std::uint32_t x = 0;
    for (std::uint32_t bit = 0; bit < 32; ++bit)
      x |= static_cast<std::uint32_t>(rows[bit_at(v, bit)] >> row & 1) << bit;
    return static_cast<std::int32_t>(x);
  }

  /// Operand i is field i, unless `wires` are given.
  void check(value const& result, stage_kind kind, field f, std::span<std::uint64_t const> words,
             std::vector<std::uint32_t> wires = {}) {
    REQUIRE(result.bits.size() == f.bits);
    REQUIRE(result.is_signed == f.is_signed);
    if (wires.empty()) {
      wires.resize(operands.size());
      std::iota(wires.begin(), wires.end(), 0U);
    }
    f.operand_count = static_cast<std::uint32_t>(wires.size());
    circuit c;
    c.operands = wires;
    c.words = words;
    rows.resize(net.size());
    simulate(net, rows);
    std::vector<std::int32_t> values(operands.size());
    std::uint32_t wrong = 0;
    for (std::uint32_t row = 0; row < 64; ++row) {
      for (std::size_t i = 0; i < operands.size(); ++i) values[i] = read(operands[i], row);
      std::int32_t const x = reference::evaluate_field(c, kind, f, values.data());
      if (read(result, row) != x || x < result.lowest || x > result.highest) ++wrong;
    }
    REQUIRE(wrong == 0);
    std::uint32_t widest = 0;
    for (signal s = 0; s < net.size(); ++s) {
      if (net[s].kind == node_kind::lut) widest = std::max(widest, net.function_of(s).count);
      if (net[s].kind != node_kind::chain_result) continue;
      for (function const& column : net.chain_of(s).differs)
        widest = std::max(widest, column.count);
    }
    REQUIRE(widest <= net.lut_inputs());
  }

  std::uint64_t luts(value const& v) const { return count_luts(net, v.bits); }

  /// A chain counts as one level.
  std::uint32_t depth(value const& v) const {
    std::vector<std::uint32_t> levels(net.size());
    for (signal s = 0; s < net.size(); ++s)
      for_each_input(net, s, [&](signal in) { levels[s] = std::max(levels[s], levels[in] + 1); });
    std::uint32_t deepest = 0;
    for (signal const s : v.bits) deepest = std::max(deepest, levels[s]);
    return deepest;
  }

  value checked_popcount(std::uint32_t n) {
    for (std::uint32_t i = 0; i < n; ++i) add_operand({}, {0, 1});
    std::vector<std::uint64_t> words(n + 1, 1);
    words[0] = 0;
    field const f = value_range{0, n}.narrowest();
    value count = map_sum(net, operands, words, f);
    check(count, stage_kind::sum, f, words);
    return count;
  }

  value checked_argmax() {
    field const f = value_range{0, std::ssize(operands) - 1}.narrowest();
    value index = map_argmax(net, operands, f);
    check(index, stage_kind::argmax, f, {});
    return index;
  }
};

void for_each_arithmetic_bench(std::uint32_t seeds, void (*test)(arithmetic_bench&)) {
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    arithmetic_bench bench(seed, min_lut_inputs + seed % 3);
    test(bench);
  }
}

TEST_CASE("a sum in LUTs equals the reference") {
  for_each_arithmetic_bench(1500, [](arithmetic_bench& b) {
    std::int64_t const reach = std::int64_t{1} << b.dice.below(12);
    std::int64_t const most = b.dice.below(4) == 0 ? 0 : reach;
    std::uint32_t const bits = 1 + b.dice.below(8);
    std::int64_t const bias = b.between(-4 * reach, 4 * reach);
    std::vector words{static_cast<std::uint64_t>(bias)};
    value_range range{bias, bias};
    for (std::uint32_t terms = b.dice.below(2U << b.dice.below(6)); terms > 0; --terms) {
      b.add_any_operand(bits);
      value const& term = b.operands.back();
      std::int64_t const weight = b.between(-reach, most);
      words.push_back(static_cast<std::uint64_t>(weight));
      range.add(weight, {static_cast<std::uint32_t>(term.bits.size()), term.is_signed});
    }
    field f = range.narrowest();
    f.bits += b.dice.below(2);
    b.check(map_sum(b.net, b.operands, words, f), stage_kind::sum, f, words);
  });
}

TEST_CASE("a popcount takes under 0.8 LUTs a bit, at logarithmic depth") {
  for (std::uint32_t n = 30; n <= 1000; n += 1 + n / 32) {
    CAPTURE(n);
    arithmetic_bench b(n, max_lut_inputs);
    value const count = b.checked_popcount(n);
    CHECK(10 * b.luts(count) < 8 * n);
    CHECK(b.depth(count) <= std::bit_width(n));
  }
}

TEST_CASE("an argmax in LUTs equals the reference, ties included") {
  for_each_arithmetic_bench(900, [](arithmetic_bench& b) {
    std::uint32_t const count = 1 + b.dice.below(b.dice.below(4) == 0 ? 60 : 12);
    field const f{.bits = 1 + b.dice.below(count < 5 ? 31 : 8), .is_signed = b.dice.below(2) == 0};
    bool const alike = b.dice.below(2) == 0;
    for (std::uint32_t i = 0; i < count; ++i)
      alike ? b.add_operand(f, {f.lowest(), f.highest()}) : b.add_any_operand(f.bits);
    b.checked_argmax();
  });
}

TEST_CASE("an argmax takes fewer LUTs than a tree of two-way matches") {
  auto const luts = [](std::uint32_t scores) {
    arithmetic_bench b(1, max_lut_inputs);
    for (std::uint32_t i = 0; i < scores; ++i) b.add_operand({.bits = 5}, {0, 31});
    return b.luts(b.checked_argmax());
  };
  CHECK(luts(2) == 2);
  CHECK(luts(10) <= 9 * 2 + 8 * 5);  // That tree's comparisons and scores, without its index.
}

TEST_CASE("thresholds in LUTs equal the reference") {
  for_each_arithmetic_bench(1500, [](arithmetic_bench& b) {
    b.add_any_operand(20);
    value const& x = b.operands[0];
    b.rows.resize(b.net.size());
    simulate(b.net, b.rows);
    field const f{.bits = 1 + b.dice.below(31)};
    std::vector<std::uint64_t> words(f.bits);
    // Near a row's value, so that every digit has to decide.
    for (std::uint64_t& word : words)
      word = static_cast<std::uint64_t>(b.read(x, b.dice.below(64)) +
                                        b.between(-1, 1) * (1 << b.dice.below(12)));
    std::size_t const thresholds = b.dice.below(2) == 0 ? 0 : 255;
    b.check(map_compare(b.net, x, words, f, thresholds), stage_kind::compare, f, words);
  });
}

TEST_CASE("255 thresholds on 16 bits share their LUTs") {
  arithmetic_bench b(1, max_lut_inputs);
  b.add_operand({.bits = 16}, {0, 65535});
  std::vector<signal> bits(255);
  for (signal& s : bits) s = at_least(b.net, b.operands[0], b.between(1, 65535), bits.size());
  CHECK(count_luts(b.net, bits) <= 255 + 3 * 31);
}

TEST_CASE("a rescale in LUTs equals the reference") {
  for_each_arithmetic_bench(3000, [](arithmetic_bench& b) {
    std::uint32_t const bits = b.dice.below(4) == 0 ? 31 : 12;
    b.add_any_operand(bits);
    field const f{.bits = 1 + b.dice.below(bits), .is_signed = b.dice.below(2) == 0};
    std::vector<std::uint64_t> const words{b.dice.below(2),
                                           b.dice.below(1 + b.dice.below(bits + 1))};
    b.check(map_rescale(b.net, b.operands[0], words, f), stage_kind::rescale, f, words);
  });
}

TEST_CASE("a parity in LUTs equals the reference, in no more LUTs than a tree a bit") {
  for_each_arithmetic_bench(300, [](arithmetic_bench& b) {
    field const f{.bits = 1 + b.dice.below(16)};
    std::vector<std::uint32_t> wires;
    std::vector<signal> signals;
    std::vector<std::uint64_t> words;
    for (std::uint32_t i = 0, count = 1 + b.dice.below(40); i < count; ++i) {
      b.add_any_operand(3);
      for (std::uint32_t bit = 0; bit < b.operands[i].bits.size(); ++bit) {
        wires.push_back(wire(i, bit));
        signals.push_back(b.operands[i].bits[bit]);
        words.push_back(b.dice.below(1U << f.bits));
      }
    }
    value const hash = map_parity(b.net, signals, words, f);
    b.check(hash, stage_kind::parity, f, words, wires);
    std::uint64_t apart = 0;
    for (std::uint32_t bit = 0; bit < f.bits; ++bit) {
      std::uint64_t terms = 0;
      for (std::uint64_t const word : words) terms += word >> bit & 1;
      apart += (terms + b.net.lut_inputs() - 2) / (b.net.lut_inputs() - 1);
    }
    CHECK(b.luts(hash) <= apart);
  });
}

}  // namespace
}  // namespace hardwire::luts
