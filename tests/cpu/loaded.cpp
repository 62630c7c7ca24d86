#include <hardwire/cpu/loaded.hpp>

#include "cpu/agreement.hpp"

#include <algorithm>
#include <array>
#include <thread>

namespace hardwire::testing {

TEST_CASE("the loaded engine equals the reference on random circuits") {
  constexpr std::array sizes{0U, 1U, 2U, 63U, 64U, 65U, 200U, 511U, 512U, 513U, 1100U};
  for (std::uint64_t seed = 0; seed < 220; ++seed) {
    CAPTURE(seed);
    auto const built = random_circuit(seed, {.max_inputs = seed % 4 == 0 ? 200U : 40U,
                                             .max_stage_fields = seed % 5 == 0 ? 60U : 10U});
    circuit const c = built.view();
    require_agreement(cpu::loaded(c), c, random_codes(c, sizes[seed % sizes.size()], seed));
  }
}

TEST_CASE("inputs of up to 16 bits work, from either code type") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    auto const built = random_circuit(seed, {.max_inputs = 100, .max_input_bits = 16});
    circuit const c = built.view();
    cpu::loaded const engine(c);
    require_agreement(engine, c, random_codes<std::uint16_t>(c, 700, seed));
    require_agreement(engine, c, random_codes<std::uint8_t>(c, 700, seed));
  }
}

TEST_CASE("a sample rules out gates for full hashed tables, and for none that gates suit") {
  generator random{6};
  for (std::uint32_t const address_bits : {9U, 11U, 13U}) {
    for (std::uint32_t set_bits = 1; set_bits <= 4U << address_bits; set_bits *= 2) {
      CAPTURE(address_bits, set_bits);
      owned_circuit built;
      std::vector<std::uint32_t> wires(address_bits);
      std::vector<std::int32_t> masks(address_bits);
      for (std::uint32_t i = 0; i < address_bits; ++i) {
        wires[i] = wire(built.add_input(1), 0);
        masks[i] = 1 << i;
      }
      built.begin_stage(stage_kind::parity, "hash", 0);
      std::uint32_t const hash = built.add_parity(wires, masks, address_bits);
      for (std::uint32_t i = 0; i < address_bits; ++i) wires[i] = wire(hash, i);
      built.begin_stage(stage_kind::lookup, "table", 0);
      std::uint32_t const index = built.add_lookup(wires, 8);
      for (std::uint32_t n = 0; n < set_bits; ++n)
        built.table(index)[random.below(table_words(address_bits, 8))] |= 1ULL << random.below(64);

      circuit const c = built.view();
      field const& f = c.fields[index];
      std::size_t const budget = cpu::detail::gather_cost(f);
      hardwire::detail::netlist list;
      for (std::uint32_t& source : wires) source = list.fresh();
      std::array<hardwire::detail::net, 8> results{};
      bool const suits_gates = hardwire::detail::table_synthesiser{}.synthesise(
          list, built.table(index), f, 0xff, wires.data(), budget, results.data());
      bool const is_crowded = cpu::detail::is_crowded_hash_table(c, f, budget);
      CHECK_FALSE((is_crowded && suits_gates));
      if (set_bits >= 4096) CHECK(is_crowded);
    }
  }
}

TEST_CASE("tables of every address width and entry size are read whole") {
  generator random{5};
  for (std::uint32_t address_bits = 0; address_bits <= max_address_bits; ++address_bits) {
    CAPTURE(address_bits);
    owned_circuit built;
    std::vector<std::uint32_t> address(max_address_bits);
    for (auto& source : address) source = wire(built.add_input(1), 0);
    built.begin_stage(stage_kind::lookup, "tables", 0);
    for (std::uint32_t const bits : {31U, 12U, 8U, 3U, 2U, 1U}) {
      if (address_bits > 17 && bits == 12) continue;
      std::uint32_t const index =
          built.add_lookup(std::span(address).first(address_bits), bits, bits == 12);
      for (std::uint32_t w = 0; w < table_words(address_bits, bits); ++w)
        built.table(index)[w] = random.next();
      built.add_output(index);
      built.set_decision(index);
    }
    circuit const c = built.view();
    require_agreement(cpu::loaded(c), c, random_codes(c, 300, address_bits));
  }
}

TEST_CASE("layers of wide tables of one size are read whole, by the block and by the row") {
  generator random{6};
  for (std::uint32_t const bits : {1U, 2U, 3U, 5U, 8U}) {
    for (std::uint32_t const address_bits : {10U, 12U, 16U}) {
      CAPTURE(bits, address_bits);
      owned_circuit built;
      for (int i = 0; i < 70; ++i) built.add_input(bits);
      std::vector<std::uint32_t> last;
      for (std::uint32_t layer = 0; layer < 2; ++layer) {
        built.begin_stage(stage_kind::lookup, layer == 0 ? "first" : "second", layer);
        for (last.clear(); last.size() < 70;) {
          std::vector<std::uint32_t> address(address_bits - random.below(2));
          for (auto& source : address)
            source = wire(70 * layer + random.below(70), random.below(bits));
          last.push_back(built.add_lookup(address, bits));
          std::generate_n(built.table(last.back()), built.view().fields.back().word_count,
                          [&] { return random.next(); });
        }
      }
      for (std::uint32_t const output : last) built.add_output(output);
      built.set_decision(last.back());
      circuit const c = built.view();
      require_agreement(cpu::loaded(c), c, random_codes(c, 150, bits));
    }
  }
}

