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

/// All that the interpreter reads.
class prepared_program {
 public:
  prepared_program(circuit const& given, vector_target target) {
    if (find_fault(given)) return;
    owned_circuit const simplified = simplify(given);
    circuit const c = simplified.view();
    owned_ = plan(c, target, /*max_unrolled_gates=*/0);
    tables_.assign(c.words.begin(), c.words.end());
    gates_.resize(owned_.gates.count);
    std::transform(owned_.gates.begin(), owned_.gates.end(), gates_.begin(), pack);
    owned_.gates = {};
    steps_ = view_of(owned_);
    // Vectors that straddle cache lines would halve the speed.
    vectors_.resize(owned_.vectors.count / 8 + 1);
    auto* const aligned = reinterpret_cast<std::uint64_t*>(vectors_.data());
    steps_.vectors = {aligned, std::copy(owned_.vectors.begin(), owned_.vectors.end(), aligned)};
    owned_.vectors = {};
  }
  prepared_program(prepared_program const&) = delete;
  prepared_program& operator=(prepared_program const&) = delete;

  program const& steps() const { return steps_; }
  packed_gate const* gates() const { return gates_.data(); }
  std::uint64_t const* tables() const { return tables_.data(); }

 private:
  owned_program owned_;
  std::vector<packed_gate> gates_;
  std::vector<cache_line> vectors_;
  std::vector<std::uint64_t> tables_;
  program steps_;
};

/// Each thread keeps the largest space that it has needed, one for each `Purpose`.
template <class Purpose = void>
std::span<std::byte> thread_scratch(std::size_t size) {
  thread_local std::vector<cache_line> space;
  if (space.size() * slot_bytes < size) space.resize(size / slot_bytes + 1);
  return std::as_writable_bytes(std::span(space));
}

}  // namespace hardwire::cpu::detail
