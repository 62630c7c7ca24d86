#pragma once

#include <hardwire/circuit/schedule.hpp>

#include <algorithm>
#include <cstddef>

namespace hardwire::eda {

/// The figures by which papers compare cores. Throughput is in samples a second.
struct merit {
  double latency_ns;
  double throughput;
  double luts_times_latency;
  double luts_over_throughput;
};

/// A core without registers takes one period, which is then the delay of its logic.
constexpr merit merit_of(std::size_t luts, timing const& time, double clock_mhz) {
  double const latency_ns = std::max(time.latency, 1U) * 1000.0 / clock_mhz;
  double const throughput = clock_mhz * 1e6 / time.interval;
  auto const area = static_cast<double>(luts);
  return {latency_ns, throughput, area * latency_ns, area / throughput};
}

}  // namespace hardwire::eda