TEST_CASE("any number of outputs is written row by row, and nothing after the last") {
  generator random{7};
  for (std::uint32_t count = 1; count <= 18; ++count) {
    CAPTURE(count);
    owned_circuit built;
    std::vector<std::uint32_t> address(4 + count % 5);
    for (auto& source : address) source = wire(built.add_input(1), 0);
    built.begin_stage(stage_kind::lookup, "tables", 0);
    for (std::uint32_t i = 0; i < count; ++i) {
      std::uint32_t const index = built.add_lookup(
          address, (i % 3 == 1 ? 2 : 1) + random.below(count % 2 == 0 ? 7 : 15), i % 3 == 1);
      std::generate_n(built.table(index), built.view().fields.back().word_count,
                      [&] { return random.next(); });
      built.add_output(index);
    }
    circuit const c = built.view();
    auto const codes = random_codes(c, 700 + count, count);
    auto expected = reference_outputs(c, codes);
    expected.resize(expected.size() + 8, 77);
    auto const check = [&]<class Value>(Value filler) {
      std::vector<Value> outputs(expected.size(), filler);
      REQUIRE(cpu::loaded(c).evaluate(codes, std::span(outputs).first(outputs.size() - 8)) ==
              cpu::status::ok);
      REQUIRE(std::ranges::equal(outputs, expected));
    };
    check(std::int64_t{77});
    check(std::int32_t{77});
    check(std::int16_t{77});
    if (count % 2 == 0) check(std::int8_t{77});
  }
}

TEST_CASE("a code too large for its input saturates") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    auto const built = random_circuit(seed, {.max_inputs = 90, .max_input_bits = 10});
    circuit const c = built.view();
    generator random{seed};
    std::vector<std::uint16_t> wide(std::size_t{600} * c.inputs);
    for (auto& code : wide)
      code = static_cast<std::uint16_t>(random.next() >> (48 + random.below(16)));
    cpu::loaded const engine(c);
    require_agreement(engine, c, wide);
    require_agreement(engine, c, std::vector<std::uint8_t>(wide.begin(), wide.end()));
  }
}

TEST_CASE("a call that cannot be right is refused and writes nothing") {
  owned_circuit built;
  std::vector<std::uint32_t> scores(300);
  for (auto& score : scores) score = built.add_input(2);
  built.begin_stage(stage_kind::argmax, "decision", 0);
  built.add_output(built.add_argmax(scores));
  std::vector<std::uint8_t> codes(600);
  codes[299] = 1;
  std::vector<std::uint16_t> classes(2, 7);

  CHECK(cpu::loaded(built.view()).predict(codes, classes) == cpu::status::no_decision);
  built.set_decision(300);
  cpu::loaded const engine(built.view());
  CHECK(engine.predict(std::span(codes).first(599), classes) == cpu::status::wrong_size);
  CHECK(engine.predict(codes, std::span(classes).first(1)) == cpu::status::wrong_size);
  CHECK(engine.predict(codes, std::vector<std::uint8_t>(2)) == cpu::status::narrow_type);
  CHECK(engine.predict_one(codes) == cpu::no_class);
  CHECK(engine.packed_bytes() == 75);
  CHECK(engine.predict_packed(std::vector<std::byte>(151), classes) == cpu::status::wrong_size);
  std::vector<std::byte> scratch(engine.scratch_bytes());
  CHECK(engine.predict(codes, classes, std::span(scratch).subspan(1)) ==
        cpu::status::small_scratch);
  CHECK(cpu::loaded(circuit{}).predict(codes, classes) == cpu::status::faulty_circuit);
  CHECK(classes == std::vector<std::uint16_t>{7, 7});

  CHECK(engine.predict(codes, classes, scratch) == cpu::status::ok);
  CHECK(classes == std::vector<std::uint16_t>{299, 0});
}

TEST_CASE("threads share one loaded engine") {
  auto const built = random_circuit(3, {.max_stage_fields = 60});
  circuit const c = built.view();
  cpu::loaded const engine(c);
  std::array<std::vector<std::int32_t>, 4> outputs;
  {
    std::vector<std::jthread> threads;
    threads.reserve(outputs.size());
    for (std::size_t t = 0; t < outputs.size(); ++t)
      threads.emplace_back([&, t] {
        auto const codes = random_codes(c, 1025, t);
        outputs[t].resize(1025 * c.outputs.size());
        for (int repeat = 0; repeat < 50; ++repeat) engine.evaluate(codes, outputs[t]);
      });
  }
  for (std::size_t t = 0; t < outputs.size(); ++t)
    CHECK(outputs[t] == reference_outputs(c, random_codes(c, 1025, t)));
}

}  // namespace hardwire::testing
