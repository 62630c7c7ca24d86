#include "commands.hpp"

#include <hardwire/io/import_arrays.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/verilog.hpp>
#include <hardwire/train/tree_quantise.hpp>

#include <filesystem>
#include <memory>
#include <optional>

namespace hardwire::tools {
namespace {

struct import_options {
  std::string path;
  std::string out;
  io::verilog_params verilog;
  bool as_json = false;
};

/// Each kind of source gives a model, and adds its own figures to `report`.
saved_model import_from_verilog(import_options const& options, figures& report) {
  io::imported_verilog made = io::import_verilog(options.path, options.verilog);
  report["top"] = made.model.name;
  report["source_register_stages"] = made.register_stages;
  report["dont_cares"] = made.dont_cares;
  if (made.dont_cares > 0)
    fmt::print(stderr, "{} table entries hold an x; each x became 0\n", made.dont_cares);
  return std::move(made.model);
}

using row_major = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A node with more outputs than its inputs have pairs hands its tensor to its parent.
train::tree_state state_of(io::arrays::float_tree const& source) {
  train::tree_state state{source.leaves, source.dimension, source.code_bits, source.nodes, {}};
  state.tensors.reserve(state.nodes.size());
  for (std::size_t n = 0; n < state.nodes.size(); ++n)
    state.tensors.emplace_back(row_major::Map(
        source.tensors[n].data(), state.nodes[n].shape.terms(), state.nodes[n].shape.outputs));
  for (std::size_t n = 0; n < state.root(); ++n) {
    Eigen::MatrixXd const tensor = state.tensors[n].transpose();
    if (tensor.rows() <= tensor.cols()) continue;
    std::size_t const parent = state.parent(n);
    train::tree_leg const leg = leg_towards(state, parent, n);
    fold(state, parent, leg, unfold(state, parent, leg) * tensor);
    fold(state, n, train::tree_leg::output,
         Eigen::MatrixXd::Identity(tensor.cols(), tensor.cols()));
  }
  return state;
}

/// Rounds a tree with any feature map. As in `quantise_tree`, each bond is turned to its principal
/// axes and scaled to fill its words, which the parent undoes. The rows here may be few, so no
/// outlier is cut and nothing is fitted to them.
class tree_rounder {
 public:
  explicit tree_rounder(io::arrays::float_tree const& source)
      : source_(source), state_(state_of(source)), type_(train::topology_of(state_)) {}

  io::imported_arrays round() && {
    auto const nodes = type_.nodes();
    tree_node const& root = nodes[state_.root()];
    owned_weights w;
    w.parameters.resize(root.first_parameter + root.parameter_count());
    for (std::size_t leaf = 0; leaf < source_.leaves; ++leaf) add_leaf(leaf);
    for (std::size_t n = 0; n < nodes.count; ++n) {
      Eigen::MatrixXd const weights = scaled_node(n);
      if (!weights.allFinite()) throw error("the tree's values overflow a double; normalise it");
      train::detail::write_node(train::detail::round_node(weights, highest), state_.nodes[n].shape,
                                nodes[n], w.parameters);
    }

    io::imported_arrays made{{.encoder = source_.encoder}, unit_};
    owned_circuit& core = made.model.core;
    auto scores = detail::add_tree(core, type_, w.view());
    for (std::uint32_t i = 0; i < source_.leaves * source_.dimension; ++i)
      pack_table(&maps_[std::size_t{i} << source_.code_bits], source_.code_bits,
                 type_.tree.shape.bits, core.table(source_.leaves + i));
    if (source_.is_signed)
      for (std::uint32_t& score : scores)
        score = core.view().operands_of(core.view().fields[score])[0];
    detail::add_decision(core, scores.span(), layer_count(core.view()));
    check_classes(core.view());
    return made;
  }

 private:
  static constexpr double highest = (1 << (tree{}.bits - 1)) - 1;
  static constexpr double one = 1 << tree{}.fraction_bits;
  /// Other rows may exceed the calibration rows by this factor.
  static constexpr double headroom = 2;

  std::size_t rows() const { return source_.calibration.size() / source_.leaves; }

