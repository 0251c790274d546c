// One table, saved in the ways that people and programs save it.

#include "support/files.hpp"

namespace hingewood::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void expect_the_table(const Table& table) {
  ASSERT_THAT(table.names(), ElementsAre("city", "size", "count"));
  EXPECT_EQ(texts_of(table.column("city")), (Texts{"Zürich", "New York", "Oslo"}));
  EXPECT_EQ(texts_of(table.column("size")), (Texts{"1.5", "1234.25", "-3"}));
  EXPECT_EQ(texts_of(table.column("count")), (Texts{"7", "", "9"}));
}

constexpr std::string_view clean = "city,size,count\nZürich,1.5,7\nNew York,1234.25,\nOslo,-3,9\n";

TEST(CsvForms, ReadAsTheCleanFileWithoutAWord) {
  for (const char* text : {
           "city;size;count\rZürich;1,5;7\rNew York;1.234,25;\rOslo;-3;9",
           "city\tsize\tcount\r\nZürich\t1,5\t7\r\nNew York\t1\u00a0234,25\tNA\nOslo\t\u22123\t9",
           "city|size|count\nZürich|1.5|7\nNew York|1'234.25|-\nOslo|(3)|9",
           "city      size     count\nZürich    1.5      7\nNew York  1234.25  NaN\nOslo      -3   "
           "    9",
           "city size count\nZürich 1.5 7\n\"New York\" 1234.25 None\nOslo -3 9",
           "city | size | count\n-----+-----+-----\nZürich | 1.5 | 7\n|---|---\nNew York | 1234.25 "
           "|\nOslo | -3 | 9",
           "sep=;\ncity;size;count\nZürich;1.5;7\nNew York;1234.25;#DIV/0!\nOslo;3-;9",
           "\"city\",\"size\",\"count\"\n\" Zürich \",\"$1.50\",\"7\"\n\"New "
           "York\",\"$1,234.25\",\"\"\n\"Oslo\",\"-$3\",\"9\"",
           "city , size , count\n Zürich , 1.5 kg , 7\nNew York, 1234.25 kg, n/a\n  \nOslo, -3 kg, "
           "9",
           "city,size,count,\nZürich,150%,7,\n,,,\nNew York,123425 %,,\nOslo,-300%,9,\n,,,\n\n",
           "city,size,count\nZürich,1.5,7,\nNew York,1234.25,,\nOslo,-3,9,\n\x1a",
           "# Made by \"hand\n# a,b,c\ncity,size,count\nZürich,1.5,7\nNew "
           "York,1234.25,\nOslo,-3,9\n",
       }) {
    SCOPED_TRACE(text);
    Texts warnings;
    expect_the_table(table_of(text, {}, collecting(warnings)));
    EXPECT_EQ(warnings, Texts{});
  }
}

TEST(CsvForms, WhatIsSkippedIsMentioned) {
  const std::string table(clean);
  for (const std::string& text :
       {"Sizes of cities\n\n" + table, "Report,,\nMade,today,\n,,\n" + table,
        "\"Q1\" report\n,Measures,\n" + table, table + "Total,1232.75,16\n", table + "#checked\n",
        "city,size,count\n,-,-" + table.substr(15), "```csv\n" + table + "```\n"}) {
    SCOPED_TRACE(text);
    Texts warnings;
    expect_the_table(table_of(text, {}, collecting(warnings)));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("`skip_lines")));
  }
}

TEST(CsvForms, SignsAloneAreCategories) {
  EXPECT_EQ(texts_of(table_of("a,b\n+,-\n-,-\n+,+").column("a")), (Texts{"+", "-", "+"}));
}

TEST(CsvForms, SkippedLinesCanBeChosen) {
  expect_the_table(table_of("city,size,count\n,m,n" + std::string(clean.substr(15)),
                            {.skip_lines = {{{2, 2}}}}));
  const Table all = table_of("a,b\n# 1,2\nTotal,3", {.skip_lines = std::vector<LineRange>()});
  EXPECT_EQ(texts_of(all.column("a")), (Texts{"# 1", "Total"}));
}

