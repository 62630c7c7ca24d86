#include "eda/verify.hpp"
#include "eda/yosys.hpp"
#include "rtl/fixtures.hpp"
#include "support/random_tree.hpp"

using namespace hardwire;

namespace {

/// Sixteen seeds in a row meet every architecture and latency, with and without registers.
rtl::emit_params way_to_build(std::uint32_t seed) {
  return {
      .contraction = {seed % 2 == 0 ? architecture::full_parallel : architecture::partial_parallel,
                      1 + seed / 2 % max_multiplier_latency},
      .weight_registers = seed / 8 % 2 == 1};
}

/// Inputs are read as signed numbers, and contracted as an x of one and a y of the rest.
owned_circuit one_node(std::uint32_t bits, std::vector<std::int32_t> const& weights,
                       std::uint32_t shift) {
  owned_circuit built;
  std::vector<std::uint32_t> values(weights.size() + 1);
  for (std::uint32_t& value : values) value = built.add_input(bits);
  built.begin_stage(stage_kind::sum, "centred", 0);
  for (std::uint32_t& value : values)
    value = built.add_sum(std::array{value}, std::array{1}, -(1 << (bits - 1)));
  built.begin_stage(stage_kind::contract, "node", 1);
  built.add_output(built.add_contract(values, 1, weights, shift, bits));
  return built;
}

/// Words for the same wiring, with weights of the full width and any shifts.
std::vector<std::uint64_t> other_weights(circuit const& c, generator& random) {
  std::vector<std::uint64_t> words(c.words.begin(), c.words.end());
  for (stage const& s : c.stages) {
    if (s.kind != stage_kind::contract) continue;
    for (field const& f : c.fields.subspan(s.first_field, s.field_count)) {
      words[f.first_word + 1] =
          random.below(4) == 0 ? random.below(max_shift + 1) : f.bits - 1 + random.below(2);
      for (std::uint32_t w = contraction::header_words; w < f.word_count; ++w)
        words[f.first_word + w] =
            static_cast<std::uint64_t>(std::int64_t{testing::extreme_value(random, f.bits)});
    }
  }
  return words;
}

/// Statements for a test bench that read each register, write it and read it again.
std::string reload(circuit const& from, circuit const& to) {
  auto const before = rtl::weight_registers(from);
  auto const after = rtl::weight_registers(to);
  auto const expect = [](std::int32_t value) {
    return fmt::format("#1 if ($signed(value) !== {}) mismatches = mismatches + 1;\n", value);
  };
  std::string text;
  for (std::size_t a = 0; a < before.size(); ++a)
    text += fmt::format(
        "address = {}; data = {}; write = 0; #1 clk = 1; #1 clk = 0;\n{}"
        "write = 1; #1 clk = 1; #1 clk = 0;\n{}",
        a, after[a].value, expect(before[a].value), expect(after[a].value));
  return text + "write = 0; data = ~data;\n";
}

}  // namespace

TEST_CASE("the cores of random trees equal the reference in their promised cycles, however built") {
  testing::design all;
  for (std::uint32_t seed = 0; seed < 32; ++seed) {
    auto const built = testing::random_tree(seed, seed % 5 == 0 ? 1 : seed % 7 == 0 ? 5 : 3);
    all.add(built.view(), way_to_build(seed));
  }
  all.check_in_icarus();
  all.check_lint();
}

TEST_CASE("the square of the lowest value and the largest sums saturate") {
  testing::design all;
  // The first of a bench's rows makes every operand the lowest value.
  for (std::uint32_t const shift : {0U, 17U, max_shift}) {
    auto const built = one_node(16, {-32768, -32768, -32768, -32768}, shift);
    for (std::uint32_t const seed : {0U, 1U, 8U, 9U}) all.add(built.view(), way_to_build(seed));
  }
  all.check_in_icarus();
}

TEST_CASE("after another model's weights are written, a core answers as that model") {
  testing::design all;
  generator random{5};
  for (std::uint32_t seed = 8; seed < 16; ++seed) {
    auto const first = testing::random_tree(seed, 3);
    auto const words = other_weights(first.view(), random);
    circuit second = first.view();
    second.words = words;
    auto const params = way_to_build(seed);
    std::string const top = all.add(first.view(), params);

    auto const codes = rtl::random_rows(first.view(), testing::design::samples);
    auto const outputs = rtl::expected_outputs(second, codes);
    REQUIRE(outputs != rtl::expected_outputs(first.view(), codes));
    rtl::write_test_bench(second, all.path(), top, codes, outputs, params);
    auto const bench = all.path() / (top + "_tb.v");
    std::uint32_t const bits = rtl::weight_address_bits(first.view());
    testing::edit(bench, "$finish;", "");
    testing::edit(bench, "reg rst;",
                  fmt::format("reg rst, write; reg [{}:0] address; reg [31:0] data;"
                              "wire [31:0] value;",
                              bits - 1));
    testing::edit(
        bench,
        fmt::format("(1'b0), .weight_address({}'d0), .weight_data(32'd0), .weight_value()", bits),
        "(write), .weight_address(address), .weight_data(data), .weight_value(value)");
    testing::edit(bench, "// Reset, fill", reload(first.view(), second) + "//");
  }
  all.check_in_icarus();
}

