#include "support/files.hpp"

namespace hingewood::data {
namespace {

using testing::HasSubstr;

TEST(Table, RefusesColumnsThatDoNotMakeATable) {
  const Column two = Column::numeric("a", {1, 2});
  EXPECT_THAT(error_of([&] { return Table({two, Column::numeric("b", {1})}); }),
              HasSubstr("'b' has 1 rows"));
  EXPECT_THAT(error_of([&] { return Table(std::vector{two, two}); }),
              HasSubstr("two columns named 'a'"));
  EXPECT_THAT(error_of([] { return Column::categorical("c", {0, 1}, {"x"}); }), HasSubstr("row 1"));
}

TEST(Table, AnUnknownNameListsTheRealOnes) {
  EXPECT_THAT(error_of([] { return table_of("a,b\n1,2").column("c"); }),
              HasSubstr("no column 'c'; its columns are 'a', 'b'"));
}

TEST(Table, TakenRowsKeepTheirLines) {
  const Table part = table_of("a,b\n1,x\n\n2,y\n3,z").take(std::vector<std::size_t>{2, 1});
  EXPECT_EQ(texts_of(part.column("b")), (Texts{"z", "y"}));
  EXPECT_THAT(part.place(1), testing::EndsWith("line 4"));
}

TEST(Classes, NumbersSortByValueAndKeepTheirFirstSpelling) {
  const Classes classes = find_classes(Column::text("y", Texts{"10", "+1", "-1", "1.0", "", "9"}));
  EXPECT_EQ(classes.labels, (Texts{"-1", "+1", "9", "10"}));
  EXPECT_EQ(classes.codes, (std::vector<std::int32_t>{3, 1, 0, 1, -1, 2}));
  EXPECT_EQ(classes.kind, LabelKind::integer);
}

TEST(Classes, TextSortsByCodePoint) {
  const Classes classes = find_classes(Column::text("y", Texts{"é", "b", "10", "Z", "9"}));
  EXPECT_EQ(classes.labels, (Texts{"10", "9", "Z", "b", "é"}));
  EXPECT_EQ(classes.kind, LabelKind::text);
}

TEST(Classes, TellsKindsAndKeepsLargeIntegersApart) {
  EXPECT_EQ(find_classes(Column::text("y", Texts{"True", "False"})).kind, LabelKind::boolean);
  EXPECT_EQ(find_classes(Column::numeric("y", {0.7, 0.2})).kind, LabelKind::real);
  const Texts neighbours = {"9007199254740992", "9007199254740993"};
  EXPECT_EQ(find_classes(Column::text("y", neighbours)).labels, neighbours);
}

}  // namespace
}  // namespace hingewood::data
