#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fixed_point.hpp>
#include <hardwire/circuit/range.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/rtl/netlist.hpp>
#include <hardwire/rtl/params.hpp>
#include <hardwire/rtl/rescale.hpp>
#include <hardwire/rtl/weight_bank.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace hardwire::rtl::detail {

/// Writes one node of a contract stage, in the cycles that schedule.hpp gives it.
class node_writer {
 public:
  node_writer(netlist& nets, circuit const& c, stage const& s,
              std::span<std::uint32_t const> outputs, emit_params const& params)
      : nets_(nets),
        c_(c),
        stage_(s),
        outputs_(outputs),
        format_(c.fields[outputs[0]]),
        vectors_(c, format_),
        shape_(shape_of(c, outputs)),
        depth_(params.contraction.multiplier_latency),
        in_registers_(params.weight_registers),
        name_(name_of(outputs[0])) {}

  /// Every product at once, then for each output a tree of adders with a register before each.
  void write_full_parallel() {
    std::vector<net*> products;
    products.reserve(shape_.terms());
    for (std::uint32_t const x : vectors_.x)
      for (std::uint32_t const y : vectors_.y)
        products.push_back(&half_product(fmt::format("{}_xy{}", name_, products.size()),
                                         nets_.operand(x), nets_.operand(y)));

    for (std::uint32_t const output : outputs_) {
      std::string const name = name_of(output);
      std::vector<net*> sums;
      sums.reserve(products.size());
      for (std::uint32_t t = 0; t < shape_.terms(); ++t) {
        std::uint32_t const bits = weight_bits(output, t);
        sums.push_back(&multiply(fmt::format("{}_term{}", name, t), *products[t],
                                 weight(output, t, bits), bits));
      }
      std::uint32_t cycle = 2 * depth_ - 1;
      for (std::size_t adders = 0; sums.size() > 1; ++cycle) {
        std::vector<net*> above;
        for (std::size_t i = 0; i < sums.size(); i += 2) {
          net& a = nets_.delayed(*sums[i], 1);
          above.push_back(i + 1 == sums.size() ? &a
                                               : &add(fmt::format("{}_add{}", name, adders++), a,
                                                      nets_.delayed(*sums[i + 1], 1)));
        }
        sums = std::move(above);
      }
      nets_.define(output, write_rounded(nets_, *sums[0], shift(output), format_, name), cycle);
    }
  }

  /// One product a step, which every lane weights and adds to its sum. The operands need no copy:
  /// their registers hold them for a whole interval.
  void write_partial_parallel() {
    std::uint32_t const terms = shape_.terms();
    net& step = write_step_counter();
    net& x = component("x", vectors_.x, step, shape_.y);
    net& y = component("y", vectors_.y, step, 1);
    net& product = half_product(name_ + "_xy", x, y);
    net& weight_step = nets_.delayed(step, depth_);
    net& opens_sum =
        nets_.delayed(select(name_ + "_opens", 1, weight_step, shape_.steps(),
                             [&](std::uint32_t at) { return literal(at % terms == 0 ? 1 : 0, 1); }),
                      depth_);

    for (std::size_t first = 0; first < outputs_.size(); first += shape_.passes()) {
      auto const lane = outputs_.subspan(first).first(
          std::min<std::size_t>(shape_.passes(), outputs_.size() - first));
      std::string const name = name_of(lane[0]);
      std::uint32_t bits = 1;
      for (std::uint32_t const output : lane)
        for (std::uint32_t t = 0; t < terms; ++t) bits = std::max(bits, weight_bits(output, t));
      net& factor =
          select(name + "_weight", bits, weight_step, shape_.steps(), [&](std::uint32_t at) {
            return at / terms < lane.size() ? weight(lane[at / terms], at % terms, bits)
                                            : literal(0, bits);
          });
      net& term = nets_.delayed(multiply(name + "_term", product, factor.whole(), bits), 1);

      net& so_far = nets_.add_register(name + "_so_far", term.bits() + shape_.adder_levels());
      net& sum =
          nets_.add_wire(name + "_sum", so_far.bits(),
                         fmt::format("({} ? {}'d0 : {}) + {}", opens_sum.whole(), so_far.bits(),
                                     so_far.whole(), term.extended(so_far.bits(), true)));
      nets_.update(so_far, sum.whole());
      for (std::uint32_t cycle = 2 * depth_ - 1; std::uint32_t const output : lane) {
        cycle += terms;
        nets_.define(output, write_rounded(nets_, sum, shift(output), format_, name_of(output)),
                     cycle);
      }
    }
  }

