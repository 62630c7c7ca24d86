#pragma once

#include "driver/command_line.hpp"

// Each function adds one subcommand, whose callback does the work and throws on failure.
namespace hardwire::tools {

void add_info(CLI::App& app);
void add_eval(CLI::App& app);
void add_diversity(CLI::App& app);
void add_predict(CLI::App& app);
void add_emit(CLI::App& app);
void add_verify(CLI::App& app);
void add_synth(CLI::App& app);
void add_bench(CLI::App& app);
void add_export(CLI::App& app);

/// A model that cannot be read is a failure, not wrong usage, so loading checks it and CLI11 not.
inline void add_model_argument(CLI::App& command, std::string& path) {
  command.add_option("MODEL", path, "A model file (.npz)")->required();
}

}  // namespace hardwire::tools
