#include <hardwire/circuit/decision.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/passes/reachable.hpp>
#include <hardwire/circuit/passes/simplify.hpp>
#include <hardwire/circuit/passes/specialise.hpp>
#include <hardwire/circuit/passes/with_encoder.hpp>
#include <hardwire/circuit/schedule.hpp>

#include "support/catch.hpp"
#include "support/random_circuit.hpp"
#include "support/random_tree.hpp"

#include <cmath>
#include <limits>
#include <vector>

namespace passes_test {
namespace {

using namespace hardwire;
using namespace hardwire::testing;
using list = std::vector<std::uint32_t>;
using numbers = std::vector<std::int32_t>;

/// Most have few inputs and many stages, which gives every pass much to find.
owned_circuit drawn_circuit(std::uint64_t seed) {
  if (seed % 16 == 0) return random_tree(seed, 3);
  if (seed % 4 == 0) return random_circuit(seed);
  return random_circuit(seed, {4, 3, 9, seed % 2 == 0 ? 3U : 8U, 8});
}

std::vector<field> types_of(circuit const& c) {
  list ports(c.outputs.begin(), c.outputs.end());
  for (std::uint32_t i = 0; i < c.inputs; ++i) ports.push_back(i);
  std::vector<field> types(ports.size());
  for (std::size_t i = 0; i < ports.size(); ++i)
    types[i] = {c.fields[ports[i]].bits, c.fields[ports[i]].is_signed};
  return types;
}

std::vector<std::uint64_t> contract_words(circuit const& c) {
  std::vector<std::uint64_t> words;
  for (stage const& s : c.stages)
    for (field const& f : c.fields.subspan(s.first_field, s.field_count))
      if (s.kind == stage_kind::contract)
        words.insert(words.end(), c.words_of(f).begin(), c.words_of(f).end());
  return words;
}

owned_circuit checked_simplify(circuit const& c) {
  owned_circuit built = simplify(c);
  circuit const less = built.view();
  REQUIRE_FALSE(find_fault(less));
  auto const codes = random_codes(c, 64, 1);
  REQUIRE(reference_outputs(less, codes) == reference_outputs(c, codes));
  REQUIRE((types_of(less) == types_of(c)));
  REQUIRE((timing_of(less) == timing_of(c)));
  REQUIRE(contract_words(less) == contract_words(c));
  REQUIRE(decision_rule_of(less).scores.size() == decision_rule_of(c).scores.size());
  REQUIRE((decision_rule_of(less).cut == decision_rule_of(c).cut));
  return built;
}

/// Input 0, of four bits, and a stage a layer.
struct sketch : owned_circuit {
  std::uint32_t layers = 0;

  sketch() { add_input(4); }
  void next(stage_kind kind = stage_kind::lookup) {
    begin_stage(kind, "s" + std::to_string(layers), layers);
    ++layers;
  }
  std::uint32_t lookup(list const& wires, std::uint32_t bits, list const& entries) {
    std::uint32_t const index = add_lookup(wires, bits);
    pack_table(entries.data(), static_cast<std::uint32_t>(wires.size()), bits, table(index));
    return index;
  }
  /// The width and operand count of each field that is left, with `output` the one output.
  list left(std::uint32_t output) {
    add_output(output);
    owned_circuit const built = checked_simplify(view());
    list shape;
    for (field const& f : built.view().fields.subspan(1))
      shape.insert(shape.end(), {f.bits, f.operand_count});
    return shape;
  }
};

std::uint32_t address_at(circuit const& c, std::uint32_t index, std::int32_t const* values) {
  std::uint32_t address = 0;
  for (std::uint32_t v = 0; std::uint32_t const w : c.operands_of(c.fields[index]))
    address |= static_cast<std::uint32_t>(values[field_of(w)] >> bit_of(w) & 1) << v++;
  return address;
}

numbers raw_outputs(circuit const& c, encoder const& e, std::vector<float> const& row) {
  std::vector<std::uint16_t> codes(c.inputs);
  reference::encode(e, row, std::span(codes));
  return reference_outputs(c, codes);
}

}  // namespace

TEST_CASE("simplifying keeps the answers, ports, timing and contractions of random circuits") {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    INFO("seed " << seed);
    owned_circuit const built = drawn_circuit(seed);
    checked_simplify(built.view());
  }
}

