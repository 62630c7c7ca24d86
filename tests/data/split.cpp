#include "support/blobs.hpp"
#include "support/catch.hpp"

#include <hardwire/data/split.hpp>

#include <algorithm>
#include <limits>

using namespace hardwire;

TEST_CASE("folds hold out every row once, with even shares of each class") {
  auto const seed = GENERATE(1U, 2U, 3U);
  dataset const data = testing::blobs(203, 3, 4, seed);
  folds const dealt(data, all_rows(data), 5, generator{seed});
  row_list held_out;
  for (std::uint32_t fold = 0; fold < 5; ++fold) {
    row_split const split = dealt.hold_out(fold);
    CHECK(split.kept.size() + split.held_out.size() == data.rows());
    held_out.insert(held_out.end(), split.held_out.begin(), split.held_out.end());
    for (std::uint32_t label = 0; label < 4; ++label) {
      auto const here = std::ranges::count(split.held_out, label,
                                           [&](std::uint32_t row) { return data.labels[row]; });
      CHECK(std::abs(5 * here - std::ranges::count(data.labels, label)) < 5);
    }
  }
  std::ranges::sort(held_out);
  CHECK(held_out == all_rows(data));
}

TEST_CASE("rows hashed together get the hashes that they have alone") {
  dataset const data = testing::blobs(GENERATE(4U, 7U, 9U), 3, 2, 1);
  auto const hashes = row_hashes(data);
  for (std::size_t row = 0; row < data.rows(); ++row) CHECK(hashes[row] == row_hash(data.row(row)));
}

TEST_CASE("copies of a row stay on one side of a split") {
  dataset const once = testing::blobs(100, 3, 2, 1);
  dataset const twice = testing::joined(once, once);
  row_split const split = split_rows(twice, all_rows(twice), 0.25F, generator{1});
  CHECK(split.held_out.size() > 40);
  for (std::uint32_t const row : split.held_out)
    CHECK(std::ranges::binary_search(split.held_out, (row + 100) % 200));
}

TEST_CASE("the only row of a class is not set aside for validation") {
  dataset const data{1, {1, 2, 3}, {0, 1, 2}, {}, {}, {"a", "b", "c"}};
  CHECK(split_rows(data, all_rows(data), 0.5F, generator{1}).kept == all_rows(data));
}

TEST_CASE("a test row is seen if its features are, whatever the sign of a zero or a NaN") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  dataset const training{2, {0.0F, nan, 1, 2}};
  dataset const test{2, {-0.0F, -nan, 2, 1, 1, 2}};
  CHECK(unseen_rows(test, training) == row_list{1});
}
