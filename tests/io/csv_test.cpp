#include <random>

#include "support/files.hpp"

namespace hingewood {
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
  const Table table = table_of("a,b\n007,1\n1.50,1\n2x,1", {}, collecting(warnings));
  EXPECT_EQ(texts_of(table.column("a")), (Texts{"007", "1.50", "2x"}));
  EXPECT_THAT(warnings,
              testing::ElementsAre(HasSubstr("line 4, column 'a': '2x' is not a number")));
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

TEST(Csv, QuotedTextOfAnyLettersReadsBack) {
  std::mt19937 random(2);
  const std::string_view letters = "x,;\"\n\r \t#";
  Texts cells(300, "x");
  std::string text = "id,text\n";
  for (std::string& cell : cells) {
    for (auto length = random() % 6; length > 0; --length) {
      cell.insert(random() % (cell.size() + 1), 1, letters[random() % letters.size()]);
    }
    text += "1,\"";
    for (const char letter : cell) text.append(letter == '"' ? 2 : 1, letter);
    text += "\"\n";
  }
  EXPECT_EQ(texts_of(table_of(text).column("text")), cells);
}

}  // namespace
}  // namespace hingewood
