#include "scratch.hpp"

#include <hardwire/io/read_dataset.hpp>

#include <cmath>
#include <cstdlib>

namespace {

using labels = std::vector<std::uint32_t>;

hw::dataset training_csv(std::string_view text, hw::io::training_data_params const& params = {}) {
  return hw::io::read_training_data(scratch_folder{}.put("a.csv", text), params).train;
}

hw::dataset later_csv(std::string_view trained_on, std::string_view text) {
  return hw::io::read_dataset(scratch_folder{}.put("b.csv", text),
                              hw::io::schema_of(training_csv(trained_on)));
}

std::string idx_bytes(std::vector<int> const& shape, std::string const& values) {
  std::string bytes{0, 0, 8, static_cast<char>(shape.size())};
  for (int const size : shape)
    for (int const shift : {24, 16, 8, 0}) bytes += static_cast<char>(size >> shift);
  return bytes + values;
}

std::string rows_of(auto row) {
  std::string text;
  for (int i = 0; i < 200; ++i) text += row(i) + '\n';
  return text;
}

constexpr std::string_view clean_csv = "a,b,kind\n1.5,2,y\n-3,4,x\n";

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  std::string const text = GENERATE(
      as<std::string>{}, clean_csv, "\xEF\xBB\xBF\"a\",b,kind\r\n1.5,2,y\r\n-3,4,x",
      "a,b,kind\r1.5,2,y\r-3,4,x\r", "a;b;kind\n1,5;2;y\n-3;4;x\n",
      "a\tb\tkind\n1,5\t2\ty\n-3\t4\tx\n", "a b  kind\n 1.5 2 y\n-3   4 x \n",
      "a , b , kind\n 15e-1 , +2 , y\n\"-3\",\" 4 \",\"x\"\n", "a,b,kind\n\"1,5\",2,y\n-3,4,x\n",
      "\n,,\na,b,kind\n\n1.5,2,y\n,,\n  \n-3,4,x\n\n", "My data\n\na,b,kind\n1.5,2,y\n-3,4,x\n",
      "Run,7,\nby me,,\na,b,kind\n1.5,2,y\n-3,4,x\n", "sep=;\na;b;kind\n1.5;2;y\n-3;4;x\n",
      "a,b,kind,,\n1.5,2,y,,\n-3,4,x,,\n", "Title,,,\na,b,kind,\n1.5,2,y,\n-3,4,x,\n",
      "a,b,kind\n1.5,2,y,\n-3,4,x,\n", ",a,b,kind\n0,1.5,2,y\n1,-3,4,x\n", "1.5,2,y\n-3,4,x\n",
      "Title\n1.5,2,y\n-3,4,x\n", "1.5,2,y,\n-3,4,x,\n", "Class,a,b\ny,1.5,2\nx,-3,4\n",
      "400,410,label\n1.5,2,y\n-3,4,x\n");
  CAPTURE(text);
  for (hw::dataset const& data : {training_csv(text), later_csv("1,1,x\n1,1,y", text)}) {
    CHECK(data.values == std::vector<float>{1.5, 2, -3, 4});
    CHECK(data.labels == labels{1, 0});
    CHECK(data.class_names == strings{"x", "y"});
  }
}

TEST_CASE("random tables survive any separator and line end, across the reader's pieces") {
  hw::generator random{1};
  for (int trial = 0; trial < 24; ++trial) {
    char const separator = ",;\t"[trial % 3];
    std::size_t const columns = 1 + random.below(30);
    std::vector<float> values(columns * (2 + random.below(1500)));
    std::string text;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = (random.unit() - 0.5F) * 1e4F;
      text += fmt::format("{}{}", values[i], separator);
      if ((i + 1) % columns == 0)
        text += fmt::format("\"a,; \"\"{}\"\"\"{}", i / columns % 2, trial % 2 ? "\r\n" : "\n");
    }
    auto const data = training_csv(text);
    REQUIRE(data.values == values);
    REQUIRE(data.class_names.size() == 2);
  }
}

