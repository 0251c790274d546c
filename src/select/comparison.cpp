#include "hingewood/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/deadline.hpp"
#include "core/fail.hpp"
#include "core/progress.hpp"
#include "core/row_list.hpp"
#include "hingewood/detail/summary.hpp"
#include "metrics/intervals.hpp"
#include "model/parts.hpp"
#include "model/traits.hpp"
#include "model/truth_reader.hpp"
#include "select/checks.hpp"
#include "select/cv_scorer.hpp"
#include "select/fold_scores.hpp"
#include "select/rule_choice.hpp"
#include "select/verdict.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

using namespace select;

using select::CvScorer;
using Rows = std::vector<std::size_t>;

Examples take(const Examples& examples, const Rows& rows) {
  Examples part = examples;
  part.features = examples.features.take(rows);
  part.classes.codes = gather_if_any(examples.classes.codes, rows);
  part.values = gather_if_any(examples.values, rows);
  part.weights = gather_if_any(examples.weights, rows);
  // A part may have another rarer class.
  if (examples.classes.labels.size() == 2)
    part.positive = examples.classes.labels[truth_of(examples).positive];
  return part;
}

/// The held-out rows, which score each model and tell a real difference from noise.
class TestSet {
 public:
  TestSet(const Examples& examples, const Rows& rows, std::span<const std::int32_t> groups)
      : examples_(take(examples, rows)), truth_(truth_of(examples_)) {
    constexpr std::size_t most_blocks = 40;
    std::map<std::size_t, std::size_t> units;
    const metrics::RowWeights whole = metrics::normalised(truth_.weights, rows.size());
    weightings_ = {whole};
    for (std::size_t place = 0; place < rows.size(); ++place) {
      const std::size_t unit =
          groups.empty() ? place : static_cast<std::size_t>(groups[rows[place]]);
      const std::size_t block = units.try_emplace(unit, units.size()).first->second % most_blocks;
      if (block + 1 == weightings_.size()) weightings_.push_back(whole);
      weightings_[block + 1][place] = 0;
    }
  }

  /// The score on all the rows, then with each block of them left out. A group stays in one block.
  using Result = std::vector<std::optional<Score>>;

  [[nodiscard]] Result score(const Model& model, Metric metric, const Context& context) const {
    return metrics::scores_under(metric, truth_, predict(model, context), weightings_, context);
  }

  [[nodiscard]] Evaluation evaluate(const Model& model, const Context& context) const {
    Evaluation result =
        metrics::evaluation_of(truth_, predict(model, context), examples_.classes.labels, context);
    result.weight_column = examples_.weight_column;
    return result;
  }

 private:
  [[nodiscard]] Predictions predict(const Model& model, const Context& context) const {
    return model.predict_rows(examples_.features, model::scoring_extras(model), context);
  }

  Examples examples_;
  Truth truth_;
  std::vector<metrics::RowWeights> weightings_;
};

/// Whether `leader` beats this `figure` of `other` significantly, by a paired jackknife.
bool is_significant(const TestSet::Result& leader, const TestSet::Result& other,
                    double Score::* figure) {
  std::optional<double> whole;
  metrics::Moments leads;
  for (std::size_t index = 0; index < leader.size(); ++index) {
    const std::optional<Score>& own = leader[index];
    const std::optional<Score>& rival = other[index];
    if (!own || !rival) continue;
    const double lead = metrics::gain(own->metric, own->value, (*rival).*figure);
    if (index == 0) whole = lead;
    if (index > 0) leads.add(lead);
  }
  const double freedom = leads.count() - 1;
  // Close to Student's 97.5% point, from a few degrees of freedom up.
  return freedom >= 1 &&
         whole > (metrics::normal_95 + (2.4 / freedom) + (3 / (freedom * freedom))) *
                     leads.jackknife_error();
}

/// A kind of model that is compared.
struct ContenderKind {
  const char* name;
  /// What gives it probabilities, if it has none otherwise.
  const char* log_loss_parameter = nullptr;
  const char* log_loss_value = nullptr;
  bool is_equation = false;
};

constexpr auto contender_kinds = std::to_array<ContenderKind>(
    {{"linear", "loss", "log", true}, {"svm", "probability", "true"}, {"tree"}, {"forest"}});

Params contender_params(const ContenderKind& kind, Metric metric, std::uint64_t seed) {
  Params params = default_params(kind.name);
  set_param(params, "random_state", static_cast<std::int64_t>(seed));
  if (metric == Metric::log_loss && kind.log_loss_parameter != nullptr)
    set_param(params, kind.log_loss_parameter, kind.log_loss_value);
  return params;
}

/// A model that was tuned out of bag has not yet been scored on the folds.
double score_on_folds(const Model& model, const CvScorer& scorer, const Context& context) {
  const Tuning& tuning = *tuning_of(model);
  if (tuning.folds > 0) return tuning.trials[tuning.best].score;
  Params params = model.params();
  set_param(params, "oob_score", false);
  const CvResult result = scorer.score(params, context);
  if (!result.error.empty()) throw Error(result.error);
  return result.score.value;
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
    const TestSet::Result ranked = test_set.score(winner, Metric::auroc, context);
    if (const auto& area = ranked.front();
        area && is_significant(ranked, ranked, &Score::baseline)) {
      return fmt::format(
          "The best model ranks the rows well, with an AUROC of {}, but {}. Compare by auroc or "
          "balanced_accuracy.",
          metric_text(Metric::auroc, area->value), figures);
    }
  }
  constexpr double some_skill = 0.2;
  const Verdict verdict = tuning_of(winner)->verdict;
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
    if (contender_kinds[&other - comparison.contenders.data()].is_equation) {
      remarks.push_back(
          fmt::format("The linear model is {}, and can be read as an equation.", standing));
    } else if (const Summary summary = summarise(*other.model);
               summary.has_rules && summary.trees) {
      const std::size_t leaves = summary.trees->leaves;
      remarks.push_back(fmt::format("The tree, with {} {}, is {}, and can be read as rules.",
                                    leaves, leaves == 1 ? "leaf" : "leaves", standing));
    }
  }
  const Tuning& tuning = *tuning_of(comparison.winning_model());
  if (tuning.verdict == Verdict::overfits || tuning.verdict == Verdict::underfits)
    remarks.push_back(tuning.advice);
  return remarks;
}

