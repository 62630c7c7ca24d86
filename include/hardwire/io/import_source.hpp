#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>
#include <hardwire/io/npz.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// The arrays of a user's file: any numeric type will do, but only the right shapes and ranges.
namespace hardwire::io::arrays {

/// One array, whose messages name it.
class source_array {
 public:
  source_array(std::string name, named_array const& array)
      : name_(std::move(name)), array_(&array) {}

  std::vector<std::size_t> const& shape() const { return array_->shape; }
  std::size_t size() const {
    return std::visit([](auto const& values) { return values.size(); }, array_->values);
  }
  template <class T>
  bool holds() const {
    return std::holds_alternative<std::vector<T>>(array_->values);
  }

  error fault(std::string_view what) const {
    return error(fmt::format("array {}: {}", detail::in_quotes(name_), what));
  }

  void need_shape(bool is_right, std::string_view wanted) const {
    if (!is_right)
      throw fault(
          fmt::format("its shape is ({}), but must be {}", fmt::join(shape(), ", "), wanted));
  }
  void need_sizes(std::vector<std::size_t> const& sizes, std::string_view meaning) const {
    need_shape(shape() == sizes, fmt::format("({}): {}", fmt::join(sizes, ", "), meaning));
  }

  /// May be NaN or infinite.
  double operator[](std::size_t i) const {
    return std::visit(
        [&]<class T>(std::vector<T> const& values) -> double {
          if constexpr (std::is_arithmetic_v<T>)
            return static_cast<double>(values[i]);
          else
            throw fault("it holds text, but must hold numbers");
        },
        array_->values);
  }

  double finite(std::size_t i) const {
    double const value = (*this)[i];
    if (!std::isfinite(value)) throw fault(fmt::format("it holds {}, which is not finite", value));
    return value;
  }

  std::int32_t whole(std::size_t i, std::int32_t least, std::size_t most) const {
    double const value = (*this)[i];
    if (value != std::floor(value) || value < least || value > static_cast<double>(most))
      throw fault(fmt::format("it holds {}, but must hold whole numbers from {} to {}", value,
                              least, most));
    return static_cast<std::int32_t>(value);
  }
  std::uint32_t index(std::size_t i, std::size_t count) const {
    return static_cast<std::uint32_t>(whole(i, 0, count - 1));
  }
  std::uint32_t scalar(std::int32_t least, std::size_t most) const {
    need_shape(size() == 1, "one number");
    return static_cast<std::uint32_t>(whole(0, least, most));
  }

  /// Of an array with one value for all columns, or one for each.
  double of_column(std::size_t column, std::size_t columns) const {
    if (size() != 1 && size() != columns)
      need_shape(false, fmt::format("one number, or one for each of {} columns", columns));
    return finite(size() == 1 ? 0 : column);
  }

  /// Numbers are written out, since classes are often numbered.
  std::vector<std::string> texts(std::size_t count) const {
    need_shape(size() == count, fmt::format("({})", count));
    if (holds<std::string>()) return std::get<std::vector<std::string>>(array_->values);
    std::vector<std::string> written(count);
    for (std::size_t i = 0; i < count; ++i) written[i] = fmt::to_string(finite(i));
    return written;
  }

 private:
  std::string name_;
  named_array const* array_;
};

/// Remembers which arrays were asked for, so that none is passed over in silence.
class source {
 public:
  explicit source(array_map arrays) : arrays_(std::move(arrays)) {}

  bool has(std::string const& name) const { return arrays_.contains(name); }
  bool has_any(std::string const& prefix) const {
    auto const found = arrays_.lower_bound(prefix);
    return found != arrays_.end() && found->first.starts_with(prefix);
  }

  std::optional<source_array> find(std::string const& name) {
    auto const found = arrays_.find(name);
    if (found == arrays_.end()) return std::nullopt;
    read_.insert(name);
    return source_array(name, found->second);
  }

  source_array get(std::string const& name, std::string_view meaning) {
    if (auto const found = find(name)) return *found;
    throw error(fmt::format("array \"{}\" is missing: {}. {}", name, meaning, listing()));
  }

  /// The place of the array's one word among `words`.
  std::size_t choice(std::string const& name, std::initializer_list<std::string_view> words) {
    std::string const wanted = fmt::format("it must be \"{}\"", fmt::join(words, "\" or \""));
    source_array const array = get(name, wanted);
    std::string given = detail::folded(array.texts(1)[0]);
    std::erase(given, ' ');
    std::ranges::replace(given, '-', '_');
    auto const* const found = std::ranges::find(words, given);
    if (found == words.end())
      throw array.fault(fmt::format("it is {}, but {}", detail::in_quotes(given), wanted));
    return static_cast<std::size_t>(found - words.begin());
  }

  void refuse_unread(std::string_view family) const {
    for (auto const& [name, array] : arrays_)
      if (!read_.contains(name))
        throw source_array(name, array)
            .fault(fmt::format("this {} model has no use for it; correct its name or leave it out",
                               family));
  }

  std::string listing() const {
    constexpr std::size_t most = 24;
    std::string text = arrays_.empty() ? "The file is empty" : "The file has";
    for (std::size_t count = 0; auto const& entry : arrays_) {
      if (count++ == most) return text + " and more";
      text.append(count == 1 ? " " : ", ").append(detail::in_quotes(entry.first));
    }
    return text;
  }

 private:
  array_map arrays_;
  std::set<std::string> read_;
};

/// Which entries of a table are set. Other values than 0 and 1 need the file to say.
class entry_rule {
 public:
  explicit entry_rule(source& from)
      : is_given_(from.has("entry_rule")),
        zero_is_set_(is_given_ && from.choice("entry_rule", {">0", ">=0"}) == 1) {}

  void check(source_array const& tables) const {
    bool are_bits = true;
    for (std::size_t i = 0, size = tables.size(); are_bits && i < size; ++i)
      are_bits = tables[i] == 0 || tables[i] == 1;
    if (!are_bits && !is_given_)
      throw tables.fault(
          R"(its entries are not all 0 or 1; add entry_rule, ">0" or ">=0", to say which are set)");
    if (are_bits && zero_is_set_)
      throw tables.fault(R"(its entries are 0 or 1, so ">=0" would set all; leave out entry_rule)");
  }

  bool is_set(double entry) const { return zero_is_set_ ? entry >= 0 : entry > 0; }

 private:
  bool is_given_;
  bool zero_is_set_;
};

}  // namespace hardwire::io::arrays
