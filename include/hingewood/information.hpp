#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/table.hpp"
#include "hingewood/task.hpp"

/// Information, in bits. Rows whose target is missing are left out, and it is an error if all are.
namespace hingewood {

/// Each distinct value is an outcome, in a column of numbers too.
double entropy(const Column& target);

/// The entropy that is left once `given` is known. A missing value of `given` is one more outcome.
double conditional_entropy(const Column& given, const Column& target);

/// `entropy` less `conditional_entropy`.
double information_gain(const Column& given, const Column& target);

struct ColumnSummary {
  std::string name;  ///< For a block without names, the index that its file gives the column.
  ColumnKind kind = ColumnKind::numeric;
  std::size_t missing = 0;
  std::size_t categories = 0;
  Notation notation = {};
  /// Why `train` would leave the column out, such as "a row number". Empty if it would not.
  std::string left_out = {};

  // With a target. A numeric column is cut at its best threshold, with missing values on the
  // better side. An infinite threshold parts them from the rest, and a constant column has none.
  std::optional<double> conditional_entropy = std::nullopt;
  std::optional<double> information_gain = std::nullopt;
  std::optional<double> threshold = std::nullopt;
};

struct Inspection {
  std::size_t rows = 0;
  /// The target's classes or, for regression, up to ten ranges that hold about as many rows each.
  std::size_t outcomes = 0;
  Task task = Task::automatic;  ///< `automatic` without a target.
  std::optional<double> entropy = std::nullopt;
  std::vector<ColumnSummary> columns = {};  ///< By falling gain, and else in the table's order.
  std::optional<Layout> layout = std::nullopt;
};

/// Each member is as in `TrainOptions`.
struct InspectOptions {
  Task task = Task::automatic;
  std::vector<std::string> drop = {};
  std::vector<std::string> categorical = {};
  std::vector<std::string> use = {};
};

/// Describes every column but the target. An empty `target` means the labels that came with the
/// data, if it has any.
Inspection inspect(const Table& table, std::string_view target, const InspectOptions& options = {},
                   const Context& context = {});

}  // namespace hingewood
