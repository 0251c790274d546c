#include "hingewood/reading.hpp"

#include <cstdint>
#include <tuple>

#include "bindings.hpp"
#include "convert.hpp"
#include "hingewood/error.hpp"
#include "job.hpp"
#include "released_gil.hpp"

namespace hingewood::python {
namespace {

using namespace nb::literals;

template <class Value>
using InputMatrix = nb::ndarray<const Value, nb::ndim<2>, nb::device::cpu>;

template <class Value>
Matrix dense_view(const InputMatrix<Value>& array) {
  return Matrix(DenseView<Value>{array.data(), array.shape(0), array.shape(1), array.stride(0),
                                 array.stride(1)},
                std::make_shared<InputMatrix<Value>>(array));
}

template <class Value, class Index>
Matrix sparse_view(const InputVector<Value>& values, const InputVector<Index>& indices,
                   const InputVector<Index>& row_starts, std::size_t rows, std::size_t columns) {
  // A view has no lengths, so this is the one check that Matrix cannot make.
  if (row_starts.size() != rows + 1 || values.size() != indices.size() ||
      std::cmp_greater(row_starts(rows), values.size())) {
    throw Error("the arrays of a sparse matrix disagree in length; rebuild the matrix");
  }
  auto owner =
      std::make_shared<std::tuple<InputVector<Value>, InputVector<Index>, InputVector<Index>>>(
          values, indices, row_starts);
  const ReleasedGil released;
  return Matrix(
      SparseView<Value, Index>{values.data(), indices.data(), row_starts.data(), rows, columns},
      owner);
}

// No conversions: an array that cannot be read in place must fail rather than be copied unseen.
template <class Value>
void bind_dense(nb::module_& module) {
  module.def("dense_view", &dense_view<Value>, "values"_a.noconvert());
}

template <class Value, class Index>
void bind_sparse(nb::module_& module) {
  module.def("sparse_view", &sparse_view<Value, Index>, "values"_a.noconvert(),
             "indices"_a.noconvert(), "row_starts"_a.noconvert(), "rows"_a, "columns"_a);
}

nb::dict repeats_by_setting() {
  nb::dict found;
  for (const ReadSetting& setting : read_settings()) found[to_str(setting.name)] = setting.repeats;
  return found;
}

/// The table, or else the name of a format that Python is to read.
nb::object read_file(const std::filesystem::path& path, const ReadOptions& options, Job& job) {
  try {
    Table table = job.call(read_table, path, options);
    // The reader passes over a name that the file lacks.
    for (const std::string& name : options.numeric) static_cast<void>(table.position(name));
    return nb::cast(std::move(table));
  } catch (const ForeignFormat& foreign) {
    return to_str(foreign.format);
  }
}

}  // namespace

void bind_table(nb::module_& module) {
  nb::class_<Matrix>(module, "Matrix").doc() = "A view of an array, which it keeps alive.";
  bind_dense<double>(module);
  bind_dense<float>(module);
  bind_dense<std::uint8_t>(module);
  bind_sparse<double, std::int32_t>(module);
  bind_sparse<double, std::int64_t>(module);
  bind_sparse<float, std::int32_t>(module);
  bind_sparse<float, std::int64_t>(module);

  nb::enum_<Meaning>(module, "Meaning")
      .value("number", Meaning::number)
      .value("date", Meaning::date)
      .value("time", Meaning::time);
  nb::class_<Column>(module, "Column")
      .def_static("numeric",
                  [](std::string name, const InputVector<double>& numbers, Meaning meaning) {
                    return Column::numeric(std::move(name), to_vector(numbers), {meaning});
                  })
      .def_static(
          "ordered",
          [](std::string name, const InputVector<double>& ranks, std::vector<std::string> levels) {
            return Column::numeric(std::move(name), to_vector(ranks),
                                   {.levels = std::move(levels)});
          })
      .def_static("categorical", [](std::string name, const InputVector<std::int32_t>& codes,
                                    std::vector<std::string> categories) {
        return Column::categorical(std::move(name), to_vector(codes), std::move(categories));
      });

  nb::class_<Table>(module, "Table")
      .def(nb::init<std::vector<Column>>())
      .def(nb::init<Matrix, std::vector<std::string>>())
      .def("text_columns",
           [](const Table& table) {
             nb::list names;
             for (const Column& column : table.columns()) {
               if (column.kind() == ColumnKind::categorical) names.append(to_str(column.name()));
             }
             return names;
           })
      .def_prop_ro("rows", &Table::rows)
      .def_prop_ro("width", &Table::width);

  nb::class_<ReadOptions>(module, "ReadOptions")
      .def_rw("labels", &ReadOptions::labels)
      .def_rw("name", &ReadOptions::name)
      .def_rw("numeric", &ReadOptions::numeric)
      .def_rw("categorical", &ReadOptions::categorical)
      .def_rw("verbatim", &ReadOptions::verbatim)
      .def("set", &set_read_option);
  module.def("read_settings", &repeats_by_setting);
  module.def("read_table", &read_file);
}

}  // namespace hingewood::python
