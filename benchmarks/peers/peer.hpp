#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// Another tool's network, with Verilator's model of that tool's own files.
struct peer {
  std::string name;
  std::string vectors;  ///< The folder of inputs.hex and outputs.hex.
  std::string verilog;
  /// One clock for each of `out`. An input word is in 32-bit pieces, the lowest first. The pipeline
  /// is never drained, so `out` lags by the register stages less one.
  void (*stream)(std::span<std::uint32_t const> words, std::span<std::uint64_t> out);
};

inline std::vector<peer>& peers() {
  static std::vector<peer> all;
  return all;
}