  void add_leaf(std::size_t leaf) {
    Eigen::Index const codes = Eigen::Index{1} << source_.code_bits;
    Eigen::MatrixXd map =
        row_major::Map(source_.maps[leaf % source_.maps.size()].data(), codes, source_.dimension);
    double const largest = map.cwiseAbs().maxCoeff();
    leaf_steps_.push_back(largest > 0 ? largest / highest : 1);
    map /= leaf_steps_.back();
    for (double const value : std::span(map.data(), static_cast<std::size_t>(map.size())))
      maps_.push_back(static_cast<std::int32_t>(std::round(value)));
    // Few rows say little of the ranges, so random codes make up the number.
    constexpr std::size_t fewest_rows = 256;
    Eigen::MatrixXd& vector =
        vectors_.emplace_back(std::max(rows(), fewest_rows), std::size_t{source_.dimension});
    generator draw = generator{1}.fork(static_cast<std::uint32_t>(leaf));
    for (std::size_t r = 0; r < std::max(rows(), fewest_rows); ++r)
      vector.row(static_cast<Eigen::Index>(r)) =
          map.row(r < rows() ? source_.calibration[r * source_.leaves + leaf]
                             : static_cast<Eigen::Index>(draw.next() >> (64 - source_.code_bits)));
  }

  /// The weights that take a node's products to its outputs, both in the circuit's units.
  Eigen::MatrixXd scaled_node(std::size_t n) {
    tree_node const& node = state_.nodes[n];
    Eigen::MatrixXd const products = train::pair_products(std::exchange(vectors_[node.left], {}),
                                                          std::exchange(vectors_[node.right], {})) /
                                     (highest + 1);
    Eigen::MatrixXd weights = state_.tensors[n] * (highest + 1);
    for (std::uint32_t const input : {node.left, node.right})
      if (input < source_.leaves) weights *= leaf_steps_[input];
    Eigen::MatrixXd values = products * weights;
    // A greater gain would magnify the products' rounding, and cost other weights their digits.
    auto const step_of = [](Eigen::MatrixXd const& reached, Eigen::MatrixXd const& gains) {
      double const step = std::max(headroom * reached.cwiseAbs().maxCoeff() / highest,
                                   gains.cwiseAbs().maxCoeff() / 32);
      return step > 0 ? step : 1;
    };
    if (n == state_.root()) {
      unit_ =
          weights.cols() == 1 ? std::sqrt(2 * source_.square_cut) / one : step_of(values, weights);
      weights /= unit_;
      values /= unit_;
    } else {
      values /= step_of(values, weights);
      Eigen::MatrixXd axes = train::detail::principal_axes(values).directions;
      weights = weights * axes;
      values = products * weights;
      for (Eigen::Index i = 0; i < axes.cols(); ++i) {
        double const step = step_of(values.col(i), weights.col(i));
        weights.col(i) /= step;
        values.col(i) /= step;
        axes.col(i) *= weights.col(i).isZero(0) ? 0 : step;
      }
      std::size_t const parent = state_.parent(n);
      train::tree_leg const leg = leg_towards(state_, parent, n);
      fold(state_, parent, leg, unfold(state_, parent, leg) * axes);
    }
    vectors_.push_back(std::move(values));
    return weights;
  }

  void check_classes(circuit const& c) const {
    Eigen::MatrixXd exact = vectors_.back();
    if (!source_.is_signed) exact = exact.cwiseAbs();
    std::size_t changed = 0;
    for (std::size_t r = 0; r < rows(); ++r) {
      auto const row = static_cast<Eigen::Index>(r);
      std::uint32_t const given = reference::predict(c, &source_.calibration[r * source_.leaves]);
      bool const is_right = exact.cols() == 1
                                ? (exact(row, 0) > one / std::numbers::sqrt2) == (given == 1)
                                : exact(row, given) == exact.row(row).maxCoeff();
      if (!is_right) ++changed;
    }
    if (static_cast<double>(changed) >
        std::ceil(io::arrays::rounding_tolerance * static_cast<double>(rows())))
      throw error(fmt::format(
          "16-bit words change the class of {} of {} calibration rows, since the tree's values "
          "differ too much in size from row to row; train it on narrower ranges or fewer features",
          changed, rows()));
  }

