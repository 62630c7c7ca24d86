#include "preparation_rows.hpp"
#include "support/catch.hpp"

#include <hardwire/data/adasyn.hpp>
#include <hardwire/data/balance.hpp>
#include <hardwire/data/duplicates.hpp>
#include <hardwire/data/row_weights.hpp>

#include <set>

using namespace hardwire;
using testing::class_sizes;

TEST_CASE("balancing evens the classes with the given rows alone") {
  dataset const data = testing::lopsided(300, 3, GENERATE(1U, 2U, 3U));
  row_list given = all_rows(data);
  given.resize(200);
  auto const before = class_sizes(data, given);
  row_list const over = oversample(data, given, generator{1});
  row_list const under = undersample(data, given, generator{1});
  row_list const cut = cut_to_ratio(data, given, std::vector{2.0, 1.0}, generator{1});
  CHECK(class_sizes(data, over) == std::vector{before[0], before[0]});
  CHECK(class_sizes(data, under) == std::vector{before[1], before[1]});
  CHECK(class_sizes(data, cut) == std::vector{2 * before[1], before[1]});
  CHECK(std::set(over.begin(), over.end()) == std::set(given.begin(), given.end()));
  for (row_list const& rows : {under, cut}) CHECK(std::ranges::includes(given, rows));
}

TEST_CASE("ADASYN makes its rows at the border, between rows of their own class") {
  // The rare class has one cluster among the other's rows, and one far away.
  dataset data{.columns = 1, .class_names = {"common", "rare"}};
  auto const add = [&](int count, float first, float step, std::uint32_t label) {
    for (int i = 0; i < count; ++i) {
      data.values.push_back(first + step * static_cast<float>(i));
      data.labels.push_back(label);
    }
  };
  add(100, 0, 1, 0);
  add(10, 10.5, 4, 1);
  add(10, 1000, 1, 1);
  dataset const made = adasyn(data, all_rows(data), generator{1});
  REQUIRE(class_sizes(made, all_rows(made)) == std::vector<std::size_t>{100, 100});
  auto const fresh = std::span(made.values).subspan(120);
  // Even shares would put 40 in the first cluster.
  CHECK(std::ranges::count_if(fresh, [](float x) { return x >= 10.5F && x <= 46.5F; }) >= 60);
  CHECK(std::set(fresh.begin(), fresh.end()).size() == 80);
}

TEST_CASE("ADASYN makes up no category, and copes with gaps and a class of one row") {
  dataset data = testing::lopsided(1500, 4, 1);
  data.categories[0] = {"a", "b", "c"};
  for (std::size_t r = 0; r < data.rows(); ++r) {
    data.values[4 * r] = r % 2 == 0 ? 0 : 2;
    if (r % 3 == 0) data.values[4 * r + 1] = NAN;
    data.values[4 * r + 2] = NAN;
  }
  data.class_names.emplace_back("lone");
  data.labels[0] = 2;
  dataset const made = adasyn(data, all_rows(data), generator{1});
  auto const sizes = class_sizes(made, all_rows(made));
  CHECK(sizes == std::vector(3, sizes[0]));
  for (std::size_t r = 0; r < made.rows(); ++r)
    REQUIRE(((made.row(r)[0] == 0 || made.row(r)[0] == 2) && std::isfinite(made.row(r)[3])));
}

TEST_CASE("the neighbour search is exact on few rows, and mostly right on many") {
  auto const [rows, least] = GENERATE(table<std::size_t, std::size_t>({{400, 100}, {2000, 90}}));
  dataset const data = testing::blobs(rows, 6, 2, 1);
  detail::rank_space const space(data);
  std::vector<bool> wanted(rows);
  std::fill_n(wanted.begin(), 100, true);
  detail::neighbour_search search(space, wanted, generator{1});
  search.search_among(all_rows(data));
  std::size_t right = 0;
  for (std::uint32_t row = 0; row < 100; ++row) {
    row_list others = all_rows(data);
    std::erase(others, row);
    auto const nearest =
        std::ranges::min(others, {}, [&](std::uint32_t o) { return space.distance(row, o); });
    if (search.of(row).nearest[0].second == nearest) ++right;
  }
  CHECK(right >= least);
}

TEST_CASE("duplicates share features and answer") {
  dataset const data{.columns = 1, .values = {1, 1, 1, NAN, NAN}, .labels = {0, 1, 0, 0, 0}};
  CHECK(without_duplicates(data) == row_list{0, 1, 3});
}

TEST_CASE("a stratified split keeps shares and repeats together, in any order of rows") {
  dataset const once = testing::lopsided(600, 3, 1);
  dataset const data = testing::joined(once, once);
  auto const keys = row_hashes(data);
  row_list rows = all_rows(data);
  double const share = GENERATE(0.1, 0.15, 0.3);
  row_split const split = stratified_split(data, rows, keys, share, 1);
  for (std::size_t k = 0; k < 2; ++k)
    CHECK(static_cast<double>(class_sizes(data, split.held_out)[k]) ==
          Approx(share * static_cast<double>(class_sizes(data, rows)[k])).margin(2));
  CHECK(unseen_rows(select_rows(data, split.held_out), select_rows(data, split.kept)).size() ==
        split.held_out.size());
  generator{1}.shuffle(rows);
  CHECK(stratified_split(data, rows, keys, share, 1).held_out == split.held_out);
  CHECK(stratified_split(data, rows, keys, share, 2).held_out != split.held_out);
}

TEST_CASE("rows are spread by their weights, and one of no weight never comes") {
  for (double const phase : {0.0, 0.5, 0.999})
    CHECK(spread_rows(std::vector{0.0, 3.0, 1.0, 0.0}, phase) == row_list{1, 1, 1, 2});
}
