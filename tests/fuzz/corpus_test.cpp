#include "fuzz/checks.hpp"
#include "support/files.hpp"

namespace hingewood::fuzz {
namespace {

/// Files named bad_* must be refused. Those named found_* once broke a check, and may go either
/// way.
void replay(std::string_view target, bool (*check)(std::string_view)) {
  const std::filesystem::path corpus = HINGEWOOD_SOURCE_DIR "/tests/fuzz/corpus";
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(corpus / target)) {
    const std::string name = entry.path().filename();
    SCOPED_TRACE(name);
    bool is_accepted = false;
    EXPECT_NO_THROW(is_accepted = check(file_content(entry.path())));
    if (!name.starts_with("found_")) {
      EXPECT_EQ(is_accepted, !name.starts_with("bad_"));
    }
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(FuzzCorpus, Csv) { replay("csv", check_csv); }
TEST(FuzzCorpus, Libsvm) { replay("libsvm", check_libsvm); }
TEST(FuzzCorpus, Idx) { replay("idx", check_idx); }
TEST(FuzzCorpus, Model) { replay("model", check_model); }

}  // namespace
}  // namespace hingewood::fuzz
