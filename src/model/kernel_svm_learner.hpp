#pragma once

#include <memory>

#include "model/learner.hpp"

namespace hingewood {

/// Two million pairs. A target with more is nearly always an identifier.
constexpr std::size_t most_kernel_classes = 2000;

void check_kernel_classes(std::size_t count);

/// For an SVM that was fitted elsewhere, whose sizes agree with each other.
std::unique_ptr<const Predictor> kernel_predictor(KernelSvm svm, Task task, const SvmParams& params,
                                                  const Matrix& background = {});

Learnt learn(const SvmParams& given, const Lesson& whole, const Context& context);

std::unique_ptr<const Predictor> read_predictor(const SvmParams& params, ByteReader& in,
                                                const ModelShape& shape);

}  // namespace hingewood
