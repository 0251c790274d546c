#include <fmt/core.h>

#include <random>

#include "support/files.hpp"

namespace hingewood::io {
namespace {

using testing::HasSubstr;

TEST(Csv, ReadsQuotesMissingValuesAndKinds) {
  const Table table =
      table_of("\xef\xbb\xbfn,\"a \"\"b\"\"\"\r\n+1.5, \"x,\ny\" \r\nNA,?\r\n\r\n-2e3,z\r\n");
  EXPECT_EQ(table.column("n").kind(), ColumnKind::numeric);
  EXPECT_EQ(texts_of(table.column("n")), (Texts{"1.5", "", "-2000"}));
  EXPECT_EQ(texts_of(table.column("a \"b\"")), (Texts{"x,\ny", "", "z"}));
  EXPECT_EQ(table.source().lines, (std::vector<std::size_t>{2, 4, 6}));
}

TEST(Csv, DetectsTheSeparator) {
  for (const char* text : {"a;\"b,,\"\n1;2", "a\tb\n\t2", "a|b\r1|2"}) {
    EXPECT_EQ(table_of(text).column_at(1).numbers()[0], 2) << text;
  }
}

TEST(Csv, AWordAmongNumbersKeepsTheirSpellingAndWarns) {
  Texts warnings;
  const Table table = table_of("a,b\n007,1\n1.50,1\n2+,1", {}, collecting(warnings));
  EXPECT_EQ(texts_of(table.column("a")), (Texts{"007", "1.50", "2+"}));
  EXPECT_THAT(warnings,
              testing::ElementsAre(HasSubstr("line 4, column 'a': '2+' is not a number")));
}

TEST(Csv, OptionsSettleAColumnsKind) {
  EXPECT_EQ(table_of("a,b\n+1,2", {.categorical = {"a"}}).column("a").text_at(0), "+1");
  EXPECT_THAT(read_error("a,b\n1,2\n3,x", {.numeric = {"b"}}),
              HasSubstr("line 3, column 'b': 'x' is not a number"));
}

TEST(Csv, ABlankLineInOneColumnIsAMissingValue) {
  EXPECT_EQ(texts_of(table_of("a\n1\n\n3\n\n").column("a")), (Texts{"1", "", "3"}));
}

TEST(Csv, ColonsDoNotMakeItLibsvm) {
  EXPECT_EQ(table_of("day,at 10:30\n1,2").format(), Format::columns);
  EXPECT_EQ(table_of("time\n10:30").format(), Format::columns);
}

TEST(Csv, NamesTheLineOfEachFault) {
  EXPECT_THAT(read_error("a,b\n1,2\n3"), HasSubstr("line 3: 1 cell, but the header has 2"));
  EXPECT_THAT(read_error("a,b\n1,2,3"), HasSubstr("line 2: 3 cells"));
  EXPECT_THAT(read_error("a,b\n1,\"x\n2,y"),
              HasSubstr("line 2, column 2: a quote is never closed"));
  EXPECT_THAT(read_error("a,b\n\"x\"y,2"), HasSubstr("line 2, column 1: 'y' follows"));
  EXPECT_THAT(read_error("a,b\n"), HasSubstr("no rows"));
  EXPECT_THAT(read_error(" \n"), HasSubstr("is empty"));
}

TEST(Csv, QuotedTextOfAnyLettersReadsBackInBatchesOfAnySize) {
  std::mt19937 random(2);
  const std::string_view letters = "x,;\"\n\r \t#";
  Texts cells(30000, "x");
  std::string text = "id,text\n";
  for (std::string& cell : cells) {
    for (auto length = random() % 60; length > 0; --length)
      cell += letters[random() % letters.size()];
    cell += 'x';
    text += "1,\"";
    for (const char letter : cell) text.append(letter == '"' ? 2 : 1, letter);
    text += "\"\r\n";
  }
  const Scratch scratch;
  const auto path = scratch.write("data", text);
  const Table whole = read_table(path);
  EXPECT_EQ(texts_of(whole.column("text")), cells);
  for (const std::size_t bytes : {3000, 700000}) {
    TableReader reader(path, {}, {}, bytes);
    Texts read;
    std::vector<std::size_t> lines;
    while (const auto batch = reader.next()) {
      std::ranges::copy(texts_of(batch->column("text")), std::back_inserter(read));
      std::ranges::copy(batch->source().lines, std::back_inserter(lines));
    }
    EXPECT_EQ(read, cells);
    EXPECT_EQ(lines, whole.source().lines);
  }
}

TEST(Csv, ALargeFileKeepsEveryNumberAndLine) {
  std::mt19937 random(3);
  std::vector<double> numbers;
  std::vector<std::size_t> lines;
  std::string text = "a,b,c\n";
  for (std::size_t line = 2; line < 90000; ++line) {
    if (random() % 1000 == 0) {
      text += '\n';
      continue;
    }
    numbers.push_back(std::normal_distribution<double>()(random));
    lines.push_back(line);
    text += fmt::format("{},{},{}\n", line, numbers.back(), line < 80000 ? "" : "late");
  }
  const Table table = table_of(text);
  EXPECT_THAT(table.column("b").numbers(), testing::ElementsAreArray(numbers));
  EXPECT_EQ(table.source().lines, lines);
  EXPECT_EQ(table.column("c").text_at(table.rows() - 1), "late");
}

TEST(Csv, NamesTheLimitThatItPasses) {
  const auto error = [](std::string_view text, Limits limits) {
    return error_of([&] { return table_of(text, {}, {.limits = limits}); });
  };
  EXPECT_THAT(error("a,b\n1,1234567890", {.line_length = 11}),
              HasSubstr("limit line_length of 11"));
  EXPECT_EQ(table_of("a,b\n1,1234567890\n", {}, {.limits = {.line_length = 12}}).rows(), 1);
  EXPECT_THAT(error("a,b,c\n1,2,3", {.columns = 2}), HasSubstr("limit columns of 2"));
  EXPECT_THAT(error("a\nx\ny\nz", {.categories = 2}), HasSubstr("limit categories of 2"));
}

}  // namespace
}  // namespace hingewood::io
