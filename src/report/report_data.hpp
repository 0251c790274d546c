#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "explain/cells.hpp"
#include "hingewood/detail/summary.hpp"
#include "hingewood/explain.hpp"
#include "hingewood/report.hpp"
#include "report/drawing/plot.hpp"

namespace hingewood::reporting {

using explaining::Cells;
using explaining::largest;
using explaining::spell_cell;

struct ReportData;

/// The columns, from the one that matters most.
struct Ranking {
  std::vector<Importance> columns = {};
  std::string measure = {};  ///< An axis title.
  std::string method = {};   ///< A sentence.
  bool is_share = false;     ///< Whether the measure is one, and so is drawn in percent.
};

/// What the figures need to know of a kind of model, beyond its `Summary`.
struct KindFigures {
  double row_cost = 0;  ///< Of one prediction, in multiplications of dense vectors.
  /// For data too wide to shuffle column by column. It is not sorted.
  std::function<Ranking(const ReportData&)> rank_columns;
  bool has_columns = true;  ///< A precomputed kernel has none to draw or to explain by.
  bool has_steps = false;   ///< Whether the outputs jump, so that there is nothing to interpolate.
  bool counts_votes = false;    ///< Whether a class's score comes from its pairs with the others.
  bool samples_orders = false;  ///< Whether Shapley values take a prediction for each column.
  const KernelSvm* expansion = nullptr;  ///< Whose vectors are drawn, and make Shapley values slow.
  const Tree* tree = nullptr;            ///< The one to draw.
};

/// The one place where the report asks the kind of model, which must outlive the result.
KindFigures figures_for(const Model& model);

/// What the model's outputs are called on an axis, and how they are written.
std::string output_title(const Model& model);
Notation output_notation(const Model& model);

/// Up to `most` of the numbers below `count`, rising.
std::vector<std::size_t> random_subset(std::size_t count, std::size_t most, std::uint64_t seed);

/// What the summary and the figures share: the scored rows and what the model makes of them.
/// The model must outlive it.
struct ReportData {
  /// Throws if the rows or their labels do not suit the model.
  ReportData(const Model& fitted, KindFigures figures, const Table& table,
             const ReportOptions& options, const Context& given);

  [[nodiscard]] const Schema& schema() const { return model->schema(); }
  [[nodiscard]] Task task() const { return model->task(); }
  [[nodiscard]] std::string target_name() const;
  [[nodiscard]] Notation notation(std::size_t column) const {
    return explaining::notation_of(schema(), column);
  }

  /// How many predictions one step of the report may make. It comes from the model's size and not
  /// from a clock, so that a report can be reproduced.
  [[nodiscard]] std::size_t affordable_rows() const;

  /// Some of the scored rows, by number and as a table.
  [[nodiscard]] std::vector<std::size_t> sample(std::size_t most) const {
    return random_subset(rows.rows(), most, seed);
  }
  [[nodiscard]] Table sample_table(std::size_t most) const { return rows.take(sample(most)); }

  /// The weight of the scored rows of each of `labels`.
  [[nodiscard]] std::vector<double> class_sizes() const;

  /// The index of a class's colour. Those that are not `coloured` share the one past the last.
  [[nodiscard]] std::size_t colour_of(std::int32_t label) const;
  [[nodiscard]] std::vector<Key> class_keys(Symbol symbol, bool with_others = true) const;

  /// Up to `most` of the first `count` labels, rising.
  [[nodiscard]] std::vector<std::int32_t> commonest_classes(std::size_t count,
                                                            std::size_t most) const;

  /// Up to `most` of the first `count` labels, those with the lowest F1, rising.
  [[nodiscard]] std::vector<std::int32_t> weakest_classes(std::size_t count,
                                                          std::size_t most) const;

  /// A scored row's true label or value, or what the model gives. The first may be empty.
  [[nodiscard]] std::string truth_text(std::size_t row) const;
  [[nodiscard]] std::string prediction_text(std::size_t row) const;

  const Model* model;
  Summary summary;
  KindFigures kind;
  Context context;  ///< Without progress or warnings.
  std::uint64_t seed;
  Table features;                    ///< Every row that was given.
  Table rows;                        ///< Those that are scored.
  std::vector<std::size_t> numbers;  ///< The place of each in `features`.
  std::size_t usable_rows = 0;       ///< Those with a label, of which `rows` may be a sample.
  Truth truth;                       ///< Of `rows`. An outlier detector's may have only weights.
  std::vector<std::string> labels;   ///< The model's, then one for any that it lacks.
  std::string weight_column;
  std::vector<std::int32_t> coloured;  ///< The commonest classes, rising.
  Predictions predictions;
  std::vector<Score> scores;
  std::optional<RangeScores> ranges;  ///< Of a conformal model.
  std::vector<ClassScores> classes;   ///< Weakest first.
  std::vector<WorstRow> worst;        ///< Their numbers are places in `rows`.
  Ranking ranking;
};

Ranking rank_columns(const ReportData& data);

}  // namespace hingewood::reporting
