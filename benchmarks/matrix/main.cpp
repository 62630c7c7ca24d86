// The measuring half of matrix.py. Whatever is compiled for one model comes as a shared library.
#include "contest.hpp"
#include "shapes.hpp"

#include <hardwire/io/hex_file.hpp>
#include <hardwire/io/model_file.hpp>
#include <hardwire/io/read_dataset.hpp>

#include <dlfcn.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace matrix {
namespace {

template <class Function>
Function* function_in(std::string const& library, char const* name) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW);
  void* const found = handle == nullptr ? nullptr : dlsym(handle, name);
  if (found == nullptr) throw hardwire::error(dlerror());
  return reinterpret_cast<Function*>(found);
}

std::vector<float> raw_rows(hardwire::saved_model const& model, nlohmann::json const& job) {
  hardwire::circuit const core = model.core.view();
  std::vector<float> values;
  if (job.contains("hex")) {
    auto const read = hardwire::io::read_input_words(job["hex"].get<std::string>(), core);
    values.assign(read.begin(), read.end());
  } else if (job.contains("data")) {
    auto const data = hardwire::io::read_dataset(job["data"].get<std::string>(),
                                                 {.columns = model.encoder.columns});
    for (std::size_t r = 0; r < std::min(data.rows(), contest::rows); ++r)
      values.insert(values.end(), data.row(r).begin(), data.row(r).end());
  } else {
    hardwire::generator random{2};
    values.resize(contest::rows * core.inputs);
    for (float& value : values) value = static_cast<float>(random.below(1U << core.fields[0].bits));
  }
  return values;
}

nlohmann::json time_model(nlohmann::json const& job) {
  auto const model = hardwire::io::load(job.at("model").get<std::string>());
  contest timings(model, raw_rows(model, job));
  timings.add_engine("loaded", loaded_engine(model.core.view(), model.encoder.view()));
  using entry = void(codes, answers);
  if (job.contains("baked"))
    timings.add_engine("baked",
                       {function_in<entry>(job["baked"], "answer"),
                        function_in<entry>(job["baked"], "answer_packed"),
                        function_in<void(floats, answers)>(job["baked"], "answer_floats")});
  if (job.contains("words"))
    timings.add_codes("words", function_in<entry>(job["words"], "answer"), contest::rows);
  if (job.contains("verilator"))
    timings.add_verilator(function_in<verilated_stream>(job["verilator"], "stream"));
  timings.add_memcpy();
  return {{"ns", harness::run()},
          {"inputs", model.core.view().inputs},
          {"most_codes", timings.most_codes()},
          {"most_floats", timings.most_floats()}};
}

nlohmann::json do_job(nlohmann::json const& job) {
  std::string const verb = job.at("do");
  if (verb == "time") return time_model(job);
  if (verb == "draw") {
    hardwire::io::save(draw({job.at("inputs"), job.at("input_bits"), job.at("layers"),
                             job.at("address_bits"), job.at("bits"), job.at("classes")}),
                       job.at("model").get<std::string>());
    return nlohmann::json::object();
  }
  if (verb == "gates") {
    auto const model = hardwire::io::load(job.at("model").get<std::string>());
    gate_list const list = gates_of(model.core.view());
    return {{"gates", list.gates},
            {"vector_operations", list.vector_operations_a_row},
            {"source", list.source}};
  }
  if (verb != "limits") throw hardwire::error("no job is called " + verb);
  constexpr std::size_t count = 120'000;
  harness::add("vector_operation", count, [] { run_vector_operations(count); });
  harness::add("cycle", count, [] { run_cycles(count); });
  return {{"ns", harness::run()}, {"simd", simd_target()}};
}

}  // namespace
}  // namespace matrix

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc != 3) throw hardwire::error("usage: bench_matrix JOB_AS_JSON OUT.json; see matrix.py");
  std::ofstream(argv[2]) << matrix::do_job(nlohmann::json::parse(argv[1]));
} catch (std::exception const& e) {
  fmt::print(stderr, "{}\n", e.what());
  return 1;
}
