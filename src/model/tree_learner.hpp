#pragma once

#include <memory>

#include "model/learner.hpp"

namespace hingewood {

Learnt learn(const TreeParams& params, const Lesson& lesson, const Context& context);
Learnt learn(const ForestParams& params, const Lesson& lesson, const Context& context);

std::unique_ptr<const Predictor> read_predictor(const TreeParams& params, ByteReader& in,
                                                const ModelShape& shape);
std::unique_ptr<const Predictor> read_predictor(const ForestParams& params, ByteReader& in,
                                                const ModelShape& shape);

/// Trees can learn a single class, as in scikit-learn, where a fold may hold no other.
inline std::size_t fewest_classes(const Params& params) {
  const bool trees =
      std::holds_alternative<TreeParams>(params) || std::holds_alternative<ForestParams>(params);
  return trees ? 1 : 2;
}

}  // namespace hingewood
