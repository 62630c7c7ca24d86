#include "scratch.hpp"

#include <hardwire/io/model_file.hpp>
#include <hardwire/io/read_dataset.hpp>
#include <hardwire/io/split_record.hpp>

#include <cstdlib>

namespace {

using fate = hw::io::column_fate;
using fates = std::vector<fate>;

std::string table_of(std::string text, unsigned rows, auto row) {
  for (unsigned i = 0; i < rows; ++i) text += row(i) + '\n';
  return text;
}

/// A value that tells nothing about the row.
unsigned noise(unsigned row, unsigned bound, unsigned column = 0) {
  return hw::generator{row}.fork(column).below(bound);
}

hw::io::training_data prepared(std::string const& text, hw::preparation const& how = {},
                               hw::task goal = hw::task::classify) {
  return hw::io::read_prepared(scratch_folder{}.put("p.csv", text), how, goal);
}

fates fates_of(std::string const& text, hw::preparation const& how = {}) {
  fates all;
  for (auto const& column : prepared(text, how).report.columns) all.push_back(column.fate);
  return all;
}

std::vector<float> later_values(hw::dataset const& trained, std::string const& text) {
  return hw::io::read_dataset(scratch_folder{}.put("q.csv", text), hw::io::schema_of(trained))
      .values;
}

std::string passengers() {
  return table_of("PassengerId,name,port,age,spare,outcome,label\n", 300, [](unsigned i) {
    return fmt::format("{},\"Doe, {}x\",{},{}.5,,{},{}", i + 1, i, "CQS"[noise(i, 3)],
                       noise(i, 40, 1), i % 4 == 0 ? "lived" : "died", i % 4 == 0 ? 1 : 0);
  });
}

}  // namespace

TEST_CASE("by default text is encoded, and row numbers, names and restated labels are dropped") {
  CHECK(fates_of(passengers()) == fates{fate::row_number, fate::free_text, fate::categories,
                                        fate::numbers, fate::empty, fate::gives_answer});
  CHECK(prepared(passengers()).train.column_names == strings{"port", "age", "spare"});
  CHECK(prepared(passengers(), {.drop = "SPARE", .keep = "1", .text = hw::text_columns::drop})
            .train.column_names == strings{"PassengerId", "age"});
  CHECK_THROWS_WITH(prepared(passengers(), {.drop = "prot"}), ContainsSubstring("give --drop"));
  CHECK_THROWS_WITH(prepared(passengers(), {.drop = "label"}), ContainsSubstring("is the label"));
}

TEST_CASE("a leak is found however it is written, and an honest feature is kept") {
  auto const fate_of = [](unsigned rows, auto cell) {
    return fates_of(table_of("a,b,label\n", rows, [&](unsigned i) {
      return fmt::format("{},{},{}", noise(i, 9), cell(i), i % 2);
    }))[1];
  };
  auto const parting = [](unsigned i) { return i % 2 * 10 + noise(i, 1000, 1) / 128.0; };
  CHECK(fate_of(100, [](unsigned i) { return i * 37 % 100; }) == fate::row_number);
  CHECK(fate_of(400, [](unsigned i) { return i % 100; }) == fate::row_number);
  CHECK(fate_of(30, [](unsigned i) { return 7 * (i % 2); }) == fate::gives_answer);
  CHECK(fate_of(400, [](unsigned i) { return i % 2 + 2 * noise(i, 4, 1); }) == fate::gives_answer);
  CHECK(fate_of(400, [](unsigned i) { return i % 2 == 0 ? "" : "1"; }) == fate::gives_answer);
  CHECK(fate_of(400, parting) == fate::gives_answer);
  CHECK(fate_of(100, parting) == fate::parts_classes);
  CHECK(is_used(fate_of(400, [](unsigned i) { return i % 30 == 0 ? 1 : i % 2; })));
  CHECK(is_used(fate_of(400, [](unsigned i) { return noise(i, 1'000'000, 1); })));
  CHECK(is_used(fate_of(10, [](unsigned i) { return i % 2; })));
}

