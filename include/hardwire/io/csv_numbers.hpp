#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/cells.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace hardwire::io::detail {

/// Holds a file to one decimal mark, and refuses commas that may as well group thousands.
class decimal_mark {
 public:
  /// The mark that a number may have with no need for `check`; 0 while that is unknown.
  char settled() const { return mark_ == '.' || has_plain_comma_ ? mark_ : '\0'; }

  /// `about` puts the cell's place before a complaint.
  void check(std::string_view cell, std::invocable<std::string> auto about) {
    auto const mark = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
    if (mark == cell.end() || *mark == settled()) return;
    // A point before an exponent cannot group thousands, whatever other cells use.
    if (*mark == '.' && cell.find_first_of("eE") != cell.npos) return;
    if (mark_ != 0 && mark_ != *mark)
      throw error(about(fmt::format(
          "but an earlier number has a '{}'; use one decimal mark and no thousands separators",
          mark_)));
    mark_ = *mark;
    if (mark_ == '.') return;
    has_plain_comma_ = !could_group_thousands(cell);
    if (!doubt_)
      doubt_ = about(
          "whose comma could mark decimals or thousands; save the file with decimal points and no "
          "thousands separators");
  }

  void finish() const {
    if (doubt_ && !has_plain_comma_) throw error(*doubt_);
  }

 private:
  char mark_ = 0;
  bool has_plain_comma_ = false;
  std::optional<std::string> doubt_;
};

}  // namespace hardwire::io::detail
