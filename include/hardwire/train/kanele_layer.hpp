#pragma once

#include <hardwire/circuit/random.hpp>
#include <hardwire/model/topology.hpp>
#include <hardwire/model/weights.hpp>
#include <hardwire/train/kanele_basis.hpp>
#include <hardwire/train/prefetch.hpp>
#include <hardwire/train/tile.hpp>

#include <boost/align/aligned_allocator.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace hardwire::train {

/// So that no vector straddles two cache lines, and no line two threads.
using aligned_floats = std::vector<float, boost::alignment::aligned_allocator<float, 64>>;

/// What one tile's pass through a layer of edges writes.
struct edge_pass {
  aligned_floats sums;     ///< Row by row, before saturation.
  aligned_floats of_sums;  ///< Their gradients.
  std::vector<tile<std::uint16_t>> outputs;
  std::vector<tile<float>> of_outputs;
};

/// A layer of KANELÉ in training. Its edges are evaluated and rounded once a code, and rows only
/// look them up, with the nodes along the vector lanes. So it computes what the circuit will.
///
/// Its parameters are lines of one value a node: the biases, then for each input a line that is 1
/// where the edge is kept and a line for each function of the basis.
class edge_layer {
 public:
  using codes = tile<std::uint16_t>;
  using eight = hn::CappedTag<float, 8>;  ///< Every line of parameters fills whole ones.

  /// One basis an input, or one for all. Its parameters start at `first`.
  edge_layer(layer_spec const& spec, std::vector<edge_basis> bases, std::size_t first)
      : spec_(spec),
        bases_(std::move(bases)),
        first_(first),
        pitch_((std::size_t{spec.neurons} + 7) / 8 * 8),
        codes_(std::size_t{1} << spec.input_bits),
        functions_(edge_basis::functions(spec.neuron)),
        half_(static_cast<float>(1U << (spec.bits - 1))),
        entries_(spec.inputs * codes_ * pitch_),
        slopes_(entries_),
        of_entries_(entries_) {}

  layer_spec const& spec() const { return spec_; }
  std::size_t pitch() const { return pitch_; }
  std::size_t bias(std::size_t node) const { return first_ + node; }
  std::size_t kept(std::size_t input, std::size_t node = 0) const {
    return first_ + (1 + input * (1 + functions_)) * pitch_ + node;
  }
  std::size_t coefficient(std::size_t input, std::size_t function, std::size_t node = 0) const {
    return kept(input, node) + (1 + function) * pitch_;
  }
  std::size_t end() const { return kept(spec_.inputs); }
  /// The codes in a unit of the parameters.
  float scale() const { return 2 * half_ / edge_span; }
  float entry(std::size_t input, std::size_t code, std::size_t node) const {
    return entries_[line(input, code) + node];
  }

  edge_pass make_pass() const {
    aligned_floats const rows(tile_rows * pitch_);
    return {rows, rows, std::vector<codes>(spec_.neurons), std::vector<tile<float>>(spec_.neurons)};
  }

  /// Each edge starts as a random SiLU plus a random straight line.
  void initialise(float* parameters, float* decays, generator random) const {
    float const bound = 1 / std::sqrt(static_cast<float>(spec_.inputs));
    for (std::size_t input = 0; input < spec_.inputs; ++input) {
      for (std::size_t node = 0; node < spec_.neurons; ++node) {
        parameters[kept(input, node)] = 1;
        parameters[coefficient(input, 0, node)] = bound * (random.unit() - 0.5F);
        float const rise =
            bound * edge_span * (random.unit() - 0.5F) / static_cast<float>(spec_.neuron.width);
        for (std::size_t f = 1; f < functions_; ++f)
          parameters[coefficient(input, f, node)] =
              rise * (static_cast<float>(f) - static_cast<float>(functions_) / 2);
      }
      std::fill(decays + coefficient(input, 0), decays + kept(input + 1), 1.0F);
    }
  }

  /// Brings the tables of one input's edges up to date.
  void tabulate(float const* parameters, std::size_t input) {
    for (std::size_t node = 0; node < pitch_; node += lanes()) {
      vector const gain = hn::Mul(get(parameters + kept(input, node)), all(scale()));
      float const* const own = parameters + coefficient(input, 0, node);
      for (std::size_t code = 0; code < codes_; ++code) {
        vector value = all(0);
        vector slope = all(0);
        for (edge_basis::term const& term : basis(input).at(code)) {
          vector const weight = get(own + term.function * pitch_);
          value = hn::MulAdd(weight, all(term.value), value);
          slope = hn::MulAdd(weight, all(term.slope), slope);
        }
        value = hn::Min(hn::Max(hn::Round(hn::Mul(value, gain)), all(-half_)), all(half_ - 1));
        slope = hn::Mul(hn::Mul(slope, gain), all(1 / static_cast<float>(codes_)));
        put(value, &entries_[line(input, code) + node]);
        put(unless_saturated(value, slope), &slopes_[line(input, code) + node]);
      }
    }
  }

