#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/row_list.hpp"
#include "hingewood/context.hpp"
#include "hingewood/matrix.hpp"

namespace hingewood::svm {

/// The points x with x . normal = offset. The normal has length 1, and lists its rising columns.
struct Plane {
  std::vector<std::size_t> columns = {};
  std::vector<double> normal = {};
  double offset = 0;

  /// The row's signed distance, which is below zero on the left.
  [[nodiscard]] double side_of(const Matrix& rows, std::size_t row) const;
};

/// A cell's rows, rising, and its weight in the prediction of each: 1 within it, and falling to 0
/// at its reach.
struct CellRows {
  std::vector<std::size_t> rows;
  std::vector<double> weights;
};

/// Cuts space into cells that overlap. A row's distance from a node is the root of the summed
/// squares of its distances beyond the planes on the way there.
struct CellTree {
  /// Nodes are in depth-first order, so a left child follows its parent.
  struct Node {
    double reach = 1;       ///< It takes the rows that are nearer than this, which is above 0.
    std::size_t right = 0;  ///< Zero for a leaf, which is a cell.
    Plane plane = {};
  };

  std::vector<Node> nodes;

  [[nodiscard]] std::size_t cell_count() const { return (nodes.size() + 1) / 2; }

  /// For each cell, in the order of the leaves. Rows whose `weights` are zero are left out, and
  /// empty `weights` leave out none. It uses the caller's threads.
  [[nodiscard]] std::vector<CellRows> route(const Matrix& rows, std::span<const double> weights,
                                            const Context& context) const;
};

/// How far from a child a row is, given its distance from the parent and how far it lies `beyond`
/// the plane between the children, which is negative on the child's own side.
double distance_from_child(double from_parent, double beyond);

}  // namespace hingewood::svm
