#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "hingewood/tree.hpp"
#include "tree/coded_columns.hpp"
#include "tree/flag_counts.hpp"
#include "tree/tree_data.hpp"

namespace hingewood {

/// A node's rows in total.
struct NodeTotals {
  double weight = 0;
  NodeSummary summary;
  bool is_pure = false;
};

/// The best split of a node so far, and what another has to satisfy to replace it.
///
/// A gain is the fall in impurity times weight.
struct Contest {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  std::size_t least_rows = 1;
  double least_weight = 0;
  /// The sign that the right side's value less the left side's must not oppose; zero for none.
  int trend = 0;
  double lowest_value = -infinity;
  double highest_value = infinity;
  /// Gains closer than this are a tie, which the earlier split wins.
  double tie = 0;

  double bar = -infinity;  ///< What a gain has to exceed.
  double gain = -infinity;
  Code cut = 0;             ///< Codes up to this go left.
  double middle_value = 0;  ///< Halfway between the sides' values, where there is a trend.

  /// Whether every cut with weight on both sides is allowed.
  [[nodiscard]] bool is_open() const { return least_rows == 1 && least_weight == 0 && trend == 0; }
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
  Scorer() = default;
  Scorer(const Scorer&) = delete;
  Scorer& operator=(const Scorer&) = delete;
  virtual ~Scorer() = default;

  /// Whether the target is classes and the weights are small whole numbers, as a bootstrap's are.
  [[nodiscard]] virtual bool counts_classes() const = 0;

  /// Makes `rows` the node. A member is a place in this list.
  virtual void load(std::span<const Row> rows, NodeTotals& totals) = 0;

  /// No split in two gains more. `mass` is the node's impurity times its weight.
  [[nodiscard]] virtual double most_gain(double mass) const = 0;

  /// Tries every cut between two codes, from the lowest up. True if one took the lead.
  virtual bool try_cuts(const NodeCodes& column, Contest& contest) = 0;

  /// The same for all the members, given in order and padded.
  virtual bool try_sorted_cuts(std::span<const CodedMember> sorted, Contest& contest) = 0;

  /// Tries parting the members that raise a flag from the others. False if it is all or none.
  virtual bool try_flag(const FlagCount* by_class, Contest& contest) = 0;

  /// Tries every cut where only some members are listed, and all the others have the code `rest`.
  virtual bool try_sparse_cuts(std::span<const CodedMember> listed, Code rest,
                               Contest& contest) = 0;

  /// Tries sending sets of the codes left; each from 0 to `high` occurs. Returns for each code
  /// whether it goes left, if a set took the lead.
  virtual std::optional<std::vector<bool>> try_subsets(const NodeCodes& column,
                                                       Contest& contest) = 0;

  /// Tries one branch for each code; each from 0 to `high` occurs.
  virtual bool try_branches(const NodeCodes& column, Contest& contest) = 0;
};

/// `weights` has one entry for each row, and must outlive the scorer.
std::unique_ptr<Scorer> make_class_scorer(Criterion criterion, const TreeData& data,
                                          std::span<const double> weights);
std::unique_ptr<Scorer> make_value_scorer(Criterion criterion, const TreeData& data,
                                          std::span<const double> weights);

}  // namespace hingewood
