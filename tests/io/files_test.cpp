#include <zlib.h>

#include "io/input_file.hpp"
#include "support/files.hpp"

namespace hingewood::io {
namespace {

using testing::HasSubstr;

namespace fs = std::filesystem;

std::string gzip(std::string_view text) {
  const Scratch folder;
  gzFile file = gzopen((folder / "file").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return file_content(folder / "file");
}

void put(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

TEST(InputFile, InflatesLargeAndJoinedGzipFiles) {
  std::string text;
  for (std::size_t number = 0; number < 300000; ++number) text += std::to_string(number * number);
  const Scratch folder;
  const Context context;
  EXPECT_TRUE(InputFile(folder.write("a", gzip(text) + gzip("end")), context).read_rest() ==
              text + "end");
}

TEST(InputFile, PassesOverZerosAfterGzipData) {
  const Scratch folder;
  const Context context;
  const std::string zeros(200'000, '\0');
  EXPECT_EQ(
      InputFile(folder.write("a", gzip("a") + zeros + gzip("b") + zeros), context).read_rest(),
      "ab");
}

TEST(InputFile, WarnsOfOtherBytesAfterGzipData) {
  Texts warnings;
  EXPECT_EQ(table_of(gzip("a,b\n1,2\n") + "more", {}, collecting(warnings)).rows(), 1);
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("after the end of its gzip data")));
}

TEST(InputFile, TextThatStartsLikeAnArchiveIsText) {
  for (const std::string code : {"PK001", "BZh9", "ustar"})
    EXPECT_EQ(table_of(code + ",1\nx,2\ny,3\n", {.header = false}).column("1").text_at(0), code);
}

TEST(InputFile, RefusesGzipThatIsCutOrChanged) {
  std::string bytes = gzip("a,b\n1,2\n3,4\n");
  for (std::size_t length = 2; length < bytes.size(); ++length) {
    EXPECT_THAT(read_error(bytes.substr(0, length)), HasSubstr("cut short")) << length;
  }
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_THAT(read_error(bytes), HasSubstr("damaged"));
}

TEST(InputFile, SaysWhyAFileCannotBeRead) {
  const Scratch folder;
  EXPECT_THAT(error_of([&] { return read_table(folder / "absent"); }),
              HasSubstr("absent: No such file"));
  EXPECT_THAT(error_of([&] { return read_table(folder / ""); }), HasSubstr("Is a directory"));
  EXPECT_THAT(read_error({"PK\3\4\0\0", 6}), HasSubstr("cut short"));
  EXPECT_THAT(read_error({"\x7f\2\1\0\0", 5}), HasSubstr("is binary"));
}

TEST(OutputFile, LeavesTheOldFileUntilCommitted) {
  const Scratch folder;
  const fs::path path = folder.write("out", "old");
  const auto permissions = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, permissions);
  OutputFile(path).write("abandoned");
  OutputFile::check(folder / "other");
  EXPECT_EQ(file_content(path), "old");
  put(path, "new");
  EXPECT_EQ(file_content(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), permissions);
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(OutputFile, WritesThroughALink) {
  const Scratch folder;
  fs::create_symlink("real", folder / "link");
  put(folder / "link", "text");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(file_content(folder / "real"), "text");
}

TEST(OutputFile, SaysWhyAPathCannotBeWritten) {
  const Scratch folder;
  EXPECT_THAT(error_of([&] { OutputFile::check(folder / "absent/out"); }),
              HasSubstr("create the folder"));
  EXPECT_THAT(error_of([&] { OutputFile::check(folder / ""); }), HasSubstr("Is a directory"));
}

}  // namespace
}  // namespace hingewood::io
