#pragma once

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/fault.hpp>
#include <hardwire/circuit/passes/simplify.hpp>
#include <hardwire/cpu/plan.hpp>
#include <hardwire/cpu/program.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The part of the loaded engine that has no vector code.
namespace hardwire::cpu::detail {

/// All that the interpreter reads, for a target whose byte shuffles have `lanes` lanes.
class prepared_program {
 public:
  prepared_program(circuit const& given, std::uint32_t lanes) {
    if (find_fault(given)) return;
    owned_circuit const simplified = simplify(given);
    circuit const c = simplified.view();
    owned_ = plan(c, lanes, /*max_unrolled_gates=*/0);
    copy_tables(c.words, lanes);
    gates_.resize(owned_.gates.count);
    std::transform(owned_.gates.begin(), owned_.gates.end(), gates_.begin(), pack);
    owned_.gates = {};
    steps_ = view_of(owned_);
    // Vectors that straddle cache lines would halve the one-row path's speed.
    shuffles_.resize(owned_.shuffles.count / 8 + 1);
    auto* const aligned = reinterpret_cast<std::uint64_t*>(shuffles_.data());
    steps_.shuffles = {aligned, std::copy(owned_.shuffles.begin(), owned_.shuffles.end(), aligned)};
    owned_.shuffles = {};
  }
  prepared_program(prepared_program const&) = delete;
  prepared_program& operator=(prepared_program const&) = delete;

  program const& steps() const { return steps_; }
  packed_gate const* gates() const { return gates_.data(); }
  std::uint64_t const* tables() const {
    return reinterpret_cast<std::uint64_t const*>(tables_.data());
  }

 private:
  struct alignas(slot_bytes) cache_line {
    std::uint64_t words[8];
  };

  /// A table that vectors read whole gets a copy of its own, unless it starts a cache line.
  /// Vectors of 64 lanes may have permutes, which read a tree quicker as a table of bytes.
  void copy_tables(std::span<std::uint64_t const> all, std::uint32_t lanes) {
    auto const append = [this](std::span<std::uint64_t const> part) {
      std::size_t const line = tables_.size();
      tables_.resize(line + part.size() / 8 + (part.size() % 8 == 0 ? 0 : 1));
      std::ranges::copy(part, reinterpret_cast<std::uint64_t*>(tables_.data() + line));
      return static_cast<std::uint32_t>(8 * line);
    };
    append(all);
    for (block_step& step : owned_.block_steps) {
      if (step.kind == kernel::gather_slices && step.word % 8 != 0)
        step.word = append(all.subspan(step.word, std::size_t{1} << (step.count - 3)));
      if (step.kind != kernel::select_tree || lanes != 64 || step.results > 8) continue;
      auto const* leaf = reinterpret_cast<std::uint8_t const*>(owned_.slots.items + step.first +
                                                               step.count + step.results);
      std::uint64_t entries[(1U << max_tree_bits) / 8] = {};
      for (std::uint32_t result = 0; result < step.results; ++result)
        for (std::uint32_t i = 0; i < 1U << step.count; i += 4, ++leaf)
          // The product moves each of the leaf's four bits to a byte of its own.
          entries[i / 8] |= std::uint64_t{(*leaf / 8U * 0x204081U & 0x01010101U) << result}
                            << i % 8 * 8;
      step.word = append({entries, std::size_t{1} << (step.count - 3)});
      step.offset = has_byte_table;
    }
  }

  owned_program owned_;
  std::vector<packed_gate> gates_;
  std::vector<cache_line> shuffles_;
  std::vector<cache_line> tables_;
  program steps_;
};

/// Each thread keeps the largest space that it has needed.
inline std::span<std::byte> thread_scratch(std::size_t size) {
  thread_local std::vector<std::byte> space;
  if (space.size() < size) space.resize(size);
  return space;
}

}  // namespace hardwire::cpu::detail
