#include "../../examples/models/digits.hpp"
#include "../../examples/trained/digits_weights.hpp"
#include "support/catch.hpp"

#include <hardwire/circuit/reference.hpp>
#include <hardwire/model/freeze.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace {

// Rows 21 to 30 of examples/data/digits.csv.gz, which show 0 to 9 in order.
constexpr float digit_images[10][64] = {
    {0, 0,  3, 13, 11, 7, 0, 0,  0, 0,  11, 16, 16, 16, 2, 0,  0,  4, 16, 9, 1,  14,
     2, 0,  0, 4,  16, 0, 0, 16, 2, 0,  0,  0,  16, 1,  0, 12, 8,  0, 0,  0, 15, 9,
     0, 13, 6, 0,  0,  0, 9, 14, 9, 14, 1,  0,  0,  0,  2, 12, 13, 4, 0,  0},
    {0,  0,  0, 2, 16, 16, 2,  0,  0,  0,  0, 4, 16, 16, 2,  0,  0,  1,  4, 12, 16, 12,
     0,  0,  0, 7, 16, 16, 16, 12, 0,  0,  0, 0, 3,  10, 16, 14, 0,  0,  0, 0,  0,  8,
     16, 12, 0, 0, 0,  0,  0,  6,  16, 16, 2, 0, 0,  0,  0,  2,  12, 15, 4, 0},
    {0, 0, 8, 16, 5, 0, 0,  0,  0, 1, 13, 11, 16, 0, 0,  0,  0,  0,  10, 0, 13, 3,
     0, 0, 0, 0,  3, 1, 16, 1,  0, 0, 0,  0,  0,  9, 12, 0,  0,  0,  0,  0, 3,  15,
     5, 0, 0, 0,  0, 0, 14, 15, 8, 8, 3,  0,  0,  0, 7,  12, 12, 12, 13, 1},
    {0, 1,  8, 12, 15, 14, 4,  0,  0,  3,  11, 8, 8, 12, 12, 0,  0,  0, 0, 0, 2, 13,
     7, 0,  0, 0,  0,  2,  15, 12, 1,  0,  0,  0, 0, 0,  13, 5,  0,  0, 0, 0, 0, 0,
     9, 13, 0, 0,  0,  0,  7,  8,  14, 15, 0,  0, 0, 0,  14, 15, 11, 2, 0, 0},
    {0,  0,  0, 0, 12, 2, 0, 0,  0, 0,  0, 6, 14, 1,  0,  0,  0,  0, 4, 16, 7, 8,
     0,  0,  0, 0, 13, 9, 0, 16, 6, 0,  0, 6, 16, 10, 11, 16, 0,  0, 0, 0,  5, 10,
     13, 16, 0, 0, 0,  0, 0, 0,  6, 16, 0, 0, 0,  0,  0,  0,  12, 8, 0, 0},
    {0,  0, 12, 8, 8,  7, 0, 0, 0,  3, 16, 16, 11, 7,  0,  0,  0, 2, 14, 1, 0, 0,
     0,  0, 0,  5, 14, 5, 0, 0, 0,  0, 0,  2,  15, 16, 9,  0,  0, 0, 0,  0, 0, 2,
     16, 2, 0,  0, 0,  0, 4, 8, 16, 4, 0,  0,  0,  0,  11, 14, 9, 0, 0,  0},
    {0,  0,  1, 13, 14, 3,  0,  0,  0,  0,  8,  16, 13, 2,  0, 0,  0,  2,  16, 16, 3,  0,
     0,  0,  0, 3,  16, 12, 1,  0,  0,  0,  0,  5,  16, 14, 5, 0,  0,  0,  0,  3,  16, 16,
     16, 16, 6, 0,  0,  1,  14, 16, 16, 16, 12, 0,  0,  0,  3, 12, 15, 14, 7,  0},
    {0,  0,  0, 8, 14, 14, 2,  0,  0,  0, 0, 6, 10, 15, 11, 0,  0,  0, 0, 0, 0, 14,
     10, 0,  0, 2, 8,  11, 12, 16, 8,  0, 0, 8, 16, 16, 16, 16, 7,  0, 0, 0, 0, 0,
     11, 15, 1, 0, 0,  0,  0,  9,  16, 7, 0, 0, 0,  0,  0,  12, 13, 1, 0, 0},
    {0, 0,  10, 11, 4, 0,  0,  0,  0,  0,  10, 15, 13, 13, 1,  0,  0, 0, 8, 11, 0,  14,
     4, 0,  0,  0,  0, 13, 15, 13, 0,  0,  0,  1,  11, 16, 16, 0,  0, 0, 0, 1,  15, 3,
     9, 10, 0,  0,  0, 0,  14, 6,  15, 10, 0,  0,  0,  0,  8,  14, 7, 1, 0, 0},
    {0, 0, 9,  13, 7, 0,  0,  0,  0,  0,  12, 16, 16, 2, 0, 0,  0,  0,  12, 13, 16, 6,
     0, 0, 0,  0,  6, 16, 16, 14, 0,  0,  0,  0,  0,  0, 2, 16, 3,  0,  0,  0,  0,  0,
     0, 9, 10, 0,  0, 0,  3,  7,  12, 14, 16, 2,  0,  0, 7, 12, 12, 12, 11, 0},
};

constexpr std::string_view read_digit(float const (&image)[64]) {
  std::array<std::uint8_t, 64> codes{};
  hw::reference::encode<std::uint8_t>(digits_encoder, image, codes);
  return digits_classes[hw::reference::predict(hw::freeze<digits, digits_weights>, codes)];
}

}  // namespace

TEST_CASE("the compiler freezes the trained digits network and reads real images with it") {
  STATIC_REQUIRE(read_digit(digit_images[0]) == "0");
  STATIC_REQUIRE(read_digit(digit_images[1]) == "1");
  STATIC_REQUIRE(read_digit(digit_images[2]) == "2");
  STATIC_REQUIRE(read_digit(digit_images[3]) == "3");
  STATIC_REQUIRE(read_digit(digit_images[4]) == "4");
  STATIC_REQUIRE(read_digit(digit_images[5]) == "5");
  STATIC_REQUIRE(read_digit(digit_images[6]) == "6");
  STATIC_REQUIRE(read_digit(digit_images[7]) == "7");
  STATIC_REQUIRE(read_digit(digit_images[8]) == "8");
  STATIC_REQUIRE(read_digit(digit_images[9]) == "9");
}
