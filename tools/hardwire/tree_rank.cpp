#include "plot/svg.hpp"
#include "tree_input.hpp"
#include "tree_type.hpp"

#include <hardwire/analysis/tree_bonds.hpp>
#include <hardwire/analysis/tree_charts.hpp>
#include <hardwire/analysis/tree_ranking.hpp>
#include <hardwire/circuit/write_file.hpp>

#include <filesystem>
#include <map>
#include <memory>
#include <set>

namespace hardwire::tools {
namespace {

struct rank_options : tree_options {
  std::filesystem::path out;
  analysis::ranking_params ranking;
  analysis::bond_params bonds;
  bool plain = false;
};

/// Those that a preparation cannot drop: an idx file's, and any that `keep` lists.
std::vector<std::uint32_t> pinned_features(tree_input const& input, std::string const& path) {
  auto const columns = feature_columns(input);
  std::set<std::size_t> kept;
  if (std::string const keep = input.record.at("split").at("keep");
      !keep.empty() && keep != "none") {
    auto file = io::detail::open_data(path, {io::detail::idx_split::train});
    auto const layout = io::detail::find_layout(file, io::schema_of(input.model));
    for (std::string const& item : io::detail::split_at_commas(keep))
      kept.insert(io::detail::chosen_column(path, layout, item, "--keep") + 1);
  }
  std::vector<std::uint32_t> pinned;
  for (std::uint32_t i = 0; i < input.state.features; ++i)
    if (columns.empty() || kept.contains(columns.at(i).position)) pinned.push_back(i);
  return pinned;
}

void write_rank_plots(rank_options const& options, tree_input const& input,
                      std::span<analysis::entanglement const> classes,
                      std::span<std::string const> names, train::truncation_stats const& cuts) {
  std::vector<std::string> class_names = class_names_of(input.model);
  std::size_t const first_class = classes.size() == 1 ? 1 : 0;
  std::string const& model = input.model.name;
  std::map<std::string, std::string> plots{
      {"entropy.svg",
       plot::svg(analysis::entropy_chart(analysis::branches_of(input.state), classes, names,
                                         std::span(class_names).subspan(first_class), model))}};
  if (!cuts.cuts.empty()) plots["bonds.svg"] = plot::svg(analysis::spectrum_chart(cuts, model));
  for (std::size_t k = first_class; analysis::entanglement const& state : classes) {
    plots[fmt::format("correlation_{}.svg", k)] =
        plot::svg(analysis::correlation_chart(state, names, class_names.at(k), model));
    ++k;
  }
  for (auto const& [name, svg] : plots) write_file(options.out / name, svg);
}

void run_tree_rank(rank_options options) {
  if (!options.out.empty()) plot::require_gnuplot();
  tree_input const input(options);
  input.refuse_cut();
  analysis::check_rankable(input.state);
  std::vector<std::string> const names = input.model.column_names.empty()
                                             ? numbered_names("feature", input.state.features)
                                             : input.model.column_names;
  train::tree_state measured =
      options.plain ? input.state : train::weighted_by(input.state, input.training);
  auto const classes = analysis::entanglement_of(measured);
  options.ranking.pinned = pinned_features(input, options.data);
  auto const ranking = analysis::rank_tree(input.state, classes, input.scored(), options.ranking);

  auto const spectra = train::truncate_tree(measured, train::bonds_of(measured));
  auto const bonds = analysis::choose_bonds(measured, spectra, options.bonds);
  topology smaller = input.type;
  smaller.features -= static_cast<std::uint32_t>(ranking.dropped.size());
  std::ranges::copy(bonds, smaller.tree.shape.bonds);
  if (!options.out.empty())
    write_rank_plots(options, input, classes, names, train::truncate_tree(measured, bonds));

  figures all = input.heading();
  all["samples"] = ranking.samples;
  all["accuracy"] = ranking.accuracy;
  for (analysis::ranked_branch const& own : ranking.branches) {
    figures row{{"name", analysis::name_of(own.features, names)},
                {"entropy", own.entropy},
                {"accuracy_without", own.accuracy_without}};
    if (own.repeats) row["repeats"] = names[*own.repeats];
    all[own.features.size() == 1 ? "features" : "branches"].push_back(row);
  }
  all["dropped"] = figures::array();
  for (std::uint32_t const i : ranking.dropped) all["dropped"].push_back(names[i]);
  std::string const drop = drop_list(input, ranking.dropped);
  all.update({{"accuracy_without_dropped", ranking.accuracy_without_dropped},
              {"drop", drop},
              {"bonds", train::bonds_of(train::tree_state_of(smaller))},
              {"multipliers_before", timing_of(input.type).multipliers},
              {"multipliers", timing_of(smaller).multipliers}});
  print_with_type(all, type_text(input, smaller, drop), options.json);
}

}  // namespace

void add_tree_rank(CLI::App& app) {
  auto const options = std::make_shared<rank_options>();
  CLI::App& command = *app.add_subcommand(
      "rank", "Rank features and branches by entropy and correlation, and print a smaller type");
  options->add_to(command);
  command
      .add_option("--out", options->out, "A folder for plots of bonds, entropy and correlations")
      ->type_name("DIR");
  command
      .add_option("--features", options->ranking.features,
                  "Keep this many; by default as few as --tolerance allows")
      ->type_name("N")
      ->check(CLI::Range(2U, analysis::max_ranked_features));
  command
      .add_option("--tolerance", options->ranking.tolerance,
                  "The accuracy that dropping may cost before retraining")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  command
      .add_option("--correlation", options->ranking.repeating_correlation,
                  "From this magnitude on, a feature repeats another and ranks last")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  command
      .add_option("--dropped-weight", options->bonds.most_dropped,
                  "The weight that the smaller bonds may leave out")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  command.add_flag("--plain", options->plain,
                   "Measure the state as it is, and not weighted by the training rows");
  command.callback([options] { run_tree_rank(*options); });
}

}  // namespace hardwire::tools
