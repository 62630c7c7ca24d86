#include "commands.hpp"
#include "predict_rows.hpp"

#include <hardwire/circuit/random.hpp>
#include <hardwire/io/model_file.hpp>

#include <chrono>
#include <memory>

namespace hardwire::tools {
namespace {

struct bench_options {
  std::string model;
  std::size_t batch = 4096;
  double seconds = 0.5;
  bool json = false;
};

/// The median of many timings, each long enough for the clock's own cost not to show.
double nanoseconds_a_call(double seconds, std::invocable auto call) {
  auto const time = [&](std::size_t calls) {
    auto const start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < calls; ++i) call();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  std::size_t calls = 1;
  while (time(calls) < 1e-3) calls *= 2;
  std::vector<double> timings;
  for (double spent = 0; spent < seconds;) spent += timings.emplace_back(time(calls));
  std::ranges::sort(timings);
  return 1e9 * timings[timings.size() / 2] / static_cast<double>(calls);
}

template <input_code Code>
double nanoseconds_a_batch(circuit const& c, bench_options const& options) {
  generator random{1};
  std::vector<Code> codes(options.batch * c.inputs);
  for (std::size_t i = 0; i < codes.size(); ++i)
    codes[i] = static_cast<Code>(random.below(1U << c.fields[i % c.inputs].bits));
  simd_engine const engine(c);
  if (c.decision != no_field) {
    std::vector<std::uint32_t> classes(options.batch);
    return nanoseconds_a_call(options.seconds, [&] { require_ok(engine.predict(codes, classes)); });
  }
  std::vector<std::int32_t> outputs(options.batch * c.outputs.size());
  return nanoseconds_a_call(options.seconds, [&] { require_ok(engine.evaluate(codes, outputs)); });
}

void run_bench(bench_options const& options) {
  if (!(options.seconds > 0)) throw CLI::ValidationError("--seconds", "not a number");
  saved_model const model = io::load(options.model);
  circuit const c = model.core.view();
  if (options.batch * std::max<std::size_t>(c.inputs, c.outputs.size()) > io::max_cells)
    throw error("a batch would hold more than 1,073,741,824 values; lower --batch");
  with_code_type(c, [&]<class Code>(Code) {
    double const each = nanoseconds_a_batch<Code>(c, options) / static_cast<double>(options.batch);
    print_figures(
        {{"ns_per_sample", each}, {"batch", options.batch}, {"simd", name_of(chosen_kernels())}},
        options.json);
  });
}

}  // namespace

void add_bench(CLI::App& app) {
  auto const options = std::make_shared<bench_options>();
  CLI::App& command =
      *app.add_subcommand("bench", "Time the loaded engine on one thread, on random input codes");
  add_model_argument(command, options->model);
  command.add_option("--batch", options->batch, "Samples a call")
      ->check(CLI::Range(1, 1 << 24))
      ->capture_default_str();
  command.add_option("--seconds", options->seconds, "How long to measure")
      ->check(CLI::Range(0.001, 3600.0))
      ->capture_default_str();
  add_json_flag(command, options->json);
  command.callback([options] { run_bench(*options); });
}

}  // namespace hardwire::tools
