#include <hardwire/data/confusion.hpp>

#include "support/catch.hpp"

#include <cstdint>
#include <vector>

namespace {

namespace hw = hardwire;
using class_list = std::vector<std::uint32_t>;

TEST_CASE("precision, recall and F1 are those worked out by hand") {
  hw::confusion_matrix const m(class_list{0, 0, 1, 1, 1, 1, 1, 0},
                               class_list{0, 0, 0, 0, 1, 1, 1, 1});
  CHECK(m.count(0, 1) == 2);
  CHECK(m.count(1, 0) == 1);
  CHECK(m.total() == hw::tally{5, 8});
  auto const scores = m.of_class(1).scores();
  CHECK(scores.precision == 0.6);
  CHECK(scores.recall == 0.75);
  CHECK(scores.f1 == 6.0 / 9);
  CHECK(m.macro().f1.value_or(-1) == Approx((4.0 / 7 + 6.0 / 9) / 2));
}

TEST_CASE("an undefined score is unset, and counts as 0 in a mean over the classes that occur") {
  // Class 1 is never predicted, 2 plays no part, and 3 is predicted but never true.
  hw::confusion_matrix const m(class_list{0, 3}, class_list{0, 1});
  CHECK_FALSE(m.of_class(1).scores().precision);
  CHECK(m.of_class(1).scores().f1 == 0.0);
  CHECK_FALSE(m.of_class(2).scores().f1);
  CHECK_FALSE(m.of_class(3).scores().recall);
  CHECK_FALSE(m.of_class(9).occurs());
  CHECK(m.macro().precision == 1.0 / 3);
  CHECK(m.macro().recall == 1.0 / 3);
  CHECK_FALSE(hw::confusion_matrix({}, {}).macro().f1);
}

}  // namespace
