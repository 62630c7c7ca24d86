#include "rtl/fixtures.hpp"

using namespace hardwire;

TEST_CASE("the plain cores of random circuits equal the reference, and are lint-clean") {
  testing::design all;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    auto const built = testing::random_circuit(seed, {.max_input_bits = seed % 4 == 0 ? 16U : 4U});
    all.add(built.view(), {.optimise = false,
                           .pipeline = {seed % 5 == 0 ? registers::none : registers::per_layer},
                           .clock_enable = seed % 3 == 0});
  }
  all.check_in_icarus();
  all.check_lint();
}

TEST_CASE("a table of 20 address bits is simulated exactly") {
  owned_circuit built;
  std::vector<std::uint32_t> address(20);
  for (auto& source : address) source = wire(built.add_input(1), 0);
  built.begin_stage(stage_kind::lookup, "big", 0);
  auto const table = built.add_lookup(address, 1);
  generator random{3};
  std::generate_n(built.table(table), table_words(20, 1), [&] { return random.next(); });
  built.add_output(table);
  testing::design one;
  one.add(built.view(), {.optimise = false});
  one.check_in_icarus();
}

TEST_CASE("extreme widths, constants, empty layers and no decision make right cores") {
  owned_circuit built;
  auto const a = built.add_input(16);
  auto const b = built.add_input(1);
  built.add_input(5);
  built.begin_stage(stage_kind::sum, "wire", 2);
  auto const widest = built.add_sum(std::array{a}, std::array{32768}, 0);
  auto const negative = built.add_sum(std::array{a, b}, std::array{-16384, 5}, -7);
  auto const bias = built.add_sum({}, {}, -3);
  auto const zero = built.add_sum(std::array{a}, std::array{0}, 0);
  built.begin_stage(stage_kind::lookup, "wire_1", 2);
  auto const sign = built.add_lookup(std::array{wire(b, 0), wire(b, 0)}, 1, true);
  *built.table(sign) = 0b1010;
  auto const all_ones = built.add_lookup({}, 31);
  *built.table(all_ones) = 0x7fffffff;
  built.begin_stage(stage_kind::argmax, "valid", 5);
  auto const pick = built.add_argmax(std::array{negative, widest, sign, bias, zero});
  auto const beaten = built.add_argmax(std::array{all_ones, widest});
  auto const tied = built.add_argmax(std::array{b, zero, b});
  for (auto const output : {widest, negative, bias, sign, pick, beaten, tied, b, b})
    built.add_output(output);

  owned_circuit constant;
  constant.add_input(1);
  constant.begin_stage(stage_kind::lookup, "nothing", 0);
  constant.add_output(constant.add_lookup({}, 1));

  testing::design both;
  for (bool const optimise : {false, true}) {
    both.add(built.view(), {.optimise = optimise});
    both.add(constant.view(), {.optimise = optimise});
  }
  both.check_in_icarus();
  both.check_lint();
  both.check_yosys_reads();
}
