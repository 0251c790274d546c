#pragma once

#include <memory>

#include "model/learner.hpp"

namespace hingewood {

/// The decision values of the log loss are log odds already.
std::vector<Sigmoid> own_probabilities(const Lesson& lesson, std::size_t functions);

/// For an SVM that was fitted elsewhere.
std::unique_ptr<const Predictor> linear_predictor(LinearSvm svm, Task task, std::size_t classes,
                                                  const Matrix& background);

Learnt learn(const LinearParams& given, const Lesson& whole, const Context& context);

std::unique_ptr<const Predictor> read_predictor(const LinearParams& params, ByteReader& in,
                                                const ModelShape& shape);

}  // namespace hingewood