TEST_CASE("registers are addressed by field, the shift before the weights") {
  auto const built = one_node(8, {-3, 4}, 6);
  auto const all = rtl::weight_registers(built.view());
  REQUIRE(all.size() == 3);
  CHECK((all[0].is_shift && all[0].value == 6 && all[0].bits == 5 && all[0].stage == "node"));
  CHECK((!all[1].is_shift && all[1].value == -3 && all[1].bits == 8));
  CHECK((all[2].j == 0 && all[2].k == 1 && all[2].value == 4));
  CHECK(rtl::weight_address_bits(built.view()) == 2);
}

TEST_CASE("Yosys finds as many multipliers as the schedule counts") {
  for (std::uint32_t seed = 8; seed < 14; ++seed) {
    auto const built = testing::random_tree(seed, 3);
    auto params = way_to_build(seed);
    params.optimise = false;  // Mapped logic may find that it needs no bit of some output.
    eda::work_folder const work;
    eda::run_yosys(work.path(), rtl::emit(built.view(), work.path(), params),
                   "hierarchy; proc; check -assert; opt_clean; hierarchy");
    auto const cells = nlohmann::json::parse(eda::read_text(work.path() / "cells.json"));
    CHECK(cells["design"]["num_cells_by_type"]["$mul"] ==
          timing_of(built.view(), params.contraction).multipliers);
  }
}

TEST_CASE("wide multipliers become DSP blocks, and narrow ones LUTs") {
  owned_circuit built;
  auto const wide = built.add_input(16);
  auto const narrow = built.add_input(4);
  built.begin_stage(stage_kind::sum, "centred", 0);
  auto const x = built.add_sum(std::array{wide}, std::array{1}, -32768);
  auto const y = built.add_sum(std::array{narrow}, std::array{1}, -8);
  built.begin_stage(stage_kind::contract, "squares", 1);
  built.add_output(built.add_contract(std::array{x, x}, 1, std::array{12345}, 14, 16));
  built.add_output(built.add_contract(std::array{y, y}, 1, std::array{-7}, 2, 4));
  CHECK(timing_of(built.view()).multipliers == 4);
  CHECK(eda::synthesise(built.view()).dsps == 2);
}

TEST_CASE("core.json says how a core was built, and verification goes by it") {
  auto const built = one_node(8, {100, -77, 3}, 7);
  circuit const c = built.view();
  eda::work_folder const work;
  rtl::emit(c, work.path(),
            {.top = "node",
             .contraction = {architecture::partial_parallel, 2},
             .weight_registers = true});
  auto const manifest = nlohmann::json::parse(eda::read_text(work.path() / "core.json"));
  CHECK(manifest["architecture"] == "partial");
  CHECK(manifest["bus"] == nlohmann::json::array({"node_axi.v"}));
  CHECK(manifest["latency"] == 8);
  CHECK(manifest["interval"] == 3);
  CHECK(manifest["multipliers"] == 2);
  CHECK(manifest["weight_registers"] == 4);
  CHECK_THAT(eda::read_text(work.path() / "node.v"),
             ContainsSubstring("Latency 8, one sample every 3 cycles"));

  testing::scoped_variable const temporary("TMPDIR", work.path());
  auto const codes = rtl::random_rows(c, 50);
  auto const verify = [&] {
    return eda::verify(c, codes, rtl::expected_outputs(c, codes), eda::simulator::icarus,
                       work.path());
  };
  CHECK(verify().passed());
  testing::edit(work.path() / "node.v", "in_valid && !busy_q", "in_valid");
  CHECK(verify().control_errors > 0);
}

TEST_CASE("a core that cannot be built as asked is refused") {
  eda::work_folder const work;
  auto const node = one_node(8, {1}, 0);
  auto const tables = testing::two_class_circuit();
  for (std::uint32_t const depth : {0U, max_multiplier_latency + 1})
    CHECK_THROWS_WITH(
        rtl::emit(node.view(), work.path(), {.contraction = {.multiplier_latency = depth}}),
        ContainsSubstring("from 1 to 4"));
  CHECK_THROWS_WITH(rtl::emit(tables.view(), work.path(), {.weight_registers = true}),
                    ContainsSubstring("has none"));
}
