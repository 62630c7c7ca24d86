#include "support/catch.hpp"

#include <hardwire/data/categories.hpp>
#include <hardwire/data/split.hpp>

using namespace hardwire;

TEST_CASE("categories of one class lie side by side, and come from the given rows alone") {
  std::uint32_t const classes = GENERATE(2U, 3U);
  dataset data{.columns = 1, .categories = {{0, {"a", "b", "c", "d", "e", "f", "late"}}}};
  data.class_names.resize(classes);
  for (std::uint32_t row = 0; row < 61; ++row) {
    data.values.push_back(static_cast<float>(row < 60 ? row % 6 : 6));
    data.labels.push_back(row % classes);
  }
  row_list rows = all_rows(data);
  rows.pop_back();
  category_map const ordered = order_categories(data, rows);
  CHECK(ordered.at(0) == (classes == 2 ? std::vector<std::string>{"a", "c", "e", "b", "d", "f"}
                                       : std::vector<std::string>{"a", "d", "b", "e", "c", "f"}));
  dataset const renumbered = with_categories(data, ordered);
  CHECK(ordered.at(0).at(static_cast<std::size_t>(renumbered.values[1])) == "b");
  CHECK(std::isnan(renumbered.values.back()));
}

TEST_CASE("the places of rare categories do not spell out their rows' labels") {
  dataset data{.columns = 1, .class_names = {"0", "1"}};
  for (std::uint32_t row = 0; row < 300; ++row) {
    data.categories[0].push_back(std::to_string(1000 + row));
    data.values.push_back(static_cast<float>(row));
    data.labels.push_back(row % 2);
  }
  CHECK(order_categories(data, all_rows(data)) == data.categories);
}
