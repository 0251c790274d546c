#include "core/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "core/tasks.hpp"

namespace hingewood::inline core {
namespace {

/// The threads of the enclosing `with_threads`, or zero outside one.
thread_local std::size_t active_threads = 0;

class ThreadScope {
 public:
  explicit ThreadScope(std::size_t threads) : outer_(std::exchange(active_threads, threads)) {}
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;
  ~ThreadScope() { active_threads = outer_; }

 private:
  std::size_t outer_;
};

/// Set in a child that was forked while the scheduler could not be stopped. It has lost its workers
/// and may hold their locks, so the child leaves it alone and runs every loop inline.
bool scheduler_is_broken = false;

// A forked child would inherit the scheduler without its workers, and wait for them for ever.
void stop_workers_before_fork() {
  static thread_local bool stopped = false;
  static std::once_flag registered;
  std::call_once(registered, [] {
    const auto before = [] {
      if (scheduler_is_broken) return;
      // It fails while any other thread that has used oneTBB is alive, even an idle one.
      tbb::task_scheduler_handle handle{tbb::attach{}};
      stopped = tbb::finalize(handle, std::nothrow);
    };
    pthread_atfork(before, nullptr, [] { scheduler_is_broken = scheduler_is_broken || !stopped; });
  });
}

/// Calls `loop(its context)` so that a thread that waits for it starts no task from outside it, and
/// a failure in an outer loop does not make it return with its work undone.
template <class Loop>
void run_isolated(const Loop& loop) {
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context group(tbb::task_group_context::isolated);
    loop(group);
  });
}

}  // namespace

void with_threads(const Context& context, FunctionRef<void()> work) {
  if (context.threads < 0) {
    fail<ParameterError>("threads is {}; give a count of 1 or more, or 0 for all usable cores",
                         context.threads);
  }
  if (active_threads != 0) {
    work();
    return;
  }
  const int wanted = context.threads == 0 ? default_thread_count() : context.threads;
  // oneTBB has no more workers than cores, and prints a warning when asked for them.
  const int threads =
      wanted == 1 || scheduler_is_broken ? 1 : std::min(wanted, tbb::info::default_concurrency());
  const ThreadScope scope(static_cast<std::size_t>(threads));
  if (threads == 1) {
    work();
    return;
  }
  stop_workers_before_fork();
  tbb::task_arena(threads).execute(work);
}

std::size_t thread_count() { return std::max<std::size_t>(active_threads, 1); }

void parallel_for(std::size_t count, FunctionRef<void(std::size_t)> body) {
  const std::size_t threads = thread_count();
  if (count <= 1 || threads == 1) {
    for (std::size_t index = 0; index < count; ++index) body(index);
    return;
  }
  // A shared counter keeps the order, so callers can put their longest tasks first.
  std::atomic<std::size_t> next = 0;
  const auto drain = [&](std::size_t /*lane*/) {
    const ThreadScope scope(threads);
    try {
      for (std::size_t index = next++; index < count; index = next++) body(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  run_isolated([&](tbb::task_group_context& group) {
    tbb::parallel_for(std::size_t{0}, std::min(count, threads), drain, tbb::simple_partitioner(),
                      group);
  });
}

void parallel_blocks(std::size_t count, std::size_t block,
                     FunctionRef<void(std::size_t, std::size_t)> body) {
  parallel_for(block_count(count, block), [&](std::size_t index) {
    body(index * block, std::min(count, (index + 1) * block));
  });
}

void run_tasks(Task first) {
  std::vector<Task> waiting;
  const auto keep = [&](Task next) { waiting.push_back(std::move(next)); };
  const std::size_t threads = thread_count();
  keep(std::move(first));
  while (threads == 1 && !waiting.empty()) {
    const Task task = std::move(waiting.back());
    waiting.pop_back();
    task.run(keep);
  }
  if (waiting.empty()) return;
  const auto run = [&](const Task& task, tbb::feeder<Task>& feeder) {
    const ThreadScope scope(threads);
    task.run([&](Task next) { feeder.add(std::move(next)); });
  };
  run_isolated(
      [&](tbb::task_group_context& group) { tbb::parallel_for_each(waiting, run, group); });
}

}  // namespace hingewood::inline core
