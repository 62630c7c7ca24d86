#include <hardwire/circuit/encoder.hpp>

#include "support/catch.hpp"

#include <array>
#include <limits>

namespace hardwire::testing {
namespace {

constexpr float scale_of(auto... cells) {
  return row_scale(row_scaling::power_of_two_sum, std::array{cells...});
}

}  // namespace

TEST_CASE("a row's scale brings its exact sum into [1, 2)") {
  STATIC_REQUIRE(row_scale(row_scaling::none, std::array{8.0F}) == 1);
  STATIC_REQUIRE(scale_of(3.0F, 4.0F) == 0.25F);
  STATIC_REQUIRE(scale_of(3.0F, 5.0F) == 0.125F);
  STATIC_REQUIRE(scale_of(0.1F) == 16);
  // Floats, and for the second even doubles, would round these sums up to 1.
  STATIC_REQUIRE(scale_of(0x1.fffffep-1F, 0x1.fffffep-25F) == 2);
  STATIC_REQUIRE(scale_of(0x1.fffffep-1F, 0x1.fffffep-25F, 0x1.fffffep-49F) == 2);
  STATIC_REQUIRE(scale_of(0x1.fffffep-1F, 0x1.fffffep-25F, 0x1.fffffep-49F, 0x1p-72F) == 1);
}

TEST_CASE("a row's scale is a normal number whatever the cells hold") {
  using limits = std::numeric_limits<float>;
  STATIC_REQUIRE(scale_of(0.0F, -0.0F, limits::denorm_min()) == 1);
  STATIC_REQUIRE(scale_of(4.0F, -4.0F) == 0.125F);
  STATIC_REQUIRE(scale_of(limits::quiet_NaN(), limits::infinity(), 2.0F) == 0.5F);
  STATIC_REQUIRE(scale_of(limits::min()) == 0x1p126F);
  STATIC_REQUIRE(scale_of(limits::max(), limits::max()) == limits::min());
}

}  // namespace hardwire::testing
