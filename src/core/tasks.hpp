#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "core/function_ref.hpp"

namespace hingewood::inline core {

/// Work that may find more work, and `spawn` it.
struct Task {
  std::function<void(FunctionRef<void(Task)> spawn)> run;
};

/// Runs a task and all that it spawns, in any order, on the threads of `parallel_for`.
void run_tasks(Task first);

/// Work space that the tasks of one thread hand on to each other.
template <class Value>
class PerThread {
 public:
  Value& own() {
    const std::scoped_lock lock(mutex_);
    return values_[std::this_thread::get_id()];
  }

 private:
  std::mutex mutex_;
  std::map<std::thread::id, Value> values_;
};

}  // namespace hingewood::inline core
