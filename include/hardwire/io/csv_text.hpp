#pragma once

#include <hardwire/data/dataset.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/encodings.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Words in feature columns: categories, free text, or strays among numbers.
namespace hardwire::io::detail {

inline constexpr float missing_cell = std::numeric_limits<float>::quiet_NaN();
inline constexpr std::size_t max_categories = 65536;
inline constexpr std::size_t max_category_bytes = 256;

/// A number that stands in a text column is known by its value, however it is written.
inline std::string category_of_number(float value) { return fmt::format("{}", value + 0.0F); }

/// Whether a word is a number with a currency, a percent sign or marks between its thousands. A
/// column of those must be corrected, for as categories they would lose their order.
inline bool is_dressed_number(std::string_view word) {
  if (is_one_of(word, {"inf", "-inf", "+inf", "infinity", "-infinity"})) return true;
  if (std::ranges::count(word, '.') == 3 && word.find(',') == word.npos) return false;  // IPv4.
  std::string bare(word);
  for (std::string_view const sign : {"€", "£", "¥", "−", "’", "\u00a0", "\u202f"})
    for (std::size_t at = bare.find(sign); at != bare.npos; at = bare.find(sign, at))
      bare.erase(at, sign.size());
  std::erase_if(
      bare, [](char c) { return std::string_view("$%(),.' _").find(c) != std::string_view::npos; });
  return parse_number(bare).has_value();
}

enum class column_kind : std::uint8_t { numbers, categories, free_text, too_much_text };

/// The cells of one column that are not numbers, gathered until the whole file tells what they are.
class column_words {
 public:
  /// `complaint` is the error for the first of them, should the column be one of numbers.
  column_words(std::size_t line, std::string complaint)
      : line_(line), complaint_(std::move(complaint)) {}

  /// Adds a word only if it has come before, which spares trying to read it as a number.
  bool add_again(std::size_t row, std::string_view word) {
    auto const known = ids_.find(word);
    if (known == ids_.end()) return false;
    cells_.push_back({static_cast<std::uint32_t>(row), known->second});
    if (is_dressed_[known->second]) ++dressed_;
    return true;
  }

  void add(std::size_t row, std::string_view word) {
    auto known = ids_.find(word);
    bool const fits =
        known != ids_.end() || (ids_.size() < max_categories && word.size() <= max_category_bytes);
    if (fits && known == ids_.end()) {
      known = ids_.emplace(word, static_cast<std::uint32_t>(ids_.size())).first;
      is_dressed_.push_back(is_dressed_number(word));
    }
    overflows_ = overflows_ || !fits;
    cells_.push_back({static_cast<std::uint32_t>(row), fits ? known->second : 0});
    if (fits ? is_dressed_[known->second] : is_dressed_number(word.substr(0, 64))) ++dressed_;
  }

  /// Text must be most of a column, or a tenth of it and varied, as in ticket codes. A word or two
  /// that stand for "unknown" among many different numbers do not make it text.
  column_kind kind(dataset const& data, std::size_t feature) const {
    std::set<float> numbers;
    std::size_t filled = cells_.size();
    for (std::size_t i = feature; i < data.values.size(); i += data.columns) {
      if (std::isnan(data.values[i])) continue;
      ++filled;
      if (numbers.size() <= max_categories) numbers.insert(data.values[i]);
    }
    std::size_t const words = cells_.size() - dressed_;
    auto const kinds = static_cast<std::size_t>(std::ranges::count(is_dressed_, false));
    bool const is_text =
        2 * words > filled ? kinds > 3 || numbers.size() <= 10 : 10 * words > filled && kinds >= 20;
    if (!is_text) return column_kind::numbers;
    std::size_t const distinct = ids_.size() + numbers.size();
    if (overflows_ || distinct > max_categories) return column_kind::too_much_text;
    return distinct > 20 && 2 * distinct > filled ? column_kind::free_text
                                                  : column_kind::categories;
  }

  /// Makes the column one of categories, in sorted order. Letter case tells only single letters
  /// apart.
  void number_categories(dataset& data, std::size_t feature) const {
    auto const key_of = [](std::string const& word) {
      return word.size() > 1 ? folded(word) : word;
    };
    std::map<std::string, std::pair<std::string, float>> by_key;
    for (auto const& entry : std::map(ids_.begin(), ids_.end()))
      by_key.try_emplace(key_of(entry.first), entry.first, 0);
    for (std::size_t i = feature; i < data.values.size(); i += data.columns) {
      if (std::isnan(data.values[i])) continue;
      std::string const name = category_of_number(data.values[i]);
      by_key.try_emplace(name, name, 0);
    }
    std::vector<std::string>& names = data.categories[feature];
    for (auto& entry : by_key) {
      entry.second.second = static_cast<float>(names.size());
      names.push_back(entry.second.first);
    }
    for (std::size_t i = feature; i < data.values.size(); i += data.columns)
      if (!std::isnan(data.values[i]))
        data.values[i] = by_key[category_of_number(data.values[i])].second;
    std::vector<float> numbers(ids_.size());
    for (auto const& [word, id] : ids_) numbers[id] = by_key[key_of(word)].second;
    for (auto const [row, id] : cells_) data.values[row * data.columns + feature] = numbers[id];
  }

  void mark_rows(std::vector<bool>& has_word) const {
    for (cell const& c : cells_) has_word[c.row] = true;
  }
  std::size_t first_line() const { return line_; }
  std::string const& complaint() const { return complaint_; }

 private:
  struct cell {
    std::uint32_t row = 0;
    std::uint32_t id = 0;
  };

  std::size_t line_;
  std::string complaint_;
  word_map<std::uint32_t> ids_;
  std::vector<bool> is_dressed_;
  std::vector<cell> cells_;
  std::size_t dressed_ = 0;
  bool overflows_ = false;
};

/// Finds the cells of later rows among one column's categories.
class category_finder {
 public:
  explicit category_finder(std::vector<std::string> const& names) {
    for (std::size_t c = 0; c < names.size(); ++c) {
      exact_.emplace(names[c], static_cast<float>(c));
      for (std::string const& name : spellings_of(names[c]))
        loose_.emplace(folded(name), static_cast<float>(c));
    }
  }

  std::optional<float> operator()(std::string_view cell) const {
    if (auto const same = exact_.find(cell); same != exact_.end()) return same->second;
    auto const number = parse_feature(cell);
    auto const alike =
        loose_.find(number ? category_of_number(static_cast<float>(*number)) : folded(cell));
    return alike == loose_.end() ? std::nullopt : std::optional(alike->second);
  }

 private:
  word_map<float> exact_;
  std::map<std::string, float> loose_;
};

}  // namespace hardwire::io::detail
