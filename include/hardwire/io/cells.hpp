#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

// What the text of one cell means. Nothing here depends on the locale.
namespace hardwire::io::detail {

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

inline bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }

/// ASCII letters in lower case.
inline std::string folded(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return result;
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, folded(text)) != words.end();
}

/// A file's text for a message: short, and harmless to a terminal.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result = '"' + std::string(text.substr(0, longest));
  std::ranges::replace_if(result, is_control, '?');
  return result + (text.size() > longest ? "...\"" : "\"");
}

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  T value{};
  auto const [end, code] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (code != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

inline std::optional<std::size_t> parse_count(std::string_view text) {
  return parse_whole<std::size_t>(text);
}

/// The commonest kind of cell: up to 15 digits, perhaps with a minus and with `mark` among them.
/// Both sides of the division are exact, so it rounds as `from_chars` does, at a third of the cost.
inline bool parse_plain_number(std::string_view text, char mark, double& value) {
  static constexpr double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (text.empty()) return false;
  bool const is_negative = text[0] == '-';
  text.remove_prefix(is_negative ? 1 : 0);
  std::uint64_t digits = 0;
  std::size_t at = 0;
  auto const take_digits = [&] {
    std::size_t const first = at;
    for (; at < text.size() && static_cast<unsigned char>(text[at] - '0') < 10; ++at)
      digits = 10 * digits + static_cast<unsigned char>(text[at] - '0');
    return at - first;
  };
  std::size_t const whole = take_digits();
  std::size_t decimals = 0;
  if (at < text.size()) {
    if (text[at++] != mark) return false;
    decimals = take_digits();
  }
  if (at < text.size() || whole == 0 || whole + decimals > 15) return false;
  value = std::copysign(static_cast<double>(static_cast<std::int64_t>(digits)) / powers[decimals],
                        1 - 2 * static_cast<int>(is_negative));
  return true;
}

/// A number with a decimal point or a decimal comma. NaN is none; infinity is one.
inline std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::optional<double> value = parse_whole<double>(text);
  if (std::size_t const comma = value ? text.npos : text.find(','); comma != text.npos) {
    std::string pointed(text);
    pointed[comma] = '.';
    value = parse_whole<double>(pointed);
  }
  return value && std::isnan(*value) ? std::nullopt : value;
}

inline bool is_fraction(std::string_view text) {
  auto const number = parse_number(text);
  return number && *number != std::floor(*number);
}

/// A feature's value: a number, or a truth value as spreadsheets and pandas write it.
inline std::optional<double> parse_feature(std::string_view text) {
  if (auto const number = parse_number(text)) return number;
  if (is_one_of(text, {"true", "false"})) return text.size() == 4 ? 1 : 0;
  return std::nullopt;
}

inline bool is_missing(std::string_view text) {
  return text.empty() || is_one_of(text, {"na", "n/a", "#n/a", "nan", "-nan", "null", "?"});
}

/// Whether a number reads as well with its comma grouping thousands, as 1,234 does.
inline bool could_group_thousands(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  std::size_t const comma = number.find(',');
  return comma >= 1 && comma <= 3 && number[0] != '0' && number.size() == comma + 4 &&
         parse_count(number.substr(comma + 1));
}

struct word_hash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// Finds a cell without copying it.
template <class T>
using word_map = std::unordered_map<std::string, T, word_hash, std::equal_to<>>;

inline bool is_label_name(std::string_view name) {
  return is_one_of(name, {"label", "labels", "class", "classes", "target", "targets", "class_label",
                          "class label", "class_name", "class name"});
}

}  // namespace hardwire::io::detail
