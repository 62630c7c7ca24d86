#pragma once

#include "driver/command_line.hpp"

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/io/cells.hpp>

#include <csv.h>

#include <cctype>
#include <string>

// Users' text in a table, where it must stay text.
namespace hardwire::tools {

/// One cell, which a spreadsheet takes for text and not for a formula.
inline std::string csv_cell(std::string const& name) {
  std::string text = printable(name);
  if (text.find_first_of("=+-@") == 0 && !io::detail::parse_number(text)) text.insert(0, "'");
  if (!text.empty() && text.find_first_of(",;\"") == text.npos) return text;
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

/// For the middle of a line or a table's cell. An underscore within a word means nothing there.
inline std::string markdown_text(std::string const& raw) {
  std::string const text = ' ' + printable(raw) + ' ';
  auto const is_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  std::string escaped;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    bool const is_inner = text[i] == '_' && is_word(text[i - 1]) && is_word(text[i + 1]);
    if (!is_inner && std::string_view("\\`*_[]<>|&~$").find(text[i]) != text.npos) escaped += '\\';
    escaped += text[i];
  }
  return escaped;
}

inline char const* kind_in_words(stage_kind kind) {
  switch (kind) {
    case stage_kind::lookup:
      return "lookup";
    case stage_kind::sum:
      return "sum";
    case stage_kind::compare:
      return "compare";
    case stage_kind::parity:
      return "parity";
    case stage_kind::contract:
      return "contract";
    case stage_kind::rescale:
      return "rescale";
    case stage_kind::argmax:
      return "argmax";
  }
  return "unknown";
}

}  // namespace hardwire::tools