TEST_CASE("repeated rows change no verdict on a column") {
  unsigned const distinct = GENERATE(100U, 600U);
  unsigned const rows = distinct * GENERATE(12U, 20U, 30U) / 10;
  bool const copies_are_numbered = GENERATE(false, true);
  auto const text = table_of("id,a,b,leak,label\n", rows, [&](unsigned i) {
    unsigned const r = i < distinct ? i : i * 37 % distinct;
    return fmt::format("{},{}.5,{}.5,{},{}", copies_are_numbered ? i : r, noise(r, 100'000),
                       noise(r, 100'000, 1), 7 * noise(r, 2, 2), noise(r, 2, 2));
  });
  CHECK(fates_of(text) ==
        fates{fate::row_number, fate::numbers, fate::numbers, fate::gives_answer});
}

TEST_CASE("a model knows a share of its training rows from chance repeats") {
  auto const rows = [](unsigned first, unsigned count) {
    hw::dataset data{.columns = 1};
    for (unsigned i = 0; i < count; ++i) data.values.push_back(static_cast<float>(first + i));
    return data;
  };
  unsigned const n = GENERATE(200U, 20'000U);
  hw::saved_model model{.training = "{}"};
  CHECK(!hw::io::includes_training_rows(model, rows(0, n)).has_value());
  hw::io::record_split(model, {}, rows(0, n));
  auto const includes = [&](unsigned first, unsigned count) {
    return hw::io::includes_training_rows(model, rows(first, count)).value_or(false);
  };
  CHECK(includes(1, n));
  CHECK(includes(0, n / 10));
  CHECK(includes(0, 10 * n));
  CHECK(!includes(n, n));
  CHECK(!includes(n / 2, n));
}

TEST_CASE("words among numbers are malformed rows, and never categories") {
  for (std::string const word : {"oops", "-", "$5", "1e99"}) {
    auto const text = table_of("a,label\n", 40, [&](unsigned i) {
      return i == 7 ? word + ",label" : i == 3 ? "1" : fmt::format("{},{}", i % 7, i % 2);
    });
    CHECK_THROWS_WITH(prepared(text), ContainsSubstring("p.csv:5: the row has 1 cells"));
    auto const culled = prepared(text, {.cull = true});
    CHECK((culled.train.rows() == 38 && culled.report.training_file.culled == 2));
    CHECK(culled.train.class_names == strings{"0", "1"});
    CHECK(culled.train.categories.empty());
  }
  auto const column = [](auto cell) {
    return table_of("a,label\n", 90,
                    [&](unsigned i) { return fmt::format("{},{}", cell(i), i % 2); });
  };
  auto const prices = column([](unsigned i) { return fmt::format("${}", i % 7); });
  auto const dashes = column([](unsigned i) { return i % 3 == 0 ? std::to_string(i) : "-"; });
  for (std::string const& text : {prices, dashes}) {
    CHECK_THROWS_WITH(prepared(text), ContainsSubstring("column 1 (\"a\") holds"));
    CHECK_THROWS_WITH(prepared(text, {.cull = true}), ContainsSubstring("too many to cull"));
  }
}

TEST_CASE("later rows find their categories in any case, and an unseen one is missing") {
  auto const trained = prepared("a,t,label\n1,udp,0\n2,TCP,1\n3,tcp,0\n4,7,1\n").train;
  CHECK(trained.categories.at(1) == strings{"7", "TCP", "udp"});
  auto const values = later_values(trained, "t,a\nUdp,1\n7.0,2\nsctp,3\n");
  CHECK((values[1] == 2 && values[3] == 0 && std::isnan(values[5])));
}

TEST_CASE("a file of text alone keeps its first row, and is asked which end is the label") {
  auto const text = table_of("", 40, [](unsigned i) {
    return fmt::format("{},{},{}", "ep"[i % 2], "xyz"[noise(i, 3)], "ab"[noise(i, 2, 1)]);
  });
  CHECK(prepared(text, {.label = "first"}).train.rows() == 40);
  CHECK(prepared("kind,cap,gill\n" + text, {.label = "first"}).train.rows() == 40);
  CHECK_THROWS_WITH(prepared(text), ContainsSubstring("--label first"));
}

TEST_CASE("with no header, dropped columns are passed over by their place") {
  std::string const text = "9,x,1,2\n8,y,3,4\n";
  auto const trained = prepared(text, {.label = "2", .drop = "1"}).train;
  for (char const* const row : {"7,x,5,6\n", "7,5,6\n", "5,6\n"})
    CHECK(later_values(trained, row) == std::vector<float>{5, 6});
  CHECK_THROWS_WITH(later_values(trained, "x,5,6\n"), ContainsSubstring("give all 4 columns"));
  auto const regression = prepared("9,1,8,2,3\n", {.label = "2", .drop = "1,3"}, hw::task::regress);
  for (char const* const row : {"7,0,7,5,6\n", "7,7,5,6\n", "0,5,6\n", "5,6\n"})
    CHECK(later_values(regression.train, row) == std::vector<float>{5, 6});
}

TEST_CASE("a column of weights is no feature, and holds numbers from 0") {
  auto const data = prepared("w,a,label\n0.5,1,x\n2,2,y\n", {.weights = "w"}).train;
  CHECK(data.weights == std::vector{0.5, 2.0});
  CHECK(data.column_names == strings{"a"});
  for (std::string const cell : {"-1", "", "much"})
    CHECK_THROWS_WITH(
        prepared("w,a,label\n1,1,x\n" + cell + ",2,y\n1,1,x\n1,1,x\n", {.weights = "w"}),
        ContainsSubstring("p.csv:3: column 1"));
}

TEST_CASE("every model gets the same test rows, of which none repeats a training row") {
  auto const text = table_of("id,a,t,label\n", 900, [](unsigned i) {
    unsigned const flow = noise(i, 600);
    return fmt::format("{},{}.5,{},{}", i, flow / 2, "pq"[flow % 2],
                       noise(flow / 2, 3) == 0 ? 1 : 0);
  });
  hw::preparation how{
      .deduplicate = GENERATE(false, true), .test_share = 0.2F, .test_ratio = "3:1"};
  auto const wide = prepared(text, how);
  how.drop = "id,t";
  auto const narrow = prepared(text, how);
  REQUIRE((wide.test && narrow.test));
  hw::dataset first_column = wide.test.value_or(hw::dataset{});
  hw::keep_columns(first_column, std::vector<std::size_t>{0});
  CHECK(first_column.values == narrow.test.value_or(hw::dataset{}).values);
  CHECK(narrow.report.repeats_of_test > 0);
  for (auto const& data : {wide, narrow}) {
    hw::dataset const test = data.test.value_or(hw::dataset{});
    CHECK(hw::unseen_rows(test, data.train).size() == test.rows());
    CHECK(static_cast<double>(std::ranges::count(test.labels, 1U)) ==
          Approx(static_cast<double>(test.rows()) / 4).margin(1));
    CHECK(data.train.rows() + test.rows() + data.report.duplicates + data.report.repeats_of_test +
              data.report.test_rows_cut ==
          900);
    CHECK((hw::without_duplicates(data.train).size() == data.train.rows()) == how.deduplicate);
  }
  for (char const* const ratio : {"2", "2:0", "1:1:1", "a:b"})
    CHECK_THROWS_WITH(prepared(text, {.test_share = 0.2F, .test_ratio = ratio}),
                      ContainsSubstring("one positive number"));
}

TEST_CASE("a row with a new category moves few others across the split") {
  auto const text = table_of("a,t,label\n", 200, [](unsigned i) {
    return fmt::format("{}.5,{},{}", noise(i, 100'000), "pq"[noise(i, 2, 1)], i % 2);
  });
  auto const tested = [](std::string const& rows) {
    hw::dataset test = prepared(rows, {.test_share = 0.2F}).test.value_or(hw::dataset{});
    hw::keep_columns(test, std::vector<std::size_t>{0});
    return test;
  };
  CHECK(tested(text).rows() == 40);
  CHECK(hw::unseen_rows(tested(text + "0.25,a,0\n"), tested(text)).size() <= 1);
}

TEST_CASE("a model file keeps its categories and skipped columns") {
  scratch_folder const folder;
  auto model = hw::testing::random_model(1);
  model.categories = {{0, {}}, {2, {"b", "a\"\n"}}};
  model.skipped_columns = {0, 5};
  hw::io::save(model, folder.path / "m.npz");
  auto const loaded = hw::io::load(folder.path / "m.npz");
  CHECK(loaded.categories == model.categories);
  CHECK(loaded.skipped_columns == model.skipped_columns);
  model.categories[3] = {"x"};
  CHECK_THROWS_WITH(hw::io::save(model, folder.path / "m.npz"), ContainsSubstring("text column"));
}

TEST_CASE("UNSW-NB15 loses its two leaks and its repeats", "[data]") {
  char const* const root = std::getenv("HARDWIRE_DATA_DIR");
  REQUIRE(root != nullptr);
  auto const data =
      hw::io::read_prepared(std::filesystem::path(root) / "unsw_nb15/UNSW_NB15_training-set.csv.gz",
                            {.deduplicate = true});
  CHECK(data.report.columns.front().fate == fate::row_number);
  CHECK(data.report.columns.back().fate == fate::gives_answer);
  // 28,386 rows repeat another's features, six of them with the other label.
  CHECK(data.report.duplicates == 28380);
}

TEST_CASE("a second label is left out, by its name or because the class settles it") {
  auto const flows = [](char const* name, unsigned rows, bool is_exact = true) {
    return table_of(fmt::format("a,{},kind\n", name), rows, [&](unsigned i) {
      return fmt::format("{}.5,{:d},k{}", noise(i, 100'000), i % 3 > 0 && (is_exact || i % 50 > 0),
                         i % 3);
    });
  };
  CHECK(fates_of(flows("Label", 30), {.label = "kind"})[1] == fate::other_label);
  CHECK(fates_of(flows("Label", 30), {.label = "kind", .keep = "label"})[1] == fate::numbers);
  CHECK(fates_of(flows("attack", 600)) == fates{fate::numbers, fate::follows_class});
  CHECK(fates_of(flows("attack", 600), {.keep = "attack"})[1] == fate::numbers);
  CHECK(fates_of(flows("attack", 150))[1] == fate::numbers);
  CHECK(fates_of(flows("attack", 600, false))[1] == fate::numbers);
}

TEST_CASE("the headers of numpy.savetxt and of R's write.table read as plain ones") {
  std::string const text =
      GENERATE("# a,b,kind\n1.5,2,0\n3.5,4,1\n", "# a b kind\n1.5 2 0\n3.5 4 1\n",
               "# a\tb\tkind\n1.5\t2\t0\n3.5\t4\t1\n", "# a b kind\n1.5 2 x\n3.5 4 y\n",
               "\"a\" \"b\" \"kind\"\n\"7\" 1.5 2 \"x\"\n\"3\" 3.5 4 \"y\"\n",
               "a,b,kind\nFiat,1.5,2,0\nFord,3.5,4,1\n");
  CAPTURE(text);
  hw::dataset data = prepared(text).train;
  CHECK(data.column_names == strings{"a", "b"});
  CHECK(data.values == std::vector<float>{1.5, 2, 3.5, 4});
  CHECK(later_values(data, text) == data.values);
  data.column_names[0] = "# a";
  CHECK(later_values(data, text) == data.values);
}

TEST_CASE("a header that may lack its last name is refused") {
  auto const counted = [](char const* header, unsigned rows) {
    return table_of(header, rows,
                    [](unsigned i) { return fmt::format("{},{}.5,{}", i + 1, i, i % 2); });
  };
  CHECK(prepared(counted("a,b\n", 8)).train.column_names == strings{"a"});
  for (std::string const& text : {counted("a,b\n", 3), counted("id,b\n", 8)})
    CHECK_THROWS_WITH(prepared(text), ContainsSubstring("name each column"));
}

TEST_CASE("a refusal says that the label was guessed") {
  std::string const text = "lived,age,port\n0,1.5,S\n1,2.5,\n1,3.5,C\n";
  CHECK_THROWS_WITH(prepared(text), ContainsSubstring("guessed to be column 3"));
  CHECK_THROWS_WITH(prepared(text, {.label = "port"}), !ContainsSubstring("guessed"));
}
