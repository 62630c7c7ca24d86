#include <hardwire/circuit/luts/tables.hpp>

#include "support/catch.hpp"

#include <hardwire/circuit/luts/simulate.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace table_luts_test {

namespace luts = hardwire::luts;

struct mapped_table {
  luts::network net;
  std::vector<luts::signal> sources;
  std::vector<luts::signal> address;
  std::vector<std::uint32_t> entries;
  std::vector<std::uint64_t> care;
  std::uint32_t wanted = ~0U;
  std::vector<luts::signal> results;

  mapped_table(std::uint32_t lut_inputs, std::uint32_t width, auto&& entry_at)
      : net(lut_inputs), sources(width), entries(std::size_t{1} << width) {
    for (luts::signal& s : sources) s = net.source();
    address = sources;
    for (std::uint32_t a = 0; a < entries.size(); ++a)
      entries[a] = static_cast<std::uint32_t>(entry_at(a));
  }

  /// Maps the table, checks it at every address that occurs, and counts its LUTs.
  std::uint64_t checked_luts(std::uint32_t bits) {
    results = luts::map_table(net, {address, entries, wanted, care}, bits);
    REQUIRE(results.size() == bits);
    std::vector<std::uint64_t> rows(net.size());
    std::size_t wrong = 0;
    for (std::size_t first = 0; first < entries.size(); first += 64) {
      for (std::size_t i = 0; i < sources.size(); ++i)
        rows[sources[i]] = i < 6 ? hardwire::detail::variable_mask[i] : -(first >> i & 1);
      luts::simulate(net, rows);
      for (std::uint32_t row = 0; row < 64; ++row) {
        std::uint32_t const a = number(rows, address, row);
        if (!care.empty() && (care[a / 64] >> a % 64 & 1) == 0) continue;
        if (number(rows, results, row) != (entries[a] & wanted & ((1U << bits) - 1))) ++wrong;
      }
    }
    CHECK(wrong == 0);
    std::uint32_t widest = 0;
    for (luts::signal s = 0; s < net.size(); ++s)
      if (net[s].kind == luts::node_kind::lut) widest = std::max(widest, net.function_of(s).count);
    CHECK(widest <= net.widest());
    return luts::count_luts(net, results);
  }

  static std::uint32_t number(std::vector<std::uint64_t> const& rows,
                              std::vector<luts::signal> const& bits, std::uint32_t row) {
    std::uint32_t value = 0;
    for (std::size_t i = 0; i < bits.size(); ++i)
      value |= static_cast<std::uint32_t>(rows[bits[i]] >> row & 1) << i;
    return value;
  }
};

/// For one output bit: the widest functions, under multiplexers of two inputs or, if they fit,
/// four.
inline std::uint64_t plain_bound(std::uint32_t lut_inputs, std::uint32_t width) {
  if (width <= lut_inputs) return 1;
  if (lut_inputs == 6 && width <= 9) return 1U << (width - 6);
  if (lut_inputs == 6 && width % 2 == 1) return 4 * plain_bound(lut_inputs, width - 2) + 1;
  return 2 * plain_bound(lut_inputs, width - 1) + 1;
}

/// A bent, clipped sum of the address's fields, as a quantised neuron is.
inline auto neuron(std::uint32_t width, std::uint32_t field_bits, std::uint32_t bits,
                   std::mt19937_64& random) {
  std::vector<double> weights((width + field_bits - 1) / field_bits);
  for (double& weight : weights) weight = static_cast<double>(random() % 2001) / 1000 - 1;
  return [=](std::uint32_t a) {
    double const levels = 1U << field_bits;
    double sum = 0;
    for (double const weight : weights) {
      sum += weight * ((a & ((1U << field_bits) - 1)) / levels - 0.5);
      a >>= field_bits;
    }
    return std::clamp(std::floor((0.5 + sum + sum * sum / 4) * (1U << bits)), 0.0,
                      (1U << bits) - 1.0);
  };
}

TEST_CASE("a mapped table is exact where it matters, and within the plain bound") {
  std::uint32_t const lut_inputs = GENERATE(4U, 5U, 6U);
  std::mt19937_64 random(lut_inputs);
  for (std::uint32_t trial = 0; trial < 150; ++trial) {
    std::uint32_t const width = trial % 15;
    auto const bits = static_cast<std::uint32_t>(1 + random() % (width > 11 ? 2 : 5));
    auto const smooth = neuron(width, 1 + trial % 4, bits, random);
    auto const kind = random() % 4;
    CAPTURE(lut_inputs, trial);
    mapped_table t(lut_inputs, width, [&](std::uint32_t a) {
      if (kind == 0 || (kind == 1 && random() % 32 == 0))
        return static_cast<std::uint32_t>(random());
      return kind == 1 ? 0 : static_cast<std::uint32_t>(smooth(a));
    });
    if (random() % 2 == 0) t.care.assign((t.entries.size() + 63) / 64, ~0ULL);
    for (auto halvings = random() % 7; halvings > 0; --halvings)
      for (std::uint64_t& word : t.care) word &= random();
    if (random() % 4 == 0) t.wanted = static_cast<std::uint32_t>(random());
    if (random() % 4 == 0)
      for (luts::signal& s : t.address)
        if (random() % 4 == 0) s = static_cast<luts::signal>(random() % t.net.size());
    CHECK(t.checked_luts(bits) <= bits * plain_bound(lut_inputs, width));
  }
}

TEST_CASE("a narrow table spends its free addresses on fewer inputs and equal outputs") {
  // Bit 0 is the first input and bits 1 and 2 the parity of the others, but for the last address.
  mapped_table t(
      6, 3, [](std::uint32_t a) { return a == 7 ? 2 : (a & 1) + 6 * ((a >> 1 ^ a >> 2) & 1); });
  t.care = {0x7f};
  CHECK(t.checked_luts(3) == 1);
  CHECK(t.results[0] == t.address[0]);
  CHECK(t.results[1] == t.results[2]);
}

TEST_CASE("a table that never occurs takes no LUTs") {
  mapped_table t(6, 10, [](std::uint32_t a) { return a * a >> 5; });
  t.care.assign(16, 0);
  CHECK(t.checked_luts(4) == 0);
}

TEST_CASE("the structure of a table is found") {
  CHECK(mapped_table(6, 11, [](std::uint32_t a) { return std::popcount(a); }).checked_luts(1) == 2);
  CHECK(mapped_table(6, 12, [](std::uint32_t a) { return a % 64 + a / 64; }).checked_luts(7) <= 12);
  CHECK(mapped_table(4, 8, [](std::uint32_t a) { return a % 16 < a / 16; }).checked_luts(1) <= 4);
}

TEST_CASE("neurons take under half the plain bound, and the same logic every time") {
  std::mt19937_64 random(1);
  std::uint64_t total = 0;
  for (int trial = 0; trial < 4; ++trial) {
    mapped_table t(6, 12, neuron(12, 3, 3, random));
    total += t.checked_luts(3);
    CHECK(luts::map_table(t.net, {t.address, t.entries}, 3) == t.results);
  }
  CHECK(total < plain_bound(6, 12) * 3 * 4 / 2);
}

}  // namespace table_luts_test
