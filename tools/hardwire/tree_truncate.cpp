#include "plot/svg.hpp"
#include "tree_input.hpp"
#include "tree_type.hpp"

#include <hardwire/analysis/tree_bonds.hpp>
#include <hardwire/analysis/tree_charts.hpp>
#include <hardwire/analysis/tree_precision.hpp>
#include <hardwire/circuit/write_file.hpp>
#include <hardwire/model/size.hpp>
#include <hardwire/train/cut.hpp>
#include <hardwire/train/tree_sweeps.hpp>

#include <memory>

namespace hardwire::tools {
namespace {

struct truncate_options : tree_options {
  std::string out;
  std::string plot;
  std::vector<std::uint32_t> bonds;
  analysis::bond_params choice;
  std::uint32_t sweeps = 0;
  bool plain = false;
};

/// The input's encoder, names and split, around a new state.
saved_model rebuilt_model(tree_input const& input, train::tree_state const& state,
                          nlohmann::json const& truncation) {
  topology const t = train::topology_of(state, input.type.tree.shape);
  owned_weights const weights = train::quantise_tree(t, state, input.training);
  saved_model model = input.model;
  model.core = lower(t, weights.view());
  model.arrays["parameters"] = {{weights.parameters.size()}, weights.parameters};
  train::store_tree(model, state, t.tree.shape);
  nlohmann::json record = input.record;
  record["parameters"] = trained_parameters(t);
  record["truncations"].push_back(truncation);
  model.training = record.dump();
  if (record.contains("cut"))
    train::set_cut(model, input.validation, record["cut"].at("false_positive_rate"));
  return model;
}

void run_tree_truncate(truncate_options const& options) {
  if (!options.plot.empty()) plot::require_gnuplot();
  options.refuse_to_overwrite(options.out);
  options.refuse_to_overwrite(options.plot);
  tree_input const input(options);
  train::tree_state state = input.state;
  auto const cut_to = [&](std::span<std::uint32_t const> bonds) {
    return options.plain ? train::truncate_tree(state, bonds)
                         : train::truncate_tree(state, bonds, input.training);
  };
  std::vector<std::uint32_t> bonds = options.bonds;
  if (bonds.empty())
    bonds = analysis::choose_bonds(input.state, cut_to(train::bonds_of(state)), options.choice);
  train::truncation_stats const stats = cut_to(bonds);
  if (!options.plot.empty() && stats.cuts.empty())
    throw error("a tree of two features has no bond to plot; leave out --plot");

  nlohmann::json done{
      {"bonds", train::bonds_of(state)}, {"dropped_weight", stats.dropped()}, {"sweeps", 0}};
  auto const accuracy_of = [&](saved_model const& model) {
    return count_matches(analysis::classes_of(model.core.view(), input.scored()),
                         input.scored().labels)
        .accuracy();
  };
  saved_model model = rebuilt_model(input, state, done);
  double const accuracy_truncated = accuracy_of(model);
  if (options.sweeps > 0) {
    recipe const how{.epochs = options.sweeps,
                     .weight_decay = input.record.at("recipe").at("weight_decay")};
    state = train::refine_tree(state, input.training, how, input.validation,
                               input.record.at("seed").get<std::uint64_t>());
    done["sweeps"] = options.sweeps;
    model = rebuilt_model(input, state, done);
  }
  if (!options.plot.empty())
    write_file(options.plot, plot::svg(analysis::spectrum_chart(stats, model.name)));
  io::save(model, options.out);

  topology const smaller = train::topology_of(model);
  figures all = input.heading();
  all.update({{"bonds_before", train::bonds_of(input.state)},
              {"bonds", train::bonds_of(state)},
              {"dropped_weight", stats.dropped()},
              {"multipliers_before", timing_of(input.type).multipliers},
              {"multipliers", timing_of(smaller).multipliers},
              {"accuracy_before", accuracy_of(input.model)},
              {"accuracy_truncated", accuracy_truncated},
              {"accuracy", accuracy_of(model)}});
  print_with_type(all, type_text(input, smaller, drop_list(input, {})), options.json);
}

}  // namespace

void add_tree_truncate(CLI::App& app) {
  auto const options = std::make_shared<truncate_options>();
  CLI::App& command =
      *app.add_subcommand("truncate", "Cut a trained tree's bonds, and write the smaller model");
  options->add_to(command);
  command.add_option("--out", options->out, "The model file to write")
      ->type_name("MODEL.npz")
      ->required();
  auto& size = *command.add_option_group("size", "How small")->require_option(1);
  size.add_option("--bonds", options->bonds, "The most at each level below the root, as 4,6,4")
      ->type_name("LIST")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(CLI::Range(1U, max_bond));
  size.add_option("--multipliers", options->choice.most_multipliers,
                  "Choose bonds for a full-parallel core of at most this many")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  command.add_option("--sweeps", options->sweeps, "Then refine it on the training rows")
      ->check(CLI::Range(0, 10'000))
      ->capture_default_str();
  command.add_flag("--plain", options->plain,
                   "Cut in the state's own norm, and not in one weighted by the training rows");
  add_plot_option(command, "--plot", options->plot, "Draw each bond's weights, with gnuplot");
  command.callback([options] { run_tree_truncate(*options); });
}

}  // namespace hardwire::tools
