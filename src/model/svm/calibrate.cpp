#include "model/svm/calibrate.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "model/svm/folds.hpp"
#include "svm/predict/calibration.hpp"

namespace hingewood::model {
namespace {

/// The whole model's values on its own rows count as this many rows. They steady a calibration
/// whose folds are too small to resemble that model, and vanish beside real evidence.
constexpr double steadying_rows = 4;

/// Each row's values from the functions that concern its class.
class RowValues {
 public:
  RowValues(const data::Targets& targets, std::span<const Contrast> contrasts)
      : classes_(targets.classes),
        function_count_(contrasts.size()),
        functions_(targets.labels.size()) {
    for (std::size_t function = 0; function < contrasts.size(); ++function) {
      for (std::size_t label = 0; label < functions_.size(); ++label) {
        if (contrasts[function].side(static_cast<std::int32_t>(label)) == 0) continue;
        functions_[label].push_back(function);
      }
    }
    values_.resize(classes_.size() * width());
  }

  void score(const Scorer& scorer, const Matrix& matrix, RowList rows, const Context& context) {
    const std::size_t row_size = function_count_ + (matrix.stored_count() / matrix.rows());
    const std::size_t batch = std::max<std::size_t>((std::size_t{1} << 21) / row_size, 16);
    std::vector<double> all;
    for (std::size_t begin = 0; begin < rows.size(); begin += batch) {
      const RowList part = rows.subspan(begin, std::min(batch, rows.size() - begin));
      all.resize(part.size() * function_count_);
      scorer(matrix.take(part), all, {.threads = context.threads, .cancel = context.cancel});
      for (std::size_t index = 0; index < part.size(); ++index) {
        double* own = &values_[part[index] * width()];
        for (const std::size_t function : functions_of(part[index])) {
          *own++ = all[(index * function_count_) + function];
        }
      }
    }
  }

  [[nodiscard]] double at(std::size_t row, std::size_t function) const {
    const auto& own = functions_of(row);
    return values_[(row * width()) + (std::ranges::lower_bound(own, function) - own.begin())];
  }

 private:
  [[nodiscard]] std::size_t width() const { return functions_.front().size(); }
  [[nodiscard]] const std::vector<std::size_t>& functions_of(std::size_t row) const {
    return functions_[static_cast<std::size_t>(classes_[row])];
  }

  std::span<const std::int32_t> classes_;
  std::size_t function_count_;
  std::vector<std::vector<std::size_t>> functions_;
  std::vector<double> values_;
};

struct ClassRows {
  std::vector<std::size_t> rows;
  double weight = 0;
  /// As many rows as the weights stand for, and no fewer than there are.
  double evidence = 0;
};

std::vector<ClassRows> rows_by_class(const data::Targets& targets, const Folds& folds) {
  std::vector<ClassRows> classes(targets.labels.size());
  for (std::size_t row = 0; row < targets.classes.size(); ++row) {
    if (targets.weights[row] == 0) continue;
    ClassRows& own = classes[static_cast<std::size_t>(targets.classes[row])];
    own.rows.push_back(row);
    own.weight += targets.weights[row];
  }
  for (std::size_t label = 0; label < classes.size(); ++label) {
    classes[label].evidence =
        std::max(classes[label].weight, static_cast<double>(folds.distinct_rows[label]));
  }
  return classes;
}

Sigmoid fit_function(std::size_t function, Contrast contrast, std::span<const ClassRows> classes,
                     std::span<const double> weights, const RowValues& fitted,
                     const RowValues& held_out) {
  const auto side = [&](std::size_t label) {
    return contrast.side(static_cast<std::int32_t>(label));
  };
  svm::SideCounts evidence = {0, 0};
  for (std::size_t label = 0; label < classes.size(); ++label) {
    if (side(label) == 0) continue;
    (side(label) > 0 ? evidence.positives : evidence.negatives) += classes[label].evidence;
  }
  if (evidence.positives == 0 || evidence.negatives == 0) return svm::one_sided_sigmoid;
  const double steadying = steadying_rows / (evidence.positives + evidence.negatives);
  std::vector<svm::ScoredRow> scored;
  for (std::size_t label = 0; label < classes.size(); ++label) {
    if (side(label) == 0) continue;
    for (const std::size_t row : classes[label].rows) {
      scored.push_back({held_out.at(row, function), weights[row], side(label) > 0});
      scored.push_back({fitted.at(row, function), steadying * weights[row], side(label) > 0});
    }
  }
  return svm::fit_sigmoid(scored, evidence);
}

}  // namespace

std::vector<Sigmoid> own_probabilities(const TrainingData& training, std::size_t functions) {
  if (functions == 1) return {Sigmoid{}};
  std::vector<Sigmoid> sigmoids(functions, svm::one_sided_sigmoid);
  const data::Targets targets = training.targets;
  for (std::size_t row = 0; row < targets.classes.size(); ++row) {
    const auto label = static_cast<std::size_t>(targets.classes[row]);
    if (targets.weight(row) * training.class_weights[label] > 0) sigmoids[label] = {};
  }
  return sigmoids;
}

Context Calibrator::stage_context(std::size_t stage) const {
  Context context = *context_;
  if (stage > 0) context.on_warning = nullptr;
  if (context.on_progress) {
    context.on_progress = [whole = context_, stage](double fraction) {
      whole->on_progress((static_cast<double>(stage) + fraction) / (Folds::count + 1));
    };
  }
  return context;
}

std::vector<Sigmoid> Calibrator::calibrate(const Scorer& whole, const FoldFitter& fit_fold) const {
  const TrainingData& training = *training_;
  std::vector<double> weights(training.targets.classes.size());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    weights[row] = training.targets.weight(row) *
                   training.class_weights[static_cast<std::size_t>(training.targets.classes[row])];
  }
  const data::Targets targets = {training.targets.labels, training.targets.classes, weights};
  const Folds folds =
      assign_folds(*training.input, targets, static_cast<std::uint64_t>(settings_.seed),
                   settings_.rows_are_kernel);
  const std::vector<Contrast> contrasts =
      contrasts_of(settings_.scheme, training.targets.labels.size());
  const std::vector<ClassRows> classes = rows_by_class(targets, folds);

  RowValues fitted(targets, contrasts);
  std::vector<std::size_t> weighted = first_rows(weights.size());
  std::erase_if(weighted, [&](std::size_t row) { return weights[row] == 0; });
  fitted.score(whole, *rows_, weighted, *context_);
  RowValues held_out = fitted;
  for (std::size_t fold = 0; fold < Folds::count && !folds.held_out[fold].empty(); ++fold) {
    std::vector<double> kept = weights;
    for (const std::size_t row : folds.held_out[fold]) kept[row] = 0;
    Scorer scorer;
    if (const double seconds = deadline_.seconds_left(); seconds > 0) {
      scorer = fit_fold({training.targets.labels, training.targets.classes, kept}, seconds,
                        stage_context(fold + 1));
    }
    if (deadline_.has_passed()) {
      context_->warn(
          "time ran out before every fold of the calibration was fitted, so the probabilities may "
          "be too confident; raise time_limit");
      break;
    }
    held_out.score(scorer, *rows_, folds.held_out[fold], *context_);
  }

  std::vector<Sigmoid> sigmoids(contrasts.size());
  parallel_for(contrasts.size(), [&](std::size_t function) {
    context_->throw_if_cancelled();
    sigmoids[function] =
        fit_function(function, contrasts[function], classes, weights, fitted, held_out);
  });
  if (context_->on_progress) context_->on_progress(1);
  return sigmoids;
}

}  // namespace hingewood::model
