#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace harness {

static_assert(std::endian::native == std::endian::little, "ports are copied as bytes");

/// One clock of a Verilator model, which takes `word` at its input `port`.
template <class Model, class Port>
void clock_in(Model& model, Port& port, std::uint32_t const* word) {
  std::memcpy(static_cast<void*>(&port), word, sizeof port);
  model.clk = 0;
  model.eval();
  model.clk = 1;
  model.eval();
}

}  // namespace harness
