#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/passes/simplify.hpp>
#include <hardwire/cpu/block_kernels.hpp>
#include <hardwire/cpu/plan.hpp>
#include <hardwire/cpu/row_kernels.hpp>
#include <hardwire/cpu/run.hpp>
#include <hardwire/cpu/status.hpp>
#include <hardwire/cpu/unroll.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace hardwire::cpu {
namespace detail {

/// An array's size must be known before its contents, and planning twice would double the compile
/// time. So a plan first goes into oversized arrays, whose unused part costs the compiler nothing
/// and which never reach the object file.
template <class T>
using draft_array = hardwire::detail::fixed_buffer<T, std::size_t{1} << 22>;

/// Larger circuits are planned as they stand, and their tables read in place: the compiler would
/// take too long to copy them.
inline constexpr std::size_t max_simplified_words = 16'384;

struct draft_chunks {
  draft_array<gate> gates;
  draft_array<block_step> steps;
};

inline namespace HWY_NAMESPACE {

/// The compile-time counterpart of `interpreter`.
template <circuit const& Core, std::size_t MaxUnrolledGates>
class unrolled {
  static_assert(!find_fault(Core), "hardwire: this circuit is malformed; find_fault() says why");

  struct drafts {
    basic_program<draft_array> steps;
    draft_chunks chunks;
    draft_array<packed_gate> packed;
    draft_array<std::uint64_t> words;
  };

  static constexpr bool is_simplified = Core.words.size() <= max_simplified_words;

  static constexpr drafts make_drafts() {
    owned_circuit simplified;
    circuit c = Core;
    if constexpr (is_simplified) {
      simplified = simplify(Core);
      c = simplified.view();
    }
    owned_program planned = plan(c, own_target, MaxUnrolledGates);
    chunked_program chunks;
    buffer<packed_gate> packed;
    if (planned.sizes.is_interpreted) {
      packed.reserve(planned.gates.count);
      for (gate const& g : planned.gates) packed.items[packed.count++] = pack(g);
    } else {
      chunks = chunk(view_of(planned));
    }
    planned.gates.count = 0;
    return {
        convert_arrays<draft_array>(
            planned, []<class T>(buffer<T> const& array) { return draft_array<T>(array.span()); }),
        {draft_array<gate>(chunks.gates.span()), draft_array<block_step>(chunks.steps.span())},
        draft_array<packed_gate>(packed.span()),
        draft_array<std::uint64_t>(simplified.view().words)};
  }

 public:
  static constexpr drafts draft = make_drafts();

 private:
  template <auto Member>
  alignas(slot_bytes) static constexpr hardwire::detail::fixed_buffer<
      std::remove_cvref_t<decltype((draft.steps.*Member).items[0])>,
      (draft.steps.*Member).count> exact{(draft.steps.*Member).span()};

  alignas(slot_bytes) static constexpr hardwire::detail::fixed_buffer<std::uint64_t,
                                                                      draft.words.count> words{
      draft.words.span()};
  static constexpr std::uint64_t const* tables() {
    return is_simplified ? words.items : Core.words.data();
  }

  using drafted = basic_program<draft_array>;
  static constexpr program planned{.sizes = draft.steps.sizes,
                                   .block_steps = exact<&drafted::block_steps>.span(),
                                   .slots = exact<&drafted::slots>.span(),
                                   .row_steps = exact<&drafted::row_steps>.span(),
                                   .terms = exact<&drafted::terms>.span(),
                                   .vectors = exact<&drafted::vectors>.span(),
                                   .ports = exact<&drafted::ports>.span(),
                                   .limits = exact<&drafted::limits>.span(),
                                   .byte_limits = exact<&drafted::byte_limits>.span()};

  template <std::size_t Step>
  static void run_block_step(std::uint8_t* scratch) {
    static constexpr block_step step = draft.chunks.steps.items[Step];
    if constexpr (step.kind == kernel::gates)
      run_chunk<draft, step.first>(scratch,
                                   std::make_integer_sequence<std::uint32_t, step.count>{});
    else if constexpr (step.kind == kernel::contract)
      contract_unrolled<step.results, step.offset, step.count - step.offset, step.bits>(
          planned.slots.data() + step.first, tables() + step.word, scratch);
#if HARDWIRE_HAS_PERMUTES
    else if constexpr (step.kind == kernel::permute)
      run_permutes<step.entry_shift, step.bits>(planned, &planned.block_steps[step.first], scratch);
#endif
    else
      run_call(step, planned.slots.data(), tables(), scratch);
  }

  template <std::size_t... Step>
  static void run_block_steps([[maybe_unused]] std::uint8_t* scratch,
                              std::index_sequence<Step...> /*steps*/) {
    // An array and not a fold, since clang limits folds to 256 terms.
    [[maybe_unused]] int const in_order[] = {0, (run_block_step<Step>(scratch), 0)...};
  }

  template <std::size_t Count>
  static void run_row_steps([[maybe_unused]] std::uint8_t* state) {
    // Past this, the loop's overhead is small beside the work, and unrolling only slows the build.
    constexpr std::size_t max_unrolled = 48;
    if constexpr (Count > max_unrolled) {
      interpret_row(planned, planned.row_steps.first(Count), tables(), state);
    } else {
      [=]<std::size_t... Step>(std::index_sequence<Step...>) __attribute__((always_inline)) {
        (run_row_step<planned.row_steps[Step].kind>(
             planned, planned.row_steps[Step],
             std::integral_constant<std::uint32_t, planned.row_steps[Step].count>{}, tables(),
             state),
         ...);
      }(std::make_index_sequence<Count>{});
    }
  }

 public:
  static constexpr program const& steps() { return planned; }
  static void run_block(std::uint8_t* scratch) {
    if constexpr (planned.sizes.is_interpreted) {
      static constexpr hardwire::detail::fixed_buffer<packed_gate, draft.packed.count> gates(
          draft.packed.span());
      interpret_block(planned, gates.items, tables(), scratch);
    } else {
      run_block_steps(scratch, std::make_index_sequence<draft.chunks.steps.count>{});
    }
  }
  static void run_row(std::uint8_t* state, bool decision_only) {
    decision_only ? run_row_steps<planned.sizes.decision_steps>(state)
                  : run_row_steps<planned.row_steps.size()>(state);
  }
};

/// Calls `use` with scratch space: on the stack where small, else in static storage of this thread.
template <std::size_t Size, class Unit = std::byte, std::size_t MaxStackKiB = 32>
HWY_INLINE auto with_scratch(auto use) {
  if constexpr (Size * sizeof(Unit) <= MaxStackKiB * 1024) {
    alignas(slot_bytes) Unit space[Size];
    return use(std::span<Unit>(space));
  } else {
    alignas(slot_bytes) static thread_local Unit space[Size];
    return use(std::span<Unit>(space));
  }
}

}  // namespace HWY_NAMESPACE
}  // namespace detail