  /// Brings what other threads have tabulated to this one's cache, if a tile reads most of it.
  void fetch_tables() const {
    if (codes_ > tile_rows / 2 || entries_.size() > 1U << 16) return;
    fetch(entries_.data(), entries_.size());
    if (first_ != 0) fetch(slopes_.data(), slopes_.size());
  }

  void forward(float const* parameters, codes const* inputs, edge_pass& p) const {
    for (std::size_t node = 0; node < pitch_; node += lanes()) {
      vector const start = whole_biases(parameters, node);
      for (std::size_t row = 0; row < tile_rows; row += 4) {
        vector a = start, b = a, c = a, d = a;
        for (std::size_t input = 0; input < spec_.inputs; ++input) {
          float const* const table = &entries_[line(input, 0) + node];
          std::uint16_t const* const code = inputs[input].rows + row;
          a = hn::Add(a, get(table + code[0] * pitch_));
          b = hn::Add(b, get(table + code[1] * pitch_));
          c = hn::Add(c, get(table + code[2] * pitch_));
          d = hn::Add(d, get(table + code[3] * pitch_));
        }
        float* const sums = &p.sums[row * pitch_ + node];
        put(a, sums), put(b, sums + pitch_), put(c, sums + 2 * pitch_), put(d, sums + 3 * pitch_);
      }
    }
    int const top = (1 << spec_.bits) - 1;
    for (std::size_t node = 0; node < spec_.neurons; ++node)
      for (std::size_t row = 0; row < tile_rows; ++row)
        p.outputs[node].rows[row] = static_cast<std::uint16_t>(
            std::clamp(static_cast<int>(p.sums[row * pitch_ + node]), 0, top));
  }

  /// From `p.of_outputs` to `p.of_sums`, and to `of_inputs` unless that is null. Gradients pass
  /// straight through rounding, and stop at saturation.
  void backward(codes const* inputs, edge_pass& p, tile<float>* of_inputs) const {
    for (std::size_t node = 0; node < spec_.neurons; ++node)
      for (std::size_t row = 0; row < tile_rows; ++row)
        p.of_sums[row * pitch_ + node] = p.of_outputs[node].rows[row];
    for (std::size_t i = 0; i < p.sums.size(); i += lanes()) {
      vector const from_middle = hn::Abs(hn::Sub(get(&p.sums[i]), all(half_ - 0.5F)));
      put(hn::IfThenElseZero(hn::Lt(from_middle, all(half_)), get(&p.of_sums[i])), &p.of_sums[i]);
    }
    for (std::size_t input = 0; of_inputs != nullptr && input < spec_.inputs; ++input) {
      for (std::size_t row = 0; row < tile_rows; ++row) {
        float const* const slopes = &slopes_[line(input, inputs[input].rows[row])];
        vector sum = all(0);
        for (std::size_t node = 0; node < pitch_; node += lanes())
          sum = hn::MulAdd(get(slopes + node), get(&p.of_sums[row * pitch_ + node]), sum);
        of_inputs[input].rows[row] = hn::GetLane(hn::SumOfLanes(eight{}, sum));
      }
    }
  }

  /// Adds a tile's gradients to the entries that its rows read of one input's edges.
  void collect(std::size_t input, codes const& read, edge_pass const& p) {
    std::size_t const pitch = pitch_;
    float* const table = &of_entries_[line(input, 0)];
    for (std::size_t node = 0; node < pitch; node += lanes()) {
      float const* of_sums = &p.of_sums[node];
      for (std::uint16_t const code : read.rows) {
        float* const total = table + code * pitch + node;
        put(hn::Add(get(total), get(of_sums)), total);
        of_sums += pitch;
      }
    }
  }

