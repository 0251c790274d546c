#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/tree_model.hpp"
#include "tree/tree_data.hpp"

/// Isolation forests: trees of random cuts on small samples. `data` needs no target.
namespace hingewood::forest {

/// The rows that each tree draws.
std::size_t isolation_sample_size(const tree::TreeData& data, const ForestParams& params,
                                  const Context& context);

/// Grows the trees from number `first` up to `n_estimators`. It uses the caller's threads.
std::vector<Tree> grow_isolation_trees(const tree::TreeData& data, const ForestParams& params,
                                       std::size_t sample_size, std::size_t first,
                                       const Context& context);

/// Sets the offset below which the share `contamination` of the rows' weight lies.
void fit_offset(Isolation& isolation, std::span<const Tree> trees, const tree::TreeData& data,
                double contamination, const Context& context);

}  // namespace hingewood::forest
