#pragma once

#include <cstdint>
#include <limits>

#include "hingewood/common_params.hpp"

namespace hingewood {

/// `automatic` is `squared_hinge` for a classifier and `epsilon_insensitive` for a regressor.
enum class Loss : std::uint8_t {
  automatic,
  hinge,
  squared_hinge,
  log,
  epsilon_insensitive,
  squared_epsilon_insensitive,
};

enum class Penalty : std::uint8_t { l2, l1 };

/// Each class against the rest, or all in one problem (Crammer and Singer, 2001).
enum class MultiClass : std::uint8_t { ovr, crammer_singer };

/// A linear SVM. `describe_params` gives each member's meaning and range.
struct LinearParams {
  AutoNumber C = AutoNumber::automatic(1);
  Loss loss = Loss::automatic;
  Penalty penalty = Penalty::l2;
  double epsilon = 0;
  bool fit_intercept = true;
  bool penalized_intercept = false;
  double intercept_scaling = 1;
  ClassWeight class_weight = {};
  bool probability = false;
  std::int64_t random_state = 0;
  double tol = 1e-4;
  std::int64_t max_iter = 1000;
  double time_limit = std::numeric_limits<double>::infinity();
  Scaling scale = Scaling::automatic;
  bool impute = true;
  MultiClass multi_class = MultiClass::ovr;
  bool conformal = false;
};

}  // namespace hingewood