TEST_CASE("each pass removes what it is for") {
  sketch s;
  SECTION("constants, through a compare, a parity, a table and a sum") {
    s.next(stage_kind::compare);
    s.add_compare(0, numbers{0, 16});
    s.next(stage_kind::parity);
    s.add_parity(list{wire(1, 0), wire(1, 1)}, numbers{1, 1}, 1);
    s.next();
    s.lookup({wire(2, 0), 0}, 2, {0, 3, 1, 3});
    s.next(stage_kind::sum);
    CHECK(s.left(s.add_sum(list{3, 0}, numbers{2, 1}, 0)) == list{5, 1});
  }
  SECTION("dead tables and dead bits") {
    s.next();
    s.lookup({0, 1, 2}, 2, {0, 2, 0, 1, 2, 2, 2, 1});
    s.lookup({0, 1}, 1, {0, 1, 1, 0});
    s.next();
    CHECK(s.left(s.lookup({wire(1, 0), 3}, 1, {0, 1, 1, 0})) == list{1, 2, 1, 2});
  }
  SECTION("unused and repeated address bits") {
    s.next();
    CHECK(s.left(s.lookup({0, 0, 1}, 2, {1, 0, 3, 2, 1, 3, 0, 2})) == list{2, 1});
  }
  SECTION("a complemented duplicate in another order, and a copied wire") {
    s.next();
    s.lookup({0, 1}, 1, {0, 1, 0, 0});
    s.lookup({1, 0}, 1, {1, 1, 0, 1});
    s.lookup({2}, 1, {1, 0});
    s.next();
    CHECK(s.left(s.lookup({wire(1, 0), wire(2, 0), wire(3, 0)}, 2, {0, 1, 2, 0, 0, 3, 1, 0})) ==
          list{1, 2, 2, 2});
  }
  SECTION("duplicate tables under a sum") {
    s.next();
    s.lookup({0, 1}, 1, {0, 1, 1, 0});
    s.lookup({0, 1}, 1, {0, 1, 1, 0});
    s.next(stage_kind::sum);
    CHECK(s.left(s.add_sum(list{1, 2}, numbers{1, 1}, 0)) == list{1, 2, 2, 1});
  }
  SECTION("a code that a thermometer of two fields never gives") {
    s.next(stage_kind::compare);
    s.add_compare(0, numbers{4});
    s.add_compare(0, numbers{9});
    s.next();
    CHECK(s.left(s.lookup({wire(1, 0), wire(2, 0)}, 2, {1, 1, 0, 2})) == list{1, 1, 2, 1});
  }
  SECTION("four codes in three bits") {
    s.next();
    s.lookup({0, 1, 2}, 3, {1, 2, 4, 7, 7, 1, 2, 2});
    s.next();
    list const shape =
        s.left(s.lookup({wire(1, 0), wire(1, 1), wire(1, 2)}, 2, {3, 0, 1, 0, 2, 1, 1, 3}));
    CHECK(shape == list{2, 3, 2, 2});
  }
  SECTION("codes that the reader cannot tell apart") {
    s.next();
    s.lookup({0, 1, 2}, 2, {0, 1, 2, 3, 3, 3, 1, 0});
    s.next();
    CHECK(s.left(s.lookup({wire(1, 0), wire(1, 1)}, 2, {1, 2, 2, 1})) == list{1, 3, 2, 1});
  }
  SECTION("but not a dead last layer, nor a cut on a constant score") {
    s.next();
    s.lookup({}, 2, {3});
    s.next(stage_kind::sum);
    s.add_sum(list{1, 0}, numbers{-1, 1}, 0);
    s.next(stage_kind::compare);
    s.set_decision(s.add_compare(2, numbers{5}));
    s.next();
    s.lookup({0, 1}, 1, {0, 1, 1, 0});
    CHECK(s.left(3) == list{2, 0, 5, 2, 1, 1, 1, 0});
  }
}

TEST_CASE("whatever occurs is reachable") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    owned_circuit const built = drawn_circuit(seed);
    circuit const c = built.view();
    reachable const known(c);
    auto const codes = random_codes(c, 8, seed);
    std::size_t missed = 0;
    for (std::size_t first = 0; first < codes.size(); first += c.inputs) {
      auto const values = reference::values(c, &codes[first]);
      for (std::uint32_t i = 0; i < c.fields.size(); ++i) {
        if (values[i] < known.range(i).lowest || values[i] > known.range(i).highest) ++missed;
        if (detail::is_of_kind(c, i, stage_kind::lookup))
          missed += 1 - table_entry(known.care(i).items, 1, address_at(c, i, values.items));
      }
    }
    INFO("seed " << seed);
    REQUIRE(missed == 0);
  }
}

TEST_CASE("a thermometer of three bits reaches four addresses") {
  sketch s;
  s.next(stage_kind::compare);
  s.add_compare(0, numbers{3, 7, 11});
  s.next();
  s.lookup({wire(1, 0), wire(1, 1), wire(1, 2)}, 4, {2, 3, 15, 4, 0, 0, 0, 9});
  s.add_output(2);
  reachable const known(s.view());
  CHECK(known.care(2)[0] == 0x8b8b8b8b8b8b8b8b);
  CHECK(known.range(2).lowest == 2);
  CHECK(known.range(2).highest == 9);
}

