#pragma once

#include <memory>

#include "data/class_targets.hpp"
#include "model/predictor.hpp"

namespace hingewood {

/// `rows` is prepared, and given up as soon as the fit is done.
std::unique_ptr<const Predictor> fit_predictor(const SvmParams& params, Matrix rows,
                                               const ClassTargets& targets, const Context& context);

std::unique_ptr<const Predictor> read_predictor(const SvmParams& params, ByteReader& in,
                                                const ModelShape& shape);

}  // namespace hingewood
