#include "core/parallel.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <latch>
#include <span>
#include <thread>
#include <vector>

#include "core/progress.hpp"
#include "core/tasks.hpp"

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

/// Visits a node of a heap, and spawns its children.
Task visiting(std::span<std::atomic<int>> visits, std::size_t node) {
  return {[=](FunctionRef<void(Task)> spawn) {
    if (visits[node]++ < 0) throw Cancelled();
    for (const std::size_t child : {(2 * node) + 1, (2 * node) + 2}) {
      if (child < visits.size()) spawn(visiting(visits, child));
    }
  }};
}

TEST(Parallel, EverySpawnedTaskRunsOnceOrItsErrorComesOut) {
  for (const int threads : {1, 2}) {
    std::vector<std::atomic<int>> visits(1000);
    const auto run = [&] {
      with_threads({.threads = threads}, [&] { run_tasks(visiting(visits, 0)); });
    };
    run();
    EXPECT_TRUE(std::ranges::all_of(visits, [](int count) { return count == 1; }));
    visits[321] = -1;
    EXPECT_THROW(run(), Cancelled);
  }
}

/// The threads that a forked child's loop ran with, or 0 if it did not visit every index.
int threads_after_fork() {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    std::atomic<std::size_t> sum = 0;
    std::size_t threads = 0;
    with_threads({.threads = 2}, [&] {
      threads = thread_count();
      parallel_for(100, [&](std::size_t index) { sum += index; });
    });
    _exit(sum == 4950 ? static_cast<int>(threads) : 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

TEST(Parallel, AChildHasThreadsUnlessAnotherThreadHeldTheScheduler) {
  std::size_t usual = 0;
  with_threads({.threads = 2}, [&] {
    usual = thread_count();
    parallel_for(100, [](std::size_t) {});
  });
  EXPECT_EQ(threads_after_fork(), usual);

  std::latch entered(1);
  std::latch forked(1);
  const std::jthread other([&] {
    with_threads({.threads = 2}, [&] {
      entered.count_down();
      forked.wait();
    });
  });
  entered.wait();
  EXPECT_EQ(threads_after_fork(), 1);
  forked.count_down();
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
