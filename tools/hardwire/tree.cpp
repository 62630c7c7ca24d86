#include "commands.hpp"
#include "plot/svg.hpp"
#include "tree_input.hpp"

#include <hardwire/analysis/tree_cost.hpp>
#include <hardwire/analysis/tree_precision.hpp>
#include <hardwire/circuit/write_file.hpp>

#include <filesystem>
#include <memory>

namespace hardwire::tools {
namespace {

struct bits_options : tree_options {
  std::string plot;
};

void run_tree_bits(bits_options const& options) {
  if (!options.plot.empty()) plot::require_gnuplot();
  options.refuse_to_overwrite(options.plot);
  tree_input const input(options);
  input.refuse_cut();
  auto const study = analysis::study_precision(input.state, input.training, input.scored());
  if (!options.plot.empty())
    write_file(options.plot, plot::svg(analysis::precision_chart(study, input.model.name)));
  figures all = input.heading();
  all["float_accuracy"] = study.float_accuracy;
  for (analysis::word_length const& length : study.lengths)
    all["lengths"].push_back({{"bits", length.bits},
                              {"fraction_bits", length.fraction_bits},
                              {"accuracy", length.accuracy},
                              {"agreement", length.agreement}});
  print_figures(all, options.json);
}

void add_tree_bits(CLI::App& app) {
  auto const options = std::make_shared<bits_options>();
  CLI::App& command =
      *app.add_subcommand("bits", "Measure accuracy at each word length, beside float64");
  options->add_to(command);
  add_plot_option(command, "--plot", options->plot, "Draw it, with gnuplot");
  command.callback([options] { run_tree_bits(*options); });
}

struct cost_options {
  analysis::projection_params trees;
  std::filesystem::path out;
  bool json = false;
};

void run_tree_cost(cost_options const& options) {
  auto const trees = analysis::project_trees(options.trees);
  if (!options.out.empty()) {
    std::string const multipliers = plot::svg(analysis::multiplier_chart(trees));
    std::string const latency = plot::svg(analysis::latency_chart(trees));
    write_file(options.out / "multipliers.svg", multipliers);
    write_file(options.out / "latency.svg", latency);
  }
  figures all;
  for (analysis::projected_tree const& t : trees)
    for (auto const& [name, cost] : {std::pair("full_parallel", t.full_parallel),
                                     std::pair("partial_parallel", t.partial_parallel)})
      all[name].push_back({{"features", t.features},
                           {"bond", t.bond},
                           {"multipliers", cost.multipliers},
                           {"latency", cost.latency},
                           {"interval", cost.interval}});
  print_figures(all, options.json);
}

void add_tree_cost(CLI::App& app) {
  auto const options = std::make_shared<cost_options>();
  CLI::App& command = *app.add_subcommand(
      "cost", "Project multipliers and latency against features and bond, in both architectures");
  auto const add = [&](char const* name, auto& value, char const* help, std::uint32_t least,
                       std::uint32_t most) {
    return command.add_option(name, value, help)
        ->check(CLI::Range(least, most))
        ->capture_default_str();
  };
  analysis::projection_params& trees = options->trees;
  add("--features", trees.features, "Counts of features", 2, 1U << max_tree_levels)->delimiter(',');
  add("--bonds", trees.bonds, "Largest bonds", 1, max_bond)->delimiter(',');
  add("--dimension", trees.dimension, "Of the feature map", 2, 8);
  add("--outputs", trees.outputs, "1 for two classes, or one a class", 1, 256);
  add("--multiplier-latency", trees.multiplier_latency, "Register stages in a multiplier", 1, 4);
  command.add_option("--out", options->out, "A folder for multipliers.svg and latency.svg")
      ->type_name("DIR");
  add_json_flag(command, options->json);
  command.callback([options] { run_tree_cost(*options); });
}

}  // namespace

void add_tree(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("tree", "Make a tree tensor network smaller, and see what it would cost");
  command.require_subcommand(0, 1);
  for (auto* const add : {add_tree_rank, add_tree_truncate, add_tree_bits, add_tree_cost})
    add(command);
  // Checked after parsing, so that a misspelt command is reported by name.
  command.callback([&command] {
    if (command.get_subcommands().empty()) throw CLI::RequiredError("A command");
  });
}

}  // namespace hardwire::tools
