#include "eda/verify.hpp"
#include "eda/yosys.hpp"
#include "rtl/fixtures.hpp"

using namespace hardwire;

namespace {

eda::verdict verify_random_rows(circuit const& c, eda::simulator which,
                                std::filesystem::path const& core = {}) {
  auto const codes = rtl::random_rows(c, 300);
  return eda::verify(c, codes, testing::reference_outputs(c, codes), which, core);
}

void install_script(std::filesystem::path const& file, std::string const& body) {
  write_file(file, "#!/bin/sh\n" + body + '\n');
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
}

}  // namespace

TEST_CASE("Verilator agrees with the reference") {
  auto const built = testing::random_circuit(11, {.max_stages = 12, .max_stage_fields = 30});
  auto const v = verify_random_rows(built.view(), eda::simulator::verilator);
  CHECK(v.samples == 300);
  CHECK(v.passed());
}

TEST_CASE("a corrupted core fails, and its log is kept") {
  using change = std::tuple<std::string, std::string, bool>;
  auto const [from, to, is_control] =
      GENERATE(change{"8'h1b", "8'h1a", false},    // one table bit
               change{" > ", " >= ", false},       // the rule for ties
               change{"8'h1b", "8'hxx", false},    // unknowns
               change{"rst ? 2'd0 : ", "", true},  // no reset
               change{"rst ? 2'd0", "rst ? {valid_q[0] === 1'b1, 1'b0}", true},  // half a reset
               change{"valid_q[0:0], in_valid", "valid_q[0:0], 1'b1", true},     // gaps ignored
               change{"out_valid = valid_q[1]", "out_valid = valid_q[0]", true});
  CAPTURE(from, to);
  auto const built = testing::two_class_circuit();
  eda::work_folder const work;
  testing::scoped_variable const temporary("TMPDIR", work.path());
  rtl::emit(built.view(), work.path(), {.top = "pets", .optimise = false});
  REQUIRE(verify_random_rows(built.view(), eda::simulator::icarus, work.path()).passed());

  testing::edit(work.path() / "pets.v", from, to);
  auto const v = verify_random_rows(built.view(), eda::simulator::icarus, work.path());
  CHECK_FALSE(v.passed());
  CHECK((is_control ? v.control_errors : v.mismatches) > 0);
  CHECK_THAT(eda::read_text(v.log), ContainsSubstring("FAIL"));
  CHECK(eda::run("vvp", {"-n", "sim.vvp"}, v.log.parent_path()).status != 0);
}

TEST_CASE("a test bench without its vectors does not pass") {
  auto const built = testing::two_class_circuit();
  eda::work_folder const work;
  auto const core = rtl::emit(built.view(), work.path());
  std::filesystem::remove(work.path() / (core.top + "_outputs.hex"));
  CHECK_THROWS_WITH(eda::simulate(eda::simulator::icarus, work.path(), core.top, core.files),
                    ContainsSubstring("stopped before"));
}

TEST_CASE("a missing, failing or silent tool is an error that names it") {
  auto const built = testing::two_class_circuit();
  auto const c = built.view();
  eda::work_folder const work;
  testing::scoped_variable const temporary("TMPDIR", work.path());
  testing::scoped_variable const path("PATH", work.path());
  using enum eda::simulator;
  CHECK_THROWS_WITH(verify_random_rows(c, icarus), ContainsSubstring("iverilog is not on PATH"));
  CHECK_THROWS_WITH(verify_random_rows(c, verilator), ContainsSubstring("verilator is not on"));
  CHECK_THROWS_WITH(eda::synthesise(c), ContainsSubstring("yosys is not on PATH"));

  for (char const* const tool : {"iverilog", "vvp", "yosys"})
    install_script(work.path() / tool, "exit 0");
  CHECK_THROWS_WITH(verify_random_rows(c, icarus), ContainsSubstring("vvp stopped before"));
  CHECK_THROWS_WITH(eda::synthesise(c), ContainsSubstring("yosys left no count"));

  install_script(work.path() / "iverilog", "echo out of licences >&2; exit 3");
  std::string message;
  try {
    verify_random_rows(c, icarus);
  } catch (error const& e) {
    message = e.what();
  }
  std::string const opening = "iverilog failed with status 3; its log is ";
  REQUIRE_THAT(message, ContainsSubstring(opening));
  CHECK(eda::read_text(message.substr(opening.size())) == "out of licences\n");
}

TEST_CASE("a six-input table is one LUT and one flip-flop in Yosys") {
  owned_circuit built;
  std::vector<std::uint32_t> address(6);
  for (auto& source : address) source = wire(built.add_input(1), 0);
  built.begin_stage(stage_kind::lookup, "table", 0);
  auto const table = built.add_lookup(address, 1);
  *built.table(table) = generator{1}.next();
  built.add_output(table);
  auto const r = eda::synthesise(built.view());
  CHECK(r.luts == 1);
  CHECK(r.ffs == 2);  // The other is out_valid.
  CHECK(r.dsps == 0);
  CHECK_THAT(r.tool, ContainsSubstring("Yosys"));
}

TEST_CASE("inverters and split LUTs count, and carries and wide multiplexers do not") {
  auto const r = eda::count_cells(R"({"creator": "Yosys", "design": {"num_cells_by_type": {
    "LUT1": 1, "LUT6": 2, "LUT6_2": 4, "INV": 8, "MUXF7": 16, "CARRY4": 32,
    "FDRE": 3, "FDSE": 4, "DSP48E2": 5}}})"_json);
  CHECK(r.luts == 15);
  CHECK(r.ffs == 7);
  CHECK(r.dsps == 5);
}
