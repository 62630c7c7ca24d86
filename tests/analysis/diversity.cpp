#include <hardwire/analysis/diversity.hpp>
#include <hardwire/circuit/random.hpp>
#include <hardwire/circuit/reference.hpp>
#include <hardwire/model/lower.hpp>
#include <hardwire/model/types.hpp>

#include "support/catch.hpp"

#include <array>
#include <vector>

namespace hardwire::analysis {
namespace {

using class_list = std::vector<std::uint32_t>;

TEST_CASE("diversity has the values worked out by hand") {
  // Rows have 0, 4 and 6 differing pairs of 9, and 0, 1 and 2 wrong votes of 3.
  diversity const d = diversity_of({3, {0, 0, 0, 1, 1, 2, 0, 1, 2}}, class_list{0, 1, 2});
  CHECK(d.error == Approx(1.0 / 3));
  CHECK(d.disagreement == Approx(10.0 / 27));
  CHECK(d.der.value() == Approx(10.0 / 9));
  CHECK(d.distinct_disagreement.value() == Approx(10.0 / 18));
  CHECK(d.distinct_der.value() == Approx(5.0 / 3));
}

TEST_CASE("members that err alike have a DER of 0, and two that never err together of 2") {
  CHECK(diversity_of({2, {0, 0, 0, 0}}, class_list{0, 1}).der == 0.0);
  diversity const apart = diversity_of({2, {0, 1, 1, 0}}, class_list{0, 0});
  CHECK(apart.der == 1.0);
  CHECK(apart.distinct_der == 2.0);
}

TEST_CASE("DER is undefined at zero error, and distinct pairs for one member") {
  diversity const perfect = diversity_of({2, {1, 1}}, class_list{1});
  CHECK((perfect.error == 0 && !perfect.der && !perfect.distinct_der));
  diversity const alone = diversity_of({1, {0, 1}}, class_list{1, 1});
  CHECK((alone.der == 0.0 && !alone.distinct_disagreement && !alone.distinct_der));
  CHECK_THROWS_WITH(diversity_of({2, {}}, {}), ContainsSubstring("at least one row"));
  CHECK_THROWS_WITH(diversity_of({2, {0, 0}}, class_list{0, 0}), ContainsSubstring("one label"));
}

TEST_CASE("disagreement is the mean over all pairs of members") {
  generator random{GENERATE(range(0U, 10U))};
  std::size_t const members = 1 + random.below(12);
  member_votes votes{members, class_list(members * 20)};
  for (auto& vote : votes.chosen) vote = random.below(4);
  double differing = 0;
  for (std::size_t r = 0; r < 20; ++r)
    for (std::uint32_t const a : votes.row(r))
      for (std::uint32_t const b : votes.row(r)) differing += a != b ? 1 : 0;
  CHECK(diversity_of(votes, class_list(20)).disagreement ==
        Approx(differing / static_cast<double>(20 * members * members)));
}

using voter = network<layer<shape{.neurons = 6, .fan_in = 2, .bits = 2}>,
                      layer<shape{.neurons = 3, .fan_in = 2, .bits = 3}>>;
template <class Scheme>
constexpr topology twelve_voters =
    classifier<quantised<4, 2>, ensemble<12, voter, Scheme>>::topology;

owned_weights random_member(topology const& t, generator& random) {
  owned_weights w;
  for (layer_spec const& l : t.layers)
    for (std::uint32_t n = 0; n < l.neurons; ++n) {
      for (std::uint32_t pin = 0; pin < l.fan_in; ++pin)
        w.wiring.push_back(l.reads_in_order() ? n : random.below(l.inputs));
      for (std::size_t p = 0; p < parameter_count(l); ++p)
        w.parameters.push_back(static_cast<std::int32_t>(random.below(120'000)) - 20'000);
    }
  return w;
}

TEST_CASE("a member's vote is what it decides when it is lowered alone") {
  topology t = GENERATE(twelve_voters<amigolut_quantisers>, twelve_voters<unique_quantisers>,
                        twelve_voters<shared_quantisers>);
  t.ensemble.method = GENERATE(ensemble_method::averaging, ensemble_method::adaboost);
  topology alone = t;
  alone.ensemble = {};
  generator random{3};
  owned_weights all;
  std::vector<owned_circuit> members;
  for (std::uint32_t m = 0; m < t.ensemble.members; ++m) {
    owned_weights const own = random_member(t, random);
    members.push_back(lower(alone, own.view()));
    all.wiring.insert(all.wiring.end(), own.wiring.begin(), own.wiring.end());
    all.parameters.insert(all.parameters.end(), own.parameters.begin(), own.parameters.end());
  }
  if (t.ensemble.is_weighted())  // The first member has no say, and votes all the same.
    for (std::int32_t weight = 0; weight < 12; ++weight) all.parameters.push_back(weight);

  saved_model model{.core = lower(t, all.view()), .encoder = {.columns = 4}};
  for (std::uint32_t column = 0; column < 4; ++column)
    model.encoder.add_input(column, std::array{1.0F, 2.0F, 3.0F}, 0);
  constexpr std::size_t rows = 4100;  // More than one batch.
  dataset data{.columns = 4, .values = std::vector<float>(4 * rows)};
  for (float& value : data.values) value = static_cast<float>(random.below(4));

  member_votes const votes = votes_of(model, data);
  REQUIRE((votes.members == 12 && votes.rows() == rows));
  CHECK(diversity_of(votes, class_list(rows)).disagreement > 0.2);
  for (std::size_t r = 0; r < rows; r += r < 4080 ? 120 : 1) {
    class_list const codes(data.row(r).begin(), data.row(r).end());
    for (std::size_t m = 0; m < members.size(); ++m)
      REQUIRE(votes.row(r)[m] == reference::predict(members[m].view(), codes));
  }
  CHECK_THROWS_WITH(voting_circuit(members[0].view()), ContainsSubstring("not an ensemble"));
  CHECK_THROWS_WITH(votes_of(model, dataset{.columns = 3}), ContainsSubstring("columns"));
}

}  // namespace
}  // namespace hardwire::analysis
