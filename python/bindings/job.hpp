#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "convert.hpp"
#include "hingewood/context.hpp"

namespace hingewood::python {

/// Whether work may last long enough for someone to press Ctrl-C.
enum class Length : std::uint8_t { brief, open_ended };

/// Runs library calls for one Python call: without the GIL, yet open to signals.
class Job {
 public:
  using Warning = std::pair<std::string, WarningKind>;

  /// `on_progress` is None or takes a fraction. `on_advice` is None or takes the first advice,
  /// while the work goes on. Only the main thread can be `interruptible`.
  Job(int threads, bool interruptible, nb::object on_progress, const Limits* limits,
      nb::object on_advice)
      : threads_(threads),
        interruptible_(interruptible),
        on_progress_(std::move(on_progress)),
        on_advice_(std::move(on_advice)),
        limits_(limits == nullptr ? Limits{} : *limits) {}

  /// Returns `work(context)`. `work` must not touch Python objects.
  template <class Work>
  auto run(const Work& work, Length length = Length::open_ended) {
    using Result = std::invoke_result_t<Work, const Context&>;
    if constexpr (std::is_void_v<Result>) {
      execute(work, length);
    } else {
      std::optional<Result> result;
      execute([&](const Context& context) { result = work(context); }, length);
      return *std::move(result);
    }
  }

  /// Runs `function(arguments..., context)`.
  auto call(const auto& function, const auto&... arguments) {
    return run([&](const Context& context) { return function(arguments..., context); });
  }

  /// Kept for Python to issue, because a warning filter may turn one into an exception.
  [[nodiscard]] const std::vector<Warning>& warnings() const { return warnings_; }

 private:
  void execute(const std::function<void(const Context&)>& work, Length length);

  int threads_;
  bool interruptible_;
  nb::object on_progress_;
  nb::object on_advice_;
  Limits limits_;
  std::vector<Warning> warnings_;
};

}  // namespace hingewood::python
