#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "hingewood/tree_params.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::tree {

/// A tree's parameters, resolved for the data.
struct GrowthRules {
  Criterion criterion;
  bool random_cuts;
  bool multiway;
  std::size_t max_depth;
  std::size_t min_rows_to_split;
  std::size_t min_rows;
  double min_weight_share;
  std::size_t max_features;
  std::size_t max_leaves;  ///< Zero for no limit.
  double min_decrease;
  std::span<const std::int64_t> directions;
  /// Whether to spend time on thresholds that print well, such as 0.15 for 0.15000000000000002.
  bool tidy_thresholds;
  /// Whether columns come in a drawn order even if all are tried, so that ties favour none.
  bool shuffles_columns;
  /// Whether large subtrees grow as tasks of their own. A forest has whole trees to share out.
  bool spawns_subtrees;
};

/// Throws `ParameterError` if a parameter does not suit the task or the data.
/// `columns` is the number that a tree may use.
GrowthRules resolve_rules(const TreeParams& params, const TreeData& data, std::size_t columns,
                          bool in_forest);

/// The amount of `total`, at least 1. Throws, naming the parameter, if a count exceeds the total.
std::size_t part_of(const Amount& amount, std::size_t total, std::string_view name,
                    std::string_view things);

}  // namespace hingewood::tree
