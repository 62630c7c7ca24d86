#pragma once

#include "clock.hpp"

#include <hardwire/circuit/circuit.hpp>
#include <hardwire/circuit/encoder.hpp>
#include <hardwire/cpu/status.hpp>

#include <cstdint>
#include <span>

// The model under test. Its baked engine and its Verilator model each stand in a unit of their own,
// so that a change to the harness rebuilds neither.
namespace subject {

using codes = std::span<std::uint8_t const>;
using classes = std::span<std::uint8_t>;

extern hardwire::circuit const core;
extern hardwire::encoder const encoder;
/// Real rows: an absolute path, or one under HARDWIRE_DATA_DIR. Empty where there are none.
extern char const* const data;

hardwire::cpu::status baked_predict(codes rows, classes out);
std::uint32_t baked_predict_one(codes row);

harness::verilated_stream verilator_stream;

}  // namespace subject
