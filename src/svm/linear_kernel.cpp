#include "svm/linear_kernel.hpp"

#include <numeric>
#include <vector>

#include "core/parallel.hpp"

namespace hingewood {

void LinearKernel::add_sums(RowList rows, RowList terms, std::span<const double> weights,
                            double* sums) const {
  const simd::Rows<double>& coded = this->rows().view();
  const bool sparse = coded.format == simd::RowFormat::sparse;
  std::vector<double> normal(coded.depth);
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const double weight = weights[term];
    if (sparse) {
      for (const auto& [column, value] : coded.entries_of(terms[term]))
        normal[column] += weight * value;
    } else {
      const double* cells = coded.values + (terms[term] * coded.depth);
      for (std::size_t column = 0; column < normal.size(); ++column)
        normal[column] += weight * cells[column];
    }
  }
  parallel_blocks(rows.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      double sum = 0;
      if (sparse) {
        for (const auto& [column, value] : coded.entries_of(rows[place]))
          sum += normal[column] * value;
      } else {
        sum = std::transform_reduce(normal.begin(), normal.end(),
                                    coded.values + (rows[place] * coded.depth), 0.0);
      }
      sums[place] += sum;
    }
  });
}

}  // namespace hingewood
