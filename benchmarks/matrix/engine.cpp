#include "engine.hpp"

#include <hardwire/cpu/loaded_model.hpp>

#include <fmt/format.h>

#include <limits>

namespace matrix {
namespace {

namespace planner = hardwire::cpu::detail;

std::string statement_of(planner::gate const& g) {
  auto const value = [](planner::net slot) -> std::string {
    if (slot == planner::low) return "word{0}";
    return slot == planner::high ? "~word{0}" : fmt::format("s[{}]", slot);
  };
  char const* form = "  s[{0}] = ({1} & {2}) | (~{1} & {3});\n";
  if (g.kind == planner::gate_kind::parity) form = "  s[{0}] = {1} ^ {2} ^ {3};\n";
  if (g.kind == planner::gate_kind::majority)
    form = "  s[{0}] = ({1} & {2}) | ({3} & ({1} ^ {2}));\n";
  return fmt::format(fmt::runtime(form), g.out, value(g.a), value(g.b), value(g.c));
}

std::string source_of(hardwire::circuit const& c, planner::owned_program const& p) {
  // In one function, the compiler's time would grow with the square of the gates.
  constexpr std::size_t part = 512;
  std::string parts;
  std::string calls;
  for (std::size_t first = 0; first < p.gates.count; first += part) {
    parts += fmt::format("[[gnu::noinline]] static void part{}(word* s) {{\n", first);
    for (std::size_t g = first; g < std::min<std::size_t>(first + part, p.gates.count); ++g)
      parts += statement_of(p.gates[g]);
    parts += "}\n";
    calls += fmt::format("part{}(s); ", first);
  }
  std::string in;
  for (std::uint32_t i = 0; i < c.inputs; ++i)
    for (std::uint32_t bit = 0; bit < c.fields[i].bits; ++bit)
      if (auto const slot = p.slots[bit * c.inputs + i]; slot != planner::slot_allocator::discard)
        in += fmt::format("{{{}, {}, {}}}, ", i, bit, slot);
  std::string out;
  for (std::size_t i = 0; i < answer_width(c); ++i) {
    planner::port const& from = p.ports[p.ports.count - answer_width(c) + i];
    for (std::uint32_t bit = 0; bit < from.bits; ++bit)
      out += fmt::format("{{{}, {}, {}}}, ", i, bit, p.slots[from.first_slot + bit]);
  }
  return fmt::format(R"(#include "matrix/words.hpp"
using word = std::uint64_t;
{}struct gates {{
  static constexpr std::size_t slots = {}, inputs = {}, width = {};
  static constexpr matrix::pin in[] = {{{}}};
  static constexpr matrix::pin out[] = {{{}}};
  static void run(word* s) {{ {}}}
}};
extern "C" [[gnu::visibility("default")]]
void answer(std::span<std::uint8_t const> rows, std::span<std::uint8_t> out) {{
  matrix::answer_on_words<gates>(rows, out);
}}
)",
                     parts, p.sizes.slots, c.inputs, answer_width(c), in, out, calls);
}

template <bool HasClass>
engine_calls calls_of(hardwire::cpu::loaded_model const& model, std::size_t width) {
  hardwire::cpu::loaded const& engine = model.engine();
  return {[=](codes rows, answers out) { answer_with<HasClass>(engine, width, rows, out); },
          [=](codes rows, answers out) { answer_packed_with<HasClass>(engine, rows, out); },
          [=](floats rows, answers out) { answer_with<HasClass>(model, width, rows, out); }};
}

}  // namespace

engine_calls loaded_engine(hardwire::circuit const& c, hardwire::encoder const& e) {
  hardwire::cpu::loaded_model const model(c, e);
  return c.decision != hardwire::no_field ? calls_of<true>(model, 1)
                                          : calls_of<false>(model, answer_width(c));
}

gate_list gates_of(hardwire::circuit const& c) {
  hardwire::owned_circuit const simplified = hardwire::simplify(c);
  // Without permutes, so that every table that can be gates is.
  auto const p = planner::plan(simplified.view(), {.lanes = planner::own_target.lanes},
                               std::numeric_limits<std::size_t>::max());
  bool const only_gates = std::ranges::all_of(
      p.block_steps.span(), [](auto const& step) { return step.kind == planner::kernel::gates; });
  return {p.gates.count, static_cast<double>(p.gates.count) / (8.0 * planner::vector_bytes),
          only_gates ? source_of(simplified.view(), p) : ""};
}

char const* simd_target() { return hwy::TargetName(HWY_TARGET); }

void run_vector_operations(std::size_t count) {
  // The empty statements keep each value in a register and hide it from the optimiser.
  auto const hide = [](planner::raw_vector& v) {
#ifdef __x86_64__
    asm volatile("" : "+x"(v));
#else
    asm volatile("" : "+w"(v));
#endif
  };
  constexpr std::size_t chains = 12;
  planner::raw_vector values[chains] = {};
  planner::raw_vector other = {};
  hide(other);
  for (std::size_t done = 0; done < count; done += chains) {
#pragma GCC unroll 12
    for (planner::raw_vector& v : values) {
      v ^= other;
      hide(v);
    }
  }
}

void run_cycles(std::size_t count) {
  std::uint64_t value = 1;
#pragma GCC unroll 8
  for (std::size_t done = 0; done < count; ++done) {
    value += value;
    asm volatile("" : "+r"(value));
  }
}

}  // namespace matrix
