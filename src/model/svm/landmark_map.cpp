#include "hingewood/landmark_map.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "data/prepare/preparation.hpp"
#include "data/schema.hpp"
#include "model/train/training_checks.hpp"
#include "svm/approximate/landmark_choice.hpp"
#include "svm/approximate/landmark_fit.hpp"
#include "svm/kernel/kernel_function.hpp"

namespace hingewood {
namespace {

/// U^-T is triangular, so each band of its rows needs only the columns up to the band's end.
constexpr std::size_t band_rows = 192;
constexpr std::size_t block_rows = 96;

void check_rows(const Matrix& rows, std::span<const double> weights, const Context& context) {
  const Table table(rows);
  model::check_sizes(table, rows.rows(), weights);
  model::check_weights(table, weights);
  const Schema schema = data::fit_schema(table, {}, weights);
  data::check_cells(data::InputRows(table, schema, context), false, context,
                    /*suggests_impute=*/false);
}

Matrix sorted_rows(const Matrix& distinct) {
  std::map<std::vector<std::pair<std::size_t, double>>, std::size_t> by_cells;
  for (std::size_t row = 0; row < distinct.rows(); ++row) {
    std::vector<std::pair<std::size_t, double>> cells;
    distinct.for_each_stored(row, [&](std::size_t column, double value) {
      if (value != 0) cells.emplace_back(column, value);
    });
    by_cells.emplace(std::move(cells), row);
  }
  std::vector<std::size_t> order;
  order.reserve(by_cells.size());
  for (const auto& entry : by_cells) order.push_back(entry.second);
  return distinct.take(order);
}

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

KernelFunction settle_kernel(const Matrix& rows, std::span<const double> weights,
                             const SvmParams& params, const Context& context) {
  validate(params);
  KernelFunction kernel;
  with_threads(context, [&] {
    check_rows(rows, weights, context);
    kernel = svm::choose_kernel(params, rows, weights);
  });
  return kernel;
}

Matrix find_landmarks(const Matrix& rows, std::span<const double> weights, const SvmParams& params,
                      const Context& context) {
  validate(params);
  if (!params.n_landmarks) fail<ParameterError>("n_landmarks is none; give a count of 1 or more");
  Matrix landmarks;
  with_threads(context, [&] {
    check_rows(rows, weights, context);
    landmarks = svm::choose_landmarks(rows, weights, params, context);
    if (std::cmp_equal(landmarks.rows(), *params.n_landmarks)) return;
    SvmParams every_row = params;
    every_row.landmark_method = LandmarkMethod::sample;
    landmarks = sorted_rows(svm::choose_landmarks(rows, weights, every_row, context));
  });
  return landmarks;
}

struct LandmarkMap::Parts {
  Parts(const KernelFunction& kernel, const Matrix& landmarks)
      : columns(landmarks.columns()), similarities(kernel, landmarks) {}

  std::size_t columns;
  svm::Similarities<double> similarities;
  std::deque<svm::Similarities<double>> bands;  ///< Of U^-T. Empty without whitening.
};

LandmarkMap::LandmarkMap(const KernelFunction& kernel, const Matrix& landmarks, bool whiten,
                         const Context& context) {
  if (kernel.kind == Kernel::linear || kernel.kind == Kernel::precomputed)
    fail<ParameterError>("a linear or precomputed kernel takes no landmarks; use rbf or poly");
  if (whiten && kernel.kind == Kernel::sigmoid) {
    fail<ParameterError>(
        "the sigmoid kernel is not positive semi-definite, which whiten needs; use rbf or poly, or "
        "turn whiten off");
  }
  with_threads(context, [&] {
    check_rows(landmarks, {}, context);
    auto parts = std::make_shared<Parts>(kernel, landmarks);
    const std::size_t order = landmarks.rows();
    const auto inverse =
        whiten ? inverse_factor(*svm::landmark_penalty(kernel, landmarks, context), context)
               : std::vector<double>();
    for (std::size_t first = 0; whiten && first < order; first += band_rows) {
      const std::size_t end = std::min(first + band_rows, order);
      parts->bands.emplace_back(svm::plain_product,
                                corner(&inverse[first * order], end - first, end, order));
    }
    parts_ = std::move(parts);
  });
}

std::size_t LandmarkMap::feature_count() const { return parts_->similarities.points().size(); }

template <class Real>
void LandmarkMap::transform(const Matrix& rows, std::span<Real> out, const Context& context) const {
  const std::size_t width = feature_count();
  if (rows.columns() != parts_->columns) {
    fail("the rows have {} columns and the landmarks {}; give both the same columns",
         rows.columns(), parts_->columns);
  }
  if (out.size() != rows.rows() * width)
    fail("the output has {} cells; it needs {}", out.size(), rows.rows() * width);
  const auto map_block = [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    const auto own = first_rows(end - begin);
    const auto deliver = [&](const Matrix& values, std::size_t first) {
      for (const std::size_t row : own) {
        Real* line = &out[((begin + row) * width) + first];
        values.for_each_stored(row, [line](std::size_t column, auto value) {
          line[column] = static_cast<Real>(value);
        });
      }
    };
    const svm::Similarities<double>& similarities = parts_->similarities;
    const auto [cells, values] = similarities.allocate(own.size());
    similarities.write(rows.slice(begin, end), own, cells, context);
    if (parts_->bands.empty()) deliver(values, 0);
    std::size_t first = 0;
    for (const svm::Similarities<double>& band : parts_->bands) {
      const std::size_t last = first + band.points().size();
      deliver(band.of(corner(cells, own.size(), last, similarities.stride()), own, context), first);
      first = last;
    }
  };
  with_threads(context, [&] {
    check_rows(rows, {}, context);
    parallel_blocks(rows.rows(), block_rows, map_block);
  });
}

template void LandmarkMap::transform(const Matrix&, std::span<float>, const Context&) const;
template void LandmarkMap::transform(const Matrix&, std::span<double>, const Context&) const;

}  // namespace hingewood
