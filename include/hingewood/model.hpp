#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/kernel_svm.hpp"
#include "hingewood/linear_svm.hpp"
#include "hingewood/params.hpp"
#include "hingewood/reading.hpp"
#include "hingewood/schema.hpp"
#include "hingewood/table.hpp"
#include "hingewood/tree.hpp"

namespace hingewood {

/// Which decision values to return. With two classes either kind is one value for each row, and a
/// positive value means the second class.
enum class Decisions : std::uint8_t {
  none,
  /// One for each decision function: a kernel SVM has one for each pair of classes, and a linear
  /// one for each class.
  pairwise,
  per_class,  ///< One for each class: scikit-learn's `decision_function_shape="ovr"`.
};

/// What to return beside the predictions themselves.
struct Extras {
  Decisions decisions = Decisions::none;
  bool probabilities = false;
  /// For a `conformal` model: the share of the rows that the intervals or sets should cover.
  std::optional<double> coverage = std::nullopt;
  std::vector<double> quantiles = {};  ///< Levels from 0 to 1, for a forest with `quantiles`.
};

/// Each list is row-major, and empty unless the task has it or it was asked for.
struct Predictions {
  /// Each row's index into `Model::labels()`, or one for each of several targets.
  std::vector<std::int32_t> classes;
  std::vector<double> values;  ///< A regressor's, in place of the classes.
  std::vector<double> decisions;
  std::size_t decisions_per_row = 0;
  std::vector<double> probabilities;  ///< One for each label.
  std::vector<double> intervals;      ///< A regressor's lower and upper bound.
  std::vector<std::uint8_t> sets;     ///< For each label, 1 if it is in the row's prediction set.
  std::vector<double> quantiles;      ///< One for each level.
};

/// The classes that one decision function tells apart, as indices into `Model::labels()`.
struct Contrast {
  static constexpr std::int32_t rest = -1;

  std::int32_t positive = 1;
  std::int32_t negative = 0;  ///< A class, or `rest`.

  /// The sign that a row of this class should get, or 0 if the function ignores the class.
  [[nodiscard]] int side(std::int32_t label) const {
    if (label == positive) return 1;
    return label == negative || negative == rest ? -1 : 0;
  }
};

/// What is known of the run that made a model.
struct TrainingRecord {
  std::size_t rows = 0;       ///< Those that it was given, which all row numbers refer to.
  std::size_t used_rows = 0;  ///< Those of them that had a target and a weight above zero.
  /// One number for the whole table, by which a report notices that it is scoring it.
  std::optional<std::uint64_t> digest = std::nullopt;
};

/// One of the several targets of a tree or a forest.
struct TargetInfo {
  std::string name;
  Notation notation = {};
  LabelKind label_kind = LabelKind::text;
  std::size_t classes = 0;  ///< It has so many of `Model::labels()`, after the earlier targets'.
};

/// A fitted model with all it needs to score raw rows. It owns its data, is immutable and cheap to
/// copy, and is safe to share between threads.
class Model {
 public:
  struct Parts;

  /// For the library's own use: models come from `train`, `load` and `from_bytes`.
  explicit Model(std::shared_ptr<const Parts> parts);

  /// Throws if the file cannot be read, is damaged, or comes from a newer format.
  static Model load(const std::filesystem::path& path, const Context& context = {});
  static Model from_bytes(std::string_view bytes);

  /// Replaces the file in one step: a failure leaves what was there.
  void save(const std::filesystem::path& path, const Context& context = {}) const;

  /// The content of the model's file.
  [[nodiscard]] std::string to_bytes() const;

  /// The label of each row, spelled as in training, or a regressor's value as text. Several
  /// targets stand side by side.
  /// Columns that training did not use are ignored.
  /// Throws if a column is absent or a value unusable. Warns once of unseen categories.
  [[nodiscard]] std::vector<std::string> predict(const Table& table,
                                                 const Context& context = {}) const;

  /// As `predict`, with numbers in place of text. Throws `ParameterError` if the model cannot give
  /// one of the `extras`.
  [[nodiscard]] Predictions predict_rows(const Table& table, const Extras& extras = {},
                                         const Context& context = {}) const;

  /// Empty unless it has several. Each row then has a prediction for each.
  [[nodiscard]] std::span<const TargetInfo> targets() const;

