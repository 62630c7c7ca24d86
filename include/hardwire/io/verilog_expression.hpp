#pragma once

#include <hardwire/io/verilog_syntax.hpp>
#include <hardwire/io/verilog_tokens.hpp>

#include <cstdint>
#include <utility>

namespace hardwire::io::verilog {

/// Of expressions, of statements and of modules. It bounds the stack.
inline constexpr std::uint32_t max_nesting = 64;

inline std::uint32_t deeper(std::uint32_t depth, place at) {
  if (depth >= max_nesting) refuse(at, "this is nested more than {} deep", max_nesting);
  return depth + 1;
}

inline expression parse_expression(token_stream& in, std::uint32_t depth = 0);

inline expression parse_operand(token_stream& in, std::uint32_t depth = 0) {
  using enum expression::form;
  expression e{.head = in.take()};
  auto const add_part = [&] { e.parts.push_back(parse_expression(in, deeper(depth, e.head.at))); };
  if (e.head.kind == token_kind::number) {
    e.number = literal_of(e.head);
  } else if (e.head.kind == token_kind::name) {
    e.kind = in.accept("[") ? select : name;
    if (e.kind == name) return e;
    add_part();
    if (in.sees(":") || in.sees("+:") || in.sees("-:")) {
      e.symbol = in.take().text;
      add_part();
    }
    in.expect("]");
  } else if (e.head.text == "{") {
    add_part();
    e.kind = in.sees("{") ? repetition : concatenation;
    if (e.kind == repetition) add_part();
    while (e.kind == concatenation && in.accept(",")) add_part();
    in.expect("}");
  } else if (e.head.text == "(") {
    add_part();
    in.expect(")");
    return std::move(e.parts[0]);
  } else {
    refuse(e.head.at, "expected a net, a number or a concatenation, found {}", e.head.shown());
  }
  return e;
}

/// Operands joined from the left by either of two operators.
inline expression parse_chain(token_stream& in, std::uint32_t depth, char const* one,
                              char const* other, expression (*part)(token_stream&, std::uint32_t)) {
  expression left = part(in, depth);
  while (in.sees(one) || in.sees(other)) {
    depth = deeper(depth, in.next().at);
    expression joined{
        .kind = expression::form::arithmetic, .head = left.head, .symbol = in.take().text};
    joined.parts.push_back(std::move(left));
    joined.parts.push_back(part(in, depth));
    left = std::move(joined);
  }
  return left;
}

inline expression parse_expression(token_stream& in, std::uint32_t depth) {
  return parse_chain(in, depth, "+", "-", [](token_stream& terms, std::uint32_t level) {
    return parse_chain(terms, level, "*", "/", parse_operand);
  });
}

/// Whether two expressions are written alike.
inline bool same_text(expression const& a, expression const& b) {
  return a.kind == b.kind && a.head.text == b.head.text && a.symbol == b.symbol &&
         std::ranges::equal(a.parts, b.parts, same_text);
}

}  // namespace hardwire::io::verilog
