#include "fuzz/targets.hpp"
#include "scratch.hpp"

#include <hardwire/circuit/hex.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/io/export_header.hpp>
#include <hardwire/io/hex_file.hpp>
#include <hardwire/io/verilog.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <cstdlib>

// tests/programs/test_import.py checks each tool's layout against Icarus Verilog.
namespace {

std::filesystem::path fuzz_corpus() { return HARDWIRE_SOURCE_DIR "/tests/fuzz/corpus"; }

std::string verilog_fixture(char const* name = "pipeline.v") {
  return hw::testing::bytes_of(fuzz_corpus() / "verilog" / name);
}

/// The output word of each row of codes, one a line, by the reference evaluator.
std::string reference_words(hw::circuit const& c, std::span<std::uint16_t const> codes) {
  std::string words;
  std::vector<std::int32_t> outputs(c.outputs.size());
  for (; !codes.empty(); codes = codes.subspan(c.inputs)) {
    hw::reference::evaluate(c, codes, outputs);
    words += hw::pack_outputs(c, outputs) + '\n';
  }
  return words;
}

/// For the inputs 0 to 15.
std::string verilog_answers(std::string const& text, hw::io::verilog_params params = {}) {
  params.input_bits = 4;
  auto const made = hw::io::import_verilog_text({"a.v", text}, params);
  std::vector<std::uint16_t> codes(16);
  std::iota(codes.begin(), codes.end(), 0);
  return boost::replace_all_copy(reference_words(made.model.core.view(), codes), "\n", " ");
}

void check_peer(std::string const& name, bool bake) {
  INFO(name);
  char const* const peers = std::getenv("HARDWIRE_PEERS_DIR");
  if (peers == nullptr) {
    WARN("skipped: HARDWIRE_PEERS_DIR is not set");
    return;
  }
  auto const source = std::filesystem::path(peers) / name;
  scratch_folder const folder;
  auto const shell = [&](std::string const& command) {
    REQUIRE(std::system(fmt::format("cd '{}' && {}", folder.path.string(), command).c_str()) == 0);
  };
  shell(
      fmt::format("tar -xzf '{}'", std::filesystem::absolute(source / "verilog.tar.gz").string()));
  hw::saved_model model = hw::io::import_verilog(folder.path).model;
  hw::circuit const c = model.core.view();
  auto const codes = hw::io::read_input_words(source / "inputs.hex", c);
  REQUIRE(codes.size() == 1000 * c.inputs);
  std::string const expected = hw::testing::bytes_of(source / "outputs.hex");
  CHECK(reference_words(c, codes) == expected);

  std::vector<std::int32_t> outputs(1000 * c.outputs.size());
  auto const words = [&] {
    std::string text;
    for (std::size_t first = 0; first < outputs.size(); first += c.outputs.size())
      text += hw::pack_outputs(c, &outputs[first]) + '\n';
    return text;
  };
  REQUIRE(hw::cpu::loaded(c).evaluate(codes, outputs) == hw::cpu::status::ok);
  CHECK(words() == expected);
  if (!bake) return;

  model.name = "peer";
  hw::io::export_header(model, folder.path / "peer.hpp");
  folder.put("codes", fmt::format("{}", fmt::join(codes, " ")));
  folder.put("baked.cpp", R"(
    #include "peer.hpp"
    #include <hardwire/cpu/baked.hpp>
    #include <cstdio>
    int main() {
      static std::uint8_t codes[1000 * peer_circuit.inputs];
      static std::int32_t outputs[1000 * peer_circuit.outputs.size()];
      for (auto& code : codes) if (std::scanf("%hhu", &code) != 1) return 1;
      if (hardwire::cpu::baked<peer_circuit>::evaluate(std::span(codes), std::span(outputs)) !=
          hardwire::cpu::status::ok) return 1;
      for (auto const value : outputs) std::printf("%d\n", value);
    })");
#ifdef __clang__
  char const* const limits = "-fconstexpr-steps=2147483647";
#else
  char const* const limits = "-fconstexpr-ops-limit=68719476736 -fconstexpr-loop-limit=2147483647";
#endif
  shell(
      fmt::format("'{}' -std=c++20 {} -I '{}/include' baked.cpp -o baked && {} ./baked <codes >out",
                  HARDWIRE_COMPILER, limits, HARDWIRE_SOURCE_DIR, HARDWIRE_EMULATOR));
  CHECK(hw::testing::bytes_of(folder.path / "out") ==
        fmt::format("{}\n", fmt::join(outputs, "\n")));
}

}  // namespace

TEST_CASE("Verilog gives the words that its tables say, however it was saved or decoded") {
  // Each pair maps 0, 1, 2, 3 to 1, 2, 3, 0. The low one reads {x0, x3}, and the high one x[2:1].
  std::string const expected = "5 7 9 b d f 1 3 6 4 a 8 e c 2 0 ";
  std::string const text = verilog_fixture();
  CHECK(verilog_answers(text) == expected);
  CHECK(verilog_answers("\xEF\xBB\xBF" + boost::replace_all_copy(text, "\n", "\r\n")) == expected);
  CHECK(verilog_answers(text + text) == expected);
  CHECK(verilog_answers(text, {.classes = 2, .signed_scores = true}) == expected);
  CHECK(verilog_answers(text, {.classes = 4}) == expected);
  CHECK(verilog_answers(text, {.signed_scores = true, .threshold = -1}) == expected);
  CHECK(hw::io::import_verilog_text({"a.v", text}).register_stages == 1);
}

