#include "commands.hpp"
#include "driver/overwrite.hpp"

#include <hardwire/io/export_header.hpp>
#include <hardwire/io/model_file.hpp>

#include <memory>

namespace hardwire::tools {
namespace {

struct export_options {
  std::string model;
  std::string out;
  std::string name;
};

void run_export(export_options const& options) {
  saved_model model = io::load(options.model);
  refuse_to_overwrite(options.out, {options.model});
  if (!options.name.empty()) model.name = options.name;
  io::export_header(model, options.out);
  std::string const prefix = io::header_prefix(model.name);
  fmt::print(stderr, "{0} defines {1}_circuit, {1}_encoder, {1}_{2} and {1}_columns\n", options.out,
             prefix, model.decoder.layers.empty() ? "classes" : "decoder, " + prefix + "_targets");
}

}  // namespace

void add_export(CLI::App& app) {
  auto const options = std::make_shared<export_options>();
  CLI::App& command = *app.add_subcommand(
      "export", "Write a C++ header with the circuit, the encoder, any decoder and the names");
  add_model_argument(command, options->model);
  command.add_option("--out", options->out, "The header to write")->type_name("FILE")->required();
  command.add_option("--name", options->name,
                     "What its C++ names start with; the model's by default");
  command.callback([options] { run_export(*options); });
}

}  // namespace hardwire::tools
