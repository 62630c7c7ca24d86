#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace harness {

static_assert(std::endian::native == std::endian::little, "ports are copied as bytes");

/// Runs a Verilator model. Both ports' words are in 32-bit pieces, the lowest first.
using verilated_stream = void(std::uint32_t const* in, std::uint32_t* out, std::size_t rows);

/// One clock of a Verilator model, which takes `word` at its input `port`.
template <class Model, class Port>
void clock_in(Model& model, Port& port, std::uint32_t const* word) {
  std::memcpy(static_cast<void*>(&port), word, sizeof port);
  model.clk = 0;
  model.eval();
  model.clk = 1;
  model.eval();
}

/// One clock for each row. The pipeline is never drained, so `out` lags by the latency less one.
template <class Model, class Input, class Output>
void clock_rows(Model& model, Input& input, Output const& output, std::uint32_t const* in,
                std::uint32_t* out, std::size_t rows) {
  model.rst = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    clock_in(model, input, in + row * ((sizeof input + 3) / 4));
    std::memcpy(out + row * ((sizeof output + 3) / 4), &output, sizeof output);
  }
}

}  // namespace harness
