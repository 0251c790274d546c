#pragma once

#include <span>

#include "data/targets.hpp"
#include "hingewood/context.hpp"
#include "hingewood/linear_params.hpp"
#include "hingewood/linear_svm.hpp"
#include "hingewood/matrix.hpp"

/// The cells of `rows` are finite, and each parameter is within its own range. A combination that
/// has no meaning throws `ParameterError`. `start`, if not null, is an earlier fit to begin from;
/// one of another shape is no help and no harm.
namespace hingewood::linear {

/// Fits each class against the rest, and leaves the calibration empty.
/// Throws unless two classes have weight, and for an infinite C unless they are separable.
LinearSvm fit_linear_classifier(const Matrix& rows, const data::Targets& targets,
                                const LinearParams& params, const LinearSvm* start,
                                const Context& context);

LinearSvm fit_linear_regressor(const Matrix& rows, const data::Targets& targets,
                               const LinearParams& params, const LinearSvm* start,
                               const Context& context);

/// Writes each row's decision values, one for each of the SVM's intercepts, row-major.
/// A row's values do not depend on the other rows.
void linear_decision_values(const LinearSvm& svm, const Matrix& rows, std::span<double> out,
                            const Context& context);

}  // namespace hingewood::linear
