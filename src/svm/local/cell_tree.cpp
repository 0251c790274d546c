#include "svm/local/cell_tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/parallel.hpp"
#include "data/rows_per_block.hpp"

namespace hingewood::svm {

double Plane::side_of(const Matrix& rows, std::size_t row) const {
  double sum = 0;
  if (columns.size() == rows.columns()) {
    rows.for_each_stored(row,
                         [&](std::size_t column, double cell) { sum += normal[column] * cell; });
    return sum - offset;
  }
  auto next = columns.begin();
  rows.for_each_stored(row, [&](std::size_t column, double cell) {
    next = std::lower_bound(next, columns.end(), column);
    if (next != columns.end() && *next == column) sum += normal[next - columns.begin()] * cell;
  });
  return sum - offset;
}

double distance_from_child(double from_parent, double beyond) {
  if (beyond <= 0) return from_parent;
  return from_parent == 0 ? beyond : std::hypot(from_parent, beyond);
}

std::vector<CellRows> CellTree::route(const Matrix& rows, std::span<const double> weights,
                                      const Context& context) const {
  struct Arrival {
    std::size_t row;
    std::size_t node;
    double distance;
  };
  const std::size_t block =
      data::rows_per_block(16 * rows.stored_count() / std::max<std::size_t>(rows.rows(), 1));
  std::vector<std::vector<Arrival>> at_leaves(block_count(rows.rows(), block));
  parallel_blocks(rows.rows(), block, [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    // Level by level, so that the sums of different rows overlap in the processor.
    std::vector<Arrival> level;
    for (std::size_t row = begin; row < end; ++row) {
      if (weights.empty() || weights[row] > 0) level.push_back({row, 0, 0});
    }
    for (std::vector<Arrival> below; !level.empty(); level.swap(below), below.clear()) {
      for (const Arrival& arrival : level) {
        const Node& node = nodes[arrival.node];
        if (node.right == 0) {
          at_leaves[begin / block].push_back(arrival);
          continue;
        }
        const double side = node.plane.side_of(rows, arrival.row);
        for (const auto& [child, beyond] :
             {std::pair(arrival.node + 1, side), {node.right, -side}}) {
          if (beyond >= nodes[child].reach) continue;
          const double distance = distance_from_child(arrival.distance, beyond);
          if (distance < nodes[child].reach) below.push_back({arrival.row, child, distance});
        }
      }
    }
    at_leaves[begin / block].shrink_to_fit();
  });

  std::vector<std::size_t> cell_of(nodes.size());
  for (std::size_t node = 1; node < nodes.size(); ++node)
    cell_of[node] = cell_of[node - 1] + (nodes[node - 1].right == 0 ? 1 : 0);
  std::vector<CellRows> cells(cell_count());
  std::vector<std::size_t> counts(cells.size());
  for (const auto& arrivals : at_leaves) {
    for (const Arrival& arrival : arrivals) ++counts[cell_of[arrival.node]];
  }
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    cells[cell].rows.reserve(counts[cell]);
    cells[cell].weights.reserve(counts[cell]);
  }
  for (auto& arrivals : at_leaves) {
    for (const auto& [row, node, distance] : std::exchange(arrivals, {})) {
      cells[cell_of[node]].rows.push_back(row);
      cells[cell_of[node]].weights.push_back(1 - (distance / nodes[node].reach));
    }
  }
  return cells;
}

}  // namespace hingewood::svm
