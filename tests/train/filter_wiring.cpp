#include "small_model.hpp"
#include "support/catch.hpp"

#include <hardwire/model/weightless.hpp>
#include <hardwire/train/fit.hpp>

namespace hardwire::testing {

TEST_CASE("the wiring search brings together columns that matter only together") {
  // The class is the XOR of two of 24 columns, which random wiring seldom puts in one filter.
  auto const rows = [](std::uint64_t seed) {
    generator random{seed};
    dataset data{.columns = 24, .class_names = {"0", "1"}};
    for (std::size_t r = 0; r < 2000; ++r) {
      std::uint32_t const bits = random.below(1U << 24);
      for (std::uint32_t i = 0; i < 24; ++i)
        data.values.push_back(static_cast<float>(bits >> i & 1));
      data.labels.push_back((bits >> 3 ^ bits >> 17) & 1);
    }
    return data;
  };
  using model = classifier<thermometer<24, 1>, uleen<2, filter{3, 8, 1}>>;
  auto const accuracy = [&](std::uint32_t rounds) {
    recipe const how{
        .epochs = 20, .input_noise = 0, .dropout = 0, .pruned = 0, .wiring_rounds = rounds};
    return accuracy_of(train::fit<model>(rows(1), {.recipe = how}).model, rows(2));
  };
  CHECK(accuracy(0) < 0.6);
  CHECK(accuracy(10) > 0.9);
}

}  // namespace hardwire::testing
