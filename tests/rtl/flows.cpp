#include "eda/ice40.hpp"
#include "eda/merit.hpp"
#include "eda/verify.hpp"
#include "rtl/fixtures.hpp"

using namespace hardwire;

namespace {

/// Runs a core's Vivado script, from another folder, with commands that only print themselves.
std::string vivado_calls(rtl::emit_params const& params) {
  eda::work_folder const work;
  auto const built = testing::two_class_circuit();
  auto const folder = work.path() / "a [b] $c";
  auto const core = rtl::emit(built.view(), folder, params);
  write_file(work.path() / "stubs.tcl", R"(
foreach name {synth_design opt_design place_design phys_opt_design route_design write_checkpoint
              report_utilization report_timing_summary create_clock set_input_delay set_output_delay} {
  proc $name args "puts \"$name \[join \$args\]\""
}
proc read_verilog file { close [open $file] }
proc read_xdc file { source $file }
proc get_ports names { return <$names> }
source [lindex $argv 0]
)");
  auto const tclsh =
      eda::run("tclsh", {"stubs.tcl", folder / (core.top + "_vivado.tcl")}, work.path());
  INFO(eda::read_text(tclsh.log));
  REQUIRE(tclsh.status == 0);
  CHECK(std::filesystem::is_directory(folder / (core.top + "_vivado")));
  return eda::read_text(tclsh.log);
}

owned_circuit wide_parity(std::uint32_t bits) {
  owned_circuit built;
  std::vector<std::uint32_t> address(bits);
  for (auto& source : address) source = wire(built.add_input(1), 0);
  built.begin_stage(stage_kind::lookup, "table", 0);
  auto const table = built.add_lookup(std::span(address).last(4), 1);
  *built.table(table) = 0x6996;
  built.add_output(table);
  return built;
}

}  // namespace

TEST_CASE("the Vivado script runs out of context, with every port timed") {
  auto const calls =
      vivado_calls({.top = "pets; exit [3]", .clock_enable = true, .clock_mhz = 400});
  for (char const* const call :
       {"create_clock -name clk -period 2.500 <clk>\n",
        "set_input_delay -clock clk -max 0 <rst in_valid in_data[*] ce>\n",
        "set_output_delay -clock clk -max 0 <in_ready out_valid out_data[*]>\n",
        "synth_design -top pets_exit_3 -part xcvu9p-flgb2104-2-i -mode out_of_context\n",
        "route_design"})
    CHECK_THAT(calls, ContainsSubstring(call));
  CHECK_THAT(vivado_calls({.pipeline = {registers::none}}),
             ContainsSubstring("create_clock -name clk -period 2.000\n"));
}

TEST_CASE("the VHDL component has the ports of the module") {
  eda::work_folder const work;
  auto const built = wide_parity(4);
  rtl::emit(built.view(), work.path(), {.top = "odd", .clock_enable = true, .vhdl = true});
  std::string const package = eda::read_text(work.path() / "odd_pkg.vhd");
  CHECK_THAT(package, ContainsSubstring("component odd is"));
  CHECK_THAT(package, ContainsSubstring("in_data        : in  std_logic_vector(3 downto 0);"));
  CHECK_THAT(package, ContainsSubstring("out_data       : out std_logic_vector(0 downto 0);"));
  CHECK_THAT(package, ContainsSubstring("ce             : in  std_logic\n"));
}

TEST_CASE("a bus, a clock or a VHDL name that cannot be is refused before anything is written") {
  using request = std::pair<rtl::emit_params, std::string>;
  auto const [params, message] =
      GENERATE(request{{.bus_bits = 12}, "whole bytes"}, request{{.clock_mhz = -1}, "MHz"},
               request{{.top = "Entity", .vhdl = true}, "VHDL reserves"},
               request{{.top = "STD_LOGIC", .vhdl = true}, "VHDL reserves"});
  eda::work_folder const work;
  auto const built = testing::two_class_circuit();
  CHECK_THROWS_WITH(rtl::emit(built.view(), work.path(), params), ContainsSubstring(message));
  CHECK(std::filesystem::is_empty(work.path()));
}

TEST_CASE("a core with more ports than the iCE40 has pins is routed behind a bus") {
  auto const& [hx8k, hx1k, up5k] = eda::ice40_devices;
  auto const built = wide_parity(100);
  auto const c = built.view();
  CHECK(eda::fitting_bus_bits(c, {}, hx8k) == 0);
  CHECK(eda::fitting_bus_bits(c, {}, up5k) == 16);
  CHECK_THROWS_WITH(eda::fitting_bus_bits(c, {.bus_bits = 32}, up5k),
                    ContainsSubstring("needs 49 pins"));
  REQUIRE(eda::fitting_bus_bits(c, {}, hx1k) == 32);

  auto const placed =
      eda::place_and_route(rtl::planned_core(c, {.bus_bits = 32, .lut_inputs = 4}), hx1k);
  CHECK(placed.counted.time.interval == 4);
  CHECK(placed.logic_cells >= std::max(placed.counted.luts, placed.counted.ffs));
  CHECK(placed.counted.luts > 0);
  CHECK(placed.clock_mhz > 100);
  CHECK(placed.pin_delay_ns > 0);

  eda::work_folder const work;
  testing::scoped_variable const path("PATH", work.path());
  CHECK_THROWS_WITH(eda::place_and_route(rtl::planned_core(c)),
                    ContainsSubstring("nextpnr-ice40 is not on PATH"));
}

