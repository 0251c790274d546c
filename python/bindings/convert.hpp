#pragma once

// Every file that binds anything includes this one, so that all see the same type casters.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hingewood/model.hpp"
#include "hingewood/params.hpp"
#include "hingewood/report.hpp"

namespace hingewood::python {

namespace nb = nanobind;

template <class Value>
using InputVector = nb::ndarray<const Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Value>
std::vector<Value> to_vector(const InputVector<Value>& array) {
  return {array.data(), array.data() + array.size()};
}

template <class Value>
std::span<const Value> to_span(const InputVector<Value>& array) {
  return {array.data(), array.size()};
}

/// A NumPy array that takes over `values`.
template <class Value>
nb::object to_array(std::vector<Value> values, std::initializer_list<std::size_t> shape) {
  using Values = std::vector<Value>;
  auto held = std::make_unique<Values>(std::move(values));
  const nb::capsule owner(held.get(), [](void* old) noexcept { delete static_cast<Values*>(old); });
  return nb::ndarray<nb::numpy, Value>(held.release()->data(), shape, owner).cast();
}

template <class Value>
nb::object to_array(std::vector<Value> values) {
  const std::size_t size = values.size();
  return to_array(std::move(values), {size});
}

/// Text from a file may not be UTF-8, which must not turn into an unrelated error.
inline nb::str to_str(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

inline nb::list to_list(std::span<const std::string> texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(text));
  return list;
}

inline nb::tuple to_tuple(const Figure& figure) {
  return nb::make_tuple(figure.name, to_str(figure.title), to_str(figure.caption),
                        to_str(figure.svg));
}

/// Python would see the bare variant as whichever alternative it holds.
struct BoxedParams {
  Params value;
};

/// Roughly how many operations the prediction of these rows takes.
inline double prediction_cost(const Model& model, std::size_t rows) {
  return static_cast<double>(rows) * static_cast<double>(model.operations_per_row());
}

}  // namespace hingewood::python
