#pragma once

#include <hardwire/circuit/error.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hardwire {

/// Which of two classes is the positive one: the one named, in any letter case, or with no name the
/// 1 of 0 and 1, the true of false and true, or the yes of no and yes. Nothing for other classes.
inline std::optional<std::uint32_t> positive_class(std::span<std::string const> classes,
                                                   std::string_view name = {}) {
  auto const is = [&](std::uint32_t k, std::string_view word) {
    auto const lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return std::ranges::equal(classes[k], word, {}, lower, lower);
  };
  if (classes.size() != 2) {
    if (name.empty()) return std::nullopt;
    throw error("--positive needs a classifier of two classes, not of " +
                std::to_string(classes.size()));
  }
  if (name.empty()) {
    for (auto const& [no, yes] : {std::pair{"0", "1"}, {"false", "true"}, {"no", "yes"}})
      for (std::uint32_t const k : {0U, 1U})
        if (is(k, yes) && is(1 - k, no)) return k;
    return std::nullopt;
  }
  if (classes[1] == name) return 1;
  for (std::uint32_t const k : {0U, 1U})
    if (is(k, name)) return k;
  throw error("--positive must be \"" + classes[0] + "\" or \"" + classes[1] + "\", not \"" +
              std::string(name) + '"');
}

}  // namespace hardwire