  /// The same trees as a model of one of the `targets`. Throws `ParameterError` if none is so
  /// named.
  [[nodiscard]] Model for_target(std::string_view name) const;

  /// Makes `read_table` read each column as the kind that it had in training.
  [[nodiscard]] ReadOptions read_options() const;

  [[nodiscard]] Task task() const;
  [[nodiscard]] const Params& params() const;
  [[nodiscard]] const Schema& schema() const;

  /// Empty for a model from a LIBSVM file.
  [[nodiscard]] const std::optional<TrainingRecord>& training() const;
  /// As in `TrainingRecord`, and 0 without one.
  [[nodiscard]] std::size_t training_rows() const;
  [[nodiscard]] std::size_t used_rows() const;

  /// A regressor has none. An outlier detector has "outlier" and "inlier".
  [[nodiscard]] std::span<const std::string> labels() const;
  [[nodiscard]] LabelKind label_kind() const;

  /// The factor that `class_weight` put on each class: scikit-learn's `class_weight_`.
  [[nodiscard]] std::span<const double> class_weights() const;

  /// Of two classes, the one that precision, recall, F1 and the threshold speak of. Empty for other
  /// models, and if the model's file does not say.
  [[nodiscard]] std::optional<std::int32_t> positive_class() const;

  /// Whether it gives decision values. A classifier without them gives probabilities.
  [[nodiscard]] bool has_decisions() const;

  /// Roughly how many operations the prediction of one row takes.
  [[nodiscard]] std::size_t operations_per_row() const;

  /// If so, `class_for` gives the predicted class.
  [[nodiscard]] bool has_probabilities() const;

  /// The score from which a row gets the positive class, if one was set: that class's probability
  /// or, in a model without probabilities, its decision value.
  [[nodiscard]] std::optional<double> threshold() const;

  /// The same model with another threshold. Throws `ParameterError` unless it has two classes.
  [[nodiscard]] Model with_threshold(double threshold) const;

  /// The cost of getting a row of each class wrong. Empty unless it was trained with costs.
  [[nodiscard]] std::span<const double> costs() const;

  /// The highest `Extras::coverage` that its training rows support. Zero unless it is `conformal`.
  [[nodiscard]] double most_coverage() const;

  /// The class for a row with these probabilities: by the threshold, or else the cheapest by the
  /// costs, or else the most probable.
  [[nodiscard]] std::int32_t class_for(std::span<const double> probabilities) const;

  /// Whether it was fitted to the target's logarithm. Its trees and weights are then in that unit.
  [[nodiscard]] bool has_log_target() const;

  /// A blend's members with their weights, which add up to 1. Empty for other models.
  [[nodiscard]] std::vector<std::pair<double, Model>> members() const;

  /// The column that weighed the training rows, or empty.
  [[nodiscard]] const std::string& weight_column() const;

  /// One for each decision function of an SVM.
  [[nodiscard]] std::span<const FitReport> reports() const;

  /// With a `cell_size`: one for each cell, whose machines it sums. Empty for an exact model.
  [[nodiscard]] std::vector<FitReport> cell_reports() const;

  /// One for each decision function of an SVM that classifies.
  [[nodiscard]] std::vector<Contrast> contrasts() const;

  /// Each is null for any other kind of model, such as one with cells, and lives as long as any
  /// copy of this model.
  [[nodiscard]] const KernelSvm* kernel_svm() const;
  [[nodiscard]] const LinearSvm* linear_svm() const;

  /// The one tree or those of the forest, and else empty. tree_model.hpp offers more.
  [[nodiscard]] std::span<const Tree> trees() const;

  /// For the library's own use.
  [[nodiscard]] const Parts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const Parts> parts_;
};

/// How a classifier's scores become labels. A threshold that is not given is chosen on scores that
/// the training rows get out of fold or out of bag. All but `costs` need two classes.
struct RuleOptions {
  LabelWeights costs = {};  ///< Of getting a row of each class wrong. An unlisted class costs 1.
  std::optional<double> min_recall = std::nullopt;
  std::optional<double> min_precision = std::nullopt;
  std::optional<double> threshold = std::nullopt;  ///< As in `Model::threshold`.

