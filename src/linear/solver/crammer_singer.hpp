#pragma once

#include <cstdint>
#include <span>

#include "hingewood/linear_svm.hpp"
#include "linear/solver/solver.hpp"

namespace hingewood::linear {

/// Minimises 1/2 sum_k |w_k|^2 + sum_i C_i max_k ([k is not y_i] + f_k(x_i) - f_y_i(x_i)).
struct JointProblem {
  const Design* design;
  std::size_t class_count;
  std::span<const std::int32_t> classes;  ///< Of the design's rows. Each class has some.
  std::span<const double> costs;          ///< Finite and above zero.
};

struct JointSolution {
  /// A function for each class. Each report holds an equal part of the objectives.
  LinearSvm svm;
  Stop stop = Stop::converged;
};

JointSolution solve_crammer_singer(const JointProblem& problem, const LinearSettings& settings);

}  // namespace hingewood::linear
