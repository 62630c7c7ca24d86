#include "commands.hpp"
#include "import_rounding.hpp"

#include <hardwire/io/import_arrays.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/verilog.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <set>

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

saved_model import_from_arrays(std::filesystem::path const& file, import_options const& options,
                               figures& report) {
  io::imported_arrays made = io::import_arrays(file, round_tree);
  if (auto const& names = options.verilog.class_names; !names.empty()) {
    std::size_t const classes = class_count(made.model.core.view());
    if (names.size() != classes || std::set(names.begin(), names.end()).size() != classes)
      throw error(fmt::format("--class-names must give {} different names", classes));
    made.model.class_names = names;
  }
  report["family"] = made.model.name;
  report["checked_rows"] = made.checked_rows;
  report["check_mismatches"] = made.check_mismatches;
  if (made.score_unit) report["score_unit"] = *made.score_unit;
  return std::move(made.model);
}

bool holds_verilog(std::filesystem::path const& folder) {
  namespace fs = std::filesystem;
  for (fs::recursive_directory_iterator entry(folder,
                                              fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    if (entry.depth() == 3) entry.disable_recursion_pending();
    if (io::detail::is_one_of(entry->path().extension().string(), {".v", ".sv"})) return true;
  }
  return false;
}

/// Nothing where the path is for the Verilog reader.
std::optional<std::filesystem::path> arrays_at(std::filesystem::path const& path) {
  if (std::filesystem::is_directory(path)) {
    // Beside Verilog, a model.npz is more likely the result of an earlier import.
    if (!std::filesystem::exists(path / "model.npz") || holds_verilog(path)) return std::nullopt;
    return path / "model.npz";
  }
  std::string const ending = path.extension().string();
  if (io::detail::is_one_of(ending,
                            {".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib", ".lzma"}))
    throw error(path.string() +
                ": pickles can run code, so they are never read. Load it in Python and save its "
                "arrays with numpy.savez, as docs/importing.md shows");
  if (io::detail::folded(ending) != ".npz") return std::nullopt;
  return path;
}

void run_import(import_options const& options, CLI::App const& command) {
  auto const arrays = arrays_at(options.path);
  if (std::error_code code;
      std::filesystem::equivalent(arrays.value_or(options.path), options.out, code))
    throw error(options.out + ": that is what is being imported; give --out another file");
  for (char const* const name :
       {"--top", "--input-bits", "--classes", "--score-bits", "--signed", "--threshold"})
    if (arrays && command.count(name) > 0)
      throw CLI::ValidationError(name, "it is for Verilog; arrays say this themselves");
  figures report;
  saved_model const model =
      arrays ? import_from_arrays(*arrays, options, report) : import_from_verilog(options, report);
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
  CLI::App& command =
      *app.add_subcommand("import",
                          "Make a model from the Verilog of LogicNets, PolyLUT or NeuraLUT, or "
                          "from the arrays of BTHOWeN, ULEEN, DWN or a tensor network");
  command
      .add_option("PATH", options->path,
                  "A folder of Verilog, the top module's file, or an .npz of arrays")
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
  command.callback([options, &command] { run_import(*options, command); });
}

}  // namespace hardwire::tools
