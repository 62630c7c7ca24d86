#pragma once

#include "answer.hpp"

#include <hardwire/circuit/encoder.hpp>

#include <functional>
#include <string>

// All that needs cpu/, in a unit of its own, so that tuning an engine rebuilds no reader.
namespace matrix {

using contender = std::function<void(codes, answers)>;

struct engine_calls {
  contender from_codes;
  contender from_packed;
  std::function<void(floats, answers)> from_floats;
};

engine_calls loaded_engine(hardwire::circuit const& c, hardwire::encoder const& e);

struct gate_list {
  std::size_t gates = 0;
  double vector_operations_a_row = 0;
  std::string source;  ///< C++ for words.hpp. Empty where the plan has more than gates.
};
gate_list gates_of(hardwire::circuit const& c);

char const* simd_target();
/// Independent logic operations, on registers alone.
void run_vector_operations(std::size_t count);
/// Additions that each wait for the last, and so take a cycle each.
void run_cycles(std::size_t count);

}  // namespace matrix
