#include "support/catch.hpp"

#include <hardwire/circuit/owned_circuit.hpp>
#include <hardwire/data/accuracy.hpp>

#include <array>
#include <cmath>

using namespace hardwire;

TEST_CASE("accuracy is the share of rows whose class the circuit gives") {
  owned_circuit larger;
  std::array const inputs{larger.add_input(2), larger.add_input(2)};
  larger.begin_stage(stage_kind::argmax, "decision", 0);
  larger.set_decision(larger.add_argmax(inputs));
  coded_rows const rows{2, {0, 1, 3, 1, 2, 2, 0, 3}, {1, 0, 1, 1}};
  CHECK(count_correct(larger.view(), rows).accuracy() == 0.75);
  CHECK(std::isnan(tally{}.accuracy()));
}
