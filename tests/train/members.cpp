#include "small_model.hpp"
#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <hardwire/circuit/fault.hpp>
#include <hardwire/model/facts.hpp>
#include <hardwire/train/assess.hpp>

#include <vector>

namespace hardwire::testing {
namespace {

using weak_member = network<layer<shape{.neurons = 6, .fan_in = 2, .bits = 2}>,
                            layer<shape{.neurons = 3, .fan_in = 2, .bits = 3}>>;

template <std::uint32_t Members, class Method, class Scheme>
constexpr topology weak_ensemble =
    classifier<quantised<30, std::same_as<Scheme, shared_quantisers> ? 2 : 5>,
               ensemble<Members, weak_member, Method, Scheme>>::topology;

template <class Method>
std::vector<topology> each_scheme() {
  return {weak_ensemble<9, Method, amigolut_quantisers>,
          weak_ensemble<9, Method, unique_quantisers>, weak_ensemble<9, Method, shared_quantisers>};
}

std::vector<topology> each_method_and_scheme() {
  auto all = each_scheme<averaging>();
  for (auto const& more : {each_scheme<bagging>(), each_scheme<adaboost>()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

/// Each column alone says little.
dataset faint_blobs(std::size_t rows, std::uint64_t seed) {
  dataset data = blobs(rows, 30, 3, seed);
  generator random{seed + 100};
  for (float& value : data.values) value += 2 * random.unit();
  return data;
}

}  // namespace

TEST_CASE("every method and scheme beats one member, and freezes to what its type promised") {
  topology const t = GENERATE(from_range(each_method_and_scheme()));
  CAPTURE(t.ensemble.method, t.ensemble.scheme);
  dataset const data = faint_blobs(2000, 1);
  dataset const test = faint_blobs(1000, 2);
  train::fit_params const params{.recipe = {.epochs = 15, .batch = 128}};
  topology single = t;
  single.ensemble.members = 1;
  auto const one = train::assess(single, data, test, params);
  auto const many = train::assess(t, data, test, params);
  CHECK(many.total.frozen.accuracy() > one.total.frozen.accuracy() + 0.04);
  CHECK(many.total.frozen.accuracy() == accuracy_of(many.fit.model, test));
  CHECK(many.total.frozen.accuracy() == Approx(many.total.floating.accuracy()).margin(0.003));

  circuit const core = many.fit.model.core.view();
  CHECK_FALSE(find_fault(core));
  CHECK(latency_of(core) == latency_of(t));
  CHECK(out_bits(core) == 3 * output_bits_of(t) + 2);
  CHECK(cost_of(core).lut_bound <= cost_of(t).lut_bound);
}

TEST_CASE("an ensemble is the same on any number of threads, and after an interruption") {
  topology const t = GENERATE(weak_ensemble<64, averaging, unique_quantisers>,
                              weak_ensemble<3, bagging, unique_quantisers>,
                              weak_ensemble<3, adaboost, amigolut_quantisers>);
  dataset const data = faint_blobs(500, 1);
  train::fit_params params{.recipe = {.epochs = 4}, .threads = 1};
  auto const whole = train::fit(t, data, params);

  std::size_t left = t.ensemble.members == 3 ? 6 : 2;
  train::checkpoint kept;
  auto const stop = [&](train::checkpoint const& state) {
    kept = state;
    if (--left == 0) throw interruption{};
  };
  CHECK_THROWS_AS(train::fit(t, data, params, {.on_checkpoint = stop}), interruption);
  params.resume_from = kept;
  params.threads = 4;
  CHECK(train::fit(t, data, params).weights == whole.weights);
}

}  // namespace hardwire::testing
