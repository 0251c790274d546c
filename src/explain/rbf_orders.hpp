#pragma once

#include <span>
#include <vector>

#include "explain/shapley.hpp"

namespace hingewood::explaining {

/// The scores from an RBF SVM's votes along orders of the players. A step changes one factor of
/// each kernel value, so its cost does not grow with the columns as that of a prediction does.
class RbfOrders {
 public:
  /// The SVM has dense vectors, and must outlive it.
  RbfOrders(const SvmGame& game, const KernelSvm& svm, const Context& context);
  RbfOrders(const RbfOrders&) = delete;
  RbfOrders& operator=(const RbfOrders&) = delete;
  ~RbfOrders();

  /// Orders x steps x classes. Of the 2 x players + 1 steps of an order, the first has no player.
  /// Then they join in that order, and then leave in it.
  [[nodiscard]] std::vector<double> scores(const RowPair& pair,
                                           std::span<const std::vector<std::size_t>> orders,
                                           const Context& context) const;

  struct VectorBlock;

 private:
  const KernelSvm* svm_;
  std::size_t classes_;
  std::vector<VectorBlock> blocks_;
  std::vector<double> row_scores_;
  std::vector<double> background_scores_;
};

}  // namespace hingewood::explaining
