#pragma once

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hardwire::io::detail {

/// Appends `text` to `out` in another encoding, and leaves in `text` a last character that is cut
/// short. False where a character is invalid.
inline bool convert_text(char const* from, char const* to, std::string_view& text,
                         std::string& out) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return false;
  std::size_t left = text.size();
  std::size_t room = 3 * left;
  out.resize(out.size() + room);
  char* source = const_cast<char*>(text.data());
  char* target = out.data() + out.size() - room;
  bool const is_valid =
      iconv(converter, &source, &left, &target, &room) != SIZE_MAX || errno == EINVAL;
  iconv_close(converter);
  out.resize(out.size() - room);
  text = {source, left};
  return is_valid;
}

/// A model's name for a column, class or category, then its bytes in a file that was saved in
/// Windows-1252 where the training file was UTF-8, or the reverse.
inline std::vector<std::string> spellings_of(std::string const& name) {
  std::vector<std::string> spellings{name};
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; })) return spellings;
  auto const add = [&](char const* from, char const* to) {
    std::string_view text = name;
    if (std::string other; convert_text(from, to, text, other) && text.empty())
      spellings.push_back(other);
  };
  add("UTF-8", "WINDOWS-1252");
  add("WINDOWS-1252", "UTF-8");
  return spellings;
}

}  // namespace hardwire::io::detail