TEST_CASE("plain lines split as libcsv splits them") {
  hw::generator random{2};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text;
    for (int i = 0; i < 40; ++i) text += "ab1,,, \t\n\n\n\r\""[random.below(trial % 2 ? 13 : 12)];
    auto const rows = [&](std::size_t piece) {
      strings cells;
      hw::io::detail::row_splitter splitter("", ',', [&](hw::io::detail::csv_row const& row) {
        for (std::size_t c = 0; c < row.size(); ++c)
          cells.push_back(fmt::format("{}:{}", row.line, row[c]));
      });
      for (std::size_t at = 0; at < text.size(); at += piece) splitter.feed(text.substr(at, piece));
      return cells;
    };
    CAPTURE(text);
    REQUIRE(rows(text.size()) == rows(1));  // No byte alone is a line with cells.
  }
}

TEST_CASE("plain numbers are read as from_chars reads them") {
  hw::generator random{3};
  std::size_t plain = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text(random.below(19), ' ');
    for (char& c : text) c = "012345678901234567890123456789...-e"[random.below(35)];
    double value = 0;
    if (!hw::io::detail::parse_plain_number(text, '.', value)) continue;
    ++plain;
    if (hw::io::detail::parse_whole<double>(text) != value) FAIL(text);
  }
  CHECK(plain > 5000);
}

TEST_CASE("UTF-16 is read in either byte order, with characters cut by the reader's pieces") {
  std::u16string text = u"\uFEFFgröße\tkind\r\n";
  for (int row = 0; row < 20000; ++row) text += row % 2 ? u"1,5\t😀😀😀\r\n" : u"1,5\té\r\n";
  for (int const first : {0, 8}) {
    std::string bytes;
    for (char16_t const unit : text)
      bytes += {static_cast<char>(unit >> first), static_cast<char>(unit >> (8 - first))};
    auto const data = training_csv(bytes);
    CHECK(data.class_names == strings{"é", "😀😀😀"});
    CHECK(data.rows() == 20000);
    CHECK_THROWS_WITH(training_csv(bytes + 'a'), ContainsSubstring("truncated"));
  }
}

TEST_CASE("names match between UTF-8 and Windows-1252") {
  strings const texts{"coût,a,label\nété,1,éz\nhiver,2,b\nété,3,b\n",
                      "co\xFBt,a,label\n\xE9t\xE9,1,\xE9z\nhiver,2,b\n\xE9t\xE9,3,b\n"};
  for (std::size_t const trained : {0U, 1U}) {
    auto const data = later_csv(texts[trained], texts[1 - trained]);
    CHECK(data.values == std::vector<float>{1, 1, 0, 2, 1, 3});
    CHECK(data.labels == labels{1, 0, 0});
  }
}

TEST_CASE("a declared separator is used where another would give more numbers") {
  CHECK(training_csv("sep=;\r\n1;a,1,2\r\n2;b,3,4\r\n").class_names == strings{"a,1,2", "b,3,4"});
}

TEST_CASE("a row of totals is refused though its name is in a column that is not read") {
  CHECK_THROWS_WITH(later_csv(clean_csv, "id,a,b\n1,2,3\n2,2,3\nTotal,4,6\n"),
                    ContainsSubstring("b.csv:4: column 1"));
  CHECK(later_csv(clean_csv, "firm,a,b\nShell,2,3\nTotal,4,6\n").rows() == 2);
}

TEST_CASE("endless rows, quotes and empty rows are refused at their limits") {
  CHECK_THROWS_WITH(training_csv("1,x\n2,\"" + std::string(17 << 20, 'a')),
                    ContainsSubstring("a.csv:2: the row is past the limit of 16 MiB"));
  CHECK_THROWS_WITH(training_csv("1,x\n" + std::string(3 << 20, '\n')),
                    ContainsSubstring("empty rows"));
}

TEST_CASE("batches keep their size, their order and their numbers for unseen classes") {
  std::string text = "x,label\n";
  for (int row = 0; row < 10000; ++row)
    text += fmt::format("{},{}\n", row, row == 5000 ? "new" : row == 9999 ? "last" : "Known");
  std::size_t rows = 0;
  labels unseen;
  hw::io::for_each_batch(scratch_folder{}.put("a.csv", text),
                         {.columns = 1, .class_names = {"other", "known"}}, {},
                         [&](hw::dataset const& batch) {
                           CHECK(batch.rows() <= 4096);
                           CHECK(batch.values[0] == static_cast<float>(rows));
                           rows += batch.rows();
                           for (std::uint32_t const label : batch.labels)
                             if (label != 1) unseen.push_back(label);
                         });
  CHECK(rows == 10000);
  CHECK(unseen == labels{2, 3});
}

