#include "hingewood/kernel_svm.hpp"

#include <cstdint>

#include "bindings.hpp"
#include "convert.hpp"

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

template <auto member>
nb::object array_of(const KernelSvm& svm) {
  return to_array(svm.*member);
}

}  // namespace

void bind_kernel_svm(nb::module_& module) {
  nb::class_<FitReport>(module, "FitReport")
      .def_ro("objective", &FitReport::objective)
      .def_ro("converged", &FitReport::converged)
      .def_ro("iterations", &FitReport::iterations)
      .def_prop_ro("duality_gap", &FitReport::duality_gap);

  nb::class_<KernelSvm>(module, "KernelSvm")
      .def_prop_ro("gamma", [](const KernelSvm& svm) { return svm.kernel.gamma; })
      .def_prop_ro("is_linear",
                   [](const KernelSvm& svm) { return svm.kernel.kind == Kernel::linear; })
      .def_prop_ro("is_sparse",
                   [](const KernelSvm& svm) { return svm.support_vectors.is_sparse(); })
      .def("dense_vectors", [](const KernelSvm& svm) { return dense_copy(svm.support_vectors); })
      .def("sparse_vectors", [](const KernelSvm& svm) { return sparse_copy(svm.support_vectors); })
      .def("support", &array_of<&KernelSvm::support>)
      .def("support_counts", &array_of<&KernelSvm::support_counts>)
      .def("coefficients", &array_of<&KernelSvm::coefficients>)
      .def("intercepts", &array_of<&KernelSvm::intercepts>)
      .def("reports", [](const KernelSvm& svm) { return svm.reports; })
      .def("report", [](const KernelSvm& svm) { return combine(svm.reports); });
}

}  // namespace hingewood::python