  bool operator==(const RuleOptions&) const = default;
  [[nodiscard]] bool is_empty() const { return *this == RuleOptions(); }
};

/// Reads "yes=5,no=1". Throws `ParameterError` for other text.
LabelWeights parse_costs(std::string_view text);

/// What a regressor is fitted to. Its predictions are in the target's own unit either way.
enum class TargetTransform : std::uint8_t { none, log };

/// Throws `ParameterError` unless the name is "none" or "log".
TargetTransform parse_target_transform(std::string_view name);

struct TrainOptions {
  /// `automatic` infers it from the target.
  Task task = Task::automatic;
  std::string weight = {};                    ///< The column of row weights, or empty.
  std::vector<std::string> drop = {};         ///< Columns to leave out.
  std::vector<std::string> categorical = {};  ///< Numeric columns to treat as categories.
  const Model* warm_start = nullptr;          ///< As in `FitOptions`.
  /// Columns to learn from although they look like identifiers or free text, or are empty.
  std::vector<std::string> use = {};
  bool use_all = false;  ///< As if `use` named every column.
  /// The label of the positive one of two classes. By default it is the one that says so (1, yes or
  /// true), and else the rarer.
  std::string positive = {};
  std::vector<std::size_t> held_out = {};  ///< Rows to keep from the model: they get no weight.
  /// Further columns for one tree or forest to learn together with the target.
  std::vector<std::string> more_targets = {};
  RuleOptions rule = {};
  /// Columns for `FoldOptions`, which are not learnt from unless `use` names them.
  std::string group = {};
  std::string time = {};
  /// An earlier model whose columns and reading options are taken. See retraining.hpp.
  std::optional<Model> like = std::nullopt;
  /// Columns for an SVM to take as words. Those that hold sentences need not be named.
  std::vector<std::string> text = {};
  /// By default that of `like` or of the warm start, and else none.
  std::optional<TargetTransform> target_transform = std::nullopt;
};

/// The options with each column under its own name, and with those that `train` would leave out
/// added to `drop`, each with a warning. Any part of the table then trains on the same columns.
TrainOptions choose_columns(const Table& table, std::string_view target, const Params& params,
                            TrainOptions options, const Context& context = {});

/// Makes `read_table` keep the spelling of the target's labels and of the options' categories.
ReadOptions read_options(std::string_view target, const TrainOptions& options);

/// The task that `train` would take on: that of `options`, or else the one inferred.
Task choose_task(const Table& table, std::string_view target, const TrainOptions& options);

/// Learns the column `target` from the others. An empty `target` means the labels that came with
/// LIBSVM or IDX data. Rows with no target are left out with a warning, as are columns that are
/// identifiers, free text or empty. Finding outliers needs no target; one that is named is only
/// kept from the features, for `evaluate` to score by.
/// Throws `ParameterError` for bad parameters and `Error` for bad data.
Model train(const Table& table, std::string_view target, const Params& params = {},
            const TrainOptions& options = {}, const Context& context = {});

/// Learns to classify by `target` from every column of `features`. `weights` is empty or holds a
/// finite weight of 0 or more for each row; a weight of 2 equals a repeated row.
Model train(const Table& features, const Column& target, std::span<const double> weights,
            const Params& params = {}, const Context& context = {});

struct FitOptions {
  std::span<const double> weights = {};  ///< As for `train`.
  /// An earlier model of the same kind and task to begin from. For an SVM it changes the time
  /// that the fit takes, not its optimum. A forest keeps its trees and adds to them.
  const Model* warm_start = nullptr;
  std::span<const std::string> categorical = {};  ///< Numeric columns to treat as categories.
};

/// Learns classes that the caller has numbered, whose order the model keeps.
Model train_classifier(const Table& features, const Classes& target, const Params& params = {},
                       const FitOptions& options = {}, const Context& context = {});

/// Learns a finite value for each row.
Model train_regressor(const Table& features, std::span<const double> target,
                      const Params& params = {}, const FitOptions& options = {},
                      const Context& context = {});

/// Learns a boundary around the rows. A row with a decision value of 0 or more is an inlier.
Model train_outlier_detector(const Table& features, const Params& params = {},
                             const FitOptions& options = {}, const Context& context = {});

}  // namespace hingewood