void choose_winner(Comparison& comparison, std::span<const TestSet::Result> results) {
  std::vector<Contender>& all = comparison.contenders;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Contender& best = all[comparison.winner];
    const double lead =
        metrics::gain(comparison.metric, all[index].cross_validated, best.cross_validated);
    if (all[index].model && (!best.model || lead > 1e-12 * std::abs(best.cross_validated)))
      comparison.winner = index;
  }
  if (!all[comparison.winner].model) fail("every model failed; the first: {}", all.front().error);
  const TestSet::Result& winner = results[comparison.winner];
  for (std::size_t index = 0; index < all.size(); ++index) {
    all[index].within_noise =
        all[index].model && !is_significant(winner, results[index], &Score::value);
  }
}

}  // namespace

Comparison compare(const Examples& examples, const CompareOptions& options,
                   const Context& context) {
  const Deadline deadline(options.time_limit);
  check_time_limit(options.time_limit);
  check_metric(options.metric, examples.task);
  check_costs(options.metric, examples);
  if (examples.rule.threshold) {
    fail<ParameterError>(
        "a threshold means something else to each model; give `costs`, `min_recall` or "
        "`min_precision`");
  }
  check_rule(examples, SvmParams());
  check_examples(examples, options.folds);
  Comparison comparison = {.folds = options.folds.count,
                           .rows = hold_out(examples, options.holdout, options.folds),
                           .options = options};
  const Examples seen = take(examples, comparison.rows.training);
  const TestSet test_set(examples, comparison.rows.held_out, options.folds.groups);
  TuneOptions tuning = {.folds = options.folds};
  tuning.folds.groups = gather_if_any(options.folds.groups, comparison.rows.training);
  tuning.folds.times = gather_if_any(options.folds.times, comparison.rows.training);

  // Each search would repeat what is said of the rows.
  std::set<std::string> given;
  Context once = context;
  once.on_warning = [&](std::string_view message, WarningKind kind) {
    if (kind == WarningKind::advice) return;  // A comparison takes no parameters.
    if (given.emplace(message).second) context.warn(message, kind);
  };
  std::vector<Split> folds = make_folds(seen, tuning.folds, once);
  comparison.metric = options.metric.value_or(default_metric(examples, {&comparison.rows, 1}));
  if (!options.metric && metrics::is_ranking(comparison.metric))
    comparison.metric = default_metric(seen, folds);
  tuning.metric = comparison.metric;
  const CvScorer scorer = {&seen, comparison.metric, std::move(folds)};
  const auto count = static_cast<double>(contender_kinds.size());
  std::vector<TestSet::Result> results(contender_kinds.size());
  for (std::size_t index = 0; index < contender_kinds.size(); ++index) {
    const auto done = static_cast<double>(index);
    const Stopwatch watch;
    Contender& contender =
        comparison.contenders.emplace_back(Contender{contender_kinds[index].name});
    tuning.time_limit = std::max(deadline.seconds_left() / (count - done), 1e-9);
    try {
      const Model model = tune(
          seen, contender_params(contender_kinds[index], comparison.metric, options.folds.seed),
          tuning, progress_between(once, done / count, (done + 1) / count));
      contender.cross_validated = score_on_folds(model, scorer, context.quiet());
      contender.seconds = watch.seconds();
      results[index] = test_set.score(model, comparison.metric, context.quiet());
      const std::optional<Score>& held_out = results[index].front();
      if (!held_out) {
        fail(
            "the held-out rows are too few or too alike to give {}; hold out more, or use another "
            "metric",
            metric_name(comparison.metric));
      }
      contender.held_out = *held_out;
      contender.bytes = model.to_bytes().size();
      contender.model = model;
    } catch (const Error& error) {
      context.throw_if_cancelled();
      contender.error = error.what();
    }
  }
  choose_winner(comparison, results);
  for (const Contender& contender : comparison.contenders) {
    if (!contender.model)
      context.warn(fmt::format("the {} model failed: {}", contender.name, contender.error));
  }
  comparison.evaluation = test_set.evaluate(comparison.winning_model(), context.quiet());
  const TestSet::Result& won = results[comparison.winner];
  comparison.remarks = is_significant(won, won, &Score::baseline)
                           ? remarks_on(comparison)
                           : std::vector{baseline_remark(comparison, test_set, context.quiet())};
  return comparison;
}

Model refit_winner(const Examples& examples, const Comparison& comparison, const Context& context) {
  const Model& winner = comparison.winning_model();
  Params params = winner.params();
  set_param(params, "conformal", comparison.options.conformal);
  const Model model = train(examples, params, comparison.options.folds, nullptr, context);
  const Tuning& tuning = *tuning_of(winner);
  if (!examples.rule.is_empty()) return model::with_tuning(model, tuning, std::nullopt);
  const bool has_new_leaves = model::traits_of(model.params(), model.task()).has_few_scores;
  return model::with_tuning(model, tuning,
                            has_new_leaves
                                ? choose_threshold(model, tuning, examples, {}, context.quiet())
                                : winner.threshold());
}

}  // namespace hingewood