TEST_CASE("inline registers, any base, selects and defaults import, and an x becomes 0") {
  std::string const text = verilog_fixture("inline.v");
  CHECK(verilog_answers(text) == "35 35 30 30 15 10 10 10 3d 3d 38 38 1d 18 18 18 ");
  CHECK(hw::io::import_verilog_text({"a.v", text}).dont_cares == 14);
}

TEST_CASE("Verilog outside the subset is refused, with its line and column") {
  struct change {
    std::string from, to, message;
  };
  std::vector<change> const changes{
      {"2'b11: r = 2'b00;", "", "a.v:12:5: this case has no row 2'b11 and no default"},
      {"2'b11: r", "3'b011: r", "a.v:16:7: widths differ"},
      {"2'b11: r", "2'b1x: r", "a.v:16:7: a row's address cannot hold an x"},
      {"r = 2'b00", "r = 2'b100", "a.v:16:18: \"2'b100\" does not fit"},
      {"r = 2'b00", "r = 2'bzz", "a.v:16:18: \"2'bzz\" has a digit"},
      {"r = 2'b00", "y = 2'b00", "a.v:16:14: every row"},
      {"case (a)", "casez (a)", "a.v:12:5: \"casez\""},
      {"@ (a)", "@ (a[0])", "a.v:11:3: the sensitivity list lacks a[1]"},
      {"held[2:1]", "{x[2], held[1]}", "a.v:12:5: paths of 1 and of 0 registers"},
      {"y = mid", "y = {mid[3:1], x[0]}", "a.v:24:16: paths of 0 and of 1 registers"},
      {"held[2:1]", "mid[3:2]", "a.v:12:5: this table is in a loop"},
      {".d(x)", ".d(held)", "is in a loop"},
      {"held[2:1]", "held[2:0]", "a.v:29:14: widths differ"},
      {"held[2:1]", "held[4:3]", "a.v:29:14: this select does not lie within held[3:0]"},
      {"held[2:1]", "hold[2:1]", "a.v:29:14: \"hold\" is not a declared net"},
      {"mid[3:2]", "mid[2:1]", "a.v:29:25: mid[1] is driven twice"},
      {"mid[3:2]", "", "a.v:25:20: mid[2] is read, but nothing drives it"},
      {"pair high", "other high", "a.v:29:3: no file defines the module \"other\""},
      {".a(picked)", ".b(picked)", "a.v:28:14: the module has no such port"},
      {"y = mid", "y = mid ^ held", "a.v:30:18: expected \";\", found \"^\""},
      {"y = mid", "y = mid + held", "a.v:30:14: arithmetic"},
      {"else q <= 0;", "", "a.v:4:5: an \"if\" with no \"else\""},
      {"else q <= 0", "else q <= q", "a.v:4:10: this is no reset"},
      {"q <= d", "q = d", "a.v:4:17: expected \"<=\""},
      {"posedge", "negedge", "a.v:3:12: a register must take the rising edge"},
      {".rst(rst)", ".rst(1'b1)", "a.v:4:10: a register's reset must come straight"},
      {".clk(clk)", ".clk(x[0])", "a.v:3:3: a register's clock must come straight"},
      {"input clk, rst;", "input clk; input [1:0] rst;", "widths differ"},
      {"`timescale", "`ifdef", "a.v:1:1: expected \"module\", found \"`ifdef\""},
      {"(held[2:1]", "(" + std::string(1000, '{'), "nested more than 64 deep"},
      {"wire [3:0] held", "wire [2000000000:0] held", "a.v:25:23: the design has over"},
      {"case (a)", "case ({11{a}})", "a.v:12:5: this table maps 22 bits to 2"},
      {"assign y = r;", "pair again (a, y);", "nested more than 64 deep"},
      {"assign y = r;", "assign y = r; /*", "found the end of the file"},
  };
  for (auto const& [from, to, message] : changes)
    CHECK_THROWS_WITH(verilog_answers(boost::replace_first_copy(verilog_fixture(), from, to)),
                      ContainsSubstring(message));
}

TEST_CASE("the fuzzers' corpus, with all that they found, is accepted or refused cleanly") {
  for (auto const& [folder, target] :
       {std::pair{"verilog", &hw::fuzz::verilog}, std::pair{"model_file", &hw::fuzz::model_file}})
    for (auto const& file : std::filesystem::directory_iterator(fuzz_corpus() / folder)) {
      INFO(file.path().string());
      bool const is_bad = file.path().filename().string().starts_with("refused");
      CHECK(target(hw::testing::bytes_of(file.path())) != is_bad);
    }
  CHECK(hw::fuzz::model_file(
      hw::testing::bytes_of(HARDWIRE_SOURCE_DIR "/tests/io/fixtures/version1.npz")));
}

TEST_CASE("the peers' networks reproduce all their vectors", "[data]") {
  check_peer("logicnets-jsc-s", true);
  for (char const* const name : {"neuralut-jsc-2l", "polylut-jsc-m-lite", "neuralut-mnist-small"})
    check_peer(name, false);
}

// Compiling these is too slow for every run.
TEST_CASE("the larger peers reproduce their vectors on the baked engine", "[.baked_peers]") {
  for (char const* const name : {"neuralut-jsc-2l", "polylut-jsc-m-lite", "neuralut-mnist-small"})
    check_peer(name, true);
}
