#include <hardwire/circuit/luts/estimate.hpp>

#include "eda/yosys.hpp"
#include "rtl/fixtures.hpp"
#include "support/random_tree.hpp"

using namespace hardwire;

namespace {

constexpr testing::random_circuit_params small_logic{.max_inputs = 12,
                                                     .max_input_bits = 4,
                                                     .max_stages = 4,
                                                     .max_stage_fields = 4,
                                                     .max_address_bits = 9};

nlohmann::json manifest_in(std::filesystem::path const& dir) {
  return nlohmann::json::parse(eda::read_text(dir / "core.json"));
}

}  // namespace

TEST_CASE("mapped cores equal the reference under every pipeline, at the latency that they state") {
  testing::design all;
  for (std::uint32_t seed = 0; seed < 48; ++seed) {
    auto const built = testing::random_circuit(seed, small_logic);
    rtl::emit_params const params{
        .lut_inputs = 4 + seed / 4 % 3,
        .pipeline = rtl::pipeline_named(std::array{"none", "layer", "1", "3"}[seed % 4]),
        .clock_enable = seed % 5 < 2};
    all.add(built.view(), params);
    auto const estimate = luts::estimate_of(built.view(), params.plan());
    CHECK(manifest_in(all.path())["latency"] == estimate.time.latency);
    if (params.pipeline.registers == registers::by_levels) {
      CHECK(estimate.levels <= params.pipeline.levels);
      CHECK(estimate.time.latency ==
            std::max(1U, (estimate.depth + params.pipeline.levels - 1) / params.pipeline.levels));
    } else {
      CHECK(estimate.time.latency == (seed % 4 == 0 ? 0 : layer_count(built.view())));
    }
  }
  all.check_in_icarus();
  all.check_lint();
}

TEST_CASE("contractions stall with ce, and keep their schedule between mapped sections") {
  testing::design all;
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    auto const built = testing::random_tree(seed, 3);
    auto const how = seed % 2 == 0 ? architecture::full_parallel : architecture::partial_parallel;
    all.add(built.view(),
            {.contraction = {how},
             .optimise = seed != 3 && seed != 4,
             .pipeline = rtl::pipeline_named(std::array{"none", "1", "2", "layer"}[seed % 4]),
             .clock_enable = seed != 0});
  }
  all.check_in_icarus();
  all.check_lint();
}

TEST_CASE("Yosys proves that the passes and the mapping change no answer") {
  eda::work_folder const work;
  std::string script;
  for (std::uint32_t seed = 0; seed < 16; ++seed) {
    auto const built = testing::random_circuit(seed, {.max_inputs = 5,
                                                      .max_input_bits = 3,
                                                      .max_stages = 3,
                                                      .max_stage_fields = 3,
                                                      .max_address_bits = 9});
    for (bool const optimise : {false, true})
      rtl::emit(built.view(), work.path(),
                {.top = fmt::format("{}{}", optimise ? "mapped" : "plain", seed),
                 .optimise = optimise,
                 .pipeline = {registers::none}});
    script += fmt::format(
        "design -reset; read_verilog plain{0}.v mapped{0}.v; setattr -mod -unset keep_hierarchy; "
        "hierarchy; proc; memory; miter -equiv -flatten -make_assert plain{0} mapped{0} both; "
        "hierarchy -top both; flatten; sat -verify -prove-asserts both\n",
        seed);
  }
  write_file(work.path() / "prove.ys", script);
  auto const proof = eda::run("yosys", {"-q", "prove.ys"}, work.path());
  INFO(eda::read_text(proof.log));
  CHECK(proof.status == 0);
}

TEST_CASE("Yosys keeps the mapping, so a popcount takes the LUTs that were counted") {
  owned_circuit built;
  std::vector<std::uint32_t> bits(100);
  for (auto& bit : bits) bit = built.add_input(1);
  built.begin_stage(stage_kind::sum, "count", 0);
  built.add_output(built.add_sum(bits, std::vector<std::int32_t>(bits.size(), 1), 0));
  auto const counted = eda::synthesise(built.view());
  CHECK(counted.luts <= 105);
  CHECK(counted.luts == luts::estimate_of(built.view()).luts);
  CHECK(counted.ffs == luts::estimate_of(built.view()).flip_flops);
}

TEST_CASE("pipelines that cannot be built are refused") {
  eda::work_folder const work;
  auto const plain = testing::two_class_circuit();
  auto const tree = testing::random_tree(1);
  CHECK_THROWS_WITH(rtl::emit(plain.view(), work.path(),
                              {.optimise = false, .pipeline = {registers::by_levels, 2}}),
                    ContainsSubstring("mapped to LUTs"));
  CHECK_THROWS_WITH(
      rtl::emit(tree.view(), work.path(),
                {.contraction = {architecture::partial_parallel}, .pipeline = {registers::none}}),
      ContainsSubstring("need registers"));
  for (char const* const name : {"", "0", "-1", "2x", "layers", "99999999999"})
    CHECK_THROWS_AS(rtl::pipeline_named(name), error);
  CHECK(std::filesystem::is_empty(work.path()));
}
