#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/deadline.hpp"
#include "tree/grower.hpp"
#include "tree/optimal/loss.hpp"

namespace hingewood::tree {

/// The weighted mean of a tree's errors on the rows: each 0 or 1, or squared.
double mean_error(const Tree& tree, const TreeData& data);

/// A low estimate, by which a search can be cut short alike on every run. It `counts` if its rows
/// are classes of equal weight.
double cuts_per_second(std::size_t rows, std::size_t orders, bool counts);

/// What a search may spend.
struct Budget {
  Deadline deadline;
  std::int64_t steps;
};

/// Searches the rows that have weight, at any price of a leaf. It uses the caller's threads.
class TableSearch {
 public:
  /// `greedy` has the data's weights. The columns and the rules must outlive it.
  TableSearch(const TreeData& data, const CodedColumns& columns, const GrowthRules& rules,
              const TreeSample& greedy, const Context& context);
  TableSearch(const TableSearch&) = delete;
  TableSearch& operator=(const TableSearch&) = delete;
  ~TableSearch() = default;

  /// If not, it searches only the columns of the greedy tree, and proves little.
  [[nodiscard]] bool fits_memory() const { return fits_memory_; }

  [[nodiscard]] std::size_t orders() const { return orders_.orders.size(); }

  /// The best tree that it finds, with its `proof`. It takes its steps from the budget.
  [[nodiscard]] Tree run(double alpha, Budget& budget, const Context& context) const;

 private:
  TreeData data_;
  const CodedColumns* columns_;
  const GrowthRules* rules_;
  std::vector<Row> rows_;  ///< Padded.
  Tree greedy_;
  ColumnOrders orders_;
  bool fits_memory_ = true;
  std::optional<SortedRows> sorted_;
};

}  // namespace hingewood::tree
