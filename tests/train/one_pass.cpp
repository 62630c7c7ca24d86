#include "plain_filters.hpp"
#include "support/catch.hpp"

#include <hardwire/train/learner.hpp>
#include <hardwire/train/one_pass.hpp>

#include <map>
#include <set>
#include <utility>

using namespace hardwire;

TEST_CASE("counting filters raise only their smallest counters") {
  topology const t =
      GENERATE(classifier<thermometer<9, 3>, wisard<3, 4>>::topology,
               classifier<thermometer<9, 3>, bthowen<19, hardwire::filter{7, 8, 3}>>::topology);
  coded_rows const rows = testing::thermometer_rows(t, 300, generator{1});
  train::filter_bank bank(t, generator{2});
  train::counting_filters counters(bank);
  counters.insert(rows, in_order(rows.rows()));
  counters.bleach(3);
  for (train::filter_table const& f : bank.tables()) {
    std::map<std::pair<std::uint32_t, std::size_t>, int> counts;
    for (std::size_t r = 0; r < rows.rows(); ++r) {
      auto const reads = testing::plain_reads(t, bank.weights(), f, rows.row(r));
      int least = 1000;
      for (std::size_t const at : reads) least = std::min(least, counts[{rows.labels[r], at}]);
      for (std::size_t const at : reads)
        if (int& count = counts[{rows.labels[r], at}]; count == least) ++count;
    }
    for (std::uint32_t c = 0; c < f.classes; ++c)
      for (std::size_t at = 0; at < f.shape.entries; ++at)
        REQUIRE((bank.entries(f)[at] >> c & 1) == (counts[{f.first_class + c, at}] >= 3 ? 1 : 0));
  }
}

TEST_CASE("no small bleaching threshold validates better than the one found") {
  topology const t = classifier<thermometer<24, 2>, bthowen<3, filter{6, 32, 2}>>::topology;
  coded_rows const rows = testing::thermometer_rows(t, 500, generator{1});
  coded_rows const validation = testing::thermometer_rows(t, 200, generator{2});
  train::filter_bank bank(t, generator{GENERATE(1U, 2U)});
  train::counting_filters counters(bank);
  counters.insert(rows, in_order(rows.rows()));
  std::uint32_t const best =
      counters.best_threshold(validation, in_order(validation.rows())).threshold;
  CHECK(best > 1);
  counters.bleach(best);
  double const accuracy = bank.accuracy(validation);
  for (std::uint32_t other = 1; other <= 16; ++other) {
    counters.bleach(other);
    CHECK(bank.accuracy(validation) <= accuracy);
  }
}

TEST_CASE("a filter with room for every tuple confuses none") {
  topology const t = classifier<thermometer<5, 1>, bthowen<2, filter{5, 32, 1}>>::topology;
  train::filter_bank const bank(t, generator{GENERATE(range(0U, 10U))});
  std::set<std::size_t> seen;
  for (unsigned tuple = 0; tuple < 32; ++tuple) {
    std::vector<std::uint16_t> codes(5);
    for (unsigned i = 0; i < 5; ++i) codes[i] = tuple >> i & 1;
    seen.insert(testing::plain_reads(t, bank.weights(), bank.tables()[0], codes)[0]);
  }
  CHECK(seen.size() == 32);
}

TEST_CASE("dealt wiring uses each bit once, and gives each filter one of the liveliest") {
  topology const t = classifier<thermometer<11, 1>, wisard<2, 4>>::topology;
  coded_rows const rows{.inputs = 11,
                        .codes = {0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0},
                        .labels = {0, 1}};
  train::filter_bank const bank(t, generator{GENERATE(1U, 2U)}, train::bit_variety(rows, 1));
  std::span const wiring = bank.weights().wiring;
  CHECK(std::ranges::is_permutation(wiring, in_order(11)));
  for (train::filter_table const& f : bank.tables())
    CHECK(std::ranges::count_if(wiring.subspan(f.first_pin, f.inputs),
                                [](std::uint32_t bit) { return bit < 3; }) == 1);
}
