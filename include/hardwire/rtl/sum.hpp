#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/rtl/netlist.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

namespace hardwire::rtl::detail {

/// Each term is written as its distance from its own lowest value, which takes only inverters. The
/// tree then adds unsigned numbers, each as narrow as its range, and the lowest values join the
/// bias in one constant.
inline net& write_sum(netlist& nets, circuit const& c, field const& f, std::string const& name) {
  struct term {
    net* value;
    std::uint64_t highest;
  };
  auto const width = [](std::uint64_t highest) {
    return static_cast<std::uint32_t>(std::bit_width(highest));
  };
  auto const operands = c.operands_of(f);
  auto const words = c.words_of(f);
  auto constant = static_cast<std::int64_t>(words[0]);
  std::vector<term> terms;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    auto const weight = static_cast<std::int64_t>(words[i + 1]);
    if (weight == 0) continue;
    field const& source = c.fields[operands[i]];
    std::int64_t const origin = weight < 0 ? source.highest() : source.lowest();
    constant += weight * origin;
    std::uint64_t const ones = (std::uint64_t{1} << source.bits) - 1;
    std::uint64_t const inverted = static_cast<std::uint64_t>(origin) & ones;
    auto const size = static_cast<std::uint64_t>(std::abs(weight));
    term t{&nets.operand(operands[i]), size * ones};
    if (inverted != 0 || size != 1) {
      std::uint32_t const bits = width(t.highest);
      std::string text = t.value->extended(bits);
      if (inverted != 0) text = fmt::format("({} ^ {}'h{:x})", text, bits, inverted);
      if (size != 1) put(text, " * {}'d{}", bits, size);
      t.value = &nets.add_wire(fmt::format("{}_term{}", name, i), bits, text);
    }
    terms.push_back(t);
  }

  std::uint64_t const offset = static_cast<std::uint64_t>(constant) & ((1U << f.bits) - 1);
  if (terms.empty()) return nets.add_wire(name, f.bits, fmt::format("{}'d{}", f.bits, offset));

  // Terms of a size meet first, so that adders widen as late as they can.
  std::ranges::stable_sort(terms, {}, &term::highest);
  std::size_t adders = 0;
  term const total = balanced_tree(std::move(terms), [&](term a, term b, bool /*is_root*/) {
    std::uint32_t const bits = width(a.highest + b.highest);
    return term{&nets.add_wire(fmt::format("{}_add{}", name, adders++), bits,
                               a.value->extended(bits) + " + " + b.value->extended(bits)),
                a.highest + b.highest};
  });
  std::string text = total.value->extended(f.bits);
  if (offset != 0) put(text, " + {}'d{}", f.bits, offset);
  return nets.add_wire(name, f.bits, text);
}

}  // namespace hardwire::rtl::detail