inline namespace HWY_NAMESPACE {

/// The engine for a `constexpr` circuit: the compiler turns its gates into straight-line code. It
/// uses no heap, and any number of threads may call it at once.
///
/// Codes are row-major. A code too large for its input is read as the largest that fits.
///
/// With more gates than `MaxUnrolledGates`, or more fields than an eighth of that, the gates stay a
/// constant list, which a loop runs. Far past the default, g++ takes minutes to unroll them.
template <circuit const& Core, std::size_t MaxUnrolledGates = 65'536>
class baked {
  using runner = detail::unrolled<Core, MaxUnrolledGates>;

 public:
  static constexpr std::size_t scratch_bytes = runner::steps().sizes.scratch_bytes();
  static constexpr std::size_t packed_bytes = runner::steps().sizes.packed_bytes;

  /// One class a row.
  static status predict(code_range auto const& codes, result_range auto&& classes,
                        std::span<std::byte> scratch) {
    return detail::run_many<detail::wanted::decision>(runner{}, detail::code_span(codes),
                                                      detail::result_span(classes), scratch);
  }
  static status predict(code_range auto const& codes, result_range auto&& classes) {
    return detail::with_scratch<scratch_bytes>(
        [&](auto space) { return predict(codes, classes, space); });
  }

  /// One value for each of the circuit's outputs, a row.
  static status evaluate(code_range auto const& codes, result_range auto&& outputs,
                         std::span<std::byte> scratch) {
    return detail::run_many<detail::wanted::outputs>(runner{}, detail::code_span(codes),
                                                     detail::result_span(outputs), scratch);
  }
  static status evaluate(code_range auto const& codes, result_range auto&& outputs) {
    return detail::with_scratch<scratch_bytes>(
        [&](auto space) { return evaluate(codes, outputs, space); });
  }

  /// `predict` on rows of `packed_bytes` bytes: each the core's input word, lowest byte first.
  static status predict_packed(packed_range auto const& rows, result_range auto&& classes,
                               std::span<std::byte> scratch) {
    return detail::run_many<detail::wanted::decision>(runner{}, detail::packed_span(rows),
                                                      detail::result_span(classes), scratch);
  }
  static status predict_packed(packed_range auto const& rows, result_range auto&& classes) {
    return detail::with_scratch<scratch_bytes>(
        [&](auto space) { return predict_packed(rows, classes, space); });
  }

  /// `evaluate` on such rows.
  static status evaluate_packed(packed_range auto const& rows, result_range auto&& outputs,
                                std::span<std::byte> scratch) {
    return detail::run_many<detail::wanted::outputs>(runner{}, detail::packed_span(rows),
                                                     detail::result_span(outputs), scratch);
  }
  static status evaluate_packed(packed_range auto const& rows, result_range auto&& outputs) {
    return detail::with_scratch<scratch_bytes>(
        [&](auto space) { return evaluate_packed(rows, outputs, space); });
  }

  /// The class of one row at the lowest latency, or `no_class`.
  static std::uint32_t predict_one(code_range auto const& row) {
    std::uint32_t result = no_class;
    one<detail::wanted::decision>(detail::code_span(row), std::span(&result, 1));
    return result;
  }

  static status evaluate_one(code_range auto const& row, result_range auto&& outputs) {
    return one<detail::wanted::outputs>(detail::code_span(row), detail::result_span(outputs));
  }

 private:
  template <detail::wanted Wanted>
  static status one(auto row, auto results) {
    return detail::with_scratch<runner::steps().sizes.row_scratch_bytes()>([&](auto space) {
      return detail::run_one<Wanted>(runner{}, row, results,
                                     reinterpret_cast<std::uint8_t*>(space.data()));
    });
  }
};

}  // namespace HWY_NAMESPACE
}  // namespace hardwire::cpu