  io::arrays::float_tree const& source_;
  train::tree_state state_;
  topology type_;
  std::vector<std::int32_t> maps_;  ///< For each leaf and component, its value at every code.
  std::vector<double> leaf_steps_;
  std::vector<Eigen::MatrixXd> vectors_;  ///< Rows by components, in the circuit's units.
  double unit_ = 1;
};

saved_model import_from_arrays(std::filesystem::path const& file, import_options const& options,
                               figures& report) {
  io::imported_arrays made = io::import_arrays(
      file, [](io::arrays::float_tree const& source) { return tree_rounder(source).round(); });
  if (auto const& names = options.verilog.class_names; !names.empty()) {
    std::size_t const classes = class_count(made.model.core.view());
    if (names.size() != classes || std::set(names.begin(), names.end()).size() != classes)
      throw error(fmt::format("--class-names must give {} different names", classes));
    made.model.class_names = names;
  }
  report["family"] = made.model.name;
  report["checked_rows"] = made.checked_rows;
  report["check_mismatches"] = made.check_mismatches;
  if (made.score_unit) report["score_unit"] = *made.score_unit;
  return std::move(made.model);
}

bool holds_verilog(std::filesystem::path const& folder) {
  namespace fs = std::filesystem;
  for (fs::recursive_directory_iterator entry(folder,
                                              fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    if (entry.depth() == 3) entry.disable_recursion_pending();
    if (io::detail::is_one_of(entry->path().extension().string(), {".v", ".sv"})) return true;
  }
  return false;
}

/// Nothing where the path is for the Verilog reader.
std::optional<std::filesystem::path> arrays_at(std::filesystem::path const& path) {
  if (std::filesystem::is_directory(path)) {
    // Beside Verilog, a model.npz is more likely the result of an earlier import.
    if (!std::filesystem::exists(path / "model.npz") || holds_verilog(path)) return std::nullopt;
    return path / "model.npz";
  }
  std::string const ending = path.extension().string();
  if (io::detail::is_one_of(ending,
                            {".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib", ".lzma"}))
    throw error(path.string() +
                ": pickles can run code, so they are never read. Load it in Python and save its "
                "arrays with numpy.savez, as docs/importing_arrays.md shows");
  if (io::detail::folded(ending) != ".npz") return std::nullopt;
  return path;
}

void run_import(import_options const& options, CLI::App const& command) {
  auto const arrays = arrays_at(options.path);
  if (std::error_code code;
      std::filesystem::equivalent(arrays.value_or(options.path), options.out, code))
    throw error(options.out + ": that is what is being imported; give --out another file");
  for (char const* const name :
       {"--top", "--input-bits", "--classes", "--score-bits", "--signed", "--threshold"})
    if (arrays && command.count(name) > 0)
      throw CLI::ValidationError(name, "it is for Verilog; arrays say this themselves");
  figures report;
  saved_model const model =
      arrays ? import_from_arrays(*arrays, options, report) : import_from_verilog(options, report);
  io::save(model, options.out);

  circuit const c = model.core.view();
  report["inputs"] = c.inputs;
  report["input_bits"] = c.fields[0].bits;
  report["in_bits"] = in_bits(c);
  report["out_bits"] = out_bits(c);
  report["layers"] = layer_count(c);
  report["classes"] = class_count(c);
  print_figures(report, options.as_json);
  if (c.decision == no_field)
    fmt::print(stderr, "The model decides no class; --classes or --threshold would give it one\n");
}

}  // namespace

void add_import(CLI::App& app) {
  auto const options = std::make_shared<import_options>();
  io::verilog_params& params = options->verilog;
  CLI::App& command =
      *app.add_subcommand("import",
                          "Make a model from the Verilog of LogicNets, PolyLUT or NeuraLUT, or "
                          "from the arrays of BTHOWeN, ULEEN, DWN or a tensor network");
  command
      .add_option("PATH", options->path,
                  "A folder of Verilog, the top module's file, or an .npz of arrays")
      ->required();
  // The ending keeps a slip from replacing one of the sources.
  command.add_option("--out", options->out, "The model to write")
      ->type_name("MODEL.npz")
      ->required()
      ->check([](std::string const& file) {
        return boost::iends_with(file, ".npz") ? "" : "end the model's name with .npz";
      });
  command
      .add_option("--top", params.top, "The top module; by default, the one nothing instantiates")
      ->type_name("MODULE");
  command
      .add_option("--input-bits", params.input_bits,
                  "Bits a feature; by default, as the wiring shows")
      ->check(CLI::Range(1U, max_input_bits));
  command
      .add_option("--classes", params.classes,
                  "The output is this many scores, and the largest wins")
      ->check(CLI::Range(1U, max_classes));
  command.add_option("--score-bits", params.score_bits, "The same, by the width of a score")
      ->check(CLI::Range(1U, io::verilog::max_score_bits));
  command.add_flag("--signed", params.signed_scores,
                   "Scores are two's complement, not the offset binary that these tools write");
  auto* const threshold = command.add_option(
      "--threshold", params.threshold, "The class is 1 where the score is at least this, else 0");
  command.add_option("--score", params.score, "Which score, from 0, meets the threshold")
      ->needs(threshold);
  command
      .add_option("--class-names", params.class_names, "Names from class 0 up, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_json_flag(command, options->as_json);
  command.callback([options, &command] { run_import(*options, command); });
}

}  // namespace hardwire::tools
