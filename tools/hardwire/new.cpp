#include "commands.hpp"
#include "driver/data_options_report.hpp"
#include "new_families.hpp"
#include "new_project.hpp"

#include <hardwire/circuit/write_file.hpp>
#include <hardwire/data/duplicates.hpp>
#include <hardwire/io/read_dataset.hpp>

#include <boost/dll/runtime_symbol_info.hpp>

#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <unordered_set>

namespace hardwire::tools {
namespace {

struct new_options {
  std::filesystem::path folder;
  std::filesystem::path data;
  std::string label;
  std::string family = starter::families[0].name;
  std::optional<std::uint64_t> luts;
};

void check_new_paths(new_options const& options) {
  namespace fs = std::filesystem;
  std::string const folder = options.folder.string();
  if (fs::exists(fs::symlink_status(options.folder)) &&
      !(fs::is_directory(options.folder) && fs::is_empty(options.folder)))
    throw error(folder + " is not an empty folder; name a new one");
  if (fs::absolute(options.folder).string().find_first_of(";\"\\\n") != folder.npos)
    throw error(printable(folder) + ": CMake cannot build under a path with ; \" or \\ in it");
  if (fs::is_other(options.data))
    throw error(options.data.string() + ": every build reads the data, so give a file, not a pipe");
}

starter::table_facts table_facts_of(io::training_data const& data, std::string const& path) {
  dataset const& rows = data.train;
  std::size_t const classes = rows.class_names.size();
  if (classes < 2)
    throw error(path + ": every row has the same class; name the class column with --label");
  if (classes > 20 && classes * 4 > rows.rows())
    throw error(fmt::format(
        "{}: the label has {} values in {} rows, so it is no class; name the class column with "
        "--label, or write a regressor to predict a number",
        path, classes, rows.rows()));
  auto const side = static_cast<std::uint32_t>(std::lround(std::sqrt(rows.columns)));
  bool const is_image = data.report.columns.empty() && std::size_t{side} * side == rows.columns;
  return {static_cast<std::uint32_t>(rows.columns), static_cast<std::uint32_t>(classes),
          rows.rows(), is_image ? side : 0};
}

/// Where like rows differ in class, how often each occurs is what there is to learn.
bool has_needless_repeats(dataset const& data) {
  auto const hashes = row_hashes(data);
  std::size_t const distinct = std::unordered_set(hashes.begin(), hashes.end()).size();
  return distinct >= 1000 && 10 * distinct <= 9 * data.rows() &&
         100 * without_duplicates(data).size() <= 101 * distinct;
}

/// A small set gets no test share, so the trainer cross-validates it.
preparation starter_preparation(io::training_data const& data, new_options const& options) {
  preparation how{.label = options.label, .deduplicate = has_needless_repeats(data.train)};
  if (data.test || data.train.rows() < 500) return how;
  how.test_share = 0.2F;
  try {
    io::read_prepared(options.data, how);
  } catch (error const&) {
    how.test_share = 0;  // The rows are too much alike to be parted.
  }
  return how;
}

/// The build tree that holds this program, else the prefix that it is installed under.
std::filesystem::path package_prefix() {
  return boost::dll::program_location().parent_path().parent_path().string();
}

void write_project(std::filesystem::path const& folder,
                   std::map<std::string, std::string> const& files) {
  try {
    for (auto const& [name, text] : files) write_file(folder / name, text);
  } catch (error const&) {
    std::error_code absent;
    for (auto const& file : files) std::filesystem::remove(folder / file.first, absent);
    throw;
  }
}

void run_new(new_options const& options) {
  check_new_paths(options);
  auto const data = io::read_training_data(options.data, {.label = options.label});
  auto const facts = table_facts_of(data, options.data.string());
  auto const& family =
      *std::ranges::find(starter::families, options.family, &starter::family::name);
  auto const type = family.choose(facts, options.luts.value_or(family.usual_luts));
  if (type.luts > options.luts.value_or(type.luts))
    throw error(fmt::format(
        "the smallest {} for {} features and {} classes may take {} LUTs; raise --luts, or choose "
        "another --family",
        family.name, facts.features, facts.classes, type.luts));

  write_project(
      options.folder,
      {{"CMakeLists.txt", starter::cmake_lists(package_prefix())},
       {"steps.cmake", starter::cmake_steps(std::filesystem::absolute(options.data))},
       {"model.hpp", starter::model_header(type, data, starter_preparation(data, options))},
       {"README.md", std::string(starter::readme)}});
  print_report(data.report);
  fmt::print(
      "wrote {}: {}, at most {} LUTs, for {} features and {} classes{}\n"
      "in that folder, this trains it and leaves model.npz and a verified core in rtl/:\n"
      "  cmake -S . -B build && cmake --build build\n",
      printable(options.folder.string()), family.name, type.luts, facts.features, facts.classes,
      data.train.label_name.empty() ? "" : " of \"" + printable(data.train.label_name) + '"');
}

}  // namespace

void add_new(CLI::App& app) {
  auto const options = std::make_shared<new_options>();
  CLI::App& command = *app.add_subcommand(
      "new", "Write a CMake project whose build trains a classifier and verifies its core");
  command.add_option("DIR", options->folder, "A new or empty folder")->type_name("")->required();
  command.add_option("--data", options->data, "A table, or a folder of idx files")
      ->type_name("PATH")
      ->required();
  command.add_option("--label", options->label, "The column that holds the class")
      ->type_name("COLUMN");
  std::vector<std::string> names;
  names.reserve(starter::families.size());
  for (starter::family const& family : starter::families) names.emplace_back(family.name);
  command.add_option("--family", options->family, "The kind of network; ttn is a tensor network")
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--luts", options->luts, "The most LUTs that the core may take")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  command.callback([options] { run_new(*options); });
}

}  // namespace hardwire::tools
