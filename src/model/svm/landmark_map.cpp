#include "hingewood/landmark_map.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "data/prepare/preparation.hpp"
#include "data/schema.hpp"
#include "model/train/training_checks.hpp"
#include "svm/approximate/landmark_choice.hpp"
#include "svm/approximate/landmark_features.hpp"
#include "svm/approximate/landmark_fit.hpp"
#include "svm/kernel/kernel_function.hpp"

namespace hingewood {
namespace {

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
  Parts(const KernelFunction& kernel, const Matrix& landmarks, const linear::PenaltyMatrix* penalty,
        const Context& context)
      : columns(landmarks.columns()), features(kernel, landmarks, penalty, context) {}

  std::size_t columns;
  svm::LandmarkFeatures features;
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
    const auto penalty = whiten ? svm::landmark_penalty(kernel, landmarks, context) : nullptr;
    parts_ = std::make_shared<Parts>(kernel, landmarks, penalty.get(), context);
  });
}

std::size_t LandmarkMap::feature_count() const { return parts_->features.count(); }

template <class Real>
void LandmarkMap::transform(const Matrix& rows, std::span<Real> out, const Context& context) const {
  const std::size_t width = feature_count();
  if (rows.columns() != parts_->columns) {
    fail("the rows have {} columns and the landmarks {}; give both the same columns",
         rows.columns(), parts_->columns);
  }
  if (out.size() != rows.rows() * width)
    fail("the output has {} cells; it needs {}", out.size(), rows.rows() * width);
  with_threads(context, [&] {
    check_rows(rows, {}, context);
    parts_->features.write(rows, first_rows(rows.rows()), out.data(), context);
  });
}

template void LandmarkMap::transform(const Matrix&, std::span<float>, const Context&) const;
template void LandmarkMap::transform(const Matrix&, std::span<double>, const Context&) const;

}  // namespace hingewood
