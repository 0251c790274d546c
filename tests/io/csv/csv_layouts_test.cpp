// Tables with row names, several parts, footers, mixed gaps and a second spreadsheet's padding.

#include <fmt/core.h>

#include "support/files.hpp"

namespace hingewood::io {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// Each column as "name: cell|cell", with an equals sign for numbers.
Texts columns_of(std::string_view text, const ReadOptions& options = {}) {
  Texts columns;
  const Table table = table_of(text, options);
  for (const Column& column : table.columns()) {
    std::string& line = columns.emplace_back(column.name());
    line += column.kind() == ColumnKind::numeric ? " =" : ":";
    for (std::size_t row = 0; row < column.rows(); ++row)
      line += (row == 0 ? " " : "|") + column.text_at(row);
  }
  return columns;
}

TEST(CsvLayouts, AHeaderThatIsOneShortLeavesOutTheRowNames) {
  for (const char* text : {
           "\"a\",\"b\"\n\"1\",1.5,\"x\"\n\"2\",2.5,\"y\"\n\"7\",3.5,\"x\"",
           "\"a\";\"b\"\n\"1\";1,5;\"x\"\n\"2\";2,5;\"y\"\n\"7\";3,5;\"x\"",
           "\"a\" \"b\"\n\"1\" 1.5 \"x\"\n\"2\" 2.5 \"y\"\n\"7\" 3.5 \"x\"",
           "a\tb\n1\t1.5\tx\n2\t2.5\ty\n7\t3.5\tx",
           "a,b\n1,1.5,x\n2,2.5,y\n7,3.5,x",
           "a|b\n1|1.5|x\n2|2.5|y\na|b\n7|3.5|x",
       }) {
    EXPECT_THAT(columns_of(text), ElementsAre("column1 = 1|2|7", "a = 1.5|2.5|3.5", "b: x|y|x"))
        << text;
  }
}

TEST(CsvLayouts, AStraySeparatorIsNoRowName) {
  for (const char* text :
       {"a,b\n1,5,x\n2,5,y\n2,7,x", "a,b\n9,5,x\n2,5,y\n4,7,x", "a,b\nu,5,x\nv,5,y\nu,7,x"}) {
    EXPECT_THAT(read_error(text), HasSubstr("line 2: 3 cells, but the header has 2")) << text;
  }
  Texts warnings;
  table_of("name,price\nAnn,1,5\nBo,2,5\nCy,3,5", {}, collecting(warnings));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("taken for row names")));
  EXPECT_THAT(read_error("a b\nr1 1 2\nr2 3\nr3 5 6\nr4 7 8"), HasSubstr("line 3: 2 cells"));
}

TEST(CsvLayouts, AHeaderThatComesAgainIsSkippedWithItsTitles) {
  for (const char* first :
       {"site,heat,day\nA,29,1\nB,28,2\n", "North\nsite,heat,day\nA,29,1\nB,28,2\n"}) {
    for (const char* between :
         {"site,heat,day\n", "\nSouth region\nsite,heat,day\n", ",,\nSouth,,\n,,\nsite,heat,day\n",
          "\ufeff\"site\",\"heat\",\"day\"\r\n", "\fSite, HEAT ,day,\n",
          "March 2024\nMade, today\nsite,heat,day\n"}) {
      const std::string text = fmt::format("{}{}C,32,3\n", first, between);
      EXPECT_THAT(columns_of(text), ElementsAre("site: A|B|C", "heat = 29|28|32", "day = 1|2|3"))
          << text;
      Texts warnings;
      table_of(text, {}, collecting(warnings));
      EXPECT_THAT(warnings, Contains(HasSubstr("repeated header")));
    }
  }
  EXPECT_THAT(columns_of("hue,y\nred,a\nhue,y\nblue,b", {.target = "y"}),
              ElementsAre("hue: red|blue", "y: a|b"));
  EXPECT_THAT(
      columns_of("hue,y\nred,a\nhue,y", {.header = true, .skip_lines = std::vector<LineRange>()}),
      ElementsAre("hue: red|hue", "y: a|y"));
}

TEST(CsvLayouts, ADamagedRowIsRefusedEvenAboveAHeader) {
  for (const char* row : {"B,28", "2", "B,28,2,9", "B,\"28"}) {
    EXPECT_THAT(read_error(fmt::format("site,heat,day\nA,29,1\n{}\nsite,heat,day\nC,32,3", row)),
                HasSubstr("line 3"));
  }
  EXPECT_THAT(read_error("site,heat,day\nA,29,1\nSouth\nC,32,3"), HasSubstr("line 3: 1 cell"));
  EXPECT_THAT(read_error("site,heat,day\nA,29,1\nB,28,2\nC"), HasSubstr("line 4: 1 cell"));
  EXPECT_EQ(table_of("site,heat,day\nA,29,1\nB,,\nC,32,3\nD,,").rows(), 4);
}

