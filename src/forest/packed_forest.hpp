#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/function_ref.hpp"
#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"
#include "hingewood/tree.hpp"

namespace hingewood::forest {

struct PackedTrees;

/// One or more trees laid out for prediction. Immutable, and safe to share between threads.
///
/// Rows are dense or sparse, with finite cells or NaN. Every decision is that of `Tree::leaf_of`,
/// and a row's result depends on neither its batch nor the threads.
class PackedForest {
 public:
  /// The trees are valid, agree in their task, and outlive this. It uses the caller's threads.
  PackedForest(std::span<const Tree> trees, std::size_t columns, Voting voting);

  /// Writes, row-major, the mean over the trees of each class's share (or with hard voting its
  /// share of the votes), or of the one prediction.
  void predict(const Matrix& rows, std::span<double> out, const Context& context) const;

  /// Writes the first class with the highest mean share. It is faster than `predict`, because a row
  /// leaves once the trees that remain could not change its class.
  void classify(const Matrix& rows, std::span<std::int32_t> out, const Context& context) const;

  /// Writes, row-major, the node of the leaf that each row reaches in each tree.
  void apply(const Matrix& rows, std::span<std::int64_t> out, const Context& context) const;

  /// Hands `visit` the first row of each block and what `apply` writes for it, on any thread.
  void visit_leaves(const Matrix& rows,
                    FunctionRef<void(std::size_t, std::span<const std::int64_t>)> visit,
                    const Context& context) const;

 private:
  std::shared_ptr<const PackedTrees> packed_;
};

/// Writes each row's class with the largest share, or the first such. `shares` is row-major.
void choose_classes(std::span<const double> shares, std::span<std::int32_t> classes);

}  // namespace hingewood::forest
