// The report's plain words.

#include <algorithm>

#include "metrics/intervals.hpp"
#include "metrics/scores.hpp"
#include "model/parts.hpp"
#include "model/table_digest.hpp"
#include "report/figures.hpp"

namespace hingewood {
namespace {

using namespace drawing;

std::string listed(std::span<const std::string> items) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) text += index + 1 == items.size() ? " and " : ", ";
    text += shortened(items[index], 300);
  }
  return text;
}

std::string makeup(const Model& model) {
  if (const KernelSvm* svm = model.kernel_svm(); svm != nullptr) {
    const auto& params = std::get<SvmParams>(model.params());
    const auto all = describe_params(params);
    std::vector<std::string> settings;
    if (model.training_rows() > 0 &&
        (model.task() == Task::regress || (model.task() == Task::classify && !params.nu)))
      settings.push_back("C " + number_text(params.C));
    if (params.nu) settings.push_back("nu " + number_text(*params.nu));
    if (svm->kernel.kind != Kernel::linear && svm->kernel.kind != Kernel::precomputed)
      settings.push_back("gamma " + number_text(svm->kernel.gamma));
    return fmt::format("It has the {} kernel{}{}, and {} {}.",
                       to_text(std::ranges::find(all, "kernel", &ParamInfo::name)->value),
                       settings.empty() ? "" : " with ", listed(settings),
                       svm->has_landmarks ? "is approximate: it works through" : "keeps",
                       count_text(svm->support_vectors.rows(),
                                  svm->has_landmarks ? "landmark" : "support vector"));
  }
  if (const auto* linear = std::get_if<LinearParams>(&model.params()))
    return fmt::format("Its C is {}.", number_text(linear->C));
  if (std::holds_alternative<ForestParams>(model.params()))
    return fmt::format("It has {}.", count_text(model.trees().size(), "tree"));
  const std::size_t leaves = model.trees().front().leaves.size();
  return fmt::format("It has {} {}.", count_text(leaves, ""), leaves == 1 ? "leaf" : "leaves");
}

std::string what_was_trained(const Study& study) {
  const Model& model = *study.model;
  std::string aim = study.task() == Task::outliers
                        ? "finds outliers"
                        : "predicts " + shortened(study.target_name(), 300);
  if (study.task() == Task::classify) {
    aim += fmt::format(" ({})", model.labels().size() <= 5
                                    ? listed(model.labels())
                                    : count_text(model.labels().size(), "") + " classes");
  }
  std::string kind = kind_title(model.params());
  kind.front() = static_cast<char>(kind.front() - 'A' + 'a');
  return fmt::format(
      "This {} {} from {}. It was {}. {}", kind, aim, count_text(study.schema().width, "column"),
      model.training_rows() == 0 ? "read from a LIBSVM file, which has no record of training"
                                 : "trained on " + count_text(model.used_rows(), "row"),
      makeup(model));
}

void add_quality(const Study& study, Report& out) {
  const std::string rows = count_text(study.rows.rows(), "row");
  if (study.task() == Task::outliers) {
    const auto count = static_cast<std::size_t>(std::ranges::count(study.predictions.classes, 0));
    Moments rejected;
    const RowWeights weights = normalised(study.truth.weights, study.rows.rows());
    for (std::size_t row = 0; row < weights.size(); ++row)
      rejected.add(study.predictions.classes[row] == 0 ? 1 : 0, weights[row]);
    out.summary.push_back(fmt::format("It takes {} of {} ({}) for outliers.", count_text(count, ""),
                                      rows, percent_text(rejected.mean())));
  }
  if (study.scores.empty()) return;
  const bool regresses = study.task() == Task::regress;
  const Score& score = *find_score(study.scores, regresses ? Metric::rmse : Metric::accuracy);
  const auto text = [&](double value) {
    return score_text(score.metric, value, study.schema().target_notation);
  };
  out.summary.push_back(fmt::format(
      "On {} its {} is {}{}. Always guessing {} would get {}.", rows,
      regresses ? "typical error (RMSE)" : "accuracy", text(score.value),
      score.interval ? fmt::format(" (95% interval {} to {})", text(score.interval->low),
                                   text(score.interval->high))
                     : "",
      regresses ? "the mean" : "the commonest class", text(score.baseline)));
  if (study.truth.class_count == 2) {
    out.summary.back() += fmt::format(
        " It finds {} of the class {} (recall), and {} of its calls of that class are right "
        "(precision).",
        percent_text(find_score(study.scores, Metric::recall)->value),
        shortened(study.labels[study.truth.positive], 300),
        percent_text(find_score(study.scores, Metric::precision)->value));
    if (const auto threshold = study.model->threshold()) {
      out.summary.back() +=
          fmt::format(" It predicts {} from a probability of {}.",
                      shortened(study.labels[study.model->positive_class().value_or(1)], 300),
                      percent_text(*threshold));
    }
  }
  const auto beats_guessing = [](const Score* own) {
    if (own == nullptr) return false;
    const Interval range = own->interval.value_or(Interval{own->value, own->value});
    return gain(own->metric, is_loss(own->metric) ? range.high : range.low, own->baseline) > 0;
  };
  // Finding a rare class may well cost some accuracy.
  if (beats_guessing(&score) || beats_guessing(find_score(study.scores, Metric::balanced_accuracy)))
    return;
  const Score* area = find_score(study.scores, Metric::auroc);
  out.warnings.push_back(
      beats_guessing(area)
          ? fmt::format("It ranks the rows better than guessing, with an AUROC of {}, but its "
                        "labels do not show that. Tune it, or set class_weight.",
                        metric_text(Metric::auroc, area->value))
          : fmt::format("These rows do not show its {} to be better than guessing. Try tuning it, "
                        "another kind of model, or more rows.",
                        regresses ? "error" : "accuracy"));
}

