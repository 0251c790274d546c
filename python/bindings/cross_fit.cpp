#include "hingewood/detail/cross_fit.hpp"

#include <utility>

#include "bindings.hpp"
#include "convert.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

using RowNumbers = InputVector<std::size_t>;

/// The classes or values, the decision values and the probabilities.
nb::tuple to_arrays(Predictions predictions) {
  const std::size_t rows = predictions.classes.size() + predictions.values.size();
  const auto to_lines = [rows](std::vector<double> cells) {
    const std::size_t width = rows == 0 ? 0 : cells.size() / rows;
    return to_array(std::move(cells), {rows, width});
  };
  return nb::make_tuple(predictions.values.empty() ? to_array(std::move(predictions.classes))
                                                   : to_array(std::move(predictions.values)),
                        to_lines(std::move(predictions.decisions)),
                        to_lines(std::move(predictions.probabilities)));
}

std::vector<FoldFit> fit_all(const Examples& examples, const std::vector<BoxedParams>& boxed,
                             const std::vector<Split>& folds, const CrossFitOptions& options,
                             Job& job) {
  std::vector<Params> candidates;
  candidates.reserve(boxed.size());
  for (const BoxedParams& each : boxed) candidates.push_back(each.value);
  std::vector<FoldFit> fits(candidates.size() * folds.size());
  const auto keep = [&](FoldFit fit) {
    const std::size_t place = (fit.candidate * folds.size()) + fit.fold;
    fits[place] = std::move(fit);
  };
  job.run([&](const Context& context) {
    cross_fit(examples, candidates, folds, options, keep, context);
  });
  return fits;
}

}  // namespace

void bind_cross_fit(nb::module_& module) {
  nb::class_<Examples>(module, "Examples")
      .def(
          "__init__",
          [](Examples* self, const Table& table, std::string_view task, const Classes* classes,
             const InputVector<double>& values, const InputVector<double>& weights,
             std::vector<std::string> categorical) {
            new (self) Examples{.features = table,
                                .task = parse_task(task),
                                .classes = classes == nullptr ? Classes{} : *classes,
                                .values = to_vector(values),
                                .weights = to_vector(weights),
                                .categorical = std::move(categorical)};
          },
          nb::arg("table"), nb::arg("task"), nb::arg("classes").none(), nb::arg("values"),
          nb::arg("weights"), nb::arg("categorical"), nb::keep_alive<1, 2>())
      .def_rw("target", &Examples::target)
      .def(
          "add_target",
          [](Examples& self, std::string name, const Classes* classes,
             const InputVector<double>& values) {
            self.more_targets.push_back(
                {std::move(name), classes == nullptr ? Classes{} : *classes, to_vector(values)});
          },
          nb::arg(), nb::arg().none(), nb::arg());
  nb::class_<Split>(module, "Split")
      .def("__init__", [](Split* self, const RowNumbers& training, const RowNumbers& held_out) {
        new (self) Split{to_vector(training), to_vector(held_out)};
      });
  nb::enum_<Decisions>(module, "Decisions")
      .value("none", Decisions::none)
      .value("pairwise", Decisions::pairwise)
      .value("per_class", Decisions::per_class);
  nb::class_<CrossFitOptions>(module, "CrossFitOptions")
      .def("__init__", [](CrossFitOptions* self, Decisions decisions, bool probabilities,
                          bool predicts_training) {
        new (self) CrossFitOptions{{decisions, probabilities}, predicts_training};
      });
  nb::class_<FoldFit>(module, "FoldFit")
      .def_ro("candidate", &FoldFit::candidate)
      .def_ro("fold", &FoldFit::fold)
      .def_ro("fit_seconds", &FoldFit::fit_seconds)
      .def_ro("predict_seconds", &FoldFit::predict_seconds)
      .def_prop_ro("finished",
                   [](const FoldFit& fit) { return fit.error.empty() && fit.converged; })
      .def_prop_ro("warnings",
                   [](const FoldFit& fit) {
                     nb::list all = to_list(fit.warnings);
                     all.extend(to_list(fit.prediction_warnings));
                     return all;
                   })
      .def("take_held_out", [](FoldFit& fit) { return to_arrays(std::exchange(fit.held_out, {})); })
      .def("take_training",
           [](FoldFit& fit) { return to_arrays(std::exchange(fit.training, {})); });
  module.def("cross_fit", &fit_all);
}

}  // namespace hingewood::python
