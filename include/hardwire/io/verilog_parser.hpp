#pragma once

#include <hardwire/io/verilog_always.hpp>
#include <hardwire/io/verilog_expression.hpp>
#include <hardwire/io/verilog_syntax.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace hardwire::io::verilog {

/// Parses what follows a module's name, up to its `endmodule`.
class module_parser {
 public:
  module_parser(token_stream& in, module_text& out) : in_(in), out_(out) {}

  void parse() {
    if (in_.accept("#")) {
      in_.expect("(");
      parameters(false);
      in_.expect(")");
    }
    if (in_.accept("(") && !in_.accept(")")) {
      ports();
      in_.expect(")");
    }
    in_.expect(";");
    while (!in_.sees("endmodule")) item();
  }

 private:
  token name() { return in_.expect(token_kind::name, "a name"); }

  bool sees_direction() const { return in_.sees("input") || in_.sees("output"); }

  void ports() {
    bool const is_ansi = sees_direction();
    declaration port;
    do {
      if (in_.sees("inout")) refuse(in_.next().at, "an inout port is not supported");
      if (is_ansi && sees_direction()) port = net_type();
      port.name = name();
      out_.ports.push_back(port.name);
      if (is_ansi) out_.declarations.push_back(port);
    } while (in_.accept(","));
  }

  // Widths must always match, so `signed` changes nothing.
  declaration net_type() {
    declaration net;
    if (sees_direction())
      net.port = in_.take().text == "input" ? direction::input : direction::output;
    if (in_.sees("wire") || in_.sees("reg") || in_.sees("logic")) in_.take();
    in_.accept("signed");
    if (in_.accept("[")) {
      net.range.push_back(parse_expression(in_));
      in_.expect(":");
      net.range.push_back(parse_expression(in_));
      in_.expect("]");
    }
    return net;
  }

  void nets() {
    bool const is_wire = in_.sees("wire");
    declaration net = net_type();
    do {
      net.name = name();
      out_.declarations.push_back(net);
      if (in_.sees("[")) refuse(in_.next().at, "an array is not supported");
      if (!in_.accept("=")) continue;
      // A register's first value has left the pipeline before any answer comes out.
      expression value = parse_expression(in_);
      if (is_wire)
        out_.assignments.push_back(
            {{.kind = expression::form::name, .head = net.name}, std::move(value)});
    } while (in_.accept(","));
  }

  void parameters(bool is_local) {
    do {
      in_.accept("parameter");
      in_.accept("integer");
      token const declared = name();
      in_.expect("=");
      out_.parameters.push_back({declared, parse_expression(in_), is_local});
    } while (in_.accept(","));
  }

  std::vector<binding> bindings() {
    std::vector<binding> list;
    in_.expect("(");
    if (in_.accept(")")) return list;
    bool const is_named = in_.sees(".");
    do {
      binding& b = list.emplace_back(binding{.name = {.at = in_.next().at}});
      if (is_named) {
        in_.expect(".");
        b.name = name();
        in_.expect("(");
      }
      if (!in_.sees(")") && !in_.sees(",")) b.value = parse_expression(in_);
      if (is_named) in_.expect(")");
    } while (in_.accept(","));
    in_.expect(")");
    return list;
  }

  void instantiate() {
    static constexpr auto keywords = std::to_array<std::string_view>(
        {"initial", "generate", "genvar", "for", "if", "function", "task", "integer", "real",
         "defparam", "specify", "inout", "module", "always_ff", "always_comb"});
    if (in_.next().kind != token_kind::name || std::ranges::count(keywords, in_.next().text) > 0)
      refuse(in_.next().at,
             "expected a net, an assign, an always, an instance or endmodule, found {}",
             in_.next().shown());
    instance made{.type = in_.take()};
    if (in_.accept("#")) made.parameters = bindings();
    name();
    made.ports = bindings();
    out_.mentions.push_back(made.type.text);
    out_.instances.push_back(std::move(made));
  }

  void item() {
    if (in_.sees("always")) return out_.blocks.push_back(always_parser(in_).parse());
    if (sees_direction() || in_.sees("wire") || in_.sees("reg") || in_.sees("logic")) {
      nets();
    } else if (in_.sees("parameter") || in_.sees("localparam")) {
      parameters(in_.take().text == "localparam");
    } else if (in_.accept("assign")) {
      do {
        expression target = parse_operand(in_);
        in_.expect("=");
        out_.assignments.push_back({std::move(target), parse_expression(in_)});
      } while (in_.accept(","));
    } else if (!in_.sees(";")) {
      instantiate();
    }
    in_.expect(";");
  }

  token_stream& in_;
  module_text& out_;
};

/// Notes what the choice of a top needs to know of a refused module. Returns where it ends.
inline place skim(module_text& refused) {
  token_stream in(refused.name.at);
  in.take();
  refused.mentions.clear();
  // The ports are the last parentheses of the header, unless those hold parameters.
  int depth = 0;
  std::string_view previous;
  for (bool in_header = true;
       in.next().kind != token_kind::end && !in.sees("endmodule") && !in.sees("module");) {
    token const t = in.take();
    in_header = in_header && t.text != ";";
    if (in_header && t.text == "(" && depth++ == 0 && previous != "#" && !in.sees(")"))
      refused.has_ports = true;
    if (t.text == ")") --depth;
    if (t.kind == token_kind::name && t.text != refused.name.text)
      refused.mentions.push_back(t.text);
    previous = t.text;
  }
  return in.next().at;
}

/// A file's modules. One outside the subset is kept with the reason, since it may be a test bench
/// that the network never uses. Anything else between modules, such as `ifdef, refuses them all.
inline std::vector<module_text> parse_modules(verilog_source const& file) {
  std::vector<module_text> modules;
  std::optional<refusal> stray;
  for (place at{&file, 0};;) {
    token_stream in(at);
    while (in.next().kind != token_kind::end && !in.sees("module")) {
      token const t = in.take();
      if (!stray) stray = {t.at, "expected \"module\", found " + t.shown()};
    }
    if (!in.accept("module")) break;
    module_text& m = modules.emplace_back(module_text{.name = in.next()});
    try {
      in.expect(token_kind::name, "the module's name");
      module_parser(in, m).parse();
      m.has_ports = !m.ports.empty();
      at = in.next().at;
    } catch (refusal const& why) {
      m.refused = why;
      at = skim(m);
    }
    std::string_view const text = file.text;
    m.text = text.substr(m.name.at.offset, at.offset - m.name.at.offset);
    if (std::string_view const end = "endmodule"; text.substr(at.offset).starts_with(end))
      at.offset += end.size();
  }
  for (module_text& m : modules)
    if (!m.refused) m.refused = stray;
  return modules;
}

}  // namespace hardwire::io::verilog
