#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/range.hpp>
#include <hardwire/rtl/netlist.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace hardwire::rtl::detail {

/// A knockout between neighbours. The later one must be strictly larger, so the lowest index wins
/// a tie.
inline net& write_argmax(netlist& nets, circuit const& c, field const& f, std::string const& name) {
  struct player {
    net* score;
    value_range range;
    std::string index;
  };
  if (f.operand_count == 1) return nets.add_wire(name, f.bits, "1'd0");

  std::vector<player> players;
  for (std::uint32_t const operand : c.operands_of(f))
    players.push_back({&nets.operand(operand),
                       {c.fields[operand].lowest(), c.fields[operand].highest()},
                       fmt::format("{}'d{}", f.bits, players.size())});

  std::size_t matches = 0;
  auto const play = [&](player const& a, player const& b, bool is_final) {
    value_range const range{std::min(a.range.lowest, b.range.lowest),
                            std::max(a.range.highest, b.range.highest)};
    field const common = range.narrowest();
    auto const score = [&](player const& p) {
      return p.score->extended(common.bits, p.range.lowest < 0);
    };
    auto const compared = [&](player const& p) { return as_signed(score(p), common.is_signed); };
    std::string const match = fmt::format("{}_match{}", name, matches++);
    std::string const later =
        nets.add_wire(match + "_later", 1, compared(b) + " > " + compared(a)).whole();
    auto const choose = [&](std::string const& first, std::string const& second) {
      return fmt::format("{} ? {} : {}", later, second, first);
    };
    if (is_final) return player{nullptr, range, choose(a.index, b.index)};
    return player{&nets.add_wire(match + "_score", common.bits, choose(score(a), score(b))), range,
                  nets.add_wire(match + "_index", f.bits, choose(a.index, b.index)).whole()};
  };
  return nets.add_wire(name, f.bits, balanced_tree(std::move(players), play).index);
}

}  // namespace hardwire::rtl::detail
