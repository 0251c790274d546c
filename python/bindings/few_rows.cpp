// The short path for a few rows of a plain array, where checks and threads would cost several
// times as much as the prediction.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "bindings.hpp"
#include "convert.hpp"
#include "released_gil.hpp"

namespace hingewood::python {
namespace {

/// An array's memory, by the buffer protocol, which is the quickest way to it.
class ArrayBuffer {
 public:
  explicit ArrayBuffer(nb::handle array)
      : held_(PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_RECORDS_RO) == 0) {
    if (!held_) PyErr_Clear();
  }
  ArrayBuffer(const ArrayBuffer&) = delete;
  ArrayBuffer& operator=(const ArrayBuffer&) = delete;
  ~ArrayBuffer() {
    if (held_) PyBuffer_Release(&buffer_);
  }

  /// Nothing unless it is a matrix of aligned floats or doubles.
  [[nodiscard]] std::optional<Matrix> matrix() const {
    if (!held_ || buffer_.ndim != 2) return std::nullopt;
    const std::string_view format = buffer_.format;
    if (format == "d") return view<double>();
    return format == "f" ? view<float>() : std::nullopt;
  }

 private:
  template <class Value>
  [[nodiscard]] std::optional<Matrix> view() const {
    constexpr auto size = static_cast<Py_ssize_t>(sizeof(Value));
    const Py_ssize_t* strides = buffer_.strides;
    if (reinterpret_cast<std::uintptr_t>(buffer_.buf) % sizeof(Value) != 0 ||
        strides[0] % size != 0 || strides[1] % size != 0) {
      return std::nullopt;
    }
    return Matrix(DenseView<Value>{
        static_cast<const Value*>(buffer_.buf), static_cast<std::size_t>(buffer_.shape[0]),
        static_cast<std::size_t>(buffer_.shape[1]), strides[0] / size, strides[1] / size});
  }

  Py_buffer buffer_{};
  bool held_;
};

bool suits(const Model& model, const Matrix& rows) {
  constexpr double most_operations = 2e5;
  // Categories may need a warning.
  return rows.rows() > 0 && rows.columns() == model.schema().width &&
         prediction_cost(model, rows.rows()) < most_operations &&
         std::ranges::all_of(
             model.schema().features,
             [](const Feature& feature) {
               return feature.kind == ColumnKind::numeric && feature.notation.levels.empty();
             });
}

/// Only then can a whole column be empty, which needs a warning.
bool starts_with_gaps(const Matrix& rows) {
  bool found = false;
  if (rows.rows() > 1)
    rows.for_each_stored(0, [&](std::size_t, double value) { found = found || std::isnan(value); });
  return found;
}

/// The probabilities, or else the values or class indices. None if the long path must be taken.
nb::object predict_few(const Model& model, nb::handle array, bool probabilities) {
  const ArrayBuffer buffer(array);
  const std::optional<Matrix> rows = buffer.matrix();
  if (!rows || !suits(model, *rows) || starts_with_gaps(*rows)) return nb::none();
  Predictions result;
  {
    const ReleasedGil released;
    result = model.predict_rows(*rows, {.probabilities = probabilities}, {.threads = 1});
  }
  if (probabilities) {
    return to_array(std::move(result.probabilities), {rows->rows(), model.labels().size()});
  }
  return result.values.empty() ? to_array(std::move(result.classes))
                               : to_array(std::move(result.values));
}

}  // namespace

void bind_few_rows(nb::module_& module) { module.def("predict_few", &predict_few); }

}  // namespace hingewood::python
