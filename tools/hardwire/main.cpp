#include "commands.hpp"

int main(int argc, char** argv) {
  namespace tools = hardwire::tools;
  CLI::App app("Inspect, run and emit trained hardwire models", "hardwire");
  app.set_version_flag("--version", HARDWIRE_VERSION);
  app.require_subcommand(0, 1);
  for (auto* const add :
       {tools::add_info, tools::add_eval, tools::add_compare, tools::add_diversity, tools::add_tree,
        tools::add_specialise, tools::add_predict, tools::add_emit, tools::add_verify,
        tools::add_synth, tools::add_bench, tools::add_export, tools::add_import, tools::add_report,
        tools::add_new})
    add(app);
  // Checked after parsing, so that a misspelt command is reported by name.
  return tools::run(app, argc, argv, [&] {
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
  });
}
