#pragma once

#include "tree_input.hpp"

#include <hardwire/io/export_header.hpp>
#include <hardwire/train/tree_truncation.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A smaller tree as C++, to paste into a model's header.
namespace hardwire::tools {

/// The file's columns that are the model's features; none for idx files.
inline std::vector<io::column_report> feature_columns(tree_input const& input) {
  std::vector<io::column_report> columns = input.report.columns;
  std::erase_if(columns, [](auto const& column) { return !io::is_used(column.fate); });
  return columns;
}

/// A column by its name, or by its position where a list could not be sure to name it.
inline std::string list_item(io::column_report const& column, io::preparation_report const& all) {
  auto const namesakes = std::ranges::count_if(all.columns, [&](io::column_report const& other) {
    return io::detail::folded(other.name) == io::detail::folded(column.name);
  });
  bool const is_plain = !column.name.empty() && column.name != "none" &&
                        column.name.find_first_of(",\"") == std::string::npos;
  return is_plain && namesakes == 1 ? column.name : std::to_string(column.position);
}

/// The model's own `drop`, and these features.
inline std::string drop_list(tree_input const& input, std::span<std::uint32_t const> dropped) {
  std::vector<std::string> items;
  items.reserve(dropped.size() + 1);
  if (std::string const own = input.record.at("split").at("drop"); !own.empty() && own != "none")
    items.push_back(own);
  auto const columns = feature_columns(input);
  for (std::uint32_t const i : dropped) items.push_back(list_item(columns.at(i), input.report));
  return fmt::format("{}", fmt::join(items, ","));
}

/// The recorded preparation, so that the smaller model holds out the same test rows.
inline std::string preparation_text(tree_input const& input, std::string const& drop) {
  nlohmann::json split = input.record.at("split");
  split["drop"] = drop;
  std::vector<std::string> members;
  auto const add_text = [&](char const* key) {
    if (std::string const text = split.at(key); !text.empty())
      members.push_back(fmt::format(".{} = {}", key, io::detail::string_literal(text)));
  };
  for (char const* key : {"label", "features", "drop", "keep", "weights"})
    if (split.contains(key)) add_text(key);
  if (split.at("text") == "drop") members.emplace_back(".text = hardwire::text_columns::drop");
  if (split.at("cull") == true) members.emplace_back(".cull = true");
  if (split.at("deduplicate") == true) members.emplace_back(".deduplicate = true");
  if (input.balance != balance::none)
    members.push_back(fmt::format(".balance = hardwire::balance::{}", name_of(input.balance)));
  if (float const share = split.at("test_share"); share > 0)
    members.push_back(fmt::format(".test_share = {}F", share));
  add_text("test_ratio");
  if (std::uint64_t const seed = split.at("split_seed"); seed != 1)
    members.push_back(fmt::format(".split_seed = {}U", seed));
  return fmt::format("{}", fmt::join(members, ",\n      "));
}

/// The members of the recorded recipe that a tree reads.
inline std::string recipe_text(tree_input const& input) {
  nlohmann::json const& recipe = input.record.at("recipe");
  auto const number = [&](char const* key) {
    return fmt::format(".{} = {:#}F", key, recipe.at(key).get<float>());
  };
  return fmt::format(".epochs = {}, {}, {},\n      .angles = hardwire::spacing::{}, {}",
                     recipe.at("epochs").get<std::uint32_t>(), number("weight_decay"),
                     number("validation"), recipe.at("angles").get<std::string>(), number("arc"));
}

inline std::string type_text(tree_input const& input, topology const& t, std::string const& drop) {
  tree const& shape = t.tree.shape;
  auto const bonds = train::bonds_of(train::tree_state_of(t));
  return fmt::format(
      "struct {}_small : hardwire::classifier<\n"
      "    hardwire::feature_map<{}, {}, {}>,\n"
      "    hardwire::tensor_network<hardwire::tree{{\n"
      "        .bonds = {{{}}}, .outputs = {}, .bits = {}, .fraction_bits = {}}}>> {{\n"
      "  static constexpr hardwire::recipe recipe{{\n      {}}};\n"
      "  static constexpr hardwire::preparation preparation{{\n      {}}};\n"
      "}};\n",
      io::header_prefix(input.model.name), t.features, t.tree.dimension, t.feature_bits,
      fmt::join(bonds, ", "), shape.outputs, shape.bits, shape.fraction_bits, recipe_text(input),
      preparation_text(input, drop));
}

/// Prints the figures and then the type, which JSON has as one more of them.
inline void print_with_type(figures all, std::string const& type, bool as_json) {
  if (as_json) all["type"] = type;
  print_figures(all, as_json);
  if (!as_json) fmt::print("\n{}", type);
}

}  // namespace hardwire::tools
