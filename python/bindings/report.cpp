#include "hingewood/report.hpp"

#include "bindings.hpp"
#include "convert.hpp"
#include "job.hpp"

namespace hingewood::python {

void bind_report(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def("summary", [](const Report& made) { return to_list(made.summary); })
      .def("warnings", [](const Report& made) { return to_list(made.warnings); })
      .def("element", [](const Report& made) { return to_str(made.element); })
      .def("html", [](const Report& made) { return to_str(made.html()); })
      .def("figures",
           [](const Report& made) {
             nb::list figures;
             for (const Figure& figure : made.figures) figures.append(to_tuple(figure));
             return figures;
           })
      .def("save",
           [](const Report& made, const std::filesystem::path& path, Job& job) {
             job.run([&](const Context& context) { made.save(path, context); });
           })
      .def("save_figures", [](const Report& made, const std::filesystem::path& folder, Job& job) {
        job.run([&](const Context& context) { made.save_figures(folder, context); });
      });

  module.def(
      "report",
      [](const Model& model, const Table& table, const std::optional<Column>& truth,
         const std::vector<std::string>& columns, std::size_t row, std::uint64_t seed,
         const InputVector<double>& weights, const std::string& positive, Job& job) {
        const ReportOptions options = {.truth = truth,
                                       .columns = columns,
                                       .row = row,
                                       .seed = seed,
                                       .scoring = {{.values = to_vector(weights)}, positive}};
        return job.run(
            [&](const Context& context) { return report(model, table, options, context); });
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
      nb::arg());
}

}  // namespace hingewood::python