TEST(CsvForms, EncodingsAreDetected) {
  std::string latin(clean);
  latin.replace(latin.find("ü"), 2, "\xfc");
  Texts warnings;
  expect_the_table(table_of(latin, {}, collecting(warnings)));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("Windows-1252")));
  EXPECT_THAT(read_error(latin, {.encoding = "utf-8"}), HasSubstr("line 2: the text is not utf-8"));
  EXPECT_EQ(table_of("a\n\x80 \x9f").column("a").text_at(0), "€ Ÿ");
  EXPECT_EQ(table_of("a\n\xe4\xe0", {.encoding = "windows-1251"}).column("a").text_at(0), "да");
  EXPECT_EQ(table_of("a\nx\x81").column("a").text_at(0), "x\u0081");
}

TEST(CsvForms, WideEncodingsNeedNoMark) {
  for (const int size : {2, 4}) {
    for (const bool little : {true, false}) {
      const auto encoded = [&](std::u16string_view letters) {
        std::string bytes;
        for (const std::uint32_t letter : letters) {
          for (int byte = 0; byte < size; ++byte)
            bytes += static_cast<char>(letter >> (8 * (little ? byte : size - 1 - byte)));
        }
        return bytes;
      };
      const std::string table =
          encoded(u"city,size,count\nZürich,1.5,7\nNew York,1234.25,\nOslo,-3,9\n");
      expect_the_table(table_of(table));
      expect_the_table(table_of(encoded(u"\ufeff") + table));
      // With so few zero bytes, only the mark tells.
      EXPECT_EQ(table_of(encoded(u"\ufeff都市\n東京都\n")).column("都市").text_at(0), "東京都");
    }
  }
}

TEST(CsvForms, HeadersAreToldFromRows) {
  const auto names = [](std::string_view text, const ReadOptions& options = {}) {
    const Table table = table_of(text, options);
    return Texts(table.names().begin(), table.names().end());
  };
  EXPECT_EQ(names("1.5,a\n2.5,b"), (Texts{"column1", "column2"}));
  EXPECT_EQ(names("x,a\ny,b\nx,a"), (Texts{"column1", "column2"}));
  EXPECT_EQ(names("1,5;2,5\n3,5;4,5"), (Texts{"column1", "column2"}));
  EXPECT_EQ(names("1.5,a\n2.5,b", {.header = true}), (Texts{"1.5", "a"}));
  EXPECT_EQ(names("x,y\n1,2", {.header = false, .decimal = Decimal::point}),
            (Texts{"column1", "column2"}));
  EXPECT_EQ(names("colour,shape\nred,round"), (Texts{"colour", "shape"}));
  EXPECT_EQ(names("day\n15 Mar 2024\n16 Mar 2024"), Texts{"day"});
  EXPECT_EQ(names("0,1,2\n5,6,7"), (Texts{"0", "1", "2"}));
  EXPECT_EQ(names("kind,2019,2020\na,6,7", {.target = "kind"}), (Texts{"kind", "2019", "2020"}));
  EXPECT_EQ(names("# x,y\n1,2\n3,4"), (Texts{"x", "y"}));
  EXPECT_EQ(names("x y\nr1 1 2\nr2 3 4"), (Texts{"column1", "x", "y"}));
  EXPECT_EQ(names(",x,x,x_2,x\n1,2,3,4,5"), (Texts{"column1", "x", "x_3", "x_2", "x_4"}));
  EXPECT_EQ(table_of("1.5,a\n2.5,b").column("2").text_at(1), "b");
  EXPECT_THAT(read_error("a,b\n1,2,3\n4,5,6"), HasSubstr("line 2: 3 cells, but the header has 2"));
}

}  // namespace
}  // namespace hingewood::io