TEST(CsvLayouts, PartsAreFoundWhereverABatchEnds) {
  std::string text;
  for (int part = 0; part < 300; ++part) {
    text += fmt::format("Page {},,\n\nsite,heat,day\n,deg,d\n", part);
    for (int row = 0; row < 40; ++row) text += fmt::format("s{},{},{}\n", row % 3, part, row);
  }
  const Scratch scratch;
  const auto path = scratch.write("data", text);
  for (const std::size_t bytes : {211, 1 << 20}) {
    TableReader reader(path, {}, {}, bytes);
    std::size_t rows = 0;
    while (const auto batch = reader.next()) {
      for (const double day : batch->column("day").numbers()) ASSERT_EQ(day, rows++ % 40);
    }
    EXPECT_EQ(rows, 12000);
  }
}

TEST(CsvLayouts, UnitsBelowTheHeaderAndNotesBelowTheRowsAreSkipped) {
  for (const char* text : {
           "site,heat,day\n,deg C,\nA,29,1\nB,28,2\n",
           "site,heat,day\ntext,[K],(d)\n-,-,-\nA,29,1\nB,28,2\n",
           "site,heat,day\nA,29,1\nB,28,2\n\nSource: the office, Oslo\nAll rights reserved\n",
           "site,heat,day\r\nA,29,1\r\nB,28,2\r\nTotal,57,3\r\n,,\r\nSource: the office,,\r\n",
           " site | heat | day\n------+------+-----\n A | 29 | 1\n B | 28 | 2\n(2 rows)\n",
       }) {
    EXPECT_THAT(columns_of(text), ElementsAre("site: A|B", "heat = 29|28", "day = 1|2")) << text;
    Texts warnings;
    table_of(text, {}, collecting(warnings));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("`skip_lines")));
  }
  EXPECT_EQ(table_of("a,b,c\n1,2,x\n3,4,\"y\n\nthe end\"").rows(), 2);
  EXPECT_EQ(table_of("a,b,c\nnone yet,none yet,x\n1,2,y\n3,4,z", {.missing = {"none yet"}}).rows(),
            3);
}

TEST(CsvLayouts, TabsMayBeAmongTheGapsThatAlignColumns) {
  const std::string rows =
      "18.0   8   307.\t\"big red car\"\n15.5   4   ?   \t\"van\"\n9.0  6 98.\t\"a b\"\n";
  EXPECT_THAT(
      columns_of("mpg cyl size\tname\n" + rows),
      ElementsAre("mpg = 18|15.5|9", "cyl = 8|4|6", "size = 307||98", "name: big red car|van|a b"));
  EXPECT_EQ(table_of(rows).width(), 4);
  EXPECT_EQ(table_of("1.5\t2\t3\n4.5\t\t5\t6\n7\t8\t9\n1\t2\t3").width(), 3);
  for (const char* text :
       {"full name\tage\nAnn Lee\t30\nBo Wu\t40", "Room 12\t30\nRoom 13\t40",
        "2024-01-01 10:00\t30\n2024-01-02 11:00\t40", "at\tv\n1.5 2.5\t3\n4.5 5.5\t6"}) {
    EXPECT_EQ(table_of(text).width(), 2) << text;
  }
  EXPECT_THAT(columns_of("a b\n1,5 2,5\n3,5 4,5"), ElementsAre("a = 1.5|3.5", "b = 2.5|4.5"));
}

TEST(CsvLayouts, WhatAnotherSpreadsheetAddedIsTakenOff) {
  for (const char* text : {
           "a;b;c,,\n1,5;2,5;x\n3;4,5;y,\n3;4;y,,\n",
           "Title,,\na;b;c;;,,\r\n1,5;2,5;x;;\r\n3;4,5;y;;,\r\n3;4;y;;,,\r\n;;;;,,\r\n",
           "a\tb\tc,,,,\n1,5\t2,5\tx,,,,\n3\t4,5\ty,,,,\n3\t4\ty,,,,\n",
           "a,b,c;;\n1.5,2.5,x;;\n3,4.5,y;;\n3,4,y;;\n",
           ("\"a;\"\"b\"\";\"\"c\"\"\",,\n1,5;2,\"5;\"\"x\"\"\"\n3;4,\"5;\"\"y\"\"\",\n\"3;4;"
            "\"\"y\"\"\",,\n"),
           "\"a,b,c\"\n\"1.5,2.5,x\"\n\"3,4.5,y\"\n\"3,4,y\"\n",
       }) {
    EXPECT_THAT(columns_of(text), ElementsAre("a = 1.5|3|3", "b = 2.5|4.5|4", "c: x|y|y")) << text;
  }
  EXPECT_EQ(columns_of("a;b,\n1;2,\n", {.separator = ';'}), (Texts{"a = 1", "b = 2"}));
  EXPECT_THAT(columns_of("id,tags\n1,a;b;\n2,c;\n"), Contains("tags: a;b;|c;"));
  EXPECT_THAT(columns_of("id,tags,note\n1,a;b,\n2,c;d,\n"), Contains("tags: a;b|c;d"));
  EXPECT_EQ(table_of("where\n\"a, b, c\"\n\"d, e, f\"\n").width(), 1);
}

TEST(CsvLayouts, OtherFormatsAreNamed) {
  EXPECT_THAT(read_error("[{\"a\": 1}]"), HasSubstr("is JSON"));
  EXPECT_THAT(read_error("\n<!doctype html>\n<html>"), HasSubstr("is a web page"));
}

}  // namespace
}  // namespace hingewood::io
