#pragma once

#include <hardwire/io/verilog_tokens.hpp>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// A module as it was written. Names view the text of its file.
namespace hardwire::io::verilog {

struct expression {
  enum class form : std::uint8_t {
    number,
    name,
    select,         ///< Of the named net. Parts are an index, or two joined by `symbol`.
    concatenation,  ///< Parts are highest first.
    repetition,     ///< Parts are a count and a concatenation.
    arithmetic,     ///< Two parts, joined by `symbol`.
  };

  form kind = form::number;
  token head;  ///< The first token: the name, if there is one.
  literal number;
  std::string_view symbol;
  std::vector<expression> parts;
};

enum class direction : std::uint8_t { none, input, output };

struct declaration {
  token name;
  direction port = direction::none;
  std::vector<expression> range;  ///< Left and right index, or nothing for one bit.
};

struct assignment {
  expression target;
  expression value;
};

struct case_row {
  literal label;
  literal value;
  std::uint32_t offset = 0;  ///< In the file.
};

struct case_table {
  place at;
  expression selector;
  std::optional<expression> target;
  std::vector<case_row> rows;
  std::optional<case_row> otherwise;
};

/// A statement of an `always` block, with the `if` around it flattened in.
struct action {
  std::optional<assignment> copy;
  std::optional<case_table> table;
  /// The reset, and the level at which this action runs.
  std::optional<expression> condition;
  bool runs_when = true;
};

struct always_block {
  place at;
  std::vector<expression> edges;   ///< The clock, and perhaps a reset.
  std::vector<expression> levels;  ///< With no edges either, the list is *.
  std::vector<action> actions;
};

/// A port's connection or a parameter's value. The name is empty where it goes by position.
struct binding {
  token name;
  std::optional<expression> value;
};

struct instance {
  token type;
  std::vector<binding> parameters;
  std::vector<binding> ports;
};

struct parameter {
  token name;
  expression value;
  bool is_local = false;
};

struct module_text {
  token name;
  std::string_view text;
  bool has_ports = false;  ///< A test bench has none.
  std::optional<refusal> refused;
  /// The modules it instantiates or, if it was refused, every name in it.
  std::vector<std::string_view> mentions;

  std::vector<token> ports;
  std::vector<parameter> parameters;
  std::vector<declaration> declarations;
  std::vector<assignment> assignments;
  std::vector<always_block> blocks;
  std::vector<instance> instances;
};

}  // namespace hardwire::io::verilog
