#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

namespace hingewood::python {

/// Lets other Python threads run for as long as it lives.
///
/// Python before 3.14 ends a daemon thread that asks for the GIL during shutdown by unwinding its
/// stack. Through `nanobind::gil_scoped_release` that aborts the process. Here the thread waits for
/// the process to end, as it does in later versions.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  // NOLINTNEXTLINE(bugprone-unsafe-to-allow-exceptions): under noexcept the guard might not run.
  ~ReleasedGil() noexcept(false) {
    WaitIfUnwound guard;
    PyEval_RestoreThread(state_);
    guard.returned = true;
  }

 private:
  struct WaitIfUnwound {
    bool returned = false;
    ~WaitIfUnwound() {
      if (returned) return;
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  };

  PyThreadState* state_;
};

}  // namespace hingewood::python
