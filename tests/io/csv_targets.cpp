#include "scratch.hpp"

#include <hardwire/io/read_dataset.hpp>

namespace {

using numbers = std::vector<float>;

hw::dataset regression_from(std::string_view text, std::string const& label = {}) {
  scratch_folder const folder;
  return hw::io::read_training_data(folder.put("d.csv", text), {.label = label, .regression = true})
      .train;
}

hw::dataset rows_like(hw::dataset const& trained, std::string_view text, bool unlabelled = false) {
  scratch_folder const folder;
  return hw::io::read_dataset(folder.put("d.csv", text), hw::io::schema_of(trained), {unlabelled});
}

}  // namespace

TEST_CASE("targets are chosen by name or position, in the order given") {
  for (char const* const label : {"c,a", "C, A", "3,first"}) {
    auto const data = regression_from("a,b,c,d\n1,2,3.5,4\n5,6,7.5,8\n", label);
    CHECK(data.targets == numbers{3.5, 1, 7.5, 5});
    CHECK(data.values == numbers{2, 4, 6, 8});
    CHECK(data.target_names == strings{"c", "a"});
    CHECK(data.column_names == strings{"b", "d"});
    CHECK(data.labels.empty());
  }
  CHECK(regression_from("target,b\n1.5,2\n").targets == numbers{1.5});
  CHECK(regression_from("\"mass, kg\",b\n1.5,2\n", "mass, kg").targets == numbers{1.5});
  CHECK(regression_from("400,500,600,u,v\n1,2,3,4,5\n6,7,8,9,0\n", "u,v").rows() == 2);
  CHECK(regression_from("5,2\n3,4\n").target_names == strings{"target"});
}

TEST_CASE("a target that is missing or text is refused with its place") {
  for (std::string const cell : {"", "NaN", "tall", "inf"})
    CHECK_THROWS_WITH(regression_from("a,b,c\n1,2,3\n4," + cell + ",6\n7,8,9\n1,1,1\n", "b"),
                      ContainsSubstring("d.csv:3: column 2 (\"b\")"));
  CHECK_THROWS_WITH(regression_from("a,b,c\n1,2,3\n", "a,1"), ContainsSubstring("twice"));
  CHECK_THROWS_WITH(regression_from("a,b,c\n1,2,3\n", "a,e"), ContainsSubstring("no column \"e\""));
  CHECK_THROWS_WITH(regression_from("a,b\n1,2\n", "a,b"), ContainsSubstring("0 feature columns"));
}

TEST_CASE("later rows have all of the targets or none") {
  auto const trained = regression_from("a,b,c,d\n1,2,3,4\n", "c,a");
  for (char const* const text : {"D,id,C,B,A\n8,0,7,6,5\n", "5,6,7,8\n"}) {
    CHECK(rows_like(trained, text).values == numbers{6, 8});
    CHECK(rows_like(trained, text).targets == numbers{7, 5});
  }
  for (char const* const text : {"d,b\n8,6\n", "6,8\n"}) {
    CHECK(rows_like(trained, text).values == numbers{6, 8});
    CHECK(rows_like(trained, text).targets.empty());
  }
  CHECK(rows_like(trained, "a,b,d\n?,6,8\n", true).values == numbers{6, 8});
  CHECK_THROWS_WITH(rows_like(trained, "a,b,d\n5,6,8\n"), ContainsSubstring("no column \"c\""));
  CHECK_THROWS_WITH(rows_like(trained, "5,6,8\n"), ContainsSubstring("4 with its targets"));
}

TEST_CASE("a row index does not shift the features of a model without classes") {
  CHECK_THROWS_WITH(rows_like(regression_from("7,2,3\n"), "1,5,5\n2,6,6\n3,7,1\n4,8,8\n", true),
                    ContainsSubstring("counts the rows"));
  CHECK_THROWS_WITH(rows_like({.columns = 2}, "1,5,5\n"), ContainsSubstring("has no label"));
}
