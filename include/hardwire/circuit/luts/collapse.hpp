#pragma once

#include <hardwire/circuit/luts/network.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hardwire::luts {

/// Removes each LUT whose readers all have the pins to do its work themselves.
inline void collapse(network& net, std::span<signal const> results) {
  auto const live = live_signals(net, results);
  std::vector<std::vector<function*>> readers(net.size());
  std::vector<bool> needed(net.size());
  auto const note_reader = [&](function& f) {
    for (signal const input : f.inputs()) readers[input].push_back(&f);
  };
  for (signal const s : results) needed[s] = true;
  for (signal s = 0; s < net.size(); ++s) {
    if (!live[s]) continue;
    if (net[s].kind == node_kind::lut) note_reader(net.function_of(s));
    if (!net.begins_chain(s)) continue;
    chain& c = net.chain_of(s);
    needed[c.carry_in] = true;
    for (signal const input : c.direct) needed[input] = true;
    for (function& f : c.differs) note_reader(f);
  }

  // Inputs first, so a signal's list of readers is complete when its turn comes.
  std::vector<function> merged;
  for (signal s = 0; s < net.size(); ++s) {
    if (!live[s] || needed[s] || net[s].kind != node_kind::lut) continue;
    merged.clear();
    std::uint32_t added = 0;
    for (function const* reader : readers[s]) {
      auto const f = net.merged(*reader, s, std::max(reader->count, net.lut_inputs()));
      if (!f) break;
      added += std::max(f->luts(), reader->luts()) - reader->luts();
      merged.push_back(*f);
    }
    if (merged.size() < readers[s].size() || added >= net.function_of(s).luts()) continue;
    for (std::size_t i = 0; i < merged.size(); ++i) *readers[s][i] = merged[i];
  }
}

}  // namespace hardwire::luts