 private:
  std::string name_of(std::uint32_t output) const {
    return field_name(stage_.label(), output - stage_.first_field);
  }

  std::int64_t weight_value(std::uint32_t output, std::uint32_t term) const {
    return contraction(c_, c_.fields[output]).weight(term / shape_.y, term % shape_.y);
  }

  /// A constant is as narrow as its value, and so are the adders after it.
  std::uint32_t weight_bits(std::uint32_t output, std::uint32_t term) const {
    if (in_registers_) return format_.bits;
    std::int64_t const value = weight_value(output, term);
    return value_range{std::min<std::int64_t>(value, -1), std::max<std::int64_t>(value, 0)}
        .narrowest()
        .bits;
  }

  std::string weight(std::uint32_t output, std::uint32_t term, std::uint32_t bits) const {
    return in_registers_ ? weight_name(name_of(output), term / shape_.y, term % shape_.y)
                         : literal(weight_value(output, term), bits);
  }

  std::string shift(std::uint32_t output) const {
    return in_registers_ ? shift_name(name_of(output))
                         : fmt::to_string(contraction(c_, c_.fields[output]).shift);
  }

  /// A signed product with registers straight after it, which is what synthesis takes for a DSP
  /// block. The multiplier's last register is the caller's to place.
  net& multiply(std::string const& name, net& a, std::string const& b, std::uint32_t b_bits) {
    return nets_.delayed(nets_.add_wire(name, a.bits() + b_bits,
                                        fmt::format("$signed({}) * $signed({})", a.whole(), b)),
                         depth_ - 1);
  }

  net& half_product(std::string const& name, net& x, net& y) {
    net& exact = multiply(name + "_exact", x, y.whole(), y.bits());
    return nets_.delayed(
        write_rounded(nets_, exact, fmt::to_string(format_.bits - 1), format_, name), 1);
  }

  net& add(std::string const& name, net& a, net& b) {
    std::uint32_t const bits = std::max(a.bits(), b.bits()) + 1;
    return nets_.add_wire(name, bits, a.extended(bits, true) + " + " + b.extended(bits, true));
  }

  /// It rests at 0, which is thus the step of the cycle in which a row arrives.
  net& write_step_counter() {
    net& step = nets_.add_register(name_ + "_step", index_bits(shape_.steps()));
    nets_.update(step,
                 fmt::format("rst || {0} == {1}'d{2} || ({0} == {1}'d0 && !{3}) ? {1}'d0 : {0} + "
                             "{1}'d1",
                             step.whole(), step.bits(), shape_.steps() - 1, nets_.row_arrives()));
    return step;
  }

  /// The component of a vector whose turn it is. Each turn lasts `stride` steps.
  net& component(char const* letter, std::span<std::uint32_t const> vector, net& step,
                 std::uint32_t stride) {
    if (vector.size() == 1) return nets_.operand(vector[0]);
    auto const size = static_cast<std::uint32_t>(vector.size());
    std::string const name = fmt::format("{}_{}", name_, letter);
    net& turn =
        select(name + "_turn", index_bits(size), step, shape_.steps(),
               [&](std::uint32_t at) { return literal(at / stride % size, index_bits(size)); });
    return select(name, format_.bits, turn, size,
                  [&](std::uint32_t at) { return nets_.operand(vector[at]).whole(); });
  }

  /// `choice(index)`, for an index below `count`.
  net& select(std::string const& name, std::uint32_t bits, net& index, std::uint32_t count,
              auto const& choice) {
    put(nets_.logic(), "  wire [{}:0] {}_at [0:{}];\n", bits - 1, name, count - 1);
    for (std::uint32_t at = 0; at < count; ++at)
      put(nets_.logic(), "  assign {}_at[{}] = {};\n", name, at, choice(at));
    return nets_.add_wire(name, bits, fmt::format("{}_at[{}]", name, index.whole()));
  }

  netlist& nets_;
  circuit const& c_;
  stage const& stage_;
  std::span<std::uint32_t const> outputs_;
  field format_;
  contraction vectors_;
  node_shape shape_;
  std::uint32_t depth_;
  bool in_registers_;
  std::string name_;
};

inline void write_contract_stage(netlist& nets, circuit const& c, stage const& s,
                                 std::span<std::uint32_t const> live, emit_params const& params) {
  for_each_node(c, s, live, [&](std::span<std::uint32_t const> outputs) {
    node_writer node(nets, c, s, outputs, params);
    if (params.contraction.architecture == architecture::full_parallel)
      node.write_full_parallel();
    else
      node.write_partial_parallel();
  });
}

}  // namespace hardwire::rtl::detail
