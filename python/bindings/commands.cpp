// What the commands inspect, evaluate, cv and compare print, and the figures of single results.

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/detail/figures.hpp"
#include "hingewood/detail/render.hpp"
#include "hingewood/detail/text_layout.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

nb::tuple printed(const auto& result) {
  return nb::make_tuple(to_str(render::as_text(result)), render::as_json(result));
}

nb::tuple inspected(const Table& table, std::string_view target, const TrainOptions& options,
                    Job& job) {
  return printed(
      job.call(inspect, table, target,
               InspectOptions{options.task, options.drop, options.categorical, options.use}));
}

nb::tuple evaluated(const Model& model, const Table& table, std::string_view target,
                    const Column* truth, const ScoreOptions& options, Job& job) {
  return printed(job.run([&](const Context& context) {
    return truth == nullptr ? evaluate(model, table, target, options, context)
                            : evaluate(model, table, *truth, options, context);
  }));
}

nb::list figures_of_scores(const Model& model, const Table& table, std::string target,
                           const Column* truth, const ScoreOptions& scoring, Job& job) {
  ReportOptions options = {.target = std::move(target), .scoring = scoring};
  options.scoring.by = {};
  options.scoring.keep = {};
  if (truth != nullptr) options.truth = *truth;
  nb::list figures;
  for (const Figure& figure : job.call(score_figures, model, table, options))
    figures.append(to_tuple(figure));
  return figures;
}

nb::tuple validated(const Table& table, std::string_view target, const BoxedParams& params,
                    const TrainOptions& options, const TuneOptions& search, Job& job) {
  return printed(job.run([&](const Context& context) {
    return cross_validate(examples_of(table, target, params.value, options, context), params.value,
                          folds_for(table, options, search.folds), context);
  }));
}

struct Compared {
  Examples examples;
  render::ComparisonResult result;
};

Compared compared(const Table& table, std::string_view target, const TrainOptions& options,
                  const TuneOptions& search, double holdout, bool conformal, bool blend, Job& job) {
  return job.run([&](const Context& context) {
    Examples examples = examples_of(table, target, SvmParams(), options, context);
    Comparison comparison = compare(examples,
                                    {search.metric, folds_for(table, options, search.folds),
                                     holdout, search.time_limit, conformal, blend},
                                    context);
    return Compared{std::move(examples), {std::move(comparison)}};
  });
}

}  // namespace

void bind_commands(nb::module_& module) {
  nb::class_<ScoreOptions>(module, "ScoreOptions")
      .def(nb::init<>())
      .def(
          "set_weights",
          [](ScoreOptions& self, std::optional<std::string> column,
             const InputVector<double>& values) {
            self.weights = {std::move(column), to_vector(values)};
          },
          nb::arg().none(), nb::arg())
      .def_rw("positive", &ScoreOptions::positive)
      .def_rw("costs", &ScoreOptions::costs)
      .def_rw("coverage", &ScoreOptions::coverage)
      .def_rw("by", &ScoreOptions::by)
      .def_rw("worst", &ScoreOptions::worst)
      .def_rw("keep", &ScoreOptions::keep);
  nb::class_<Compared>(module, "Compared")
      .def("printed", [](const Compared& self) { return printed(self.result); })
      .def("figure",
           [](const Compared& self) {
             return to_tuple(
                 comparison_figure(self.result.comparison, self.examples.target_notation));
           })
      .def("refit",
           [](const Compared& self, Job& job) {
             return job.call(refit_winner, self.examples, self.result.comparison);
           })
      .def("report", [](const Compared& self, Job& job) {
        return job.run([&](const Context& context) {
          return report(self.examples, self.result.comparison, context);
        });
      });
  module.def("inspect", &inspected);
  module.def("evaluate", &evaluated, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg());
  module.def("score_figures", &figures_of_scores, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg());
  module.def("cross_validate", &validated);
  module.def("compare", &compared, nb::keep_alive<0, 1>());
  module.def("align", [](const render::TextRows& rows, std::size_t left) {
    return to_str(render::align(rows, left));
  });
  module.def("metric_title",
             [](std::string_view name) { return metric_title(parse_metric(name)); });
  module.def("bar_figure", [](std::string title, std::string caption, std::string measure,
                              std::vector<std::string> names, std::vector<double> values,
                              std::vector<double> spreads) {
    return to_tuple(bar_figure({std::move(title), std::move(caption), std::move(measure),
                                std::move(names), std::move(values), std::move(spreads)}));
  });
  module.def("waterfall_figure", [](std::string title, std::string output, std::string method,
                                    double base, std::vector<double> values,
                                    std::vector<std::string> names,
                                    std::vector<std::string> cells) {
    return to_tuple(waterfall_figure({std::move(title), std::move(output), std::move(method), base,
                                      std::move(values), std::move(names), std::move(cells)}));
  });
}

}  // namespace hingewood::python
