#include <fmt/core.h>

#include "support/files.hpp"

namespace hingewood::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Libsvm, DialectsReadAsTheCleanFile) {
  for (const char* text :
       {"+1\n-1 1:0.5 3:2\n", "\xef\xbb\xbf# note\r\n+1 # a, b\r\n-1 qid:4 3:2\t1:.5 \r\n\r\n",
        "+1\n-1 0:0.5 1:0 2:2", "+1\r-1\t1:+5e-1\t3:2.\r\x1a", "2 3\n+1\n-1 1:0.5 3:2",
        "# note\n2 3 2\n+1\n-1 1:0.5 3:2", "+1 sid:1\n-1 cost:2.5 qid:a 1:0.5 3:2#note",
        "+1#note\n\xef\xbb\xbf-1 1:0.5 3:2"}) {
    const Table table = table_of(text);
    ASSERT_EQ(table.format(), Format::libsvm) << text;
    EXPECT_EQ(cells_of(*table.block()), (Numbers{0, 0, 0, 0.5, 0, 2}));
    EXPECT_EQ(texts_of(table.target("")), (Texts{"+1", "-1"}));
  }
}

TEST(Libsvm, RowsMayLackLabels) {
  EXPECT_EQ(cells_of(*table_of("1:3 2:4").block()), (Numbers{3, 4}));
}

TEST(Libsvm, ReadsUtf16) {
  std::string text = "\xff\xfe";
  for (const char letter : std::string_view("1 2:3\r\n")) text += {letter, '\0'};
  EXPECT_EQ(cells_of(*table_of(text).block()), (Numbers{0, 3}));
}

TEST(Libsvm, LabelsAreAnyTextAndAlwaysUtf8) {
  Texts warnings;
  const Table table = table_of("C# 1:1\ncaf\xe9 1:2\ncaf\xc3\xa9\n? 1:1", {}, collecting(warnings));
  EXPECT_EQ(texts_of(table.target("")), (Texts{"C#", "café", "café", ""}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("Windows-1252")));
}

TEST(Libsvm, FractionsAreClassesOfTheirOwn) {
  const Table table = table_of("0.2 1:1\n0.7 1:-1");
  EXPECT_EQ(train(table, "", SvmParams{}, {.task = Task::classify}).predict(table),
            (Texts{"0.2", "0.7"}));
}

TEST(Libsvm, SaysWhatItSkips) {
  Texts warnings;
  table_of("1 2\n1 cost:3 2:1", {}, collecting(warnings));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("skipped line 1"), HasSubstr("cost: is ignored")));
}

TEST(Libsvm, TheLimitOnIndicesMovesButMemoryStillBinds) {
  const auto read = [](std::string_view text, std::size_t limit) {
    return table_of(text, {}, {.limits = {.columns = limit}});
  };
  EXPECT_EQ(read("1 5:1", 5).width(), 5);
  EXPECT_THAT(error_of([&] { return read("1 6:1", 5); }), HasSubstr("`limits(columns=N)`"));
  EXPECT_EQ(read("1 16777217:1", SIZE_MAX).width(), 16777217);
  EXPECT_THAT(error_of([&] { return read("1 9000000000000000:1", SIZE_MAX); }),
              HasSubstr("memory available"));
}

TEST(Libsvm, LeavesTablesAlone) {
  for (const char* text :
       {"y  start\n1  10:30\n0  11:45", "1 09:30\n0 10:05", "1 10:30 2.5\n0 11:45 3.5",
        "10:30\n11:45", "1 10:30:15\n0 11:45:20", "Scale 1:100\na,b\n1,2",
        "Made at 10:30\na,b\n1,2", "Report 2024: sales\na,b\n1,2", "id ratio\n1 3:4\n2 5:6",
        "time,at 10:30\n1,2", "3:4,1\n5:6,2", "1 2\n3 4"}) {
    EXPECT_EQ(table_of(text).format(), Format::columns) << text;
  }
  EXPECT_EQ(table_of("1 1:25 2:30\n0 1:12 2:45").format(), Format::libsvm);
  const Model model = train(table_of("x,y\n1,a\n2,b"), "y");
  EXPECT_EQ(model.predict(table_of("1\n2", model.read_options())), (Texts{"a", "b"}));
}

/// Each row of a file as "place label column:value ...", and then any error.
Texts rows_of(const std::filesystem::path& path, const ReadOptions& options, std::size_t bytes,
              const Context& context = {}) {
  Texts rows;
  try {
    TableReader reader(path, options, context, bytes);
    while (const auto table = reader.next()) {
      const Column labels = table->target("");
      for (std::size_t row = 0; row < table->rows(); ++row) {
        rows.push_back(fmt::format("{} {}", table->source().lines[row], labels.text_at(row)));
        table->block()->for_each_stored(row, [&](std::size_t column, double value) {
          rows.back() += fmt::format(" {}:{}", column, value);
        });
      }
    }
  } catch (const Error& error) {
    return {error.what()};
  }
  return rows;
}

