#pragma once

#include <cstdint>
#include <memory>

#include "tree/optimal/sorted_rows.hpp"

namespace hingewood::tree {

/// A weighted error, or the price of leaves, in fixed point. Sums are exact, so no order of adding
/// changes a comparison.
using Cost = std::int64_t;

/// Above every cost of a tree, with room to add a few.
constexpr Cost unreachable = Cost{1} << 60;

/// Each leaf costs so much more, so that ties go to fewer leaves. It is above any rounding, and
/// about 1e-11 of the whole.
constexpr Cost tie_price = Cost{1} << 13;

/// The best tree of at most one split.
struct Stump {
  Cost cost;
  Cut cut = {};
};

/// The training error of the sets of rows, which are not empty. It is safe to share between
/// threads.
class Loss {
 public:
  virtual ~Loss() = default;

  /// That of one leaf, without its price.
  [[nodiscard]] virtual Cost leaf_error(const RowSet& set) const = 0;

  /// What no tree of so many leaves at most can beat, with `price` for each.
  [[nodiscard]] virtual Cost floor(const RowSet& set, std::size_t leaves, Cost price) const = 0;

  /// With `price` for each leaf, which has at least `min_rows`. The set has so many.
  [[nodiscard]] virtual Stump best_stump(const RowSet& set, Cost price,
                                         std::size_t min_rows) const = 0;
};

// `scale` is the cost of one unit of weighted error. The rows and the data must outlive a loss.

/// The weight of the rows that are misclassified.
std::unique_ptr<Loss> make_class_loss(const SortedRows& sorted, const TreeData& data, double scale);

std::unique_ptr<Loss> make_squared_loss(const SortedRows& sorted, const TreeData& data,
                                        double scale);

}  // namespace hingewood::tree
