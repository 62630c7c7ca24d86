#pragma once

#include <hardwire/circuit/luts/table_clusters.hpp>
#include <hardwire/circuit/luts/table_rebuild.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::luts::table_detail {

/// Finds small logic for a table of more inputs than a LUT and at most `max_draft_inputs`, whose
/// outputs are all free at the same addresses. Its steps are counted, never timed.
class table_search {
 public:
  table_search(partial table, network const& target)
      : table_(std::move(table)), target_(target), best_(table_.width()) {
    table_.inputs = best_.inputs();
  }

  /// The best of a few ways to build the outputs, lowest first.
  draft const& construct() {
    draft d = best_;
    // Of a smooth function's bits the lowest is the dearest. Once it is known, a rough estimate
    // settles the others, and that decomposes where the exact function does not.
    while (d.outputs.size() < table_.outputs()) {
      if (d.outputs.size() <= max_known_outputs) finish_with_shared_codes(d);
      add_output(d, table_.inputs);
    }
    offer(d);
    return best_;
  }

  /// Rebuilds every wide gate of the constructed logic, and then gates at random.
  draft const& improve() {
    draft d = best_;
    words care = goal_of(0).on;
    for (std::size_t w = 0; w < table_.stride(); ++w) care[w] |= table_.off(0)[w];
    std::uint32_t const depth = d.depth() + 1;
    auto const attempt = [&](signal root) {
      rebuild(d, root, target_, random_).run(care, depth);
      offer(d);
    };
    std::vector<signal> const gates(d.order().rbegin(), d.order().rend());
    for (signal const s : gates)
      if (d[s].luts() > 1 && contains(d.order(), s)) attempt(s);
    // A move takes longer on a longer table, and pays less.
    std::size_t const moves = std::min(gates.size() * gates.size() / 2, 2048 / d.stride());
    for (std::size_t move = 0; move < moves && !d.order().empty(); ++move)
      attempt(d.order()[random_.below(d.order().size())]);
    return best_;
  }

 private:
  static constexpr std::size_t max_known_outputs = 2;

  /// A level of logic has to save about one LUT in fifty.
  static std::uint32_t price(draft const& d) { return d.luts(d.order()) * (48 + d.depth()); }

  void offer(draft const& d) {
    if (best_.outputs.empty() || price(d) < price(best_)) best_ = d;
  }

  goal goal_of(std::size_t output) const {
    goal g{words(best_.stride()), words(best_.stride())};
    std::copy_n(table_.on(output), table_.stride(), g.on.begin());
    std::copy_n(table_.off(output), table_.stride(), g.off.begin());
    return g;
  }

  void add_output(draft& d, std::span<signal const> support) {
    std::uint32_t const level = 2 * table_.width() / target_.lut_inputs();
    constexpr std::uint32_t ample = 1U << 16;
    synthesis maker(d, target_, random_);
    maker.divisors.assign(d.order().begin(), d.order().end());
    // Only a budget makes it fail.
    d.outputs.push_back(d.lut(*maker.meet(goal_of(d.outputs.size()), support, ample, level)));
    d.sort(support);
  }

  /// The outputs that `d` still lacks, over signals that settle them.
  partial remaining(draft const& d, std::vector<signal> const& support) const {
    partial rest(support, 0);
    for (std::size_t i = d.outputs.size(); i < table_.outputs(); ++i) {
      partial const one = project(d, goal_of(i), support);
      rest.bits.insert(rest.bits.end(), one.bits.begin(), one.bits.end());
    }
    rest.drop_needless_inputs();
    return rest;
  }

  /// A code over many inputs is a table in its turn.
  std::vector<signal> add_code(draft& d, std::span<function const> code) const {
    partial table({code[0].inputs().begin(), code[0].inputs().end()}, code.size());
    std::vector<signal> bits(code.size());
    if (code[0].luts() <= 2) {
      for (std::size_t i = 0; i < code.size(); ++i) bits[i] = d.lut(code[i]);
      return bits;
    }
    for (std::size_t i = 0; i < code.size(); ++i)
      for (std::uint32_t a = 0; a < 1U << table.width(); ++a) table.set(i, a, code[i].at(a));
    return table_search(table, target_).construct().build(d, table.inputs);
  }

  void finish_with_shared_codes(draft d) {
    std::vector<signal> support = d.outputs;
    support.insert(support.end(), table_.inputs.begin(), table_.inputs.end());
    partial rest = remaining(d, support);
    bool shares = false;
    for (; rest.width() > target_.lut_inputs(); shares = true) {
      auto const step = find_joint_encoding(rest, d.outputs, target_, random_);
      if (!step) break;
      support = add_code(d, step->code);
      support.insert(support.begin(), step->kept.begin(), step->kept.end());
      rest = remaining(d, support);
    }
    if (!shares) return;
    d.sort(rest.inputs);
    while (d.outputs.size() < table_.outputs()) add_output(d, rest.inputs);
    d.sort();
    offer(d);
  }

  partial table_;
  network const& target_;
  draft best_;
  dice random_;
};

}  // namespace hardwire::luts::table_detail
