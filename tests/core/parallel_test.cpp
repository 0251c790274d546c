#include "core/parallel.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <vector>

#include "core/progress.hpp"

namespace hingewood {
namespace {

TEST(Parallel, NestedLoopsVisitEveryIndexOnce) {
  for (const int threads : {0, 1, 2, 64}) {
    std::vector<std::atomic<int>> visits(30 * 101);
    with_threads({.threads = threads}, [&] {
      parallel_for(30, [&](std::size_t outer) {
        parallel_blocks(101, 8, [&](std::size_t begin, std::size_t end) {
          for (std::size_t inner = begin; inner < end; ++inner) ++visits[(outer * 101) + inner];
        });
      });
    });
    EXPECT_TRUE(std::ranges::all_of(visits, [](int count) { return count == 1; }));
  }
}

TEST(Parallel, AnErrorKeepsItsType) {
  const auto fail_once = [](std::size_t index) {
    if (index == 57) throw Cancelled();
  };
  EXPECT_THROW(with_threads({.threads = 2}, [&] { parallel_for(100, fail_once); }), Cancelled);
  EXPECT_EQ(thread_count(), 1);
  EXPECT_THROW(with_threads({.threads = -1}, [] {}), ParameterError);
}

TEST(ProgressMeter, WeighsTasksNeverFallsAndReportsAStall) {
  std::vector<double> seen;
  const Context context = {.on_progress = [&](double fraction) { seen.push_back(fraction); }};
  ProgressMeter meter(context, {3, 1});
  meter.update(0, 0.5);
  meter.update(0, 0.25);
  meter.update(1, 1);
  meter.update(0, 1);
  EXPECT_THAT(seen, testing::ElementsAre(0.375, 0.375, 0.625, 1));
}

}  // namespace
}  // namespace hingewood