  /// Sets the gradient of one input's coefficients from what was collected, and forgets that.
  /// Every row reads one entry of input 0, so its turn gives the biases' gradient too.
  void spend(float const* parameters, std::size_t input, float* gradient) {
    std::fill(gradient + coefficient(input, 0), gradient + kept(input + 1), 0.0F);
    for (std::size_t node = 0; node < pitch_; node += lanes()) {
      vector const gain = hn::Mul(get(parameters + kept(input, node)), all(scale()));
      float* const own = gradient + coefficient(input, 0, node);
      vector of_bias = all(0);
      for (std::size_t code = 0; code < codes_; ++code) {
        std::size_t const at = line(input, code) + node;
        vector const collected = get(&of_entries_[at]);
        put(all(0), &of_entries_[at]);
        of_bias = hn::MulAdd(collected, all(scale()), of_bias);
        vector const passed = unless_saturated(get(&entries_[at]), hn::Mul(collected, gain));
        for (edge_basis::term const& term : basis(input).at(code)) {
          float* const total = own + term.function * pitch_;
          put(hn::MulAdd(passed, all(term.value), get(total)), total);
        }
      }
      if (input == 0) put(of_bias, gradient + bias(node));
    }
  }

  /// Puts its nodes before those in `later`, and returns which inputs they read. An edge's least
  /// entry passes to the bias. Edges that are constant, or lead to an unread node, are left out.
  std::vector<bool> fold(float const* parameters, std::vector<bool> const& is_read,
                         owned_weights& later) const {
    owned_weights folded;
    std::vector<bool> reads(spec_.inputs);
    std::vector<float> starts(pitch_);
    for (std::size_t node = 0; node < pitch_; node += lanes())
      put(whole_biases(parameters, node), &starts[node]);
    std::vector<std::int32_t> edge(codes_);
    for (std::size_t node = 0; node < spec_.neurons; ++node) {
      std::size_t const count_at = folded.wiring.size();
      std::size_t const bias_at = folded.parameters.size();
      folded.wiring.push_back(0);
      folded.parameters.push_back(static_cast<std::int32_t>(starts[node]));
      for (std::uint32_t input = 0; is_read[node] && input < spec_.inputs; ++input) {
        for (std::size_t code = 0; code < codes_; ++code)
          edge[code] = static_cast<std::int32_t>(entry(input, code, node));
        auto const [least, most] = std::ranges::minmax(edge);
        folded.parameters[bias_at] += least;
        if (least == most) continue;
        reads[input] = true;
        ++folded.wiring[count_at];
        folded.wiring.push_back(input);
        for (std::int32_t const value : edge) folded.parameters.push_back(value - least);
      }
    }
    later.wiring.insert(later.wiring.begin(), folded.wiring.begin(), folded.wiring.end());
    later.parameters.insert(later.parameters.begin(), folded.parameters.begin(),
                            folded.parameters.end());
    return reads;
  }

 private:
  using vector = hn::Vec<eight>;

  static HWY_INLINE std::size_t lanes() { return hn::Lanes(eight{}); }
  static HWY_INLINE vector all(float value) { return hn::Set(eight{}, value); }
  static HWY_INLINE vector get(float const* from) { return hn::LoadU(eight{}, from); }
  static HWY_INLINE void put(vector v, float* to) { hn::StoreU(v, eight{}, to); }

  std::size_t line(std::size_t input, std::size_t code) const {
    return (input * codes_ + code) * pitch_;
  }
  edge_basis const& basis(std::size_t input) const {
    return bases_[bases_.size() == 1 ? 0 : input];
  }

  /// Bounded, as `kanele_family::most_cost` assumes.
  HWY_INLINE vector whole_biases(float const* parameters, std::size_t node) const {
    vector const codes_up = hn::Round(hn::Mul(get(parameters + bias(node)), all(scale())));
    float const reach = half_ * static_cast<float>(spec_.inputs);
    return hn::Add(hn::Min(hn::Max(codes_up, all(-reach)), all(reach)), all(half_));
  }

  HWY_INLINE vector unless_saturated(vector entries, vector gradient) const {
    return hn::IfThenElseZero(hn::Lt(hn::Abs(hn::Add(entries, all(0.5F))), all(half_ - 1)),
                              gradient);
  }

  layer_spec spec_;
  std::vector<edge_basis> bases_;
  std::size_t first_;
  std::size_t pitch_;  ///< The nodes, padded to whole vectors.
  std::size_t codes_;
  std::size_t functions_;
  float half_;              ///< The code of a sum of zero.
  aligned_floats entries_;  ///< By input, code and node, as are the next two.
  aligned_floats slopes_;
  aligned_floats of_entries_;
};

}  // namespace hardwire::train
