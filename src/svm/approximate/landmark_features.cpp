#include "svm/approximate/landmark_features.hpp"

#include <algorithm>
#include <vector>

#include "svm/kernel/kernel_function.hpp"

namespace hingewood::svm {
namespace {

/// U^-T is triangular, so each band of its rows needs only the columns up to the band's end.
constexpr std::size_t band_rows = 192;
constexpr std::size_t block_rows = 96;

Matrix corner(const double* cells, std::size_t rows, std::size_t columns, std::size_t stride) {
  return Matrix(DenseView<double>{cells, rows, columns, static_cast<std::ptrdiff_t>(stride)});
}

/// U^-T, row-major.
std::vector<double> inverse_factor(const linear::PenaltyMatrix& penalty, const Context& context) {
  const std::size_t order = penalty.order;
  std::vector<double> inverse(order * order);
  parallel_for(order, [&](std::size_t column) {
    context.throw_if_cancelled();
    std::vector<double> unit(order);
    unit[column] = 1;
    penalty.factors.whiten(unit);
    for (std::size_t row = column; row < order; ++row) inverse[(row * order) + column] = unit[row];
  });
  return inverse;
}

}  // namespace

LandmarkFeatures::LandmarkFeatures(const KernelFunction& kernel, const Matrix& landmarks,
                                   const linear::PenaltyMatrix* penalty, const Context& context)
    : similarities_(kernel, landmarks) {
  if (penalty == nullptr) return;
  const std::size_t order = landmarks.rows();
  const std::vector<double> inverse = inverse_factor(*penalty, context);
  for (std::size_t first = 0; first < order; first += band_rows) {
    const std::size_t end = std::min(first + band_rows, order);
    bands_.emplace_back(plain_product, corner(&inverse[first * order], end - first, end, order));
  }
}

template <class Real>
void LandmarkFeatures::write(const Matrix& matrix, RowList rows, Real* out,
                             const Context& context) const {
  parallel_blocks(rows.size(), block_rows, [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    const auto own = first_rows(end - begin);
    const auto deliver = [&](const Matrix& values, std::size_t first) {
      for (const std::size_t row : own) {
        Real* line = &out[((begin + row) * count()) + first];
        values.for_each_stored(row, [line](std::size_t column, auto value) {
          line[column] = static_cast<Real>(value);
        });
      }
    };
    const auto [cells, values] = similarities_.allocate(own.size());
    similarities_.write(matrix, rows.subspan(begin, own.size()), cells, context);
    if (bands_.empty()) deliver(values, 0);
    std::size_t first = 0;
    for (const Similarities<double>& band : bands_) {
      const std::size_t last = first + band.points().size();
      deliver(band.of(corner(cells, own.size(), last, similarities_.stride()), own, context),
              first);
      first = last;
    }
  });
}

template void LandmarkFeatures::write(const Matrix&, RowList, float*, const Context&) const;
template void LandmarkFeatures::write(const Matrix&, RowList, double*, const Context&) const;

}  // namespace hingewood::svm
