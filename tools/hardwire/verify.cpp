#include "eda/verify.hpp"
#include "commands.hpp"
#include "data_codes.hpp"
#include "driver/core_options.hpp"
#include "encoder_option.hpp"
#include "predict_rows.hpp"

#include <hardwire/io/model_file.hpp>

#include <algorithm>
#include <memory>
#include <optional>

namespace hardwire::tools {
namespace {

constexpr std::size_t default_random_samples = 1000;
/// A simulator holds every row in memory.
constexpr std::size_t max_simulated_samples = 1'000'000;

struct verify_options {
  std::string model;
  std::uint32_t encoder_bits = 0;
  std::optional<std::string> data;
  std::string rtl;
  std::optional<std::size_t> samples;
  std::string simulator;
  rtl::emit_params core;
  bool netlist = false;
  bool json = false;
};

/// With the encoder inside, if the option or the folder's core.json says so.
saved_model model_to_verify(verify_options const& options) {
  saved_model model = load_model(options.model, options.encoder_bits);
  if (options.rtl.empty() || has_encoder(model.core.view())) return model;
  if (std::uint32_t const bits = eda::encoder_bits_of(options.rtl); bits != 0)
    model = with_encoder(model, bits);
  return model;
}

std::vector<std::uint16_t> rows_to_verify(saved_model const& model, verify_options const& options) {
  circuit const c = model.core.view();
  if (!options.data) return rtl::random_rows(c, options.samples.value_or(default_random_samples));
  auto codes =
      read_first_codes(model, *options.data, options.samples.value_or(max_simulated_samples + 1));
  if (codes.size() / c.inputs > max_simulated_samples)
    throw error(fmt::format("{}: at most {} rows can be simulated; choose how many with --samples",
                            *options.data, max_simulated_samples));
  return codes;
}

std::size_t differing_rows(std::span<std::int32_t const> a, std::span<std::int32_t const> b,
                           std::size_t width) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < a.size(); at += width)
    if (!std::ranges::equal(a.subspan(at, width), b.subspan(at, width))) ++count;
  return count;
}

void run_verify(verify_options const& options) {
  saved_model const model = model_to_verify(options);
  circuit const c = model.core.view();
  auto const codes = rows_to_verify(model, options);
  std::size_t const rows = codes.size() / c.inputs;

  // In the type that `predict` uses, so that the same kernels run.
  std::vector<std::int32_t> outputs(rows * c.outputs.size());
  with_code_type(c, [&]<class Code>(Code) {
    require_ok(simd_engine(c).evaluate(std::vector<Code>(codes.begin(), codes.end()), outputs));
  });
  std::size_t const reference_mismatches =
      differing_rows(outputs, rtl::expected_outputs(c, codes), c.outputs.size());

  auto const simulator = options.simulator.empty()       ? eda::quicker_simulator(c, rows)
                         : options.simulator == "icarus" ? eda::simulator::icarus
                                                         : eda::simulator::verilator;
  fmt::print(stderr, "{}simulating {} samples in {}\n",
             options.netlist ? "running Yosys, then " : "", rows, name_of(simulator));
  auto const verdict =
      eda::verify(c, codes, outputs, simulator, options.rtl, options.core,
                  options.netlist ? eda::core_form::netlist : eda::core_form::source);
  print_figures({{"samples", verdict.samples},
                 {"mismatches", verdict.mismatches},
                 {"control_errors", verdict.control_errors},
                 {"reference_mismatches", reference_mismatches},
                 {"simulator", name_of(simulator)},
                 {"netlist", options.netlist}},
                options.json);
  if (!verdict.passed())
    throw error("FAIL: the core and the CPU differ; the log is " + verdict.log.string());
  if (reference_mismatches != 0) throw error("FAIL: the CPU and the reference evaluator differ");
}

}  // namespace

void add_verify(CLI::App& app) {
  auto const options = std::make_shared<verify_options>();
  CLI::App& command = *app.add_subcommand("verify", "Simulate the core against the CPU");
  add_model_argument(command, options->model);
  add_encoder_option(command, options->encoder_bits);
  command
      .add_option("--data", options->data,
                  "A data file, or a folder of idx files (its test split); by default random rows")
      ->type_name("PATH");
  command
      .add_option("--samples", options->samples,
                  "How many rows; by default all of the data, or 1000 random ones")
      ->check(CLI::Range(std::size_t{1}, max_simulated_samples));
  command.add_option("--simulator", options->simulator, "By default the quicker for the size")
      ->check(CLI::IsMember({"icarus", "verilator"}));
  command.add_flag("--netlist", options->netlist,
                   "Simulate the UltraScale+ netlist that Yosys makes, not the source");
  add_core_options(command, options->core);
  command.add_option("--rtl", options->rtl, "Check the core in this folder, not a fresh one")
      ->type_name("DIR")
      ->check(CLI::ExistingDirectory)
      ->excludes("--architecture", "--multiplier-latency", "--weight-registers", "--pipeline",
                 "--lut-inputs", "--plain", "--clock-enable");
  add_json_flag(command, options->json);
  command.callback([options] { run_verify(*options); });
}

}  // namespace hardwire::tools
