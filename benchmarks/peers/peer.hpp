#pragma once

#include "../clock.hpp"

#include <string>
#include <vector>

// Another tool's network, with Verilator's model of that tool's own files.
struct peer {
  std::string name;
  std::string vectors;  ///< The folder of inputs.hex and outputs.hex.
  std::string verilog;
  harness::verilated_stream* stream;
};

inline std::vector<peer>& peers() {
  static std::vector<peer> all;
  return all;
}
