#include "select/verdict.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/traits.hpp"
#include "select/fold_scores.hpp"

namespace hingewood::select {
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
std::optional<double> clear_auroc(CvScorer scorer, const Params& params, const Context& context) {
  if (!metrics::scores_labels(scorer.metric)) return std::nullopt;
  scorer.metric = Metric::auroc;
  const CvResult ranked = scorer.score(params, context);
  const bool is_clear = ranked.error.empty() &&
                        ranked.score.value - ranked.score.baseline > clear_lead * ranked.noise;
  return is_clear ? std::optional(ranked.score.value) : std::nullopt;
}

}  // namespace

double skill(Metric metric, double score, double baseline) {
  // Squared, so that RMSE and R2 lead to the same verdict.
  if (metric == Metric::rmse) return 1 - std::pow(score / baseline, 2);
  const double perfect = is_loss(metric) ? 0 : 1;
  return (score - baseline) / (perfect - baseline);
}

void set_verdict(Tuning& tuning, const Params& params, const CvResult& best, const CvScorer& scorer,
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
                       metrics::gain(metric, tuning.training_score, score) > margin;
  const KindTraits traits = model::traits_of(params, scorer.examples->task);
  // A regression's noise is that of each fold's lead over its own baseline.
  const bool regresses = metric_task(metric) == Task::regress;
  const bool is_tiny = rows_with_weight(*scorer.examples).size() < fewest_rows;
  const bool is_clear =
      !is_tiny &&
      metrics::gain(metric, score, regresses ? best.score.baseline : tuning.baseline) > margin;
  const double least_clear = tuning.baseline + (is_loss(metric) ? -margin : margin);
  const auto ranking = is_clear || is_tiny ? std::nullopt : clear_auroc(scorer, params, context);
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
                    figures, traits.to_richer);
  } else if (has_gap && !traits.interpolates) {
    tuning.verdict = Verdict::overfits;
    tuning.advice = fmt::format("The model overfits: {}. More rows would help most; else {}.",
                                figures, traits.to_simpler);
  } else {
    tuning.verdict = Verdict::sound;
    tuning.advice = fmt::format("There is no sign of over- or underfitting: {}.{}", figures,
                                has_gap ? " Such a gap is usual for a forest." : "");
  }
}

}  // namespace hingewood::select
