#include "model/svm_rows.hpp"

#include <utility>

#include "data/uneven_scales.hpp"

namespace hingewood {

SvmRows scaled_rows(const Lesson& lesson, Scaling scale, bool impute, const Context& context) {
  const InputRows& input = *lesson.input;
  const bool has_missing = check_cells(input, accepts_missing(input.schema(), impute), context);
  if (scale == Scaling::none) warn_of_uneven_scales(input, lesson.weights, context);
  Preparation preparation = fit_preparation(input, scale, impute, lesson.weights, context);
  Matrix rows = prepare_rows(input, preparation, has_missing, 0, input.rows(), context);
  return {std::move(preparation), std::move(rows)};
}

SvmRows unchanged_rows(const Lesson& lesson, const Context& context) {
  const InputRows& input = *lesson.input;
  check_cells(input, false, context, /*suggests_impute=*/false);
  return {{}, prepare_rows(input, {}, false, 0, input.rows(), context)};
}

}  // namespace hingewood