void add_drivers(const Study& study, Report& out) {
  if (study.ranking.columns.empty() || study.schema().format == Format::images) return;
  std::vector<std::string> names;
  for (const Importance& column : study.ranking.columns) {
    if (names.size() < 3 && column.mean > std::max(0.0, 0.05 * study.ranking.columns.front().mean))
      names.push_back(column.name);
  }
  out.summary.push_back(names.empty() ? "No single column makes a difference on these rows."
                                      : fmt::format("It relies most on {}.", listed(names)));
}

void add_proof(const Model& model, Report& out) {
  if (model.reports().empty() || model.training_rows() == 0) return;
  const FitReport fit = combine(model.reports());
  const double gap = fit.duality_gap();
  const KernelSvm* svm = model.kernel_svm();
  // Such kernels need not be positive semidefinite, and then the dual bounds nothing.
  const bool is_bound =
      svm == nullptr ||
      (svm->kernel.kind != Kernel::sigmoid && svm->kernel.kind != Kernel::precomputed &&
       (svm->kernel.kind != Kernel::poly || svm->kernel.coef0 >= 0));
  out.summary.push_back(
      fmt::format("The solver {} with a relative duality gap of {}{}.",
                  fit.converged ? "converged" : "stopped", number_text(gap, 2),
                  is_bound && gap > 0 && gap < 1
                      ? ", which bounds how much better its training objective could be"
                      : ""));
  if (svm != nullptr && svm->has_landmarks) {
    out.summary.back() +=
        " The gap is that of the approximate problem; more landmarks or the exact model may do "
        "better.";
  }
  if (!fit.converged)
    out.warnings.emplace_back(
        "The solver stopped short of its tolerance. Scale the columns, lower C, or raise max_iter "
        "or time_limit.");
}

void warn_of_training_rows(const Study& study, Report& out) {
  const std::optional<std::uint64_t> digest = study.model->parts().digest;
  const InputRows input(study.features, study.schema(), study.context);
  if (!digest || *digest != table_digest(input, study.context)) {
    out.notes.push_back(fmt::format(
        "{}. The model keeps no trace of single rows, so it cannot tell whether some of these were "
        "among them.",
        digest ? "This table is not that of the training rows"
               : "There is no record of the training rows"));
    return;
  }
  out.warnings.insert(out.warnings.begin(),
                      "The model is scored on training rows: this is the table that it was trained "
                      "from. The scores may flatter it; report on rows that were held out.");
}

}  // namespace

std::string kind_title(const Params& params) {
  if (std::holds_alternative<SvmParams>(params)) return "Kernel SVM";
  if (const auto* linear = std::get_if<LinearParams>(&params))
    return linear->loss == Loss::log ? "Logistic regression" : "Linear SVM";
  return std::holds_alternative<TreeParams>(params) ? "Decision tree" : "Random forest";
}

void add_summary(const Study& study, Report& out) {
  out.summary.push_back(what_was_trained(study));
  add_quality(study, out);
  add_drivers(study, out);
  add_proof(*study.model, out);
  if (const Tuning* tuning = tuning_of(*study.model); tuning != nullptr) {
    if (!tuning->names.empty())
      out.summary.push_back(fmt::format("A search of {} chose {}.",
                                        count_text(tuning->trials.size(), "point"),
                                        trial_text(*tuning, tuning->trials[tuning->best])));
    if (tuning->verdict != Verdict::sound) out.warnings.push_back(tuning->advice);
  }
  warn_of_training_rows(study, out);
}

}  // namespace hingewood
