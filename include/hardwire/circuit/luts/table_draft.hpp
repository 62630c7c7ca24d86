#pragma once

#include <hardwire/circuit/luts/network.hpp>
#include <hardwire/circuit/luts/table_partial.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace hardwire::luts::table_detail {

/// The most inputs of a draft, whose every gate keeps its value at every address.
inline constexpr std::uint32_t max_draft_inputs = 12;

template <class T>
concept lut_sink = requires(T& sink, function const& f) {
  { sink.lut(f) } -> std::same_as<signal>;
};

inline bool contains(std::span<signal const> signals, signal s) {
  return std::ranges::find(signals, s) != signals.end();
}

/// The logic of one table while it is being improved. Signals are numbered as in a network whose
/// only sources are the table's inputs, but gates come in any order and may be redefined.
class draft {
 public:
  static constexpr signal first_input = high + 1;

  std::vector<signal> outputs;

  explicit draft(std::uint32_t inputs)
      : first_gate_(first_input + inputs),
        stride_(std::size_t{1} << (std::max(inputs, 8U) - 6)),
        gates_(first_gate_),
        levels_(first_gate_),
        values_(first_gate_ * stride_) {
    for (std::size_t w = 0; w < stride_; ++w) {
      values_[high * stride_ + w] = ~0ULL;
      for (std::uint32_t i = 0; i < inputs; ++i)
        values_[(first_input + i) * stride_ + w] = i < 6 ? variable_mask[i] : -(w >> (i - 6) & 1);
    }
  }

  signal first_gate() const { return first_gate_; }
  signal size() const { return static_cast<signal>(gates_.size()); }
  std::size_t stride() const { return stride_; }
  function const& operator[](signal s) const { return gates_[s]; }
  std::uint32_t level(signal s) const { return levels_[s]; }
  std::uint64_t const* values(signal s) const { return &values_[s * stride_]; }
  /// The gates that the outputs read as of the last `sort`, each after its inputs.
  std::span<signal const> order() const { return order_; }

  std::vector<signal> inputs() const {
    std::vector<signal> all(first_gate_ - first_input);
    std::iota(all.begin(), all.end(), first_input);
    return all;
  }

  std::uint32_t luts(std::span<signal const> gates) const {
    std::uint32_t sum = 0;
    for (signal const s : gates) sum += gates_[s].luts();
    return sum;
  }

  std::uint32_t depth() const {
    std::uint32_t deepest = 0;
    for (signal const s : outputs) deepest = std::max(deepest, levels_[s]);
    return deepest;
  }

  signal lut(function const& f) {
    if (auto const same = f.as_signal()) return *same;
    if (spare_.empty()) {
      spare_.push_back(size());
      gates_.emplace_back();
      levels_.emplace_back();
      values_.resize(values_.size() + stride_);
    }
    signal const s = spare_.back();
    spare_.pop_back();
    define(s, f);
    return s;
  }

  /// The gates that read `s` are stale until they are refreshed.
  void define(signal s, function const& f) {
    gates_[s] = f;
    refresh(s);
  }

  void refresh(signal s) {
    function const& f = gates_[s];
    levels_[s] = 0;
    for (signal const input : f.inputs()) levels_[s] = std::max(levels_[s], levels_[input] + 1);
    for (std::size_t w = 0; w < stride_; w += lanes) evaluate(f, w, &values_[s * stride_ + w]);
  }

  /// Orders the gates that the outputs and `also` read, and frees the rest.
  void sort(std::span<signal const> also = {}) {
    std::vector<std::uint8_t> seen(size());
    order_.clear();
    for (signal const s : outputs) visit(s, seen);
    for (signal const s : also) visit(s, seen);
    spare_.clear();
    for (signal s = first_gate_; s < size(); ++s)
      if (seen[s] == 0) spare_.push_back(s);
  }

