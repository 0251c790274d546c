#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "explain/swaps/swap.hpp"
#include "hingewood/model.hpp"

namespace hingewood::explaining {

/// Predicts rows again after one column's cells have moved among them. The rows are prepared once,
/// and only those that change are predicted. It uses the caller's threads, and they may share it.
class SwapPredictor {
 public:
  /// Throws if the model cannot predict the rows. `model` and `input` must outlive it.
  SwapPredictor(const Model& model, const data::InputRows& input, const Extras& extras,
                const Context& context);

  /// For the rows as they are.
  [[nodiscard]] const Predictions& original() const { return original_; }

  /// If not, no swap of the raw column changes anything: it is not read, or has only zeros.
  [[nodiscard]] bool matters(std::size_t column) const { return matters_[column]; }

  /// When each row has its donor's cell in the raw `column`. Empty if that changes no prediction.
  [[nodiscard]] std::optional<Predictions> predict(std::size_t column, RowList donors,
                                                   const Context& context) const;

 private:
  /// Each returns which columns of `rows_` the model reads.
  std::vector<bool> prepare(const model::SvmModel& svm, const Context& context);
  std::vector<bool> prepare(const model::TreesModel& trees, const Context& context);

  std::vector<bool> prepare(const model::BlendModel& blend, const Context& context);

  /// A blend's predictions, from those of its members.
  [[nodiscard]] Predictions blended(std::span<const Predictions> parts) const;

  /// Overwrites the `listed` rows of `all`, and returns whether that changed any.
  bool update(const Swap& swap, RowList listed, Predictions& all, const Context& context) const;
  [[nodiscard]] Predictions predict_batch(const Swap& swap, RowList listed,
                                          const Context& context) const;

  const Model* model_;
  const data::InputRows* input_;
  Extras extras_;
  Matrix rows_;                      ///< As the model reads them.
  std::vector<std::size_t> owners_;  ///< The raw column of each of theirs.
  std::vector<bool> matters_;
  std::size_t functions_ = 0;  ///< The evaluator's values for a row.
  std::unique_ptr<SwapEvaluator> evaluator_;
  Predictions original_;
  std::vector<std::pair<double, Model>> members_;  ///< A blend leaves the work to theirs.
  std::vector<SwapPredictor> by_member_;
};

}  // namespace hingewood::explaining
