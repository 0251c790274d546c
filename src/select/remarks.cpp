// What to make of a comparison, in sentences.

#include "select/remarks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "hingewood/detail/summary.hpp"
#include "model/blend/blend_model.hpp"
#include "select/verdict.hpp"
#include "text/messages.hpp"

namespace hingewood::select {
namespace {

/// The winner's search or, for a blend, that of the best of the others on the folds.
const Tuning& leading_search(const Comparison& comparison) {
  const Contender* best = &comparison.contenders[comparison.winner];
  if (const Tuning* own = tuning_of(*best->model)) return *own;
  for (const Contender& other : comparison.contenders) {
    if (!other.model || tuning_of(*other.model) == nullptr) continue;
    if (tuning_of(*best->model) == nullptr ||
        metrics::gain(comparison.metric, other.cross_validated, best->cross_validated) > 0)
      best = &other;
  }
  return *tuning_of(*best->model);
}

/// What the winner's labels do with the positive class.
std::string labels_remark(const Evaluation& evaluation, std::int32_t positive) {
  const auto percent = [&](Metric metric) {
    return 100 * find_score(evaluation.scores, metric)->value;
  };
  return fmt::format(
      "On the held-out rows the winner finds {0:.0f}% of the class {1} (recall), and {2:.0f}% of "
      "the rows that it calls {1} are so (precision). Its accuracy is {3:.1f}%, against {4:.1f}% "
      "for always guessing the commonest class.",
      percent(Metric::recall), text::quote(evaluation.labels[positive]), percent(Metric::precision),
      percent(Metric::accuracy), 100 * find_score(evaluation.scores, Metric::accuracy)->baseline);
}

/// For a winner whose held-out score does not clearly beat the baseline. It sets `at_chance`.
std::string baseline_remark(Comparison& comparison, const TestSet& test_set,
                            const Context& context) {
  const Model& winner = comparison.winning_model();
  const Score& score = comparison.contenders[comparison.winner].held_out;
  const std::string figures = fmt::format(
      "its {} on the held-out rows is within noise of the baseline's {}",
      metric_text(score.metric, score.value), metric_text(score.metric, score.baseline));
  if (metrics::scores_labels(score.metric)) {
    const TestSet::Result ranked =
        test_set.score(test_set.predict(winner, context), Metric::auroc, context);
    if (const auto& area = ranked.front();
        area && is_significant(ranked, ranked, &Score::baseline)) {
      return fmt::format(
          "The best model ranks the rows well, with an AUROC of {}, but {}. Compare by auroc or "
          "balanced_accuracy.",
          metric_text(Metric::auroc, area->value), figures);
    }
  }
  constexpr double some_skill = 0.2;
  const Verdict verdict = leading_search(comparison).verdict;
  if (verdict == Verdict::too_few_rows ||
      (verdict != Verdict::chance &&
       skill(score.metric, score.value, score.baseline) >= some_skill))
    return fmt::format("Too few rows to tell how good the best model is: {}. Add rows.", figures);
  comparison.at_chance = true;
  return fmt::format(
      "The best model is no better than chance: {}, or worse. Check the target, or add rows or "
      "more telling columns.",
      figures);
}

std::vector<std::string> remarks_on(const Comparison& comparison) {
  const Contender& winner = comparison.contenders[comparison.winner];
  std::vector<std::string> remarks;
  if (const auto positive = comparison.evaluation.positive)
    remarks.push_back(labels_remark(comparison.evaluation, *positive));
  for (const Contender& other : comparison.contenders) {
    if (&other == &winner || !other.within_noise || !other.model) continue;
    const bool is_ahead =
        metrics::gain(comparison.metric, other.held_out.value, winner.held_out.value) > 0;
    const std::string_view standing =
        is_ahead ? "ahead of the winner on the held-out rows" : "within noise of the winner";
    if (other.model->linear_svm() != nullptr) {
      remarks.push_back(
          fmt::format("The linear model is {}, and can be read as an equation.", standing));
    } else if (const Summary summary = summarise(*other.model);
               summary.has_rules && summary.trees) {
      const std::size_t leaves = summary.trees->leaves;
      remarks.push_back(fmt::format("The tree, with {} {}, is {}, and can be read as rules.",
                                    leaves, leaves == 1 ? "leaf" : "leaves", standing));
    }
  }
  if (const Tuning* tuning = tuning_of(comparison.winning_model());
      tuning != nullptr &&
      (tuning->verdict == Verdict::overfits || tuning->verdict == Verdict::underfits))
    remarks.push_back(tuning->advice);
  return remarks;
}

/// An SVM without probabilities gets the softmax of its classes' scores.
Predictions with_rough_probabilities(Predictions own) {
  if (own.classes.empty() || !own.probabilities.empty()) return own;
  for (std::size_t row = 0; row < own.classes.size(); ++row) {
    const auto given =
        std::span(own.decisions).subspan(row * own.decisions_per_row, own.decisions_per_row);
    std::vector<double> odds(given.begin(), given.end());
    if (odds.size() == 1) odds = {-odds[0], odds[0]};
    const double top = std::ranges::max(odds);
    for (double& each : odds) each = std::exp(each - top);
    const double total = std::reduce(odds.begin(), odds.end());
    for (const double each : odds) own.probabilities.push_back(each / total);
  }
  return own;
}

/// Kernels and trees err on different rows, so their mean tells whether a blend is worth it.
void suggest_blend(Comparison& comparison, const TestSet& test_set, const Context& context) {
  std::vector<Predictions> parts;
  for (const Contender& each : comparison.contenders) {
    if (each.model && (each.name == "svm" || each.name == "forest"))
      parts.push_back(with_rough_probabilities(test_set.predict(*each.model, context)));
  }
  if (parts.size() < 2) return;
  const Metric metric = comparison.metric;
  const double won = comparison.contenders[comparison.winner].held_out.value;
  double best = won;
  for (const double share : {0.25, 0.5, 0.75}) {
    const Predictions mean = model::weighted_mean(std::array{share, 1 - share}, parts);
    const auto score = test_set.score(mean, metric, context).front();
    if (score && metrics::gain(metric, score->value, best) > 0) best = score->value;
  }
  if (metrics::gain(metric, best, won) <= 0.02 * (is_loss(metric) ? won : 1 - won)) return;
  comparison.remarks.push_back(fmt::format(
      "A mean of the SVM and the forest scores {} on the held-out rows, against the winner's {}, "
      "so the option blend may help.",
      metric_text(metric, best), metric_text(metric, won)));
}

}  // namespace

void add_remarks(Comparison& comparison, const TestSet& test_set,
                 std::span<const TestSet::Result> results, const Context& context) {
  const TestSet::Result& won = results[comparison.winner];
  if (!is_significant(won, won, &Score::baseline)) {
    comparison.remarks = {baseline_remark(comparison, test_set, context)};
    return;
  }
  comparison.remarks = remarks_on(comparison);
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Contender& other = comparison.contenders[index];
    if (!other.model || !is_significant(results[index], won, &Score::value)) continue;
    comparison.remarks.push_back(fmt::format(
        "The {} model clearly beats the winner on the held-out rows, with {} against {}. The folds "
        "did not show that, so check both on more rows.",
        other.name, metric_text(comparison.metric, other.held_out.value),
        metric_text(comparison.metric, comparison.contenders[comparison.winner].held_out.value)));
  }
  if (!comparison.options.blend) suggest_blend(comparison, test_set, context);
}

}  // namespace hingewood::select
