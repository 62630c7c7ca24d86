#pragma once

#include <hardwire/circuit/buffer.hpp>
#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/owned_circuit.hpp>

#include <cstddef>
#include <cstdint>

namespace hardwire {

struct circuit_sizes {
  std::size_t fields = 0;
  std::size_t stages = 0;
  std::size_t operands = 0;
  std::size_t words = 0;
  std::size_t outputs = 0;
};

constexpr circuit_sizes sizes_of(owned_circuit const& built) {
  circuit const c = built.view();
  return {c.fields.size(), c.stages.size(), c.operands.size(), c.words.size(), c.outputs.size()};
}

/// A circuit's arrays in storage that a `constexpr` variable can hold.
template <circuit_sizes Sizes>
class fixed_circuit {
 public:
  constexpr explicit fixed_circuit(owned_circuit const& built) : fixed_circuit(built.view()) {}

  constexpr circuit view() const {
    return {inputs_,       fields_.span(),  stages_.span(), operands_.span(),
            words_.span(), outputs_.span(), decision_};
  }

 private:
  constexpr explicit fixed_circuit(circuit const& c)
      : inputs_(c.inputs),
        decision_(c.decision),
        fields_(c.fields),
        stages_(c.stages),
        operands_(c.operands),
        words_(c.words),
        outputs_(c.outputs) {}

  std::uint32_t inputs_;
  std::uint32_t decision_;
  detail::fixed_buffer<field, Sizes.fields> fields_;
  detail::fixed_buffer<stage, Sizes.stages> stages_;
  detail::fixed_buffer<std::uint32_t, Sizes.operands> operands_;
  detail::fixed_buffer<std::uint64_t, Sizes.words> words_;
  detail::fixed_buffer<std::uint32_t, Sizes.outputs> outputs_;
};

namespace detail {
template <owned_circuit (&Build)()>
inline constexpr fixed_circuit<sizes_of(Build())> built_storage{Build()};
}  // namespace detail

/// The circuit that a `constexpr` function builds, as a constant.
template <owned_circuit (&Build)()>
inline constexpr circuit constant_circuit = detail::built_storage<Build>.view();

}  // namespace hardwire
