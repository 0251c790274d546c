#include "support/files.hpp"

namespace hingewood {
namespace {

using testing::HasSubstr;

TEST(Libsvm, DialectsReadAsTheCleanFile) {
  for (const char* text :
       {"+1\n-1 1:0.5 3:2\n", "\xef\xbb\xbf# note\r\n+1 # a, b\r\n-1 qid:4 3:2\t1:.5 \r\n\r\n",
        "+1\n-1 0:0.5 1:0 2:2"}) {
    const Table table = table_of(text);
    ASSERT_EQ(table.format(), Format::libsvm) << text;
    EXPECT_EQ(cells_of(*table.block()), (Numbers{0, 0, 0, 0.5, 0, 2}));
    EXPECT_EQ(texts_of(table.target("")), (Texts{"+1", "-1"}));
  }
}

TEST(Libsvm, RowsMayLackLabels) {
  EXPECT_EQ(cells_of(*table_of("1:3 2:4").block()), (Numbers{3, 4}));
}

TEST(Libsvm, NamesTheLineAndWordOfEachFault) {
  EXPECT_THAT(read_error("1 1:0.5 2\n-1 1:1 3"), HasSubstr("line 1: '2' is not index:value"));
  EXPECT_THAT(read_error("1 1:1\n1 -2:1"), HasSubstr("line 2: '-2:1' is not index:value"));
  EXPECT_THAT(read_error("1 4294967297:1\n-1 1:-1"), HasSubstr("above the limit of 16777216"));
  EXPECT_THAT(read_error("1 99999999999999999999999:1"), HasSubstr("above the limit"));
  EXPECT_THAT(read_error("1 2:1 2:3"), HasSubstr("'2' is an index twice"));
  EXPECT_THAT(read_error("1,2 1:1"), HasSubstr("several labels"));
  EXPECT_THAT(read_error("nan 1:1"), HasSubstr("not a finite label"));
  for (const std::string value : {"inf", "nan", "1e400", "", "x", "1,5"}) {
    EXPECT_THAT(read_error("0 1:1\n1 1:" + value),
                HasSubstr("line 2: '1:" + value + "' does not have a finite"));
  }
}

TEST(Libsvm, ANumberTooSmallForADoubleIsZero) {
  EXPECT_EQ(cells_of(*table_of("1 1:1e-400 2:1").block()), (Numbers{0, 1}));
}

}  // namespace
}  // namespace hingewood
