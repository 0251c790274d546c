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
