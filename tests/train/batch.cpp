#include "support/catch.hpp"

#include <hardwire/train/batch.hpp>

#include <numeric>
#include <vector>

using namespace hardwire;

TEST_CASE("a tile holds rows in the given order, and goes round when they run out") {
  auto const inputs = GENERATE(1U, 8U, 19U);
  coded_rows rows{inputs, std::vector<std::uint16_t>(inputs * 5), {4, 3, 2, 1, 0}};
  std::iota(rows.codes.begin(), rows.codes.end(), std::uint16_t{0});
  std::vector<std::uint32_t> const order{2, 0, 4, 1, 3};
  train::input_tiles tiles(inputs);
  tiles.load(rows, order, 7);
  for (std::size_t row = 0; row < train::tile_rows; ++row) {
    std::uint32_t const source = order[(7 + row) % 5];
    REQUIRE(tiles.labels.rows[row] == rows.labels[source]);
    for (std::size_t i = 0; i < inputs; ++i)
      REQUIRE(tiles.codes[i].rows[row] == rows.row(source)[i]);
  }
}

TEST_CASE("noise changes about its share of codes, each to one of the same input") {
  train::input_tiles tiles(50);
  for (std::size_t i = 0; i < 50; ++i)
    std::iota(tiles.codes[i].rows, std::end(tiles.codes[i].rows),
              static_cast<std::uint16_t>(128 * i));
  tiles.add_noise(0.1F, generator{1});
  double changed = 0;
  for (std::size_t i = 0; i < 50; ++i)
    for (std::size_t row = 0; row < train::tile_rows; ++row) {
      REQUIRE(tiles.codes[i].rows[row] / 128 == i);
      if (tiles.codes[i].rows[row] % 128 != row) ++changed;
    }
  CHECK(changed / (50 * 128) == Approx(0.1).epsilon(0.1));
}
