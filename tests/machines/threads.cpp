// Shares both engines between threads, and trains each family on several. Prints the files whose
// parallel loops were reached. With an argument it races, to show that the sanitizer would tell.
#include <hardwire/circuit/fixed_circuit.hpp>
#include <hardwire/cpu/baked.hpp>
#include <hardwire/model/dwn.hpp>
#include <hardwire/model/kanele.hpp>
#include <hardwire/model/tree.hpp>
#include <hardwire/model/weightless.hpp>
#include <hardwire/train/assess.hpp>

#include "machines/check.hpp"
#include "support/blobs.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace {

using namespace hardwire;
using namespace hardwire::testing;

constexpr owned_circuit shared_circuit() {
  return random_circuit(1, {.max_stages = 5, .max_stage_fields = 5, .max_address_bits = 11});
}

void share_engines() {
  constexpr auto& core = constant_circuit<shared_circuit>;
  auto const built = random_circuit(3, {.max_stage_fields = 60});
  cpu::loaded const engine(built.view());
  tbb::parallel_for(0, 4, [&](std::size_t seed) {
    checked_outputs(engine, built.view(), random_codes(built.view(), 600, seed), seed);
    checked_outputs(cpu::baked<core>{}, core, random_codes(core, 600, seed), seed);
  });
}

constexpr std::string_view team = "/team.hpp";

/// Prints the files whose loops have run on several threads since the last call.
void require_threaded(std::string_view header) {
  bool reached = false;
  for (std::string const& file : std::exchange(tbb::stand_in::threaded_files, {})) {
    std::puts(file.c_str());
    reached = reached || file.ends_with(header);
  }
  require(reached, "the model is large enough for its trainer to use threads");
}

/// On three classes, where chance is a third.
void check_training(char const* name, std::string_view header, topology const& t,
                    recipe const& how) {
  std::fprintf(stderr, "%s\n", name);
  dataset const data = blobs(600, t.features, 3, 1);
  int epochs = 0;
  // Teams also prepare the rows, so what counts is one that calls for help in the second epoch.
  auto const watch_team = [&](train::progress const& /*now*/) {
    auto& files = tbb::stand_in::threaded_files;
    auto const is_team = [](std::string const& file) { return file.ends_with(team); };
    if (header != team) return;
    if (++epochs == 2) require(std::ranges::any_of(files, is_team), "the steps use a team");
    if (epochs > 1) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));  // The helpers leave.
    std::erase_if(files, is_team);
  };
  auto const many = train::fit(t, data, {.recipe = how}, {watch_team}).model;
  auto const one = train::fit(t, data, {.recipe = how, .threads = 1}).model;
  require_threaded(header);
  require(many.core.view() == one.core.view(), "the thread count changes no model");

  dataset const fresh = blobs(300, t.features, 3, 2);
  coded_rows const rows = encode_rows(many.encoder.view(), fresh, all_rows(fresh));
  std::vector<std::uint32_t> classes(rows.rows());
  cpu::loaded(many.core.view()).predict(rows.codes, classes);
  require(count_matches(classes, rows.labels).accuracy() > 0.5, "the model learns");
}

template <std::uint32_t Count, class Neuron = logicnet, class Method = averaging>
constexpr topology members =
    classifier<quantised<24, 2>,
               ensemble<Count,
                        network<layer<shape{.neurons = 12, .fan_in = 4, .bits = 2}, Neuron>,
                                layer<shape{.neurons = 3, .fan_in = 4, .bits = 3}, Neuron>>,
                        Method>>::topology;

template <class Network>
constexpr topology on_bits = classifier<thermometer<64, 4>, Network>::topology;

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc > 1) {
    std::size_t volatile shared = 0;
    tbb::parallel_for(0, 4, [&](std::size_t i) { shared = i; });
    return 0;
  }
  share_engines();

  check_training("DWN", team, on_bits<dwn<3, tables{150}, tables{60}>>,
                 {.epochs = 8, .sharpness = 2});
  check_training("learned wiring, by tile", "/learner.hpp", members<40>,
                 {.epochs = 6, .candidates = 4});
  check_training("learned wiring, by member", "/committee.hpp", members<40>,
                 {.epochs = 3, .batch = 128, .candidates = 4});
  check_training("PolyLUT", "/learner.hpp", members<16, polylut<2>>, {.epochs = 4});
  check_training("NeuraLUT", "/optimiser.hpp", members<5, neuralut<16>>,
                 {.epochs = 3, .learning_rate = 0.01F});
  check_training("bagging", "/members.hpp", members<4, logicnet, bagging>, {.epochs = 10});
  check_training("ULEEN", team, on_bits<uleen<3, filter{3, 8, 1}, filter{7, 32, 2}>>,
                 {.epochs = 6, .wiring_rounds = 1});
  check_training("ULEEN, whole tiles", team, on_bits<uleen<3, filter{3, 8, 1}>>,
                 {.epochs = 6, .batch = 512});
  check_training("BTHOWeN", "/one_pass.hpp", on_bits<bthowen<3, filter{7, 64, 2}>>,
                 {.validation = 0.5F});
  check_training(
      "KANELE", team,
      classifier<quantised<64, 4>, kanele<splines{3}, nodes{32, 4}, nodes{3, 5}>>::topology,
      {.epochs = 6});

  using small_tree = classifier<feature_map<4>, tensor_network<tree{.bond = 2, .outputs = 3}>>;
  check_training("tree", team, small_tree::topology, {.epochs = 2});
  // Folds run side by side, and leave their teams no helpers.
  auto const folds =
      train::assess(small_tree::topology, blobs(90, 4, 3, 1), {.recipe{.epochs = 2}});
  for (train::scores const& fold : folds.parts)
    require(fold.frozen.samples > 0, "each fold is scored");
  require_threaded("/assess.hpp");
}