TEST_CASE("numeric classes are one however they are written, and sort as numbers") {
  auto const data = training_csv("0,10\n0,1.0\n0,9\n0,1.00E+00\n0,-0\n0,1\n0,0\n");
  CHECK(data.class_names == strings{"0", "1", "9", "10"});
  CHECK(data.labels == labels{3, 1, 2, 1, 0, 1, 0});
}

TEST_CASE("scientific notation may keep its point among decimal commas") {
  CHECK(training_csv("1,5;x\n2.5e1;y\n").values == std::vector<float>{1.5, 25});
}

TEST_CASE("missing cells are NaN, and truth values are numbers") {
  auto const data = training_csv("a,b,c,kind\n,NA,TRUE,x\n?,nan,false,y\n");
  CHECK(std::ranges::count_if(data.values, [](float v) { return std::isnan(v); }) == 4);
  CHECK((data.values[2] == 1 && data.values[5] == 0));
}

TEST_CASE("the label is chosen by name or position, or left out") {
  std::string_view const text = "a,Kind,b\n1,0,0.5\n2,1,0.25\n";
  for (char const* const label : {"Kind", "kind", "2"}) {
    auto const data = training_csv(text, {.label = label});
    CHECK(data.column_names == strings{"a", "b"});
    CHECK(data.label_name == "Kind");
    CHECK(data.label_position == 1U);
  }
  CHECK(training_csv(text, {.unlabelled = true}).columns == 3);
  CHECK(training_csv(text, {.label = "a", .unlabelled = true}).labels.empty());
  CHECK_THROWS_WITH(training_csv(text, {.label = "0"}), ContainsSubstring("from 1 to 3"));
}

