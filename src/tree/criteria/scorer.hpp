#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hingewood/tree.hpp"
#include "tree/criteria/indicator_counts.hpp"
#include "tree/split/coded_columns.hpp"
#include "tree/tree_data.hpp"

namespace hingewood::tree {

/// A node's rows in total.
struct NodeTotals {
  double weight = 0;
  NodeSummary summary;
  bool is_pure = false;
};

/// The best split of a node so far, and what another has to satisfy to replace it.
///
/// A node's cost is its impurity times its weight, and a gain is the fall in cost.
struct BestSplit {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  std::size_t min_rows = 1;
  double min_weight = 0;
  /// The sign that the right side's value less the left side's must not oppose; zero for none.
  int direction = 0;
  double lower_bound = -infinity;
  double upper_bound = infinity;
  /// Gains closer than this are a tie, which the earlier split wins.
  double tie = 0;

  double to_beat = -infinity;  ///< What a gain has to exceed.
  double gain = -infinity;
  Code cut = 0;             ///< Codes up to this go left.
  double middle_value = 0;  ///< Halfway between the sides' values, if there is a `direction`.

  /// Whether every cut with weight on both sides is allowed.
  [[nodiscard]] bool is_unconstrained() const {
    return min_rows == 1 && min_weight == 0 && direction == 0;
  }

  /// Records the gain of a split that beats the best so far.
  void improve(double higher) {
    gain = higher;
    to_beat = higher + tie;
  }
};

/// The codes of a node's rows in one column. They are padded, and not all the same.
struct NodeCodes {
  std::span<const Code> codes;
  Code low = 0;
  Code high = 0;
};

/// Scores the splits of one node at a time by a criterion. A call covers a whole column, and the
/// loops within are compiled for the criterion.
class Scorer {
 public:
  virtual ~Scorer() = default;

  /// Whether the target is classes and the weights are small whole numbers, as a bootstrap's are.
  [[nodiscard]] virtual bool counts_classes() const { return false; }

  /// Makes `rows` the node. A member is a place in this list.
  virtual void load(std::span<const Row> rows, NodeTotals& totals) = 0;

  /// No split in two gains more. `cost` is the node's.
  [[nodiscard]] virtual double max_gain(double cost) const { return cost; }

  /// Tries every cut between two codes, from the lowest up. True if one is the new best.
  virtual bool try_cuts(const NodeCodes& column, BestSplit& record) = 0;

  /// Tries only the cut that sends the codes up to `cut` left.
  virtual bool try_cut(std::span<const Code> codes, Code cut, BestSplit& record) = 0;

  /// Tries every cut for all the members, given in order and padded.
  virtual bool try_sorted_cuts(std::span<const CodedMember> sorted, BestSplit& record) = 0;

  /// If it `counts_classes`, tries the split on an indicator. False if the column is constant.
  virtual bool try_indicator(const IndicatorCount* /*counts*/, BestSplit& /*record*/) {
    return false;
  }

  /// Tries every cut where only some members are listed, and all the others have the code `rest`.
  virtual bool try_sparse_cuts(std::span<const CodedMember> listed, Code rest,
                               BestSplit& record) = 0;

  /// Tries sending sets of the codes left; each from 0 to `high` occurs. Returns for each code
  /// whether it goes left, if a set is the new best.
  virtual std::optional<std::vector<bool>> try_subsets(const NodeCodes& column,
                                                       BestSplit& record) = 0;

  /// Tries one branch for each code; each from 0 to `high` occurs.
  virtual bool try_branches(const NodeCodes& column, BestSplit& record) = 0;
};

/// `weights` has one entry for each row, and must outlive the scorer.
std::unique_ptr<Scorer> make_class_scorer(Criterion criterion, const TreeData& data,
                                          std::span<const double> weights);
std::unique_ptr<Scorer> make_value_scorer(Criterion criterion, const TreeData& data,
                                          std::span<const double> weights);
std::unique_ptr<Scorer> make_mean_scorer(Criterion criterion, const TreeData& data,
                                         std::span<const double> weights);

inline std::unique_ptr<Scorer> make_scorer(Criterion criterion, const TreeData& data,
                                           std::span<const double> weights) {
  if (data.target_count() > 1) return make_mean_scorer(criterion, data, weights);
  return (data.class_count > 0 ? make_class_scorer : make_value_scorer)(criterion, data, weights);
}

}  // namespace hingewood::tree
