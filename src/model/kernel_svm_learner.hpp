#pragma once

#include <memory>

#include "model/learner.hpp"

namespace hingewood {

Learnt learn(const SvmParams& params, const Lesson& lesson, const Context& context);

std::unique_ptr<const Predictor> read_predictor(const SvmParams& params, ByteReader& in,
                                                const ModelShape& shape);

}  // namespace hingewood
