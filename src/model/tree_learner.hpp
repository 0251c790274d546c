#pragma once

#include <memory>

#include "model/learner.hpp"

namespace hingewood {

Learnt learn(const TreeParams& params, const Lesson& lesson, const Context& context);
Learnt learn(const ForestParams& params, const Lesson& lesson, const Context& context);

/// The forest's trees from number `begin` up to `end`.
std::vector<Tree> grow_range(ForestParams params, const Lesson& lesson, std::size_t begin,
                             std::size_t end, const Context& context);

/// Grows any trees that are left, and judges them all out of bag.
std::unique_ptr<const Predictor> complete_forest(std::vector<Tree> first_trees,
                                                 const ForestParams& params, const Lesson& lesson,
                                                 const Context& context);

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
