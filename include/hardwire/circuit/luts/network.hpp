#pragma once

#include <hardwire/circuit/luts/function.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts {

/// An adder on a carry chain. Each column takes one addend as it is, and from the column's LUT
/// whether the two addends differ. That LUT may compute the other addend on the way.
struct chain {
  std::vector<signal> direct;
  std::vector<function> differs;
  signal carry_in = low;
  signal first_result = low;  ///< A signal for each column follows, then the carry out.
};

enum class node_kind : std::uint8_t { constant, source, lut, chain_result };

struct node {
  node_kind kind = node_kind::constant;
  std::uint32_t owner = 0;  ///< The field that it was first built for.
  std::uint32_t index = 0;  ///< Among the network's functions or chains.
};

/// Logic as an FPGA holds it. A signal comes after all that it reads. Equal LUTs are built once,
/// and those that constants settle never. What nothing reads is not counted or written.
class network {
 public:
  explicit network(std::uint32_t lut_inputs = max_lut_inputs) : lut_inputs_(lut_inputs) {}

  std::uint32_t lut_inputs() const { return lut_inputs_; }
  /// The most inputs that one function may have.
  std::uint32_t widest() const {
    return lut_inputs_ == max_lut_inputs ? max_function_inputs : lut_inputs_;
  }

  signal size() const { return static_cast<signal>(nodes_.size()); }
  node const& operator[](signal s) const { return nodes_[s]; }
  function const& function_of(signal s) const { return functions_[nodes_[s].index]; }
  function& function_of(signal s) { return functions_[nodes_[s].index]; }
  chain const& chain_of(signal s) const { return chains_[nodes_[s].index]; }
  chain& chain_of(signal s) { return chains_[nodes_[s].index]; }

  bool begins_chain(signal s) const {
    return nodes_[s].kind == node_kind::chain_result && s == chain_of(s).first_result;
  }

  /// What follows is built for this field.
  void begin_field(std::uint32_t index) { owner_ = index; }

  signal source() { return push(node_kind::source, 0); }

  signal lut(function const& given) {
    function const f = simplest(given);
    if (auto const same = f.as_signal()) return *same;
    auto const [at, is_new] = known_.try_emplace(f, size());
    if (!is_new) return at->second;
    functions_.push_back(f);
    return push(node_kind::lut, functions_.size() - 1);
  }

  signal lut(std::span<signal const> inputs, truth_source auto const& value_at) {
    return lut(tabulate(inputs, value_at));
  }

  signal invert(signal s) { return lut({1, {s}, {1}}); }

  /// The bits of `direct + other + carry_in`, one more than each addend has. Where an `other` is a
  /// LUT with a pin to spare for `direct`, the column's own LUT does its work as well.
  std::vector<signal> add(std::span<signal const> direct, std::span<signal const> other,
                          signal carry_in = low) {
    std::vector<function> differs(direct.size());
    for (std::size_t i = 0; i < direct.size(); ++i) {
      function const either{2, {direct[i], other[i]}, {6}};
      differs[i] = merged(either, other[i], lut_inputs_).value_or(either);
    }
    return carry_chain(direct, differs, carry_in);
  }

  /// A chain whose columns pass the carry on where `differs` holds, and else carry `direct` out.
  std::vector<signal> carry_chain(std::span<signal const> direct, std::span<function const> differs,
                                  signal carry_in) {
    chain c{{direct.begin(), direct.end()}, {}, carry_in, size()};
    c.differs.reserve(direct.size());
    for (function const& f : differs) c.differs.push_back(simplest(f));
    std::vector<signal> results(direct.size() + 1);
    for (signal& result : results) result = push(node_kind::chain_result, chains_.size());
    chains_.push_back(std::move(c));
    return results;
  }

  /// `outer` with the work of the LUT `s` done inside it, if `limit` inputs are enough.
  std::optional<function> merged(function const& outer, signal s, std::uint32_t limit) const {
    if (nodes_[s].kind != node_kind::lut) return std::nullopt;
    return substitute(outer, s, function_of(s), limit);
  }

 private:
  signal push(node_kind kind, std::size_t index) {
    nodes_.push_back({kind, owner_, static_cast<std::uint32_t>(index)});
    return size() - 1;
  }

  /// A LUT inverts its inputs for nothing.
  function simplest(function const& given) const {
    function f = reduced(given);
    for (signal const s : given.inputs())
      if (nodes_[s].kind == node_kind::lut && function_of(s).count == 1)
        f = merged(f, s, max_function_inputs).value_or(f);
    return f;
  }

  std::uint32_t lut_inputs_;
  std::uint32_t owner_ = 0;
  std::vector<node> nodes_ = std::vector<node>(2);
  std::vector<function> functions_;
  std::vector<chain> chains_;
  std::map<function, signal> known_;
};

/// A field's value in a network, with bounds that may be tighter than its width.
struct value {
  std::vector<signal> bits;  ///< Lowest first, as many as the field has.
  bool is_signed = false;
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};

/// Calls `visit` with each signal that `s` reads. A chain's results all read the whole chain.
void for_each_input(network const& net, signal s, std::invocable<signal> auto const& visit) {
  if (net[s].kind == node_kind::lut)
    for (signal const input : net.function_of(s).inputs()) visit(input);
  if (net[s].kind != node_kind::chain_result) return;
  chain const& c = net.chain_of(s);
  visit(c.carry_in);
  for (signal const input : c.direct) visit(input);
  for (function const& f : c.differs)
    for (signal const input : f.inputs()) visit(input);
}

/// For each signal, whether `results` depend on it. A chain's first result stands for the chain.
inline std::vector<bool> live_signals(network const& net, std::span<signal const> results) {
  std::vector<bool> live(net.size());
  for (signal const s : results) live[s] = true;
  for (signal s = net.size(); s-- > 0;) {
    if (!live[s]) continue;
    if (net[s].kind == node_kind::chain_result && !net.begins_chain(s))
      live[net.chain_of(s).first_result] = true;
    else
      for_each_input(net, s, [&](signal input) { live[input] = true; });
  }
  return live;
}

/// The LUTs that a live signal takes. A chain's are counted at its first result.
inline std::uint32_t luts_of(network const& net, signal s) {
  if (net[s].kind == node_kind::lut) return net.function_of(s).luts();
  std::uint32_t luts = 0;
  if (net.begins_chain(s))
    for (function const& f : net.chain_of(s).differs) luts += f.luts();
  return luts;
}

inline std::uint64_t count_luts(network const& net, std::span<signal const> results) {
  auto const live = live_signals(net, results);
  std::uint64_t luts = 0;
  for (signal s = 0; s < net.size(); ++s) luts += live[s] ? luts_of(net, s) : 0;
  return luts;
}

}  // namespace hardwire::luts
