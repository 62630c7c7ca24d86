#include <hardwire/circuit/fault.hpp>
#include <hardwire/model/kanele.hpp>

#include "families/journey.hpp"

#include <array>
#include <vector>

namespace hardwire::testing {
namespace {

using tiny_kanele = classifier<quantised<3, 2>, kanele<splines{4}, nodes{2, 2}, nodes{3, 3}>>;

// By hand, since a test cannot train while it compiles. The second score has no edge left.
constexpr std::uint32_t tiny_kanele_wiring[] = {2, 0, 2, 1, 1, 2, 0, 1, 0, 1, 1};
constexpr std::int32_t tiny_kanele_parameters[] = {-2, 0, 1, 2, 3, 3, 0, 0, 1,  //
                                                   0,  1, 0, 3, 2,              //
                                                   -3, 0, 2, 4, 7, 7, 0, 1, 0,  //
                                                   4,                           //
                                                   1,  0, 1, 5, 2};
constexpr weights tiny_kanele_weights{fingerprint(tiny_kanele::topology), tiny_kanele_wiring,
                                      tiny_kanele_parameters};

void check_kanele_facts(topology const& t, circuit const& core) {
  CHECK(find_fault(core).message == nullptr);
  CHECK(latency_of(core) == latency_of(t));
  CHECK(cost_of(core).lut_bound <= cost_of(t).lut_bound);
  CHECK(core.fields[core.outputs[0]].bits == output_bits_of(t));
}

}  // namespace

TEST_CASE("KANELE learns, scores as its trainer does, and its core equals the CPU") {
  design cores;
  for (auto const& [t, pruned] :
       {std::pair{
            classifier<quantised<20, 4>, kanele<splines{3}, nodes{9, 4}, nodes{3, 5}>>::topology,
            0.6F},
        std::pair{classifier<quantised<260, 1>, kanele<splines{1, 1}, nodes{2, 8}>>::topology,
                  0.0F}}) {
    dataset const fresh = blobs(300, t.features, t.outputs(), 2);
    recipe const how{.epochs = 30, .batch = 128, .pruned = pruned};
    auto const fitted =
        check_learns_and_agrees(t, how, blobs(400, t.features, t.outputs(), 1), fresh, cores);
    check_kanele_facts(t, fitted.model.core.view());
    coded_rows const rows = encode_rows(fitted.model.encoder.view(), fresh, all_rows(fresh));
    check_same_scores(
        t, train::detail::train_kanele({t, {.training = rows, .test = rows}, how, generator{1}}),
        rows);
  }
  cores.check_in_icarus();
}

TEST_CASE("KANELE pruned to constants keeps its ports and latency") {
  topology const& t =
      classifier<quantised<20, 3>, kanele<splines{3}, nodes{2, 4}, nodes{2, 4}>>::topology;
  auto const fitted =
      train::fit(t, blobs(200, 20, 2, 1), {.recipe = {.epochs = 2, .pruned = 0.99F}});
  circuit const core = fitted.model.core.view();
  CHECK(cost_of(core).tables <= 1);
  check_kanele_facts(t, core);
  require_agreement(cpu::loaded(core), core, random_codes(core, 100, 1));
  design cores;
  cores.add(core);
  cores.check_in_icarus();
}

TEST_CASE("KANELE is frozen by the compiler, and its nodes saturate both ways") {
  check_frozen_and_baked<tiny_kanele, tiny_kanele_weights>();
  circuit const& core = freeze<tiny_kanele, tiny_kanele_weights>;
  // The first node's sums are 4 and -2, and the first score's 11 and -3.
  CHECK(reference_outputs(core, std::vector<std::uint8_t>{3, 1, 0, 0, 3, 1, 0, 0, 1}) ==
        std::vector<std::int32_t>{7, 4, 1, 0, 0, 4, 6, 2, 0, 4, 2, 1});
}

}  // namespace hardwire::testing
