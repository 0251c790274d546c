#include <fmt/core.h>

#include "hingewood/model.hpp"
#include "support/files.hpp"

namespace hingewood::io {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string file_of(const Texts& cells) {
  std::string text = "x\ty\n";
  for (std::size_t row = 0; row < cells.size(); ++row)
    text += cells[row] + (row % 2 == 0 ? "\ta\n" : "\tb\n");
  return text;
}

Texts read(const Texts& cells, const ReadOptions& options = {}) {
  return texts_of(table_of(file_of(cells), options).column("x"));
}

TEST(CsvValues, TheWholeColumnDecidesWhatACommaIs) {
  EXPECT_EQ(read({"1,234", "12,5"}), (Texts{"1.234", "12.5"}));
  EXPECT_EQ(read({"1,234", "0,500"}), (Texts{"1.234", "0.5"}));
  EXPECT_EQ(read({"1,234", "1,000,000", "12,34,567"}), (Texts{"1234", "1000000", "1234567"}));
  EXPECT_EQ(read({"1.234", "1.234,5"}), (Texts{"1234", "1234.5"}));
  EXPECT_EQ(read({"1.234", "12"}), (Texts{"1.234", "12"}));
  EXPECT_THAT(read_error(file_of({"12", "1,234"})),
              AllOf(HasSubstr("line 3, column 'x': '1,234' could be 1234 or 1.234"),
                    HasSubstr("`decimal")));
  EXPECT_THAT(read_error(file_of({"1.5", "2,5", "1,234"})), HasSubstr("`decimal"));
  EXPECT_EQ(read({"1,234"}, {.decimal = Decimal::point}), Texts{"1234"});
  EXPECT_EQ(read({"1.234"}, {.decimal = Decimal::comma}), Texts{"1234"});
}

TEST(CsvValues, OtherColumnsCountAsEvidence) {
  EXPECT_EQ(table_of("a;b\n1,234;2,5").column("a").numbers()[0], 1.234);
  EXPECT_EQ(table_of("a;b\n1,234;2.5").column("a").numbers()[0], 1234);
  EXPECT_THAT(read_error("a;b\n1.234;2,5"), HasSubstr("`decimal"));
}

TEST(CsvValues, APercentageIsTheDoubleOfItsFraction) {
  EXPECT_THAT(table_of(file_of({"1.1%", "57%", "1e-3%"})).column("x").numbers(),
              ElementsAre(0.011, 0.57, 1e-5));
}

TEST(CsvValues, DatesAreDaysAndTimesAreHours) {
  // 54 years with 13 leap days, and then January, February and two weeks.
  constexpr double day = (54 * 365) + 13 + 31 + 29 + 14;
  for (const char* text :
       {"2024-03-15", "2024/3/15", "15.03.2024", "15/03/24", "3/15/2024", "15 Mar 2024",
        "15-MAR-24", "March 15, 2024", "2024-03-15T05:30:00+05:30", "2024-03-14 23:00 -0100",
        "3/15/2024 12:00:00 AM", "2024-03-15T00:00:00.000Z"}) {
    EXPECT_THAT(table_of(file_of({text})).column("x").numbers(), ElementsAre(day)) << text;
  }
  EXPECT_THAT(
      table_of(file_of({"10:30", "1:15 PM", "36:00:00", "1 days 02:30:00"})).column("x").numbers(),
      ElementsAre(10.5, 13.25, 36, 26.5));
  EXPECT_EQ(read({"01/02/2024", "13/02/2024 18:05:10.25"}),
            (Texts{"2024-02-01", "2024-02-13 18:05:10.25"}));
  EXPECT_THAT(read_error(file_of({"01/02/2024"})),
              HasSubstr("could be 2024-01-02 or 2024-02-01; give `date_order"));
  EXPECT_EQ(read({"01/02/2024"}, {.date_order = DateOrder::month_first}), Texts{"2024-01-02"});
}

TEST(CsvValues, CodesStayText) {
  for (const Texts& cells : {Texts{"1.2.3", "1.10.11"},
                             {"1st", "2nd"},
                             {"10-20", "20-30"},
                             {"None", "Some", "-"},
                             {"36 months", "60 months"},
                             {"192.168.0.1", "10.0.0.1"}}) {
    EXPECT_EQ(read(cells), cells);
  }
}

TEST(CsvValues, AWordAmongQuantitiesIsRefused) {
  for (const char* word : {"unknown", "12k", "about 3", "2024-01-01"}) {
    EXPECT_THAT(
        read_error(file_of({"1.5", "2", word, "4"})),
        AllOf(HasSubstr("line 4, column 'x'"), HasSubstr("`missing"), HasSubstr("`categorical")));
  }
  EXPECT_THAT(read_error(file_of({"$1.5", "$2", "€3", "$4"})), HasSubstr("'€3' is not a number"));
  EXPECT_EQ(read({"1.5", "unknown", "-999.0"}, {.missing = {"unknown", "-999"}}),
            (Texts{"1.5", "", ""}));
  EXPECT_EQ(read({"NA", "EU"}, {.not_missing = {"NA"}}), (Texts{"NA", "EU"}));
}

TEST(CsvValues, AccountantsWriteADashForZeroAndBracketsForALoss) {
  const Texts amounts = {"1618.5", "0", "-4533.75"};
  EXPECT_EQ(read({" $1,618.50 ", " $-   ", " $(4,533.75)"}), amounts);
  EXPECT_EQ(read({"£ 1,618.50", "£ -", "(£4,533.75)"}), amounts);
  EXPECT_EQ(read({"1.618,50 €", " -   € ", "(4.533,75) €"}), amounts);
  EXPECT_EQ(read({"Rs. 1,618.50", "Rs. -", "Rs. -4,533.75"}), amounts);
  EXPECT_EQ(read({"(3.2)%", "(4.5%)", "7%"}), (Texts{"-0.032", "-0.045", "0.07"}));
  EXPECT_EQ(read({"€110.5M", "€565K", "€0"}), (Texts{"110500000", "565000", "0"}));
}

TEST(CsvValues, MarksAloneAreMissingAmongNumbers) {
  for (const char* mark :
       {"***", "*", "-----", "...", "…", "??", "########", "#WERT!", "#NV", "(null)", "N.A"})
    EXPECT_EQ(read({"1.5", mark, "2"}), (Texts{"1.5", "", "2"})) << mark;
  for (const Texts& cells : {Texts{"*", "**", "***"}, {"0", "*", "**"}, {"0", "+", "++"}})
    EXPECT_EQ(read(cells), cells);
}

TEST(CsvValues, CharactersOfAnyWidthAndNoneAreRead) {
  EXPECT_EQ(read({"１２．５", "－３", "\u200e7", "1\u202f234.5\u200b"}),
            (Texts{"12.5", "-3", "7", "1234.5"}));
}

/// 200 distinct quantities from 10.5 on, with `odd` ones from the third row.
Texts quantities(std::string_view pattern, const Texts& odd = {}) {
  Texts cells;
  for (int row = 0; row < 200; ++row)
    cells.push_back(fmt::format(fmt::runtime(pattern), 10.5 + row));
  std::ranges::copy(odd, cells.begin() + 2);
  return cells;
}

Texts warnings_of(const Texts& cells, const ReadOptions& options = {}) {
  Texts warnings;
  table_of(file_of(cells), options, collecting(warnings));
  return warnings;
}

TEST(CsvValues, AUnitMayBeLeftOutOrSpelledOtherwise) {
  const Texts cells = quantities("{} bhp", {"0", "80", "70 BHP", "bhp", "null bhp"});
  EXPECT_EQ(read(cells), quantities("{}", {"0", "80", "70", "", ""}));
  EXPECT_EQ(warnings_of(cells), Texts{});
  EXPECT_EQ(read(quantities("{} days", {"1 day"})), quantities("{}", {"1"}));
  for (const char* pattern : {"{} sq ft", "{}m2", "{} l/100km", "{} min.", "${}/kg"})
    EXPECT_EQ(read(quantities(pattern)), quantities("{}")) << pattern;
  // These could be in either scale.
  EXPECT_THAT(read_error(file_of(quantities("{}k", {"950"}))),
              HasSubstr("'950' is not a number in 'k'"));
  EXPECT_THAT(read_error(file_of(quantities("{}%", {"80"}))),
              HasSubstr("'80' is not a number in '%'"));
}

TEST(CsvValues, AFewNumbersInAnotherUnitAreMissingAndNamed) {
  const Texts cells = quantities("{} kmpl", {"17.3 km/kg", "26 km/kg"});
  EXPECT_EQ(read(cells), quantities("{}", {"", ""}));
  EXPECT_THAT(warnings_of(cells), ElementsAre(HasSubstr("line 4, column 'x': '17.3 km/kg'")));
  EXPECT_EQ(warnings_of(cells, {.coerce = {"x"}}), Texts{});
}

TEST(CsvValues, QuantitiesNeverBecomeCategoriesWithoutAWord) {
  const auto some = [](std::string_view pattern) {
    Texts cells = quantities(pattern);
    cells.resize(90);
    return cells;
  };
  for (const char* pattern : {"<{}", "{}*", "{0} - {0}", "about {}", "{} kg"}) {
    const Texts cells = quantities("{}", some(pattern));
    EXPECT_THAT(warnings_of(cells),
                ElementsAre(AllOf(HasSubstr("line 4, column 'x'"), HasSubstr("`categorical='x'`"))))
        << pattern;
    EXPECT_EQ(read(cells, {.coerce = {"x"}}), quantities("{}", Texts(90)));
  }
  for (const char* pattern : {"{}+", "approx. {}", "Mon Apr 6 22:19:{} EST 2009", "{0} x {0}"})
    EXPECT_THAT(warnings_of(quantities(pattern)), ElementsAre(HasSubstr("column 'x'"))) << pattern;
  for (const char* pattern : {"Store {:.0f}", "C{:.0f}"})
    EXPECT_EQ(warnings_of(quantities(pattern)), Texts{}) << pattern;
}

TEST(CsvValues, TheWholeColumnDecidesBetweenDatesTimesAndNumbers) {
  EXPECT_EQ(read({"10.05.30", "18.00.00", "9.15.00"}), (Texts{"10:05:30", "18:00", "09:15"}));
  EXPECT_EQ(read({"10.05.30", "18.03.24"}), (Texts{"2030-05-10", "2024-03-18"}));
  EXPECT_EQ(read({"19h", "2h 50m", "45 min", "1 hr 5 mins"}),
            (Texts{"19:00", "02:50", "00:45", "01:05"}));
  EXPECT_EQ(read({"9 AM", "3 p.m.", "18h30"}), (Texts{"09:00", "15:00", "18:30"}));
  EXPECT_EQ(read({"1.5m", "2m", "7m"}), (Texts{"1.5", "2", "7"}));
  for (const char* text :
       {"2024-04", "4/2024", "Apr 2024", "Apr-24", "2024Q2", "Q2 2024", "01APR2024",
        "20240401T000000", "Monday, April 1st, 2024", "2024年4月1日", "1. 4. 2024",
        "2024-04-01 00.00.00", "Sun Mar 31 2024 17:00:00 GMT-0700 (PDT)"}) {
    EXPECT_EQ(read({text}), Texts{"2024-04-01"}) << text;
  }
}

TEST(CsvValues, CaseIsSettledOrNamed) {
  const Texts cells = {"Yes", "no", "YES", "ÉTÉ", "été"};
  EXPECT_THAT(read_error(file_of(cells), {.target = "x"}),
              HasSubstr("line 4, column 'x': 'YES' differs from 'Yes' only in case; give `case"));
  EXPECT_EQ(read(cells, {.target = "x", .letter_case = LetterCase::merge}),
            (Texts{"Yes", "no", "Yes", "ÉTÉ", "ÉTÉ"}));
  EXPECT_EQ(read(cells, {.target = "x", .letter_case = LetterCase::keep}), cells);
  EXPECT_EQ(read({"true", "TRUE", "False"}), (Texts{"true", "true", "False"}));
}

TEST(CsvValues, ATargetOfQuantitiesIsReadLikeAnyNumbers) {
  const Table table = table_of("x;y\n1;1,5 €\n2;2,5 €\n3;4 €", read_options("y", {}));
  EXPECT_EQ(choose_task(table, "y", {}), Task::regress);
  EXPECT_THAT(table.column("y").numbers(), ElementsAre(1.5, 2.5, 4));
}

Model trained_on(std::string_view text, ReadOptions options = {}) {
  options.target = "y";
  return Model::from_bytes(
      train(table_of(text, options), "y", TreeParams{.ccp_alpha = 0}).to_bytes());
}

TEST(CsvValues, PredictionReadsAsTrainingDidInAnyBatch) {
  const ReadOptions dates = trained_on(file_of({"01/02/2024", "13/02/2024"})).read_options();
  EXPECT_EQ(read({"03/04/2024"}, dates), Texts{"2024-04-03"});
  EXPECT_EQ(read({"2024-04-03", "4/30/2024"}, dates), (Texts{"2024-04-03", "2024-04-30"}));
  EXPECT_THAT(read_error(file_of({"03/04/2024", "4/30/2024"}), dates),
              HasSubstr("not written as in training"));
  EXPECT_THAT(read_error(file_of({"45366"}), dates), HasSubstr("training's column held dates"));

  const ReadOptions commas = trained_on(file_of({"1,5 €", "2.000,5 €"})).read_options();
  EXPECT_EQ(read({"1.234", "1,234"}, commas), (Texts{"1234", "1.234"}));
  EXPECT_THAT(read_error(file_of({"$5"}), commas), HasSubstr("training's column was in '€'"));

  const ReadOptions plain =
      trained_on(file_of({"1.5", "none yet"}), {.missing = {"none yet"}}).read_options();
  EXPECT_EQ(read({"none yet", "2,5"}, plain), (Texts{"", "2.5"}));
  EXPECT_THAT(read_error(file_of({"1.234", "1.234,5"}), plain), HasSubstr("`decimal"));
}

TEST(CsvValues, AModelKeepsWhatTheWholeColumnDecided) {
  EXPECT_EQ(read({"10.05.30"}, trained_on(file_of({"18.00.00", "19.00.00"})).read_options()),
            Texts{"10:05:30"});
  const ReadOptions power = trained_on(file_of(quantities("{} bhp", {"0"}))).read_options();
  EXPECT_EQ(read({"80", "70 bhp"}, power), (Texts{"80", "70"}));
  EXPECT_THAT(read_error(file_of({"60 kW"}), power), HasSubstr("training's column was in 'bhp'"));

  const ReadOptions mileage =
      trained_on(file_of(quantities("{} kmpl", {"26 km/kg"}))).read_options();
  EXPECT_EQ(read({"17 km/kg"}, mileage), Texts{""});
  EXPECT_EQ(read({"17 km/kg", "18 km/kg", "9 kmpl"}, mileage), (Texts{"", "", "9"}));
  EXPECT_THAT(warnings_of({"9 kmpl", "soon"}, mileage),
              ElementsAre(HasSubstr("line 3, column 'x': 'soon'")));
  EXPECT_THAT(read_error(file_of({"1"}), {.coerce = {"z"}}), HasSubstr("has no column 'z'"));
}

TEST(CsvValues, ColumnsAreFoundByNameOrInTrainingsOrder) {
  const Model model = trained_on("y,body_mass,town\nlight,1,Zürich\nheavy,9,Zürich\nother,1,Oslo");
  const auto predict = [&](std::string_view text) {
    return model.predict(table_of(text, model.read_options()));
  };
  for (const char* text : {"Town,extra,Body Mass\nZÜRICH,\"1,234\",1\nOslo,x,1",
                           "light,1,Zu\u0308rich\n,1,Oslo", "1,Zürich.\n1,Ｏｓｌｏ"}) {
    EXPECT_EQ(predict(text), (Texts{"light", "other"})) << text;
  }
  EXPECT_THAT(error_of([&] { return predict("body_mas,town\n1,Oslo"); }),
              HasSubstr("rename 'body_mas'"));
  EXPECT_THAT(error_of([&] { return table_of("species,x\n1,2").column("speceis"); }),
              HasSubstr("did you mean 'species'?"));
}

}  // namespace
}  // namespace hingewood::io
