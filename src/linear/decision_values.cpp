#include <algorithm>
#include <vector>

#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "linear/linear_fit.hpp"
#include "simd/centred_rows.hpp"

namespace hingewood::linear {

void linear_decision_values(const LinearSvm& svm, const Matrix& rows, std::span<double> out,
                            const Context& context) {
  const std::size_t functions = svm.intercepts.size();
  const std::size_t columns = rows.columns();
  const std::size_t cells = 1 + (rows.stored_count() / std::max<std::size_t>(rows.rows(), 1));
  // A block stays in the cache while the functions take turns.
  const std::size_t block = 1 + (32'768 / cells);
  const std::vector<double> origin(rows.is_sparse() ? 0 : columns);
  const auto places = first_rows(std::min(block, rows.rows()));
  const auto score = [&]<class View>(const View& view, std::size_t begin, std::size_t end) {
    const std::size_t count = end - begin;
    std::vector<double> products(count);
    std::vector<typename View::Value> adjacent;
    simd::CentredRows dense = {
        .values = {}, .stride = 0, .numbers = places.data(), .centre = origin};
    if constexpr (!View::sparse) {
      dense.values = view.row(begin);
      dense.stride = view.row_stride;
      if (view.column_stride != 1) {
        for (std::size_t row = begin; row < end; ++row) {
          view.for_each_stored(row, [&](std::size_t, auto value) { adjacent.push_back(value); });
        }
        dense.values = adjacent.data();
        dense.stride = static_cast<std::ptrdiff_t>(columns);
      }
    }
    for (std::size_t function = 0; function < functions; ++function) {
      const double* weights = svm.weights.data() + (function * columns);
      if constexpr (View::sparse) {
        for (std::size_t index = 0; index < count; ++index) {
          double sum = 0;
          view.for_each_stored(begin + index, [&](std::size_t column, double value) {
            sum += value * weights[column];
          });
          products[index] = sum;
        }
      } else {
        simd::dot_rows(dense, {places.data(), count}, weights, products.data());
      }
      for (std::size_t index = 0; index < count; ++index) {
        out[((begin + index) * functions) + function] = products[index] + svm.intercepts[function];
      }
    }
  };
  const auto score_all = [&] {
    parallel_blocks(rows.rows(), block, [&](std::size_t begin, std::size_t end) {
      context.throw_if_cancelled();
      rows.visit([&](const auto& view) { score(view, begin, end); });
    });
  };
  if (rows.rows() <= block) {
    score_all();
  } else {
    with_threads(context, score_all);
  }
}

}  // namespace hingewood::linear
