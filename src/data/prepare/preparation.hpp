#pragma once

#include <span>
#include <vector>

#include "data/input_rows.hpp"
#include "data/prepare/rank_map.hpp"
#include "hingewood/common_params.hpp"

namespace hingewood::data {

/// What becomes of a number on its way to the learner: its rank, and then (value - center) /
/// divisor. Each list has an entry for every input column, or is empty if its step is not taken.
struct Preparation {
  std::vector<double> fills = {};    ///< What stands in for a missing value.
  std::vector<double> centers = {};  ///< Without them, sparse rows stay sparse.
  std::vector<double> divisors = {};
  std::vector<RankMap> ranks = {};

  bool operator==(const Preparation&) const = default;
};

/// Returns whether any value is missing. Throws at the first that is infinite, and at the first
/// that is missing unless `missing_allowed`.
bool check_cells(const InputRows& input, bool missing_allowed, const Context& context,
                 bool suggests_impute = true);

/// Whether a model of this schema accepts missing values. LIBSVM and IDX files cannot hold any, so
/// their models keep no fills.
bool accepts_missing(const Schema& schema, bool impute);

/// `input` has passed `check_cells`. `weights` is empty or has one for each row.
Preparation fit_preparation(const InputRows& input, Scaling scaling, bool impute,
                            std::span<const double> weights, const Context& context);

}  // namespace hingewood::data
