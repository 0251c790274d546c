#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hingewood/metrics.hpp"

namespace hingewood::model {

/// All of a model's outputs that the metric, or else any metric, can use.
Extras scoring_extras(const Model& model, std::optional<Metric> metric = std::nullopt);

/// The column of `table` that holds its weights, or empty.
std::string weight_column_in(const Model& model, const Table& table, const Weights& weights);

/// One for each row, or none if each counts once. Their values are not checked.
std::vector<double> read_weights(const Model& model, const Table& table, const Weights& weights);

/// `table` without the named columns if the model knows no names, and so matches by position.
Table features_in(const Model& model, const Table& table, std::vector<std::string> foreign);

/// The truth about some rows, in a model's terms. A row without a label has no weight.
struct LabelledRows {
  Truth truth;                           ///< An outlier detector's may have only weights.
  std::vector<std::string> labels = {};  ///< The model's, then any that only these rows have.
  std::string weight_column = {};
  std::string outlier_label = {};
};

/// Reads the labels or values and the weights that a model is scored by, a batch of rows at a time.
/// The model must outlive it.
class TruthReader {
 public:
  /// `target` is as for `evaluate`.
  TruthReader(const Model& model, std::string_view target, ScoreOptions options);

  /// Returns the rows to predict. `given`, unless it is null, stands for the target's column.
  Table add(const Table& table, const Column* given, const Context& context);

  /// Throws if no row can be scored, and warns of those that cannot.
  LabelledRows finish(const Context& context) &&;

 private:
  [[nodiscard]] std::string target_in(const Table& table) const;
  void add_values(const Column& column, const Table& table);
  void add_classes(const Column& column, const Context& context);
  void leave_out(std::size_t row);
  void match_classes(const Classes& found, const Context& context);
  void match_outliers(const Classes& found, const Context& context);

  const Model* model_;
  std::string target_;
  ScoreOptions options_;
  std::string title_;
  /// Until `finish`, each class is a place in `spellings_`.
  LabelledRows read_;
  std::vector<std::string> spellings_;
  std::map<std::string, std::int32_t> places_;
  /// Each row with the weight that it had, which it gets back if a detector's labels are not used.
  std::vector<std::pair<std::size_t, double>> unlabelled_;
};

}  // namespace hingewood::model
