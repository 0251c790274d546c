#pragma once

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include "hingewood/context.hpp"

namespace hingewood::inline core {

/// Joins the progress of tasks that run side by side into the context's one fraction.
class ProgressMeter {
 public:
  /// `sizes` are the tasks' expected amounts of work.
  ProgressMeter(const Context& context, std::vector<double> sizes)
      : context_(&context),
        sizes_(std::move(sizes)),
        fractions_(sizes_.size()),
        total_(std::reduce(sizes_.begin(), sizes_.end())) {}

  void update(std::size_t task, double fraction) {
    if (!context_->on_progress) return;
    const std::scoped_lock lock(mutex_);
    if (fraction > fractions_[task])
      done_ += (fraction - std::exchange(fractions_[task], fraction)) * sizes_[task];
    // Also without a gain, so that a listener can tell a stall by the clock.
    context_->on_progress(done_ < total_ ? done_ / total_ : 1);
  }

 private:
  const Context* context_;
  std::vector<double> sizes_;
  std::vector<double> fractions_;
  double total_;
  double done_ = 0;
  std::mutex mutex_;
};

/// For a step whose progress fills the context's from `begin` to `end`.
inline Context progress_between(Context context, double begin, double end) {
  if (!context.on_progress) return context;
  context.on_progress = [report = context.on_progress, begin, end](double fraction) {
    report(std::min(begin + (fraction * (end - begin)), end));
  };
  return context;
}

}  // namespace hingewood::inline core
