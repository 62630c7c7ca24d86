#include "commands.hpp"
#include "driver/core_options.hpp"
#include "encoder_option.hpp"

#include <hardwire/io/model_file.hpp>
#include <hardwire/rtl/emit.hpp>

#include <memory>

namespace hardwire::tools {
namespace {

struct emit_options {
  std::string model;
  std::uint32_t encoder_bits = 0;
  std::string out;
  std::string top;
  rtl::emit_params core;
};

void run_emit(emit_options const& options) {
  saved_model const model = load_model(options.model, options.encoder_bits);
  rtl::emit_params params = options.core;
  params.top = options.top.empty() ? model.name : options.top;
  params.encoder = model.encoder.view();
  params.column_names = model.column_names;
  params.class_names = model.class_names;
  auto const core = rtl::emit(model.core.view(), options.out, params);
  fmt::print("wrote the core {} to {}\n", core.top, options.out);
}

}  // namespace

void add_emit(CLI::App& app) {
  auto const options = std::make_shared<emit_options>();
  CLI::App& command =
      *app.add_subcommand("emit", "Write the Verilog core, its test bench and core.json");
  add_model_argument(command, options->model);
  add_encoder_option(command, options->encoder_bits);
  command.add_option("--out", options->out, "The folder to write to")->type_name("DIR")->required();
  command.add_option("--top", options->top, "The module's name; by default the model's")
      ->type_name("NAME")
      ->check([](std::string const& name) {
        std::string const safe = rtl::module_name(name);
        return safe == name ? std::string() : "not every tool takes this name; try " + safe;
      });
  add_emit_options(command, options->core);
  command.callback([options] { run_emit(*options); });
}

}  // namespace hardwire::tools
