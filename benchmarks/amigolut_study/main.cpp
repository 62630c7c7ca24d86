// Reruns the study of the AmigoLUT paper (Weng et al., FPGA 2025). See docs/neurons.md.
#include "comparisons.hpp"

#include "driver/command_line.hpp"

#include <hardwire/io/positions.hpp>

#include <filesystem>
#include <regex>
#include <string>

namespace study {
namespace {

struct options {
  std::filesystem::path data;
  std::filesystem::path out;
  std::uint32_t epochs = 12;
  std::uint32_t threads = 0;
  std::string only;
  bool redraw = false;
};

// The paper's Tables 1 and 2, in the order of `methods`.
constexpr std::array<published_diversity, 3> mnist_in_paper{
    {{0.460, 0.302, 1.522}, {0.096, 0.078, 1.232}, {0.099, 0.082, 1.208}}};
constexpr std::array<published_diversity, 3> jets_in_paper{
    {{0.704, 0.620, 1.137}, {0.316, 0.374, 0.844}, {0.752, 0.693, 1.085}}};

experiment mnist_experiment(options const& given) {
  return {.name = "mnist",
          .title = "MNIST",
          .scoring = "On the test set, with one seed.",
          .subjects = mnist_subjects,
          .recipe = {.epochs = given.epochs, .input_noise = 0.02F},
          .data = hw::io::read_training_data(given.data / "mnist")};
}

experiment jets_experiment(options const& given) {
  return {.name = "jets",
          .title = "Jets",
          .scoring =
              "By three rounds of five-fold cross-validation on a sample of 1,000 jets, so the "
              "accuracies cannot be set beside the paper's.",
          .subjects = jet_subjects,
          .recipe = {.epochs = 8 * given.epochs, .weight_decay = 0.5F, .input_noise = 0.15F},
          .data = hw::io::read_training_data(given.data / "jsc/jsc_openml_1000.csv"),
          .counts_luts = true};
}

experiment hgcal_experiment(options const& given) {
  hw::dataset const all =
      hw::io::read_training_data(given.data / "hgcal/CALQ_output.csv", {.unlabelled = true}).train;
  hw::row_list const rows = hw::all_rows(all);
  auto const cut = rows.begin() + std::ssize(rows) / 5;
  hw::recipe how = hgcal_recipe;
  how.epochs = 4 * given.epochs;
  return {.name = "hgcal",
          .title = "HGCal",
          .scoring =
              "On the first fifth of the rows, with one seed, in the units of the cell positions. "
              "The sample is not the paper's. Lower is better.",
          .subjects = hgcal_subjects,
          .recipe = how,
          .data = {copy_rows(all, {cut, rows.end()}), copy_rows(all, {rows.begin(), cut})},
          .mover = hw::earth_mover(
              hw::io::read_positions(given.data / "hgcal/cell_positions.csv", all.column_names))};
}

void run(options const& given) {
  hw::plot::require_gnuplot();
  run_params const params{given.out / "runs", given.threads,
                          std::regex(given.redraw ? "^$" : given.only)};
  experiment const mnist = mnist_experiment(given);
  experiment const jets = jets_experiment(given);
  experiment const hgcal = hgcal_experiment(given);

  report out(given.out);
  out.add_text("# The AmigoLUT study");
  out.add_text("Ensembles average, with AmigoLUT's quantisers, unless a table says otherwise.");
  auto const compare = [&](experiment const& on) {
    out.add_text("## " + on.title);
    out.add_text(on.scoring);
    comparisons all(on, params, out);
    all.of_methods();
    all.of_schemes();
    all.of_members();
    return all;
  };
  compare(mnist).of_diversity(mnist_in_paper);
  compare(jets).of_diversity(jets_in_paper);
  compare(hgcal);
  fmt::print("{}\n", (given.out / "study.md").string());
}

}  // namespace
}  // namespace study

int main(int argc, char** argv) {
  study::options given;
  CLI::App app("Compare ensemble methods, quantiser schemes and members", "amigolut_study");
  app.add_option("--data", given.data, "Holds mnist/, jsc/ and hgcal/")
      ->type_name("DIR")
      ->required();
  app.add_option("--out", given.out, "For tables and plots; finished runs in it are not repeated")
      ->type_name("DIR")
      ->required();
  app.add_option("--epochs", given.epochs, "For MNIST; the smaller sets get a multiple")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  app.add_option("--threads", given.threads, "At most this many; it changes no result");
  auto* const only =
      app.add_option("--only", given.only, "Take only the steps that match, such as jets.*bagging")
          ->type_name("REGEX");
  app.add_flag("--redraw", given.redraw, "Write tables and plots from the finished runs alone")
      ->excludes(only);
  return hardwire::tools::run(app, argc, argv, [&] { study::run(given); });
}
