#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace hardwire {

/// One word of a text column, and the raw value that stands for it before encoding.
struct category {
  std::uint32_t column = 0;
  std::string_view text;
  float value = 0;
};

/// The raw value of a text cell: that of the category so spelled, else of one that differs in
/// letter case alone, else NaN, which is a missing cell.
constexpr float category_value(std::span<category const> categories, std::uint32_t column,
                               std::string_view text) {
  auto const lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  float value = std::numeric_limits<float>::quiet_NaN();
  for (category const& known : categories) {
    if (known.column != column) continue;
    if (known.text == text) return known.value;
    if (std::ranges::equal(known.text, text, {}, lower, lower)) value = known.value;
  }
  return value;
}

}  // namespace hardwire
