#pragma once

#include <cstddef>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/tree.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::forest {

/// The `count` columns that the tree with this number may use, rising.
std::vector<std::size_t> sample_columns(std::size_t columns, std::size_t count,
                                        const ForestParams& params, std::size_t tree);

/// Grows the trees from number `first` up to `n_estimators`. A tree depends only on the data, the
/// parameters and its number. Errors are as for `fit_tree`. The data's weights already hold
/// `class_weight`.
std::vector<Tree> fit_forest(const tree::TreeData& data, const ForestParams& params,
                             std::size_t first, const Context& context);

}  // namespace hingewood::forest
