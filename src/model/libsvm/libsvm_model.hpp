#pragma once

#include <array>
#include <string_view>

#include "hingewood/model.hpp"

namespace hingewood::model {

/// The first word of a model file of LIBSVM's.
inline constexpr std::string_view libsvm_model_start = "svm_type";

/// LIBSVM's word for each `Kernel`.
inline constexpr std::array<std::string_view, 5> libsvm_kernels = {"linear", "polynomial", "rbf",
                                                                   "sigmoid", "precomputed"};

/// The model that predicts as svm-predict does with this text. It has no record of training: see
/// docs/libsvm-models.md. Throws at the first fault, with its line in `file`.
Model read_libsvm_model(std::string_view text, std::string_view file, const Context& context);

}  // namespace hingewood::model
