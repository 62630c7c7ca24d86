#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::io {

/// What became of a column that is not the label or a target. Those from `listed` on are not used.
enum class column_fate : std::uint8_t {
  numbers,
  categories,
  empty,          ///< Used, so that a type's count of features holds, but always as missing.
  parts_classes,  ///< Used, though it alone parts the classes of a small file.
  listed,
  unlisted,
  weights,
  text,
  free_text,
  row_number,
  gives_answer,
  too_fine,
  other_class,
  other_label,
  follows_class,
};

constexpr bool is_used(column_fate fate) { return fate < column_fate::listed; }

constexpr std::string_view name_of(column_fate fate) {
  constexpr std::string_view names[] = {
      "numbers",      "categories", "empty",       "parts_classes", "listed",
      "unlisted",     "weights",    "text",        "free_text",     "row_number",
      "gives_answer", "too_fine",   "other_class", "other_label",   "follows_class"};
  return names[static_cast<std::size_t>(fate)];
}

constexpr std::string_view explanation_of(column_fate fate) {
  switch (fate) {
    case column_fate::numbers:
      return "numbers";
    case column_fate::categories:
      return "text, read as categories";
    case column_fate::empty:
      return "empty in every row";
    case column_fate::parts_classes:
      return "alone parts the classes, which may be a leak";
    case column_fate::listed:
      return "listed in --drop";
    case column_fate::unlisted:
      return "not listed in --features";
    case column_fate::other_class:
      return "one-hot together with the label";
    case column_fate::weights:
      return "the rows' weights";
    case column_fate::text:
      return "text";
    case column_fate::free_text:
      return "free text, which few rows share";
    case column_fate::row_number:
      return "only a row number";
    case column_fate::gives_answer:
      return "alone gives the label away";
    case column_fate::other_label:
      return "named like a label";
    case column_fate::follows_class:
      return "follows from the class, so it gives part of the label away";
    case column_fate::too_fine:
      break;
  }
  return "varies too little for a float's 7 digits, unless you subtract an offset";
}

struct column_report {
  std::size_t position = 0;  ///< In the file, from 1.
  std::string name;          ///< Empty where the file has no header.
  column_fate fate = column_fate::numbers;
};

/// What reading one file passed over.
struct reading_report {
  std::size_t culled = 0;
  std::string first_culled;           ///< The error that the first culled row would have been.
  std::size_t unseen_categories = 0;  ///< Cells of later rows that were read as missing for that.
};

/// All that preparation did, for a program to tell its user.
struct preparation_report {
  std::vector<column_report> columns;  ///< Empty for idx files.
  reading_report training_file;
  reading_report test_file;
  std::size_t duplicates = 0;
  /// Training rows that differ from a held-out row only in columns that the model does not read.
  std::size_t repeats_of_test = 0;
  std::size_t test_rows_cut = 0;  ///< To reach the test ratio.
  /// Where the label was taken by its place alone, words to add to a refusal of the data.
  std::string label_guess{};
};

}  // namespace hardwire::io
