#pragma once

#include "driver/command_line.hpp"

#include <boost/algorithm/string/predicate.hpp>

// Each function adds one subcommand, whose callback does the work and throws on failure.
namespace hardwire::tools {

void add_info(CLI::App& app);
void add_eval(CLI::App& app);
void add_compare(CLI::App& app);
void add_diversity(CLI::App& app);
void add_tree(CLI::App& app);
void add_specialise(CLI::App& app);
void add_predict(CLI::App& app);
void add_emit(CLI::App& app);
void add_verify(CLI::App& app);
void add_synth(CLI::App& app);
void add_bench(CLI::App& app);
void add_export(CLI::App& app);
void add_import(CLI::App& app);
void add_report(CLI::App& app);
void add_new(CLI::App& app);

/// A model that cannot be read is a failure, not wrong usage, so loading checks it and CLI11 not.
inline void add_model_argument(CLI::App& command, std::string& path) {
  command.add_option("MODEL", path, "A model file (.npz)")->required();
}

/// An option that names a plot to write.
inline void add_plot_option(CLI::App& command, char const* name, std::string& path,
                            char const* help) {
  command.add_option(name, path, help)->type_name("FILE.svg")->check([](std::string const& file) {
    return boost::iends_with(file, ".svg") ? "" : "the plot is SVG, so end its name with .svg";
  });
}

}  // namespace hardwire::tools
