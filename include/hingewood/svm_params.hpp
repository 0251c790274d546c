#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "hingewood/common_params.hpp"

namespace hingewood {

/// With `precomputed`, a row holds its kernel values against every training row.
enum class Kernel : std::uint8_t { linear, poly, rbf, sigmoid, precomputed };

/// The arithmetic of kernel values. `automatic` is single unless its error would threaten `tol`.
enum class Precision : std::uint8_t { automatic, single, double_ };

enum class LandmarkMethod : std::uint8_t { kmeans, sample };

/// A kernel's coefficient: a number, or a rule that derives it from the training rows.
struct Gamma {
  enum class Rule : std::uint8_t {
    scale,      ///< 1 / (columns x the weighted variance of all cells)
    automatic,  ///< 1 / columns
    given,
  };

  Rule rule = Rule::scale;
  double value = 0;

  Gamma() = default;
  Gamma(Rule chosen) : rule(chosen) {}
  Gamma(double given) : rule(Rule::given), value(given) {}
};

/// A kernel SVM. `describe_params` gives each member's meaning and range.
struct SvmParams {
  AutoNumber C = AutoNumber::automatic(1);
  Kernel kernel = Kernel::rbf;
  int degree = 3;
  Gamma gamma = {};
  double coef0 = 0;
  std::optional<double> nu = std::nullopt;
  AutoNumber epsilon = AutoNumber::automatic(0.1);
  ClassWeight class_weight = {};
  bool probability = false;
  std::int64_t random_state = 0;
  double tol = 1e-3;
  double cache_size = 200;
  bool shrinking = true;
  std::int64_t max_iter = -1;
  double time_limit = std::numeric_limits<double>::infinity();
  Precision precision = Precision::automatic;
  bool break_ties = false;
  Scaling scale = Scaling::automatic;
  bool impute = true;
  std::int64_t background_rows = 32;
  std::optional<std::int64_t> n_landmarks = std::nullopt;
  LandmarkMethod landmark_method = LandmarkMethod::kmeans;
  bool conformal = false;
  std::optional<std::int64_t> cell_size = std::nullopt;

  static constexpr std::int64_t automatic_cell_size = 0;  ///< What "auto" spells.
};

}  // namespace hingewood
