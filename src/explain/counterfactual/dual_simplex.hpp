#pragma once

#include <optional>
#include <vector>

namespace hingewood::explaining {

/// The least of costs . x, with each of rows . x at least its need, and x within its bounds.
struct LinearProgramme {
  std::vector<double> costs;  ///< None is negative.
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<std::vector<double>> rows;  ///< Their entries are near 1 at the most.
  std::vector<double> needs;
};

struct Vertex {
  std::optional<std::vector<double>> point;  ///< Empty if there is none, or it gave up.
  bool gave_up = false;
};

/// By the dual simplex method for bounded variables, on a dense tableau.
Vertex solve(const LinearProgramme& programme);

}  // namespace hingewood::explaining
