#pragma once

#include <hardwire/io/verilog_expression.hpp>
#include <hardwire/io/verilog_syntax.hpp>

#include <cstdint>
#include <utility>

// Parses `always` blocks: the tables and the registers.
namespace hardwire::io::verilog {

class always_parser {
 public:
  explicit always_parser(token_stream& in) : in_(in) {}

  always_block parse() && {
    block_.at = in_.take().at;
    in_.expect("@");
    if (!in_.accept("*")) {
      in_.expect("(");
      if (!in_.accept("*")) sensitivity();
      in_.expect(")");
    }
    statement({}, 0);
    return std::move(block_);
  }

 private:
  void sensitivity() {
    do {
      bool const is_edge =
          in_.accept("posedge") || (!block_.edges.empty() && in_.accept("negedge"));
      if (in_.sees("negedge")) refuse(in_.next().at, "a register must take the rising edge");
      (is_edge ? block_.edges : block_.levels).push_back(parse_operand(in_));
    } while (in_.accept("or") || in_.accept(","));
    if (block_.edges.size() > 2 || (!block_.edges.empty() && !block_.levels.empty()))
      refuse(block_.at, "a register may wait for a clock and a reset, and nothing else");
  }

  void statement(action const& guard, std::uint32_t depth) {
    place const at = in_.next().at;
    if (in_.accept("begin")) {
      if (in_.accept(":")) in_.expect(token_kind::name, "a label");
      while (!in_.accept("end")) statement(guard, deeper(depth, at));
    } else if (in_.accept("if")) {
      if (guard.condition || block_.edges.empty())
        refuse(at, "an \"if\" is supported only as the reset of a register");
      action branch = condition();
      statement(branch, deeper(depth, at));
      if (!in_.accept("else")) refuse(at, "an \"if\" with no \"else\" holds state");
      branch.runs_when = !branch.runs_when;
      statement(branch, deeper(depth, at));
    } else if (in_.sees("casez") || in_.sees("casex")) {
      refuse(at, "{} is not supported; list the rows in a plain case", in_.next().shown());
    } else if (in_.accept("case")) {
      block_.actions.emplace_back(guard).table = table(at);
    } else {
      expression target = parse_operand(in_);
      assignment_sign();
      block_.actions.emplace_back(guard).copy = {std::move(target), parse_expression(in_)};
      in_.expect(";");
    }
  }

  action condition() {
    in_.expect("(");
    bool const is_negated = in_.accept("!") || in_.accept("~");
    action branch{.condition = parse_operand(in_), .runs_when = !is_negated};
    if (in_.accept("==")) {
      case_row const level = constant();
      if (level.value.has_x || level.value.value > 1) refuse(in_.next().at, "a reset is 0 or 1");
      branch.runs_when = (level.value.value == 1) != is_negated;
    }
    in_.expect(")");
    return branch;
  }

  // With = under a clock, the order of statements would decide which are registers.
  void assignment_sign() {
    if (!block_.edges.empty() || !in_.accept("=")) in_.expect("<=");
  }

  case_row constant() {
    token const number = in_.expect(token_kind::number, "a number");
    return {.value = literal_of(number), .offset = static_cast<std::uint32_t>(number.at.offset)};
  }

  case_table table(place at) {
    in_.expect("(");
    case_table result{.at = at, .selector = parse_expression(in_)};
    in_.expect(")");
    while (!in_.accept("endcase")) {
      if (place const row = in_.next().at; in_.accept("default")) {
        if (result.otherwise) refuse(row, "this case has a default already");
        in_.accept(":");
        result.otherwise = row_value(result);
        continue;
      }
      std::size_t const first = result.rows.size();
      do {
        result.rows.push_back(constant());
      } while (in_.accept(","));
      in_.expect(":");
      literal const value = row_value(result).value;
      for (std::size_t i = first; i < result.rows.size(); ++i)
        result.rows[i].label = std::exchange(result.rows[i].value, value);
    }
    if (!result.target) refuse(at, "this case has no rows");
    return result;
  }

  case_row row_value(case_table& rows) {
    bool const in_block = in_.accept("begin");
    expression target = parse_operand(in_);
    if (!rows.target)
      rows.target = std::move(target);
    else if (!same_text(*rows.target, target))
      refuse(target.head.at, "every row of a case must assign the same net");
    assignment_sign();
    case_row const row = constant();
    in_.expect(";");
    if (in_block) in_.expect("end");
    return row;
  }

  token_stream& in_;
  always_block block_;
};

}  // namespace hardwire::io::verilog
