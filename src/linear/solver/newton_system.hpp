#pragma once

#include <span>
#include <vector>

#include "linear/problem.hpp"
#include "linear/solver/cholesky.hpp"

namespace hingewood::linear {

/// Preconditioned conjugate gradients, for a caller that applies the preconditioner and the matrix.
struct ConjugateGradients {
  std::vector<double> residual;  ///< At first the right-hand side.
  std::vector<double> search = std::vector<double>(residual.size());
  double size = 0;
  double first_size = 0;
  int iterations = 0;

  /// Sets the next `search` from the preconditioned residual. False if it is time to stop, as when
  /// the residual's square has shrunk by the factor `reduction`.
  bool next_search(std::span<const double> preconditioned, double reduction,
                   const Deadline& deadline);

  /// Takes a step, given the matrix times `search`. False if that direction has no curvature.
  bool step(std::span<const double> image, std::span<double> solution);
};

/// The equations of a Newton step, (diag(diagonal) + scale * sum_i curvature_i x_i x_i') d = right.
/// Few columns are factored; many go to conjugate gradients, which need no square.
class NewtonSystem {
 public:
  NewtonSystem(const Design& design, const Deadline& deadline);

  static bool is_direct(const Design& design) { return design.columns() <= 1536; }

  /// Takes new curvatures, and returns the number of rows whose curvature changed.
  std::size_t update(std::span<const double> curvatures);

  /// The diagonal of sum_i curvature_i x_i x_i'.
  [[nodiscard]] std::span<const double> squares() const { return squares_; }

  /// Replaces `right` with d. An infinite diagonal cell holds its unknown at zero.
  /// Conjugate gradients stop once the residual has shrunk by the factor `accuracy`.
  void solve(double scale, std::span<const double> diagonal, double accuracy,
             std::span<double> right);

 private:
  void iterate(double scale, std::span<const double> diagonal, double accuracy,
               std::span<double> right) const;

  const Design* design_;
  const Deadline* deadline_;
  std::vector<double> curvatures_;
  std::vector<double> squares_;
  TermList list_;
  Terms curved_;
  Buffer<double> gram_;
  bool gram_is_stale_ = true;
  Cholesky cholesky_;
};

}  // namespace hingewood::linear