  /// The addresses at which an output changes with `s`, given the gates that depend on it in order.
  words observed(signal s, std::span<signal const> dependents) {
    words changes(stride_, contains(outputs, s) ? ~0ULL : 0);
    if (contains(outputs, s)) return changes;
    words saved = values_;
    for (std::size_t w = 0; w < stride_; ++w) values_[s * stride_ + w] ^= ~0ULL;
    for (signal const dependent : dependents) refresh(dependent);
    for (signal const output : outputs)
      for (std::size_t w = 0; w < stride_; ++w)
        changes[w] |= values(output)[w] ^ saved[output * stride_ + w];
    values_.swap(saved);
    return changes;
  }

  /// Builds the sorted gates in a network or another draft, and gives the outputs.
  std::vector<signal> build(lut_sink auto& net, std::span<signal const> inputs) const {
    std::vector<signal> names{low, high};
    names.insert(names.end(), inputs.begin(), inputs.end());
    names.resize(size());
    for (signal const s : order_) {
      function f = gates_[s];
      for (std::uint32_t pin = 0; pin < f.count; ++pin) f.pins[pin] = names[f.pins[pin]];
      names[s] = net.lut(f);
    }
    std::vector<signal> results = outputs;
    for (signal& result : results) result = names[result];
    return results;
  }

 private:
  static constexpr std::size_t lanes = 2;
  using block [[gnu::vector_size(lanes * 8)]] = std::uint64_t;

  block load(signal s, std::size_t w) const { return block{values(s)[w], values(s)[w + 1]}; }

  /// Looks up the first two pins among all sixteen functions of them, and selects by the others.
  void evaluate(function const& f, std::size_t w, std::uint64_t* result) const {
    block const a = load(f.count > 0 ? f.pins[0] : low, w);
    block const b = load(f.count > 1 ? f.pins[1] : low, w);
    block const of_two[16] = {block{}, ~(a | b), a & ~b, ~b,     ~a & b, ~a,     a ^ b, ~(a & b),
                              a & b,   ~(a ^ b), a,      a | ~b, b,      ~a | b, a | b, ~block{}};
    block parts[1U << (max_function_inputs - 2)];
    std::size_t count = std::size_t{1} << (std::max(f.count, 2U) - 2);
    parts[0] = of_two[f.truth[0] & 15];
    for (std::size_t i = 1; i < count; ++i) parts[i] = of_two[f.truth[i / 16] >> i % 16 * 4 & 15];
    for (std::uint32_t pin = f.count; pin-- > 2;) {
      block const choice = load(f.pins[pin], w);
      count /= 2;
      for (std::size_t i = 0; i < count; ++i) parts[i] ^= (parts[i] ^ parts[i + count]) & choice;
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) result[lane] = parts[0][lane];
  }

  void visit(signal s, std::vector<std::uint8_t>& seen) {
    if (s < first_gate_ || seen[s] != 0) return;
    seen[s] = 1;
    for (signal const input : gates_[s].inputs()) visit(input, seen);
    order_.push_back(s);
  }

  signal first_gate_;
  std::size_t stride_;
  std::vector<function> gates_;
  std::vector<std::uint32_t> levels_;
  words values_;
  std::vector<signal> order_;
  std::vector<signal> spare_;
};

/// What a gate must be: the addresses of a draft at which it is on, and those at which it is off.
struct goal {
  words on;
  words off;

  goal where(std::uint64_t const* values, bool value) const {
    goal part = *this;
    for (std::size_t w = 0; w < on.size(); ++w) {
      part.on[w] &= value ? values[w] : ~values[w];
      part.off[w] &= value ? values[w] : ~values[w];
    }
    return part;
  }
};

/// The random choices of a search, the same with every standard library.
class dice {
 public:
  std::uint32_t below(std::size_t limit) {
    return static_cast<std::uint32_t>(std::uint64_t{random_()} * limit >> 31);
  }

 private:
  std::minstd_rand random_;
};

}  // namespace hardwire::luts::table_detail
