#include <cstdint>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/kernel_svm.hpp"
#include "hingewood/landmark_map.hpp"
#include "hingewood/linear_svm.hpp"
#include "job.hpp"

namespace hingewood::python {
namespace {

nb::object dense_copy(const Matrix& matrix) {
  std::vector<double> values(matrix.rows() * matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.read_row(row, std::span(values).subspan(row * matrix.columns(), matrix.columns()));
  }
  return to_array(std::move(values), {matrix.rows(), matrix.columns()});
}

/// The arguments of SciPy's CSR constructor.
nb::object sparse_copy(const Matrix& matrix) {
  std::vector<double> values;
  std::vector<std::int64_t> indices;
  std::vector<std::int64_t> row_starts = {0};
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.for_each_stored(row, [&](std::size_t column, auto value) {
      values.push_back(value);
      indices.push_back(static_cast<std::int64_t>(column));
    });
    row_starts.push_back(static_cast<std::int64_t>(values.size()));
  }
  return nb::make_tuple(nb::make_tuple(to_array(std::move(values)), to_array(std::move(indices)),
                                       to_array(std::move(row_starts))),
                        nb::make_tuple(matrix.rows(), matrix.columns()));
}

nb::object copy_of(const Matrix& matrix) {
  return matrix.is_sparse() ? sparse_copy(matrix) : dense_copy(matrix);
}

template <auto member>
nb::object array_of(const KernelSvm& svm) {
  return to_array(svm.*member);
}

template <class Real>
void map_rows(const LandmarkMap& map, const Matrix& rows,
              const nb::ndarray<Real, nb::ndim<2>, nb::c_contig, nb::device::cpu>& out, Job& job) {
  const std::span cells(out.data(), out.size());
  const bool is_brief = rows.stored_count() + cells.size() < 1000;
  job.run([&](const Context& context) { map.transform(rows, cells, context); },
          is_brief ? Length::brief : Length::open_ended);
}

void bind_landmark_map(nb::module_& module) {
  module.def("settle_gamma", [](const Matrix& rows, const InputVector<double>& weights,
                                const BoxedParams& params, Job& job) {
    return job.run([&](const Context& context) {
      return settle_kernel(rows, to_span(weights), std::get<SvmParams>(params.value), context)
          .gamma;
    });
  });
  module.def("find_landmarks", [](const Matrix& rows, const InputVector<double>& weights,
                                  const BoxedParams& params, Job& job) {
    return copy_of(
        job.call(find_landmarks, rows, to_span(weights), std::get<SvmParams>(params.value)));
  });
  nb::class_<LandmarkMap>(module, "LandmarkMap")
      .def("__init__",
           [](LandmarkMap* self, const BoxedParams& params, const Matrix& landmarks, bool whiten,
              Job& job) {
             new (self) LandmarkMap(job.run([&](const Context& context) {
               const auto& svm = std::get<SvmParams>(params.value);
               return LandmarkMap(settle_kernel(landmarks, {}, svm, context), landmarks, whiten,
                                  context);
             }));
           })
      .def("transform", &map_rows<double>, nb::arg("rows"), nb::arg("out").noconvert(),
           nb::arg("job"))
      .def("transform", &map_rows<float>, nb::arg("rows"), nb::arg("out").noconvert(),
           nb::arg("job"));
}

}  // namespace

void bind_svm(nb::module_& module) {
  bind_landmark_map(module);

  nb::class_<FitReport>(module, "FitReport")
      .def_ro("objective", &FitReport::objective)
      .def_ro("converged", &FitReport::converged)
      .def_ro("iterations", &FitReport::iterations)
      .def_ro("margin", &FitReport::margin)
      .def_prop_ro("duality_gap", &FitReport::duality_gap);

  nb::class_<Sigmoid>(module, "Sigmoid")
      .def_ro("slope", &Sigmoid::slope)
      .def_ro("offset", &Sigmoid::offset);

  nb::class_<LinearSvm>(module, "LinearSvm")
      .def("weights",
           [](const LinearSvm& svm) {
             const std::size_t functions = svm.intercepts.size();
             return to_array(svm.weights, {functions, svm.weights.size() / functions});
           })
      .def("intercepts", [](const LinearSvm& svm) { return to_array(svm.intercepts); });

  nb::class_<KernelSvm>(module, "KernelSvm")
      .def_prop_ro("gamma", [](const KernelSvm& svm) { return svm.kernel.gamma; })
      .def_prop_ro("is_linear",
                   [](const KernelSvm& svm) { return svm.kernel.kind == Kernel::linear; })
      .def_prop_ro("is_sparse",
                   [](const KernelSvm& svm) { return svm.support_vectors.is_sparse(); })
      .def_prop_ro("is_precomputed",
                   [](const KernelSvm& svm) { return svm.kernel.kind == Kernel::precomputed; })
      .def_ro("has_landmarks", &KernelSvm::has_landmarks)
      .def("vectors", [](const KernelSvm& svm) { return copy_of(svm.support_vectors); })
      .def("linear_weights", [](const KernelSvm& svm) { return copy_of(linear_weights(svm)); })
      .def("support", &array_of<&KernelSvm::support>)
      .def("support_counts", &array_of<&KernelSvm::support_counts>)
      .def("coefficients", &array_of<&KernelSvm::coefficients>)
      .def("intercepts", &array_of<&KernelSvm::intercepts>)
      .def("calibration", [](const KernelSvm& svm) { return svm.calibration; });
}

}  // namespace hingewood::python