TEST_CASE("the rules for iCE40 LUTs keep a core's answers") {
  auto const built = testing::two_class_circuit();
  eda::work_folder const work;
  auto const core = rtl::emit(built.view(), work.path(), {.top = "pets", .lut_inputs = 4});
  write_file(work.path() / "rules.v", eda::ice40_lut_rules("pets"));
  eda::run("yosys",
           {"-q", "-p",
            "read_verilog pets.v; hierarchy -top pets; proc; techmap -map rules.v; "
            "select -assert-none t:pets_lut*; select -assert-any t:SB_LUT4; "
            "read_verilog -defer +/ice40/cells_sim.v; hierarchy -top pets; proc; write_verilog "
            "mapped.v"},
           work.path())
      .require_success();
  CHECK(eda::simulate(eda::simulator::icarus, work.path(), core.top, {"mapped.v"}).passed());
}

TEST_CASE("paths at the pins set the clock only where the core's logic lies on them") {
  auto const report = R"({"utilization": {"ICESTORM_LC": {"used": 7}},
    "fmax": {"clk": {"achieved": 200}},
    "critical_paths": [{"from": "posedge clk", "to": "posedge clk", "path": [{"delay": 5}]},
      {"from": "<async>", "to": "posedge clk", "path": [{"delay": 3}, {"delay": 5}]}]})"_json;
  CHECK(eda::read_placement(report, false).clock_mhz == 200);
  CHECK(eda::read_placement(report, true).clock_mhz == 125);
}

TEST_CASE("a design that does not fit is told what it needs") {
  auto const built = testing::two_class_circuit();
  CHECK_THROWS_WITH(eda::require_room(rtl::planned_core(built.view()), {"speck", "", 9, 0}),
                    ContainsSubstring("does not fit"));
  eda::work_folder const work;
  eda::tool_run const nextpnr{"nextpnr-ice40", 255, work.path() / "log"};
  write_file(nextpnr.log, "Info: \t         ICESTORM_LC:  9000/ 7680   117%\n");
  CHECK_THROWS_WITH(
      eda::require_fit(nextpnr, eda::ice40_devices.front()),
      ContainsSubstring("needs 9000 ICESTORM_LC cells, and the hx8k has 7680; its log"));
}

TEST_CASE("latency, throughput and their products follow from the clock") {
  constexpr auto m = eda::merit_of(1000, {.latency = 5, .interval = 2}, 250);
  STATIC_REQUIRE(m.latency_ns == 20);
  STATIC_REQUIRE(m.throughput == 125e6);
  STATIC_REQUIRE(m.luts_times_latency == 20'000);
  STATIC_REQUIRE(m.luts_over_throughput == 8e-6);
  STATIC_REQUIRE(eda::merit_of(1000, {.latency = 0}, 250).latency_ns == 4);
}

// Yosys takes seconds to start, so the stages of all families share one circuit.
TEST_CASE("the synthesised netlist agrees with the reference") {
  owned_circuit built;
  auto const wide = built.add_input(16);
  auto const narrow = built.add_input(8);
  generator random{3};
  built.begin_stage(stage_kind::lookup, "neurons", 0);
  std::array<std::uint32_t, 8> address{};
  for (std::uint32_t bit = 0; bit < 8; ++bit) address[bit] = wire(narrow, bit);
  auto const neuron = built.add_lookup(address, 3);
  for (std::size_t word = 0; word < 12; ++word) built.table(neuron)[word] = random.next();
  built.begin_stage(stage_kind::compare, "thermometer", 0);
  auto const steps = built.add_compare(narrow, std::array{40, 100, 201});
  built.begin_stage(stage_kind::parity, "hashes", 0);
  auto const hash = built.add_parity(address, std::array{1, 6, 3, 7, 5, 2, 7, 4}, 3);
  built.begin_stage(stage_kind::sum, "sums", 1);
  auto const votes = built.add_sum(std::array{neuron, steps, hash}, std::array{1, -3, 2}, 0);
  auto const x = built.add_sum(std::array{wide}, std::array{1}, -32768);
  built.begin_stage(stage_kind::contract, "node", 2);
  auto const square = built.add_contract(std::array{x, x}, 1, std::array{-12345}, 14, 16);
  built.begin_stage(stage_kind::argmax, "decision", 3);
  for (auto const output : {votes, square, built.add_argmax(std::array{votes, hash, neuron})})
    built.add_output(output);

  auto const c = built.view();
  auto const codes = rtl::random_rows(c, 200);
  CHECK(eda::verify(c, codes, testing::reference_outputs(c, codes), eda::simulator::icarus, {}, {},
                    eda::core_form::netlist)
            .passed());
}
