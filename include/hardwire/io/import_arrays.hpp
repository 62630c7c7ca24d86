#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/io/import_dwn.hpp>
#include <hardwire/io/import_file.hpp>
#include <hardwire/io/import_source.hpp>
#include <hardwire/io/import_tree.hpp>
#include <hardwire/io/import_weightless.hpp>
#include <hardwire/io/model_check.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

// Reads other tools' networks from numpy arrays: docs/importing.md.
namespace hardwire::io {

struct imported_arrays {
  saved_model model;  ///< Named after its family.
  /// Set where the circuit only approximates its source: the source's value of a score of 1.
  std::optional<double> score_unit;
  std::size_t checked_rows = 0;
  std::size_t check_mismatches = 0;  ///< Classes; only rounding to fixed point may leave any.
};

/// Brings a tree to fixed point, which takes the linear algebra of `train/`.
using tree_rounding = std::function<imported_arrays(arrays::float_tree const&)>;

namespace arrays {

/// The share of classes, and of the scores' size, that rounding to fixed point may change.
inline constexpr double rounding_tolerance = 0.05;

inline std::vector<std::string> different_names(source_array const& given, std::size_t count) {
  std::vector<std::string> names = given.texts(count);
  for (std::set<std::string> seen; std::string & name : names) {
    name = std::string(detail::trimmed(name));
    if (name.empty() || std::ranges::any_of(name, detail::is_control) || !seen.insert(name).second)
      throw given.fault(fmt::format("the name {} is empty, repeated or holds a control character",
                                    detail::in_quotes(name)));
  }
  return names;
}

inline void read_names(source& from, saved_model& model) {
  if (auto const names = from.find("class_names"))
    model.class_names = different_names(*names, class_count(model.core.view()));
  if (auto const names = from.find("column_names"))
    model.column_names = different_names(*names, model.encoder.columns);
  if (auto const name = from.find("label_name")) {
    model.label_name = different_names(*name, 1)[0];
    if (std::ranges::count(model.column_names, model.label_name) > 0)
      throw name->fault("it is among the column_names, which are the features' alone");
  }
}

/// The rows that a file carries with its source's answers.
class answer_check {
 public:
  explicit answer_check(source& from)
      : scores_(from.find("check_scores")),
        classes_(from.find("check_classes")),
        rows_(scores_ || classes_ ? from.get("check_rows", "the expected answers need their rows")
                                  : from.find("check_rows")) {}

  void run(imported_arrays& made) const {
    if (!rows_) return;
    if (!scores_ && !classes_) throw rows_->fault("add check_scores or check_classes for it");
    std::size_t const columns = made.model.encoder.columns;
    std::size_t const count = rows_->shape().size() < 2 ? 0 : rows_->shape()[0];
    rows_->need_shape(count > 0 && rows_->size() == count * columns,
                      fmt::format("(rows, {})", columns));
    circuit const c = made.model.core.view();
    std::size_t const classes = class_count(c);
    // A tree's single output stands second, after the constant that it is set against.
    bool const is_single = c.stages.end() != std::ranges::find(c.stages, "cut", &stage::label);
    std::size_t const width = is_single ? 1 : classes;
    if (scores_ && !(is_single && scores_->shape() == std::vector{count}))
      scores_->need_sizes({count, width}, "rows and outputs");
    if (classes_) classes_->need_sizes({count}, "one a row");

    std::vector<std::int32_t> outputs(c.outputs.size());
    double squared_error = 0;
    double squared_size = 0;
    for (std::size_t r = 0; r < count; ++r) {
      reference::evaluate(c, encode_row(made.model.encoder, *rows_, r), outputs);
      for (std::size_t i = 0; scores_ && i < width; ++i) {
        std::size_t const output = classes - width + i;
        double expected = scores_->finite(r * width + i);
        if (!made.score_unit && expected != outputs[output])
          throw scores_->fault(fmt::format("row {}, class {} is {}, but the arrays give {}; {}", r,
                                           i, expected, outputs[output], advice));
        if (!c.fields[c.outputs[output]].is_signed) expected = std::abs(expected);
        double actual = outputs[output] * made.score_unit.value_or(1);
        // A single output saturates far above its cut.
        if (is_single && outputs[output] == c.fields[c.outputs[output]].highest())
          actual = std::max(actual, expected);
        squared_error += (actual - expected) * (actual - expected);
        squared_size += expected * expected;
      }
      if (!classes_ || classes_->whole(r, 0, classes - 1) == outputs.back()) continue;
      if (!made.score_unit)
        throw classes_->fault(fmt::format("row {} is {}, but the arrays give {}; {}", r,
                                          (*classes_)[r], outputs.back(), advice));
      ++made.check_mismatches;
    }
    if (scores_ && squared_error > rounding_tolerance * rounding_tolerance * squared_size)
      throw scores_->fault(fmt::format("the circuit's scores are off by {:.1f}%; {}{}",
                                       100 * std::sqrt(squared_error / squared_size), advice,
                                       rounding_advice));
    if (classes_ && static_cast<double>(made.check_mismatches) >
                        std::ceil(rounding_tolerance * static_cast<double>(count)))
      throw classes_->fault(fmt::format("the circuit gives another class on {} of {} rows; {}{}",
                                        made.check_mismatches, count, advice, rounding_advice));
    made.checked_rows = count;
  }

 private:
  static constexpr char const* advice =
      "check the stated conventions, and that check_rows holds raw values";
  static constexpr char const* rounding_advice =
      ". If those are right, raise input_bits, or give calibration_rows that reach as far as these";

  std::optional<source_array> scores_;
  std::optional<source_array> classes_;
  std::optional<source_array> rows_;
};

inline imported_arrays read_family(source& from, tree_rounding const& round_tree) {
  auto const named = [](char const* family, imported_arrays made) {
    made.model.name = family;
    made.model.training = fmt::format(R"({{"imported":"{}"}})", family);
    return made;
  };
  if (from.has_any("node_")) {
    if (!round_tree) throw error("it is a tensor network; read it with `hardwire import`");
    return named("tree", round_tree(read_tree(from)));
  }
  if (from.has_any("wiring_")) return named("dwn", {dwn_reader(from).read()});
  if (from.has_any("hash_values_")) return named("uleen", {read_uleen(from)});
  if (from.has("hash_values") || from.has("input_order"))
    return named("bthowen", {read_bthowen(from)});
  throw error(
      "its arrays are of no known layout: BTHOWeN has \"hash_values\", ULEEN \"hash_values_0\", "
      "DWN "
      "\"wiring_0\" and a tensor network \"node_0_0\". " +
      from.listing());
}

}  // namespace arrays

/// From an `.npz` file in one of the layouts. Check rows in it must give their expected answers.
inline imported_arrays import_arrays(std::filesystem::path const& path,
                                     tree_rounding const& round_tree = {}) {
  arrays::source from(arrays::read_arrays(path));
  imported_arrays made;
  try {
    made = arrays::read_family(from, round_tree);
    arrays::read_names(from, made.model);
    arrays::answer_check const check(from);
    from.refuse_unread(made.model.name);
    check.run(made);
  } catch (error const& e) {
    throw error(fmt::format("{}: {}", path.string(), e.what()));
  }
  return made;
}

}  // namespace hardwire::io
