#pragma once

#include <stdexcept>

namespace hardwire {

/// What training, files and Verilog throw for bad input: where, what, and how to fix it.
/// Inference throws nothing.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace hardwire
