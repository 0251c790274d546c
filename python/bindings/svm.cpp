#include <cstdint>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/kernel_svm.hpp"
#include "hingewood/linear_svm.hpp"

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

}  // namespace

void bind_svm(nb::module_& module) {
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
      .def("vectors", [](const KernelSvm& svm) { return copy_of(svm.support_vectors); })
      .def("linear_weights", [](const KernelSvm& svm) { return copy_of(linear_weights(svm)); })
      .def("support", &array_of<&KernelSvm::support>)
      .def("support_counts", &array_of<&KernelSvm::support_counts>)
      .def("coefficients", &array_of<&KernelSvm::coefficients>)
      .def("intercepts", &array_of<&KernelSvm::intercepts>)
      .def("calibration", [](const KernelSvm& svm) { return svm.calibration; });
}

}  // namespace hingewood::python
