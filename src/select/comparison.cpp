#include "hingewood/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "core/deadline.hpp"
#include "core/fail.hpp"
#include "core/progress.hpp"
#include "core/row_list.hpp"
#include "model/parts.hpp"
#include "model/traits.hpp"
#include "select/blend.hpp"
#include "select/checks.hpp"
#include "select/cv_scorer.hpp"
#include "select/fold_scores.hpp"
#include "select/held_out.hpp"
#include "select/large_svm.hpp"
#include "select/readable_tree.hpp"
#include "select/remarks.hpp"
#include "select/rule_choice.hpp"
#include "select/test_set.hpp"

namespace hingewood {
namespace {

using namespace select;

/// A kind of model that is compared.
struct ContenderKind {
  const char* name;
  /// What gives it probabilities, if it has none otherwise.
  const char* log_loss_parameter = nullptr;
  const char* log_loss_value = nullptr;
};

constexpr auto contender_kinds = std::to_array<ContenderKind>(
    {{"linear", "loss", "log"}, {"svm", "probability", "true"}, {"tree"}, {"forest"}});

Params contender_params(const ContenderKind& kind, Metric metric, std::uint64_t seed) {
  Params params = default_params(kind.name);
  set_param(params, "random_state", static_cast<std::int64_t>(seed));
  if (metric == Metric::log_loss && kind.log_loss_parameter != nullptr)
    set_param(params, kind.log_loss_parameter, kind.log_loss_value);
  return params;
}

/// A model that was tuned out of bag has not yet been scored on the folds.
double score_on_folds(Candidate& candidate, const CvScorer& scorer, const Context& context) {
  const Tuning& tuning = *tuning_of(candidate.model);
  if (tuning.folds > 0) return tuning.trials[tuning.best].score;
  candidate.out_of_fold =
      score_out_of_fold(candidate.model.params(), *scorer.examples, scorer.folds, context)
          .predictions;
  const CvResult result = scorer.score(candidate.out_of_fold);
  if (!result.error.empty()) throw Error(result.error);
  return result.score.value;
}

/// Fits it too. `noise` gets that of its score on the folds.
Model fit_blend(Contender& contender, std::span<const Candidate> candidates, const CvScorer& scorer,
                const FoldOptions& folds, const Deadline& deadline, double& noise,
                const Context& context) {
  if (candidates.empty()) fail("it has no members");
  const auto [params, result] = choose_blend(candidates, scorer, deadline, context.quiet());
  contender.cross_validated = result.score.value;
  noise = result.noise;
  const Model model = train(*scorer.examples, params, folds, nullptr, context);
  return model::with_tuning(model, std::nullopt,
                            choose_threshold(model, *tuning_of(candidates.back().model),
                                             *scorer.examples, result.cutoffs, context.quiet()));
}

/// A mean varies less than its members, so a blend keeps its place within `blend_noise`.
void choose_winner(Comparison& comparison, std::span<const TestSet::Result> results,
                   double blend_noise) {
  std::vector<Contender>& all = comparison.contenders;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Contender& best = all[comparison.winner];
    double lead =
        metrics::gain(comparison.metric, all[index].cross_validated, best.cross_validated);
    if (index == contender_kinds.size()) lead += blend_noise;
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
    if (kind == WarningKind::advice) {  // A comparison takes no parameters but this.
      if (std::isfinite(options.time_limit)) return;
      message =
          "on so large a table the comparison may take many minutes, or hours; time_limit=600 "
          "(--time-limit 600) ends its searches after ten minutes";
    }
    if (given.emplace(message).second) context.warn(message, kind);
  };
  const bool is_large = seen.features.rows() > most_rows_for_exact_search;
  if (is_large) once.warn("", WarningKind::advice);
  std::vector<Split> folds = make_folds(seen, tuning.folds, once);
  comparison.metric = options.metric.value_or(default_metric(examples, {&comparison.rows, 1}));
  if (!options.metric && metrics::is_ranking(comparison.metric))
    comparison.metric = default_metric(seen, folds);
  tuning.metric = comparison.metric;
  const CvScorer scorer = {&seen, comparison.metric, std::move(folds)};
  std::vector<TestSet::Result> results(contender_kinds.size() + (options.blend ? 1 : 0));
  // A blend fits every other model again, and so needs two shares of the time.
  const auto shares = static_cast<double>(results.size() + (options.blend ? 1 : 0));
  double blend_noise = 0;
  std::vector<Candidate> candidates;
  std::string approximation;
  const auto tune_kind = [&](const ContenderKind& kind, const Context& part) {
    const Params params = contender_params(kind, comparison.metric, options.folds.seed);
    const auto* svm = std::get_if<SvmParams>(&params);
    if (svm == nullptr || !is_large) return tune(seen, params, tuning, part);
    const LargeSvm large = tune_large_svm(scorer, *svm, tuning, part);
    approximation = large.remark;
    return large.model;
  };
  for (std::size_t index = 0; index < results.size(); ++index) {
    const bool blends = index == contender_kinds.size();
    const auto done = static_cast<double>(index);
    const Context part = progress_between(once, done / shares, blends ? 1 : (done + 1) / shares);
    const Stopwatch watch;
    Contender& contender = comparison.contenders.emplace_back(
        Contender{blends ? "blend" : contender_kinds[index].name});
    tuning.time_limit = std::max(deadline.seconds_left() / (shares - done), 1e-9);
    try {
      const Model model = blends ? fit_blend(contender, candidates, scorer, tuning.folds, deadline,
                                             blend_noise, part)
                                 : tune_kind(contender_kinds[index], part);
      Candidate candidate = {model};
      if (!blends) contender.cross_validated = score_on_folds(candidate, scorer, context.quiet());
      contender.seconds = watch.seconds();
      results[index] = test_set.score(test_set.predict(model, context.quiet()), comparison.metric,
                                      context.quiet());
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
      candidates.push_back(std::move(candidate));
    } catch (const Error& error) {
      context.throw_if_cancelled();
      contender.error = error.what();
    }
  }
  choose_winner(comparison, results, blend_noise);
  for (const Contender& contender : comparison.contenders) {
    if (!contender.model)
      context.warn(fmt::format("the {} model failed: {}", contender.name, contender.error));
  }
  comparison.evaluation = test_set.evaluate(comparison.winning_model(), context.quiet());
  add_remarks(comparison, test_set, results, context.quiet());
  add_readable_tree(comparison, seen, tuning.folds, test_set, results[comparison.winner],
                    deadline.seconds_left(), context.quiet());
  if (!approximation.empty()) comparison.remarks.push_back(approximation);
  return comparison;
}

Model refit_winner(const Examples& examples, const Comparison& comparison, const Context& context) {
  const Model& winner = comparison.winning_model();
  Params params = winner.params();
  set_param(params, "conformal", comparison.options.conformal);
  const Model model = train(examples, params, comparison.options.folds, nullptr, context);
  const bool has_rule = !examples.rule.is_empty();
  if (tuning_of(winner) == nullptr)
    return model::with_tuning(model, std::nullopt, has_rule ? std::nullopt : winner.threshold());
  const Tuning& tuning = *tuning_of(winner);
  if (has_rule) return model::with_tuning(model, tuning, std::nullopt);
  const bool has_new_leaves = model::traits_of(model.params(), model.task()).has_few_scores;
  return model::with_tuning(model, tuning,
                            has_new_leaves
                                ? choose_threshold(model, tuning, examples, {}, context.quiet())
                                : winner.threshold());
}

}  // namespace hingewood