TEST_CASE("specialising keeps the answers on its rows, with fewer address bits") {
  std::size_t before = 0;
  std::size_t after = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    INFO("seed " << seed);
    owned_circuit const built = seed % 2 == 0 ? drawn_circuit(seed) : random_circuit(seed);
    circuit const c = built.view();
    auto const codes = random_codes<std::uint16_t>(c, 1 + seed, seed);
    owned_circuit const cheaper = specialise(c, codes);
    REQUIRE_FALSE(find_fault(cheaper.view()));
    REQUIRE((timing_of(cheaper.view()) == timing_of(c)));
    REQUIRE(reference_outputs(cheaper.view(), codes) == reference_outputs(c, codes));
    before += c.operands.size();
    after += cheaper.view().operands.size();
  }
  CHECK(after < before);
}

TEST_CASE("cofactors that agree wherever it matters become equal") {
  std::vector<std::uint64_t> truth{0x71, 0x25, 0x19, 0x36};
  detail::merge_cofactors(truth, {0x0f, 0xff, 0xf0, 0x00});
  CHECK(truth == std::vector<std::uint64_t>{0x11, 0x25, 0x11, 0x25});
}

TEST_CASE("the encoder in hardware gives the float encoder's codes on every word") {
  constexpr float most = std::numeric_limits<float>::max();
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    generator random{seed};
    std::uint32_t const bits = seed == 0 ? 16 : 2 + seed % 9;
    owned_encoder e{.columns = 3};
    owned_circuit built;
    for (std::uint32_t const column : {2U, 0U, 2U}) {
      std::uint32_t const width = 1 + random.below(8);
      std::vector<float> steps((1U << width) - 1 - random.below(2));
      for (float& step : steps)
        step =
            random.below(20) == 0
                ? (random.below(2) == 0 ? most : -most)
                : std::ldexp(static_cast<float>(random.below(2000)) - (seed % 2 == 0 ? 700 : -1.F),
                             static_cast<int>(seed % 7 * 4) - 16);
      std::ranges::sort(steps);
      e.add_input(column, steps, 0);
      built.add_output(built.add_input(width));
    }
    built.begin_stage(stage_kind::sum, "total", 0);
    built.add_output(built.add_sum(list{0, 1, 2}, numbers{1, -2, 3}, 0));
    raw_circuit const raw = with_encoder(built.view(), e.view(), bits);
    circuit const c = raw.core.view();
    REQUIRE(c.inputs == 2);
    REQUIRE(latency_of(c) == 2);
    auto const first = format_of(c, raw.encoder.view(), 0).value_or(fixed_format{});
    auto const second = format_of(c, raw.encoder.view(), 1).value_or(fixed_format{});
    std::size_t wrong = 0;
    for (std::int32_t word = 0; word < 1 << bits; ++word) {
      std::vector const row{first.value_of(word), 0.F, second.value_of(word)};
      numbers const expected = raw_outputs(built.view(), e.view(), row);
      if (reference_outputs(c, numbers{word, word}) != expected ||
          raw_outputs(c, raw.encoder.view(), row) != expected)
        ++wrong;
    }
    REQUIRE(wrong == 0);
    std::vector const far{-1e30F, 0.F, 1e30F};
    REQUIRE(raw_outputs(c, raw.encoder.view(), far) == raw_outputs(built.view(), e.view(), far));
  }
}

TEST_CASE("pixels stay integers, equal comparators are shared, and row scaling is refused") {
  owned_encoder e{.columns = 1};
  e.add_input(0, std::vector{4.5F, 100.F, 100.F}, 4.5F);
  e.add_input(0, std::vector{5.F}, 4.5F);
  owned_circuit built;
  built.add_input(2);
  built.add_input(1);
  built.begin_stage(stage_kind::sum, "total", 0);
  built.add_output(built.add_sum(list{0, 1}, numbers{1, 1}, 0));
  raw_circuit const raw = with_encoder(built.view(), e.view(), 8);
  CHECK((format_of(raw.core.view(), raw.encoder.view(), 0) == fixed_format{8, 0, false}));
  CHECK(raw.core.view().stages[0].field_count == 1);
  CHECK(raw.core.bits(1) == 2);
  CHECK_THROWS_WITH(with_encoder(raw.core.view(), raw.encoder.view(), 8),
                    ContainsSubstring("already"));
  CHECK_THROWS_WITH(with_encoder(built.view(), e.view(), 17), ContainsSubstring("2 to 16"));
  e.scaling = row_scaling::power_of_two_sum;
  CHECK_THROWS_WITH(with_encoder(built.view(), e.view(), 8), ContainsSubstring("row scaling"));
}

}  // namespace passes_test
