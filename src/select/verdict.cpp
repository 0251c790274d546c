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

double skill(const Tuning& tuning, double score) {
  // Squared, so that RMSE and R2 lead to the same verdict.
  if (tuning.metric == Metric::rmse) return 1 - std::pow(score / tuning.baseline, 2);
  const double perfect = is_loss(tuning.metric) ? 0 : 1;
  return (score - tuning.baseline) / (perfect - tuning.baseline);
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

void pass_verdict(Tuning& tuning, const Params& params, double noise) {
  const auto text = [&](double value) { return metric_text(tuning.metric, value); };
  const double score = tuning.trials[tuning.best].score;
  const std::string figures = fmt::format(
      "it scores {} on its training rows and {} on unseen ones, against a baseline of {}",
      text(tuning.training_score), text(score), text(tuning.baseline));
  const double training_skill = skill(tuning, tuning.training_score);
  const bool has_gap = training_skill - skill(tuning, score) > wide_gap &&
                       gain(tuning.metric, tuning.training_score, score) > clear_lead * noise;
  // A forest's trees learn their rows by heart on purpose.
  const bool is_forest = std::holds_alternative<ForestParams>(params);
  if (gain(tuning.metric, score, tuning.baseline) <= clear_lead * noise) {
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
  return verdict == Verdict::overfits ? "overfits" : "underfits";
}

}  // namespace hingewood
