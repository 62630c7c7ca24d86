#include "commands.hpp"
#include "driver/core_options.hpp"
#include "eda/yosys.hpp"

#include <hardwire/io/model_file.hpp>

#include <memory>

namespace hardwire::tools {
namespace {

struct synth_options {
  std::string model;
  rtl::emit_params core;
  bool json = false;
};

void run_synth(synth_options const& options) {
  saved_model const model = io::load(options.model);
  auto const counted = eda::synthesise(
      model.core.view(),
      [](std::string_view command) { fmt::print(stderr, "running Yosys: {}\n", command); },
      options.core);
  print_figures({{"luts", counted.luts},
                 {"ffs", counted.ffs},
                 {"dsps", counted.dsps},
                 {"encoder_counted", false},
                 {"tool", counted.tool},
                 {"command", counted.command}},
                options.json);
}

}  // namespace

void add_synth(CLI::App& app) {
  auto const options = std::make_shared<synth_options>();
  CLI::App& command =
      *app.add_subcommand("synth", "Count the core's LUTs, flip-flops and DSP blocks with Yosys");
  add_model_argument(command, options->model);
  add_core_options(command, options->core);
  add_json_flag(command, options->json);
  command.callback([options] { run_synth(*options); });
}

}  // namespace hardwire::tools
