#include "support/files.hpp"

namespace hingewood::io {
namespace {

using testing::HasSubstr;

std::string idx(char type, const std::vector<std::uint32_t>& sizes, std::string_view cells) {
  std::string bytes = {0, 0, type, static_cast<char>(sizes.size())};
  for (const std::uint32_t size : sizes) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(size >> shift);
  }
  return bytes += cells;
}

TEST(Idx, KeepsImagesAsBytesWithTheirLabels) {
  const Scratch folder;
  const Table table = table_of(idx(8, {2, 1, 2}, "\x01\x02\x03\xff"),
                               {.labels = folder.write("labels", idx(8, {2}, "\x09\x04"))});
  EXPECT_EQ(table.block()->visit([](const auto& view) { return sizeof(*view.values); }), 1);
  EXPECT_EQ(cells_of(*table.block()), (Numbers{1, 2, 3, 255}));
  EXPECT_EQ(texts_of(table.target("")), (Texts{"9", "4"}));
}

TEST(Idx, ReadsWiderTypesBigEndFirst) {
  EXPECT_EQ(cells_of(*table_of(idx(0x0b, {1, 2}, "\x01\x02\xff\xfe")).block()), (Numbers{258, -2}));
  EXPECT_EQ(cells_of(*table_of(idx(0x0d, {1}, {"\x3f\xc0\0\0", 4})).block()), (Numbers{1.5}));
}

TEST(Idx, DistrustsTheHeader) {
  EXPECT_THAT(read_error(idx(8, {2, 2}, "abc")), HasSubstr("ends before"));
  EXPECT_THAT(read_error(idx(8, {1, 2}, "abc")), HasSubstr("goes on past"));
  EXPECT_THAT(read_error(idx(8, {0, 2}, "")), HasSubstr("empty"));
  EXPECT_THAT(read_error(idx(8, {1U << 31, 1U << 31, 1U << 31}, "a")), HasSubstr("limit columns"));
  EXPECT_THAT(read_error(idx(8, {1U << 31, 1U << 20}, "a")), HasSubstr("memory available"));
}

TEST(Idx, BatchesKeepTheirLabels) {
  const Scratch folder;
  TableReader reader(folder.write("images", idx(8, {3, 2}, "\1\2\3\4\5\6")),
                     {.labels = folder.write("labels", idx(8, {3}, "\7\6\5"))}, {}, 4);
  EXPECT_EQ(texts_of(reader.next()->target("")), (Texts{"7", "6"}));
  const Table last = *reader.next();
  EXPECT_EQ(cells_of(*last.block()), (Numbers{5, 6}));
  EXPECT_EQ(texts_of(last.target("")), Texts{"5"});
  EXPECT_THAT(last.place(0), HasSubstr("row 2"));
  EXPECT_FALSE(reader.next());
}

TEST(Idx, LabelsMustBelongToTheImages) {
  const Scratch folder;
  const std::string images = idx(8, {2, 2}, "abcd");
  EXPECT_THAT(read_error(images, {.labels = folder.write("a", idx(8, {3}, "abc"))}),
              HasSubstr("3 labels"));
  EXPECT_THAT(read_error(images, {.labels = folder.write("b", images)}), HasSubstr("swapped"));
  EXPECT_THAT(read_error("a\n1", {.labels = folder / "a"}), HasSubstr("`labels` is for IDX"));
}

}  // namespace
}  // namespace hingewood::io
