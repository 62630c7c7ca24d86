#include "commands.hpp"

#include <hardwire/io/model_file.hpp>
#include <hardwire/io/verilog.hpp>

#include <filesystem>
#include <memory>

namespace hardwire::tools {
namespace {

struct import_options {
  std::string path;
  std::string out;
  io::verilog_params verilog;
  bool as_json = false;
};

/// Each kind of source gives a model, and adds its own figures to `report`.
saved_model import_from_verilog(import_options const& options, figures& report) {
  io::imported_verilog made = io::import_verilog(options.path, options.verilog);
  report["top"] = made.model.name;
  report["source_register_stages"] = made.register_stages;
  report["dont_cares"] = made.dont_cares;
  if (made.dont_cares > 0)
    fmt::print(stderr, "{} table entries hold an x; each x became 0\n", made.dont_cares);
  return std::move(made.model);
}

void run_import(import_options const& options) {
  if (std::error_code code; std::filesystem::equivalent(options.path, options.out, code))
    throw error(options.out + ": that is what is being imported; give --out another file");
  figures report;
  saved_model const model = import_from_verilog(options, report);
  io::save(model, options.out);

  circuit const c = model.core.view();
  report["inputs"] = c.inputs;
  report["input_bits"] = c.fields[0].bits;
  report["in_bits"] = in_bits(c);
  report["out_bits"] = out_bits(c);
  report["layers"] = layer_count(c);
  report["classes"] = class_count(c);
  print_figures(report, options.as_json);
  if (c.decision == no_field)
    fmt::print(stderr, "The model decides no class; --classes or --threshold would give it one\n");
}

}  // namespace

void add_import(CLI::App& app) {
  auto const options = std::make_shared<import_options>();
  io::verilog_params& params = options->verilog;
  CLI::App& command = *app.add_subcommand(
      "import", "Make a model from the Verilog of LogicNets, PolyLUT, PolyLUT-Add or NeuraLUT");
  command.add_option("PATH", options->path, "A folder of Verilog, or the top module's file")
      ->required();
  // The ending keeps a slip from replacing one of the sources.
  command.add_option("--out", options->out, "The model to write")
      ->type_name("MODEL.npz")
      ->required()
      ->check([](std::string const& file) {
        return boost::iends_with(file, ".npz") ? "" : "end the model's name with .npz";
      });
  command
      .add_option("--top", params.top, "The top module; by default, the one nothing instantiates")
      ->type_name("MODULE");
  command
      .add_option("--input-bits", params.input_bits,
                  "Bits a feature; by default, as the wiring shows")
      ->check(CLI::Range(1U, max_input_bits));
  command
      .add_option("--classes", params.classes,
                  "The output is this many scores, and the largest wins")
      ->check(CLI::Range(1U, max_classes));
  command.add_option("--score-bits", params.score_bits, "The same, by the width of a score")
      ->check(CLI::Range(1U, io::verilog::max_score_bits));
  command.add_flag("--signed", params.signed_scores,
                   "Scores are two's complement, not the offset binary that these tools write");
  auto* const threshold = command.add_option(
      "--threshold", params.threshold, "The class is 1 where the score is at least this, else 0");
  command.add_option("--score", params.score, "Which score, from 0, meets the threshold")
      ->needs(threshold);
  command
      .add_option("--class-names", params.class_names, "Names from class 0 up, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_json_flag(command, options->as_json);
  command.callback([options] { run_import(*options); });
}

}  // namespace hardwire::tools
