#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/kernel_svm.hpp"
#include "hingewood/params.hpp"
#include "hingewood/schema.hpp"
#include "hingewood/table.hpp"

namespace hingewood {

enum class Task : std::uint8_t { automatic, classify, regress, outliers };

/// "auto", "classify", "regress" or "outliers".
std::string_view task_name(Task task);

/// The inverse of `task_name`. Throws `ParameterError` for any other text.
Task parse_task(std::string_view name);

/// Which decision values to return. With two classes either kind is one value for each row, and a
/// positive value means the second class.
enum class Decisions : std::uint8_t {
  none,
  pairwise,   ///< One for each pair of classes, in the order of `KernelSvm`.
  per_class,  ///< One for each class: scikit-learn's `decision_function_shape="ovr"`.
};

struct Predictions {
  std::vector<std::int32_t> classes;  ///< Each row's index into `Model::labels()`.
  std::vector<double> decisions;      ///< Row-major.
  std::size_t decisions_per_row = 0;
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

  /// The label of each row, spelled as in training. Columns that training did not use are ignored.
  /// Throws if a column is absent or a value unusable. Warns once of unseen categories.
  [[nodiscard]] std::vector<std::string> predict(const Table& table,
                                                 const Context& context = {}) const;

  /// As `predict`, with class indices in place of labels, and decision values if wanted.
  [[nodiscard]] Predictions predict_classes(const Table& table, Decisions wanted = Decisions::none,
                                            const Context& context = {}) const;

  /// Makes `read_table` read each column as the kind that it had in training.
  [[nodiscard]] ReadOptions read_options() const;

  [[nodiscard]] Task task() const;
  [[nodiscard]] const Params& params() const;
  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] std::size_t training_rows() const;

  [[nodiscard]] std::span<const std::string> labels() const;
  [[nodiscard]] LabelKind label_kind() const;

  /// The factor that `class_weight` put on each class: scikit-learn's `class_weight_`.
  [[nodiscard]] std::span<const double> class_weights() const;

  /// Null for any other kind of model. It lives as long as any copy of this model.
  [[nodiscard]] const KernelSvm* kernel_svm() const;

 private:
  std::shared_ptr<const Parts> parts_;
};

struct TrainOptions {
  /// `automatic` infers it from the target. Any task but `classify` is refused.
  Task task = Task::automatic;
  std::string weight = {};                    ///< The column of row weights, or empty.
  std::vector<std::string> drop = {};         ///< Columns to leave out.
  std::vector<std::string> categorical = {};  ///< Numeric columns to treat as categories.
};

/// Makes `read_table` keep the spelling of the target's labels and of the options' categories.
ReadOptions read_options(std::string_view target, const TrainOptions& options);

/// Learns the column `target` from the others. An empty `target` means the labels that came with
/// LIBSVM or IDX data. Rows with no label are left out, with a warning.
/// Throws `ParameterError` for bad parameters and `Error` for bad data.
Model train(const Table& table, std::string_view target, const Params& params = {},
            const TrainOptions& options = {}, const Context& context = {});

/// Learns to classify by `target` from every column of `features`. `weights` is empty or holds a
/// finite weight of 0 or more for each row; a weight of 2 equals a repeated row.
Model train(const Table& features, const Column& target, std::span<const double> weights,
            const Params& params = {}, const Context& context = {});

/// The same with classes that the caller has numbered, whose order the model keeps.
Model train(const Table& features, const Classes& target, std::span<const double> weights,
            const Params& params = {}, const Context& context = {});

}  // namespace hingewood
