#include "select/verdict.hpp"

#include <fmt/core.h>

#include <cmath>

#include "select/row_scores.hpp"

namespace hingewood {
namespace {

/// Standard errors. It is more than the usual two, since the best of many points has had luck.
constexpr double clear_lead = 2.5;
/// In skill, which is 0 at the baseline and 1 without any error.
constexpr double wide_gap = 0.15;
constexpr double weak_skill = 0.5;
/// On fewer, folds are too small for their standard errors to hold.
constexpr std::size_t fewest_rows = 20;

/// The AUROC of a classifier that was scored by its labels, if that is clearly above chance. A rare
/// class can be ranked well and yet never be the likeliest.
std::optional<double> clear_ranking(Judge judge, const Params& params, const Context& context) {
  if (judge.metric > Metric::f1) return std::nullopt;
  judge.metric = Metric::auroc;
  const Outcome ranked = judge.score(params, context);
  const bool is_clear = ranked.error.empty() &&
                        ranked.score.value - ranked.score.baseline > clear_lead * ranked.noise;
  return is_clear ? std::optional(ranked.score.value) : std::nullopt;
}

std::string_view way_to_simpler(const Params& params) {
  if (std::holds_alternative<TreeParams>(params)) return "raise ccp_alpha, or try a forest";
  const auto* svm = std::get_if<SvmParams>(&params);
  if (svm != nullptr && svm->nu) return "raise nu or lower gamma";
  const bool has_gamma =
      svm != nullptr && svm->kernel != Kernel::linear && svm->kernel != Kernel::precomputed;
  return has_gamma ? "lower C or gamma" : "lower C";
}

std::string_view way_to_richer(const Params& params) {
  if (std::holds_alternative<TreeParams>(params)) return "lower ccp_alpha, or try a forest";
  if (std::holds_alternative<ForestParams>(params))
    return "lower min_samples_leaf or raise max_features";
  const auto* svm = std::get_if<SvmParams>(&params);
  if (svm == nullptr || svm->kernel == Kernel::linear || svm->kernel == Kernel::precomputed)
    return "raise C, or try an RBF SVM or a forest";
  return svm->nu ? "lower nu or raise gamma" : "raise C or gamma";
}

}  // namespace

double skill(Metric metric, double score, double baseline) {
  // Squared, so that RMSE and R2 lead to the same verdict.
  if (metric == Metric::rmse) return 1 - std::pow(score / baseline, 2);
  const double perfect = is_loss(metric) ? 0 : 1;
  return (score - baseline) / (perfect - baseline);
}

void pass_verdict(Tuning& tuning, const Params& params, const Outcome& best, const Judge& judge,
                  const Context& context) {
  const Metric metric = tuning.metric;
  const auto text = [&](double value) { return metric_text(metric, value); };
  const auto skill_of = [&](double value) { return skill(metric, value, tuning.baseline); };
  const double score = best.score.value;
  const double margin = clear_lead * best.noise;
  const std::string figures = fmt::format(
      "it scores {} on its training rows and {} on unseen ones, against a baseline of {}",
      text(tuning.training_score), text(score), text(tuning.baseline));
  const double training_skill = skill_of(tuning.training_score);
  const bool has_gap = training_skill - skill_of(score) > wide_gap &&
                       gain(metric, tuning.training_score, score) > margin;
  // A forest's trees learn their rows by heart on purpose.
  const bool is_forest = std::holds_alternative<ForestParams>(params);
  // A regression's noise is that of each fold's lead over its own baseline.
  const bool regresses = metric_task(metric) == Task::regress;
  const bool is_tiny = rows_with_weight(*judge.examples).size() < fewest_rows;
  const bool is_clear =
      !is_tiny && gain(metric, score, regresses ? best.score.baseline : tuning.baseline) > margin;
  const double least_clear = tuning.baseline + (is_loss(metric) ? -margin : margin);
  const auto ranking = is_clear || is_tiny ? std::nullopt : clear_ranking(judge, params, context);
  if (ranking) {
    tuning.verdict = Verdict::underfits;
    tuning.advice = fmt::format(
        "The model ranks the rows well, with an AUROC of {}, but its labels do not beat the "
        "baseline: {}. Tune by auroc or balanced_accuracy, or set class_weight.",
        metric_text(Metric::auroc, *ranking), figures);
  } else if (!is_clear &&
             (is_tiny || skill_of(score) >= weak_skill || (is_loss(metric) && least_clear <= 0) ||
              skill_of(least_clear) >= weak_skill)) {
    tuning.verdict = Verdict::too_few_rows;
    tuning.advice =
        fmt::format("Too few rows to tell how good the model is: {}. Add rows.", figures);
  } else if (!is_clear) {
    tuning.verdict = Verdict::chance;
    tuning.advice = fmt::format(
        "The model is no better than chance, within noise: {}. Check the target, or add rows or "
        "more telling columns.",
        figures);
  } else if (training_skill < weak_skill) {
    tuning.verdict = Verdict::underfits;
    tuning.advice =
        fmt::format("The model underfits, or the columns tell little: {}. Add columns, or {}.",
                    figures, way_to_richer(params));
  } else if (has_gap && !is_forest) {
    tuning.verdict = Verdict::overfits;
    tuning.advice = fmt::format("The model overfits: {}. More rows would help most; else {}.",
                                figures, way_to_simpler(params));
  } else {
    tuning.verdict = Verdict::sound;
    tuning.advice = fmt::format("There is no sign of over- or underfitting: {}.{}", figures,
                                has_gap ? " Such a gap is usual for a forest." : "");
  }
}

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::sound) return "sound";
  if (verdict == Verdict::chance) return "chance";
  if (verdict == Verdict::too_few_rows) return "too_few_rows";
  return verdict == Verdict::overfits ? "overfits" : "underfits";
}

}  // namespace hingewood
