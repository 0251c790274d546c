#include "select/threshold.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/parts.hpp"
#include "model/traits.hpp"
#include "select/fold_scores.hpp"

namespace hingewood::select {

std::optional<Cutoffs> cutoffs_of(const Truth& truth, const Predictions& predictions) {
  if (truth.class_count != 2) return std::nullopt;
  const auto curve =
      threshold_curve(truth.classes, metrics::ranks_of(predictions, 1), 1, truth.weights);
  if (curve.size() < 3) return std::nullopt;
  const auto median = [&](double CurvePoint::* rate) {
    return std::ranges::find_if(curve, [&](const auto& at) { return at.*rate >= 0.5; })->threshold;
  };
  const double share = curve.back().precision;
  // How many times too often or too seldom the rarer class is called.
  const auto excess = [&](const CurvePoint& at) {
    const double called = (at.false_positive_rate * (1 - share)) + (at.recall * share);
    return std::abs(std::log(share <= 0.5 ? called / share : (1 - called) / (1 - share)));
  };
  // The first point calls no row the second class, and the last every row.
  const auto even = std::ranges::min_element(curve.begin() + 1, curve.end() - 1, {}, excess);
  return Cutoffs{median(&CurvePoint::false_positive_rate), median(&CurvePoint::recall),
                 std::midpoint(even->threshold, std::next(even)->threshold)};
}

std::optional<double> choose_threshold(const Model& model, const Tuning& tuning,
                                       const Examples& examples, std::vector<Cutoffs> folds,
                                       const Context& context) {
  if (!examples.rule.is_empty() || !model.positive_class() || !model.has_probabilities() ||
      metrics::scores_labels(tuning.metric) || tuning.verdict == Verdict::chance ||
      model.class_weights().front() != model.class_weights().back())
    return std::nullopt;
  if (model::traits_of(model.params(), model.task()).has_few_scores) {
    const auto own =
        cutoffs_of(truth_of(examples),
                   model.predict_rows(examples.features, {.probabilities = true}, context));
    folds = own ? std::vector{*own} : std::vector<Cutoffs>();
  }
  if (folds.empty()) return std::nullopt;
  const auto probability_at = [&](double Cutoffs::* cut) {
    double sum = 0;
    for (const Cutoffs& fold : folds) sum += fold.*cut;
    const double mean = sum / static_cast<double>(folds.size());
    return model::visit_kind(model, [&](const auto& kind) { return kind.probability_of(mean); });
  };
  const double even = std::clamp(probability_at(&Cutoffs::break_even), 1e-12, 1 - 1e-12);
  const bool helps = even < 0.5 ? probability_at(&Cutoffs::median_of_second) <= 0.5
                                : probability_at(&Cutoffs::median_of_first) >= 0.5;
  if (!helps) return std::nullopt;
  return model.positive_class() == 1 ? even : 1 - even;
}

}  // namespace hingewood::select
