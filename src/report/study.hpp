#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hingewood/explain.hpp"
#include "hingewood/report.hpp"
#include "report/svg.hpp"

namespace hingewood {

/// Up to `most` of the numbers below `count`, rising.
std::vector<std::size_t> sample_of(std::size_t count, std::size_t most, std::uint64_t seed);

/// The columns, from the one that matters most.
struct Ranking {
  std::vector<Importance> columns = {};
  std::string measure = {};  ///< An axis title.
  std::string method = {};   ///< A sentence.
  bool is_share = false;     ///< Whether the measure is one, and so is drawn in percent.
};

/// What the summary and the figures share: the scored rows and what the model makes of them.
/// The model must outlive it.
struct Study {
  /// Throws if the rows or their labels do not suit the model.
  Study(const Model& fitted, const Table& table, const ReportOptions& options, Context given);

  [[nodiscard]] const Schema& schema() const { return model->schema(); }
  [[nodiscard]] Task task() const { return model->task(); }
  [[nodiscard]] std::string target_name() const;
  [[nodiscard]] Notation notation(std::size_t column) const;

  /// What the model's outputs are called on an axis, and how they are written.
  [[nodiscard]] std::string output_title() const;
  [[nodiscard]] Notation output_notation() const;

  /// How many predictions one step of the report may make. It comes from the model's size and not
  /// from a clock, so that a report can be reproduced.
  [[nodiscard]] std::size_t affordable_rows() const;

  /// Some of the scored rows, by number and as a table.
  [[nodiscard]] std::vector<std::size_t> sample(std::size_t most) const {
    return sample_of(rows.rows(), most, seed);
  }
  [[nodiscard]] Weights sample_weights(std::size_t most) const;
  [[nodiscard]] Table sample_table(std::size_t most) const { return rows.take(sample(most)); }

  /// The weight of the scored rows of each of `labels`.
  [[nodiscard]] std::vector<double> class_sizes() const;

  /// The index of a class's colour. Those that are not `coloured` share the one past the last.
  [[nodiscard]] std::size_t colour_of(std::int32_t label) const;
  [[nodiscard]] std::vector<drawing::Key> class_keys(drawing::Symbol symbol) const;

  const Model* model;
  Context context;  ///< Without progress or warnings.
  std::uint64_t seed;
  Table features;                   ///< Every row that was given.
  Table rows;                       ///< Those that are scored.
  std::size_t usable_rows = 0;      ///< Those with a label, of which `rows` may be a sample.
  Truth truth;                      ///< Of `rows`. An outlier detector's may have only weights.
  std::vector<std::string> labels;  ///< The model's, then one for any that it lacks.
  std::string weight_column;
  std::vector<std::int32_t> coloured;  ///< The commonest classes, rising.
  Predictions predictions;
  std::vector<Score> scores;
  Ranking ranking;
};

Ranking rank_columns(const Study& study);

}  // namespace hingewood