TEST(Libsvm, ThreadsAndBatchesChangeNeitherRowsNorTheFirstError) {
  std::string text;
  Texts expected;
  for (int row = 0; text.size() < 4'500'000; ++row) {
    text += fmt::format("{} qid:1 9:{}.5 3:0 1:-2 # {:80}\r\n", row % 3, row, "a:b");
    expected.push_back(fmt::format("{} {} 0:-2 8:{}.5", row + 1, row % 3, row));
  }
  const Scratch folder;
  const auto sound = folder.write("sound", text);
  const auto faulty = folder.write("faulty", text + "1 x\n" + text.substr(0, 200'000) + "\n1 y");
  for (const int threads : {1, 3}) {
    for (const std::size_t bytes : {std::size_t{1000}, std::size_t{300'000}, SIZE_MAX}) {
      EXPECT_TRUE(rows_of(sound, {}, bytes, {.threads = threads}) == expected);
      EXPECT_THAT(rows_of(faulty, {}, bytes, {.threads = threads}),
                  ElementsAre(HasSubstr(fmt::format("line {}: 'x'", expected.size() + 1))));
    }
  }
}

TEST(Libsvm, AModelDecidesWhereIndicesStartAndEnd) {
  const Scratch folder;
  const auto path = folder.write("rows", "1 1:5\n2 0:6 2:7\n3 9:8");
  const auto trained_on = [](Format format, std::size_t first_index) {
    return ReadOptions{.trained = std::make_shared<const Schema>(
                           Schema{.format = format, .width = 3, .first_index = first_index})};
  };
  for (const std::size_t bytes : {1, 100}) {
    Texts warnings;
    EXPECT_EQ(rows_of(path, trained_on(Format::libsvm, 0), bytes),
              (Texts{"1 1 1:5", "2 2 0:6 2:7", "3 3"}));
    EXPECT_EQ(rows_of(path, trained_on(Format::libsvm, 1), bytes, collecting(warnings)),
              (Texts{"1 1 0:5", "2 2 1:7", "3 3"}));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("ignored 2 values")));
    for (const Format format : {Format::array, Format::columns}) {
      EXPECT_THAT(rows_of(path, trained_on(format, 0), bytes),
                  ElementsAre(HasSubstr("line 2: index 0 is no column")));
      EXPECT_EQ(table_of("1 1:5", trained_on(format, 0)).width(), 3);
      EXPECT_THAT(read_error("1 4:5", trained_on(format, 0)), HasSubstr("beyond the model's 3"));
    }
  }
}

TEST(Libsvm, NamesTheLineAndWordOfEachFault) {
  EXPECT_THAT(read_error("1 1:0.5 2\n-1 1:1 3"), HasSubstr("line 1: '2' is not index:value"));
  EXPECT_THAT(read_error("1 1:1\n1 -2:1"), HasSubstr("line 2: '-2:1' is not index:value"));
  EXPECT_THAT(
      read_error("1 4294967297:1\n-1 1:-1"),
      HasSubstr("line 1: the index of '4294967297:1' is past the limit columns of 16777216"));
  EXPECT_THAT(read_error("1 99999999999999999999999:1"), HasSubstr("past the limit"));
  EXPECT_THAT(read_error("1 18446744073709551617:1"), HasSubstr("past the limit"));
  for (const std::string word : {"2", "x:1", ":1", "1.5:1", "qid", "2;1"}) {
    EXPECT_THAT(read_error("1 1:1\r\n\r1 " + word + " 3:1"),
                HasSubstr("line 3: '" + word + "' is not index:value"));
  }
  EXPECT_THAT(read_error("1 2 3:4"), HasSubstr("line 1: '2' is not index:value"));
  EXPECT_THAT(read_error("1 qid:12:0.5"), HasSubstr("'qid:12:0.5' does not have a finite"));
  EXPECT_THAT(read_error("7 2\n1 1:1"), HasSubstr("line 1: this is not index:value"));
  EXPECT_THAT(read_error("# nothing\n", {.format = FileFormat::libsvm}), HasSubstr("no rows"));
  EXPECT_THAT(read_error("", {.format = FileFormat::libsvm}), HasSubstr("no rows"));
  EXPECT_THAT(read_error("1 2:1 2:3"), HasSubstr("'2' is an index twice"));
  EXPECT_THAT(read_error("1,2 1:1"), HasSubstr("several labels"));
  EXPECT_THAT(read_error("nan 1:1"), HasSubstr("not a finite label"));
  for (const std::string value : {"inf", "nan", "1e400", "", "x", "1,5", "-", "1e", "0x1", "2:3"}) {
    EXPECT_THAT(read_error("0 1:1\n1 1:" + value),
                HasSubstr("line 2: '1:" + value + "' does not have a finite"));
  }
}

TEST(Libsvm, ANumberTooSmallForADoubleIsZero) {
  EXPECT_EQ(cells_of(*table_of("1 1:1e-400 2:1").block()), (Numbers{0, 1}));
}

}  // namespace
}  // namespace hingewood::io