TEST_CASE("bad or ambiguous input is refused with its place and cause") {
  auto const [text, message] = GENERATE(table<std::string, std::string>({
      {"", "is empty"},
      {"a,b,kind\n", "no rows"},
      {"a,b\r\n\r\n1,x\r\noops,y\r\n2,y\r\n3,y\r\n", "a.csv:4: column 1 (\"a\") holds \"oops\""},
      {"1,oops,x\n1,2,y\n1,2,x\n", "a.csv:1: column 2"},
      {"1,2,x\n1,y\n1,2,y\n1,2,x\n", "a.csv:2: the row has 2 cells"},
      {"1,x\n1,2,y\n1,2,y\n1,2,x\n", "a.csv:1: the row has 2 cells"},
      {"1,2,x\n1,2,y,7\n1,2,y\n1,2,x\n", "a.csv:2: the row has 4 cells"},
      {"a,kind\n1,2,x\n2,3,y\n", "a.csv:1:"},
      {"1,x\n2,y\n3,\"x\n4,y\n", "a.csv:3: column 2 opens a quote"},
      {"1,x\n2,\n3,y\n", "a.csv:2: column 2 holds \"\", so the row has no class"},
      {"1,x\n1e99,y\n", "too large"},
      {"1,234;x\n2,500;y\n", "decimals or thousands"},
      {"1,5;x\n2.500;y\n", "one decimal mark"},
      {"1,0.5\n0,0.25\n", "--label"},
      {"1,7\n0,7\n", "--label"},
      {"label,a,target\n1,2,0\n0,2,1\n", "--label"},
      {"1,1.1\n2,1.10\n", R"(a.csv:2: column 2 holds "1.10", and an earlier row "1.1")"},
      {"1,1.10\n2,1.1\n", R"(holds "1.1", and an earlier row "1.10")"},
      {"1,cat\n2,Cat\n", "spell them alike"},
      {"400,kind\n1,x\n1,x\n1,x\n1,x\n1,x\n", "if it is a header"},
      {std::string("1\0,\0", 4), "UTF-8"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(training_csv(text), ContainsSubstring(message));
}

TEST_CASE("later data are matched by name, in any order and case, with or without the label") {
  auto const data = later_csv(clean_csv, "KIND,note,B,a\ny,text,2,1\n");
  CHECK(data.values == std::vector<float>{1, 2});
  CHECK(data.labels == labels{1});
  CHECK(later_csv(clean_csv, "b,a\n2,1\n").labels.empty());
  CHECK(later_csv(clean_csv, "1,2\n").values == data.values);
  CHECK(later_csv("class,a,b\n0,0,0\n1,0,0\n", "1,1,2\n").values == data.values);
  CHECK(later_csv("a,A,k\n0,0,0\n0,0,1\n", "A,a\n2,1\n").values == data.values);
  CHECK_THROWS_WITH(later_csv(clean_csv, "a,kind\n1,x\n"), ContainsSubstring("no column \"b\""));
  CHECK_THROWS_WITH(later_csv(clean_csv, "1,2,3,x\n"), ContainsSubstring("rows have 4 columns"));
}

TEST_CASE("an extra column is not taken for the label on its position alone") {
  auto const predict = [](auto row, std::string const& header = "") {
    return hw::io::read_dataset(scratch_folder{}.put("b.csv", header + rows_of(row)),
                                {.columns = 2, .class_names = {"0", "1", "2"}},
                                {.unlabelled = true});
  };
  auto const indexed = [](int i) { return fmt::format("{},7,{}", i, i % 20 == 19 ? 1 : 0); };
  CHECK_THROWS_WITH(predict(indexed), ContainsSubstring("column 1 counts the rows"));
  CHECK_THROWS_WITH(predict(indexed, "id,a,b\n"), ContainsSubstring("(\"id\") counts the rows"));
  CHECK_THROWS_WITH(predict([](int i) { return fmt::format("{},7,0", i % 3); }),
                    ContainsSubstring("column 1 holds the model's classes"));
  CHECK_THROWS_WITH(predict([](int i) { return fmt::format("1,7,{}", i); }),
                    ContainsSubstring("not the model's classes"));
  CHECK(predict(indexed, "a,b,label\n").rows() == 200);
  CHECK(predict([](int i) { return fmt::format("{},7,?", i % 3); }).rows() == 200);
  CHECK(predict([](int i) { return fmt::format("{},7,0", i % 9); }).rows() == 200);
  CHECK(predict([](int i) { return fmt::format("{},7,{:d}", i % 2, i < 9); }).rows() == 200);
}

TEST_CASE("training asks for the label where the first column is the likelier one") {
  auto const text = rows_of([](int i) { return fmt::format("{},7,{}", i % 3, i < 4 ? i : 0); });
  CHECK_THROWS_WITH(training_csv(text), ContainsSubstring("--label first"));
  CHECK(training_csv(text, {.label = "last"}).class_names.size() == 4);
  CHECK_NOTHROW(
      training_csv(rows_of([](int i) { return fmt::format("{},7,{:d}", i % 2, i < 9); })));
}

TEST_CASE("training leaves out a column whose spread a float loses, and no other") {
  auto const times = [](long step, std::string const& first_row = "") {
    return training_csv("t,label\n" + first_row + rows_of([&](int i) {
                          return fmt::format("{},{}", 1'700'000'000 + step * i, i % 2);
                        }));
  };
  CHECK_THROWS_WITH(times(1), ContainsSubstring("(\"t\"): varies too little") &&
                                  ContainsSubstring("subtract an offset"));
  CHECK_THROWS_WITH(times(1, "-1,0\n"), ContainsSubstring("subtract an offset"));
  CHECK_NOTHROW(times(0));
  CHECK_NOTHROW(times(60));
  CHECK_NOTHROW(training_csv("16777214,0.3,x\n16777215,0.30000000000000004,y\n"));
}

TEST_CASE("a header of numbers is not read as a row") {
  CHECK(later_csv("400,410,420,label\n0,0,0,x\n0,0,0,y\n", "420,410,400\n3,2,1\n").values ==
        std::vector<float>{1, 2, 3});
  CHECK(training_csv("0,1,2,3,4\n0.5,0,0,0,0\n0,0,0,0,1\n").rows() == 2);
  CHECK_THROWS_WITH(training_csv("0,1,2\n5,0,0\n0,0,1\n"), ContainsSubstring("a header or data"));
}

TEST_CASE("a class that the model never saw is none of its classes") {
  auto const data = later_csv("0,cat\n0,x\n", "0,ant\n0,x\n0,CAT\n0,X\n");
  CHECK(data.class_names == strings{"cat", "x", "ant", "X"});
  CHECK(data.labels == labels{2, 1, 0, 3});
}

TEST_CASE("a gzipped file is read, and a truncated one refused") {
  std::filesystem::path const digits = HARDWIRE_SOURCE_DIR "/examples/data/digits.csv.gz";
  auto const data = hw::io::read_training_data(digits).train;
  CHECK((data.rows() == 1797 && data.columns == 64 && data.class_names.size() == 10));
  std::string const bytes = hw::testing::bytes_of(digits);
  for (std::size_t const size : {bytes.size() / 2, bytes.size() - 3})
    CHECK_THROWS_WITH(
        hw::io::read_training_data(scratch_folder{}.put("a.gz", bytes.substr(0, size))),
        ContainsSubstring("truncated"));
}

TEST_CASE("a folder of idx files gives both splits") {
  scratch_folder const folder;
  folder.put("train-images-idx3-ubyte", idx_bytes({2, 1, 2}, "\1\2\3\xff"));
  folder.put("train-labels-idx1-ubyte", idx_bytes({2}, "\12\2"));
  CHECK(!hw::io::read_training_data(folder.path).test);
  folder.put("t10k-images.idx3-ubyte", idx_bytes({1, 2, 1}, "\5\6"));
  folder.put("t10k-labels.idx1-ubyte", idx_bytes({1}, "\12"));
  auto const [train, test, report] = hw::io::read_training_data(folder.path);
  CHECK(train.values == std::vector<float>{1, 2, 3, 255});
  CHECK(train.class_names == strings{"2", "10"});
  CHECK(test->labels == labels{1});
  CHECK(hw::io::read_dataset(folder.path, hw::io::schema_of(train)).values == test->values);
  CHECK_THROWS_WITH(hw::io::read_dataset(folder.path, {.columns = 3}),
                    ContainsSubstring("reads 3"));

  auto const refusal = [&](std::string const& images, std::string const& message) {
    folder.put("train-images-idx3-ubyte", images);
    CHECK_THROWS_WITH(hw::io::read_training_data(folder.path), ContainsSubstring(message));
  };
  refusal(idx_bytes({2, 1, 2}, "\1"), "truncated");
  refusal(idx_bytes({1, 1, 2}, "\1\2"), "2 labels for 1 images");
  refusal(idx_bytes({-1, -1, -1}, ""), "declares more than");
}

TEST_CASE("public data sets read as their publishers describe them", "[data]") {
  char const* const variable = std::getenv("HARDWIRE_DATA_DIR");
  REQUIRE(variable != nullptr);
  std::filesystem::path const root = variable;
  auto const check = [&](char const* file, char const* label, std::size_t rows, std::size_t columns,
                         std::ptrdiff_t of_first_class) {
    CAPTURE(file);
    auto const data = hw::io::read_training_data(root / file, {.label = label}).train;
    CHECK((data.rows() == rows && data.columns == columns));
    CHECK(std::ranges::count(data.labels, 0U) == of_first_class);
  };
  check("mnist", "", 60000, 784, 5923);
  check("iris/iris.data", "", 150, 4, 50);
  check("jsc/jsc_openml_1000.csv", "", 1000, 16, 219);
  check("higgs/higgs_sample.csv.gz", "", 33164, 28, 15586);
  check("higgs/raw/higgs.csv.gz", "", 10984, 28, 5163);
  check("higgs/raw/higgs_train_10k.csv.gz", "1", 10000, 28, 4705);
  check("higgs/raw/binary.test", "first", 500, 28, 228);
  CHECK_THROWS_WITH(hw::io::read_training_data(root / "higgs/raw/binary.test"),
                    ContainsSubstring("--label"));
  check("titanic/train.csv", "Survived", 891, 7, 549);
  check("unsw_nb15/UNSW_NB15_training-set.csv.gz", "", 82332, 42, 37000);
  check("bot_iot/Data_exfiltration.csv", "attack", 142, 32, 24);
}
