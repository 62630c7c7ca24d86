#pragma once

#include <hardwire/io/verilog_netlist.hpp>
#include <hardwire/io/verilog_syntax.hpp>

#include <cstdint>
#include <map>
#include <numeric>
#include <string_view>

namespace hardwire::io::verilog {

/// The parameters and nets of one instance, and what expressions mean in it.
class scope {
 public:
  explicit scope(netlist& design) : design_(design) {}

  void define(token const& name, std::int64_t value) {
    design_.spend_bits(1, name.at);
    if (!parameters_.emplace(name.text, value).second)
      refuse(name.at, "{} is declared twice", name.shown());
  }

  /// A port may be declared once more, as a wire or a reg.
  void declare(declaration const& d) {
    net made{
        .name = d.name, .port = d.port, .first = static_cast<std::uint32_t>(design_.bits.size())};
    if (!d.range.empty()) {
      made.left = number(d.range[0]);
      made.right = number(d.range[1]);
    }
    design_.spend_bits(made.width() + overhead, d.name.at);
    auto const [slot, is_new] = nets_.emplace(d.name.text, made);
    if (is_new) {
      design_.bits.resize(design_.bits.size() + made.width());
      design_.nets.push_back(made);
      return;
    }
    net& known = slot->second;
    if ((known.port == direction::none) == (made.port == direction::none) ||
        known.left != made.left || known.right != made.right)
      refuse(d.name.at, "{} is declared twice", d.name.shown());
    if (known.port == direction::none) known.port = made.port;
  }

  net const& find(token const& name) const {
    auto const found = nets_.find(name.text);
    if (found == nets_.end()) refuse(name.at, "{} is not a declared net", name.shown());
    return found->second;
  }

  std::int64_t number(expression const& e) const {
    design_.spend_bits(1, e.head.at);
    std::int64_t value = e.number.value;
    if (e.kind == form::name && parameters_.contains(e.head.text)) {
      value = parameters_.at(e.head.text);
    } else if (e.kind == form::arithmetic) {
      std::int64_t const a = number(e.parts[0]);
      std::int64_t const b = number(e.parts[1]);
      if (e.symbol == "/" && b == 0) refuse(e.head.at, "this divides by zero");
      value = e.symbol == "+" ? a + b : e.symbol == "-" ? a - b : e.symbol == "*" ? a * b : a / b;
      // Sized numbers would wrap, at a width that depends on where they stand.
      if (e.parts[0].number.width != 0 && e.parts[1].number.width != 0)
        refuse(e.head.at, "arithmetic on sized numbers is not supported");
    } else if (e.kind != form::number || e.number.has_x) {
      refuse(e.head.at, "expected a number or a parameter, found {}", e.head.shown());
    }
    if (value != static_cast<std::int32_t>(value)) refuse(e.head.at, "this number is too large");
    return value;
  }

  bit_list bits(net const& whole, place at) const { return run(whole.first, whole.width(), at); }

  bit_list bits(expression const& e) const {
    place const at = e.head.at;
    bit_list list;
    auto const append = [&](bit_list const& part) {
      design_.spend_bits(part.size(), at);
      list.insert(list.end(), part.begin(), part.end());
    };
    switch (e.kind) {
      case form::name:
        return bits(find(e.head), at);
      case form::select:
        return selected(e);
      case form::number:
        if (e.number.width == 0) refuse(at, "{} needs a width here", e.head.shown());
        return constant(e, e.number.width);
      case form::concatenation:
        for (std::size_t i = e.parts.size(); i-- > 0;) append(bits(e.parts[i]));
        break;
      case form::repetition: {
        std::int64_t const count = number(e.parts[0]);
        if (count < 1) refuse(at, "a repetition needs a count of at least 1");
        bit_list const part = bits(e.parts[1]);
        for (std::int64_t i = 0; i < count; ++i) append(part);
        break;
      }
      case form::arithmetic:
        refuse(at, "arithmetic is supported on parameters only; logic must be a case table");
    }
    return list;
  }

  /// The bits of what is assigned or connected to `width` others. A number need only fit.
  bit_list bits(expression const& e, std::size_t width) const {
    bit_list list = e.kind == form::number ? constant(e, width) : bits(e);
    if (list.size() != width)
      refuse(e.head.at, "widths differ: this has {} bits, and the other side {}", list.size(),
             width);
    return list;
  }

  /// What a net or an instance costs beyond its bits, so that the limit bounds memory.
  static constexpr std::uint64_t overhead = 8;

 private:
  using form = expression::form;

  bit_list run(std::uint32_t first, std::uint64_t count, place at) const {
    design_.spend_bits(count, at);
    bit_list list(count);
    std::iota(list.begin(), list.end(), first);
    return list;
  }

  bit_list constant(expression const& e, std::size_t width) const {
    if (e.number.has_x) refuse(e.head.at, "an x is supported only as the value of a case row");
    if (width < 32 && e.number.value >> width != 0)
      refuse(e.head.at, "{} does not fit {} bits", e.head.shown(), width);
    design_.spend_bits(width, e.head.at);
    bit_list list(width);
    for (std::size_t i = 0; i < width && i < 32; ++i) list[i] = e.number.value >> i & 1;
    return list;
  }

  bit_list selected(expression const& e) const {
    net const& whole = find(e.head);
    // Positions count up from the net's lowest bit, whichever way its indices run.
    std::int64_t const step = whole.left < whole.right ? -1 : 1;
    std::int64_t high = (number(e.parts[0]) - whole.right) * step;
    std::int64_t low = high;
    if (e.symbol == ":")
      low = (number(e.parts[1]) - whole.right) * step;
    else if (!e.symbol.empty() && (e.symbol == "+:") == (step > 0))
      high += number(e.parts[1]) - 1;
    else if (!e.symbol.empty())
      low -= number(e.parts[1]) - 1;
    if (low < 0 || high < low || static_cast<std::uint64_t>(high) >= whole.width())
      refuse(e.head.at, "this select does not lie within {}[{}:{}]", e.head.text, whole.left,
             whole.right);
    return run(whole.first + static_cast<std::uint32_t>(low),
               static_cast<std::uint64_t>(high - low + 1), e.head.at);
  }

  netlist& design_;
  std::map<std::string_view, std::int64_t> parameters_;
  std::map<std::string_view, net> nets_;
};

}  // namespace hardwire::io::verilog
