// Both engines beside Verilator, on one circuit in one run. The engines are timed from row-major
// codes to classes; Verilator gets its input words already packed.
#include "harness.hpp"
#include "subject.hpp"

#include <hardwire/circuit/random.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/circuit/schedule.hpp>
#include <hardwire/cpu/loaded.hpp>
#include <hardwire/io/read_dataset.hpp>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace {

namespace hw = hardwire;
using subject::core;

constexpr std::size_t rows = 10'000;

std::vector<std::uint8_t> choose_codes() {
  std::vector<std::uint8_t> codes(rows * core.inputs);
  char const* const folder = std::getenv("HARDWIRE_DATA_DIR");
  auto const path = std::filesystem::path(folder == nullptr ? "" : folder) / subject::data;
  if (*subject::data != 0 && std::filesystem::exists(path)) {
    auto const data = hw::io::read_dataset(path, {.columns = subject::encoder.columns});
    for (std::size_t r = 0; r < rows; ++r)
      hw::reference::encode(subject::encoder, data.row(r % data.rows()),
                            std::span(codes).subspan(r * core.inputs));
    benchmark::AddCustomContext("rows", fmt::format("{} real ones", std::min(rows, data.rows())));
  } else {
    hw::generator random{1};
    for (std::size_t i = 0; i < codes.size(); ++i)
      codes[i] = static_cast<std::uint8_t>(random.below(1U << core.fields[i % core.inputs].bits));
    benchmark::AddCustomContext("rows", "random");
  }
  return codes;
}

struct contender {
  std::string name;
  std::size_t batch;
  /// Classifies as many rows as `out` has, from row `first`.
  std::function<void(std::size_t first, subject::classes out)> run;

  void run_all(subject::classes out) const {
    for (std::size_t first = 0; first < rows; first += batch) run(first, out.subspan(first, batch));
  }
};

void check(contender const& c, std::vector<std::uint8_t> const& expected) {
  std::vector<std::uint8_t> seen(rows, 0xff);
  c.run_all(seen);
  if (seen != expected) throw hw::error(c.name + " disagrees with the reference evaluator");
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  auto const codes = choose_codes();
  hw::cpu::loaded const loaded(core);
  auto const codes_at = [&](std::size_t first, std::size_t count) {
    return std::span(codes).subspan(first * core.inputs, count * core.inputs);
  };
  auto const one_by_one = [&](auto predict_one) {
    return [&, predict_one](std::size_t first, subject::classes out) {
      for (auto& answer : out)
        answer = static_cast<std::uint8_t>(predict_one(codes_at(first++, 1)));
    };
  };

  std::vector<contender> contenders{
      {"baked/one", rows, one_by_one([](auto row) { return subject::baked_predict_one(row); })},
      {"loaded/one", rows, one_by_one([&](auto row) { return loaded.predict_one(row); })}};
  for (std::size_t const batch : {std::size_t{100}, rows}) {
    contenders.push_back({fmt::format("baked/batch:{}", batch), batch, [&](auto first, auto out) {
                            subject::baked_predict(codes_at(first, out.size()), out);
                          }});
    contenders.push_back({fmt::format("loaded/batch:{}", batch), batch, [&](auto first, auto out) {
                            loaded.predict(codes_at(first, out.size()), out);
                          }});
  }

  std::vector<std::uint8_t> expected(rows);
  std::vector<std::int32_t> outputs(rows * core.outputs.size());
  for (std::size_t r = 0; r < rows; ++r) {
    expected[r] = static_cast<std::uint8_t>(hw::reference::predict(core, codes_at(r, 1)));
    hw::reference::evaluate(core, codes_at(r, 1),
                            std::span(outputs).subspan(r * core.outputs.size()));
  }

  harness::add_verilator("verilator", subject::verilator_stream, hw::latency_of(core), core, codes,
                         outputs);
  for (contender const& c : contenders) {
    check(c, expected);
    harness::add(c.name, rows, [&c, out = expected]() mutable { c.run_all(out); });
  }
  auto const nanoseconds = harness::run();
  if (auto const baseline = nanoseconds.find("verilator"); baseline != nanoseconds.end())
    for (auto const& [name, time] : nanoseconds)
      fmt::print(stderr, "{:<20} {:10.2f} ns a sample {:8.2f}x Verilator\n", name, time,
                 baseline->second / time);
} catch (std::exception const& e) {
  fmt::print(stderr, "{}\n", e.what());
  return 1;
}
