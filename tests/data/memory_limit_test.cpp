#include "data/memory_limit.hpp"

#include <sys/resource.h>
#include <zlib.h>

#include "support/files.hpp"

namespace hingewood::data {
namespace {

using testing::HasSubstr;

TEST(MemoryLimit, IsTheLeastOfTheMachineAndEveryGroupAbove) {
  const Scratch root;
  for (const char* folder : {"proc/self", "sys/fs/cgroup/a/b", "sys/fs/cgroup/memory"}) {
    std::filesystem::create_directories(root / folder);
  }
  root.write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 90 kB\nSwapFree: 10 kB\n");
  EXPECT_EQ(memory_room(root / "").bytes, 102'400);

  root.write("proc/self/cgroup", "0::/a/b\n");
  root.write("sys/fs/cgroup/a/b/memory.max", "max\n");
  root.write("sys/fs/cgroup/a/memory.max", "5000\n");
  root.write("sys/fs/cgroup/a/memory.current", "4000\n");
  root.write("sys/fs/cgroup/a/memory.stat", "anon 3700\ninactive_file 100\nactive_file 200\n");
  EXPECT_EQ(memory_room(root / "").bytes, 1300);
  EXPECT_THAT(std::string(memory_room(root / "").bound), HasSubstr("cgroup"));

  root.write("proc/self/cgroup", "5:cpu:/\n4:memory:/hidden\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "200\n");
  EXPECT_EQ(memory_room(root / "").bytes, 500);
}

/// Some gigabytes of `line` in a few megabytes.
std::filesystem::path write_bomb(const Scratch& folder, std::string_view line) {
  std::string text;
  while (text.size() < 4'000'000) text += line;
  gzFile file = gzopen((folder / "member").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  const std::string member = file_content(folder / "member");
  std::string bomb;
  for (int copy = 0; copy < 2000; ++copy) bomb += member;
  return folder.write("bomb", bomb);
}

TEST(MemoryLimit, AGzipBombIsRefusedByTheLimitsName) {
  std::size_t pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> pages)) GTEST_SKIP() << "this system has no /proc";
  rlimit usual = {};
  getrlimit(RLIMIT_AS, &usual);
  const rlimit tight = {std::min<rlim_t>((pages * getpagesize()) + 3'000'000'000, usual.rlim_cur),
                        usual.rlim_max};
  for (const char* line : {"1,2,3\n", "1 1:2 2:3\n"}) {
    const Scratch folder;
    const auto path = write_bomb(folder, line);
    ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
    const MemoryRoom room = memory_room();
    const std::string error = error_of([&] { return read_table(path, {}, {.threads = 1}); });
    setrlimit(RLIMIT_AS, &usual);
    EXPECT_LE(room.bytes, 3e9);
    EXPECT_THAT(error, HasSubstr("if it goes on as it began"));
    EXPECT_THAT(error, HasSubstr(room.bound));
  }
}

}  // namespace
}  // namespace hingewood::data
