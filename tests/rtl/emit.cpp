#include "rtl/fixtures.hpp"

using namespace hardwire;

TEST_CASE("the header comment and core.json describe the ports") {
  auto const built = testing::two_class_circuit();
  owned_encoder e{.columns = 3};
  e.add_input(2, std::array{-1.5F, 0.1F, 7.0F}, 0.25F);
  e.add_input(0, {}, 0);
  eda::work_folder const work;
  rtl::emit(built.view(), work.path(),
            {.top = "pets",
             .encoder = e.view(),
             .column_names = {"age", "legs", "mass"},
             .class_names = {"cat", "dog"}});

  std::string const core = eda::read_text(work.path() / "pets.v");
  for (char const* const line :
       {"[1:0]        in_F0: column 2 \"mass\", fill 0.25, thresholds -1.5, 0.1, 7\n",
        "[3:2]        in_F1: column 0 \"age\", fill 0, thresholds none\n", "value >= threshold",
        "[1:0]        score_N0: unsigned, the score of class 0\n",
        "[2:2]        decision_N0: unsigned, the class\n", "class 1 is \"dog\"\n"})
    CHECK_THAT(core, ContainsSubstring(line));

  auto const manifest = nlohmann::json::parse(eda::read_text(work.path() / "core.json"));
  CHECK(manifest["top"] == "pets");
  CHECK(manifest["files"] == nlohmann::json::array({"pets.v"}));
  CHECK(manifest["in_bits"] == 4);
  CHECK(manifest["out_bits"] == 3);
  CHECK(manifest["latency"] == 2);
  CHECK(manifest["interval"] == 1);
  CHECK(manifest["out_fields"][1]["low"] == 2);
  CHECK(manifest["out_fields"][1]["decision"] == true);
}

TEST_CASE("every run writes the same bytes") {
  auto const built = testing::random_circuit(5);
  eda::work_folder const work;
  rtl::emit(built.view(), work.path() / "a");
  rtl::emit(built.view(), work.path() / "b");
  int files = 0;
  for (auto const& file : std::filesystem::directory_iterator(work.path() / "a")) {
    CHECK(eda::read_text(file) == eda::read_text(work.path() / "b" / file.path().filename()));
    ++files;
  }
  CHECK(files == 7);
}

TEST_CASE("users' names stay text") {
  CHECK(rtl::module_name("Jets_2") == "Jets_2");
  CHECK(rtl::module_name("table") == "table_core");
  CHECK(rtl::module_name("../3 d") == "core_3_d");

  auto const built = testing::two_class_circuit();
  testing::design all;
  for (std::string const& top : std::vector<std::string>{
           "module", "logic", "clk", "", "9 lives\n", "verilator_x", "synopsys", "a__b", "score_N0",
           "in_F0", "sent", "inputs", "tick", std::string(300, 'x')})
    all.add(built.view(),
            {.top = top,
             .column_names = {"a\nendmodule\r*/ `include \"x\"\\", "// synthesis translate_off"},
             .class_names = {"/* verilator public */ /*", "caf\xc3\xa9 \xff {}"}});
  all.check_in_icarus();
  all.check_lint();
  all.check_yosys_reads();
  CHECK(eda::read_text(all.path() / "synopsys.v").find("translate_off") == std::string::npos);
}

TEST_CASE("a request that does not fit the circuit writes nothing") {
  auto const built = testing::two_class_circuit();
  eda::work_folder const work;
  auto const dir = work.path() / "rtl";
  owned_encoder e{.columns = 1};
  e.add_input(0, {}, 0);
  std::array<std::uint16_t, 3> const ragged{};
  CHECK_THROWS_WITH(rtl::emit({}, dir), ContainsSubstring("bad circuit"));
  CHECK_THROWS_WITH(rtl::emit(built.view(), dir, {.encoder = e.view()}),
                    ContainsSubstring("gives 1 codes"));
  CHECK_THROWS_WITH(rtl::emit(built.view(), dir, {.column_names = {"a"}}),
                    ContainsSubstring("1 column names"));
  CHECK_THROWS_WITH(rtl::emit(built.view(), dir, {.test_codes = ragged}),
                    ContainsSubstring("whole rows"));
  CHECK_FALSE(std::filesystem::exists(dir));
}
