#include "job.hpp"

#include <atomic>
#include <chrono>
#include <future>
#include <utility>

#include "bindings.hpp"
#include "released_gil.hpp"

namespace hingewood::python {
namespace {

bool finishes_soon(const std::future<void>& worker) {
  const ReleasedGil released;
  return worker.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
}

}  // namespace

void Job::execute(const std::function<void(const Context&)>& work, Length length) {
  Context context{.threads = threads_, .limits = limits_};
  std::string advice;  // Written once, before the flag is set.
  std::atomic<bool> has_advice = false;
  context.on_warning = [&](std::string_view message, WarningKind kind) {
    if (kind != WarningKind::advice) {
      warnings_.emplace_back(message, kind);
    } else if (!has_advice) {
      advice = message;
      has_advice = true;
    }
  };
  const bool reports = !on_progress_.is_none();
  if (length == Length::brief || (!interruptible_ && !reports && on_advice_.is_none())) {
    const ReleasedGil released;
    work(context);
    return;
  }

  // Python runs signal handlers only when this thread asks it to, so another one does the work.
  std::atomic<bool> cancel = false;
  std::atomic<double> progress = 0;
  context.cancel = &cancel;
  if (reports) context.on_progress = [&](double fraction) { progress = fraction; };
  auto worker = std::async(std::launch::async, [&] { work(context); });
  try {
    while (!finishes_soon(worker)) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (reports) on_progress_(progress.load());
      if (has_advice && !on_advice_.is_none())
        std::exchange(on_advice_, nb::none())(to_str(advice));
    }
  } catch (const nb::python_error&) {
    cancel = true;
    const ReleasedGil released;
    worker.wait();
    throw;
  }
  worker.get();
  if (reports) on_progress_(1.0);
}

void bind_job(nb::module_& module) {
  nb::enum_<WarningKind>(module, "WarningKind")
      .value("general", WarningKind::general)
      .value("convergence", WarningKind::convergence);
  nb::class_<Limits>(module, "Limits").def(nb::init<>()).def("set", &Limits::set);
  nb::class_<Job>(module, "Job")
      .def(nb::init<int, bool, nb::object, const Limits*, nb::object>(), nb::arg("threads"),
           nb::arg("interruptible"), nb::arg("on_progress").none(), nb::arg("limits").none(),
           nb::arg("on_advice").none() = nb::none())
      .def_prop_ro("warnings", [](const Job& job) {
        nb::list warnings;
        for (const auto& [message, kind] : job.warnings())
          warnings.append(nb::make_tuple(to_str(message), kind));
        return warnings;
      });
}

}  // namespace hingewood::python
