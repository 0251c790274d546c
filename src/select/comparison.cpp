#include "hingewood/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/deadline.hpp"
#include "core/fail.hpp"
#include "model/tuning_record.hpp"
#include "select/dealing.hpp"
#include "select/grid.hpp"
#include "select/intervals.hpp"
#include "select/judge.hpp"
#include "select/row_scores.hpp"

namespace hingewood {
namespace {

using Rows = std::vector<std::size_t>;

Examples take(const Examples& examples, const Rows& rows) {
  Examples part = examples;
  part.features = examples.features.take(rows);
  part.classes.codes = pick(examples.classes.codes, rows);
  part.values = pick(examples.values, rows);
  part.weights = pick(examples.weights, rows);
  return part;
}

/// The held-out rows, which score each model and tell a real lead from luck.
class Exam {
 public:
  Exam(const Examples& examples, const Rows& rows, std::span<const std::int32_t> groups,
       Metric metric)
      : examples_(take(examples, rows)), metric_(metric) {
    std::map<std::size_t, std::size_t> units;
    for (const std::size_t row : rows) {
      const std::size_t unit = groups.empty() ? row : static_cast<std::size_t>(groups[row]);
      blocks_.push_back(units.try_emplace(unit, units.size()).first->second % most_blocks);
    }
    block_count_ = std::min(units.size(), most_blocks);
  }

  /// The score on all the rows, then with each block of them left out.
  struct Result {
    Score whole;
    std::vector<std::optional<Score>> parts = {};
  };

  [[nodiscard]] Result sit(const Model& model, const Context& context) const {
    const Predictions all = model.predict_rows(examples_.features, scoring_extras(model), context);
    const auto without = [&](std::size_t block) {
      Rows rows;
      for (std::size_t row = 0; row < blocks_.size(); ++row) {
        if (blocks_[row] != block) rows.push_back(row);
      }
      const Predictions part = {pick(all.classes, rows), pick(all.values, rows),
                                pick(all.decisions, rows, all.decisions_per_row),
                                all.decisions_per_row,
                                pick(all.probabilities, rows, model.labels().size())};
      return score_rows(metric_, examples_, rows, part, context);
    };
    const std::optional<Score> whole = without(most_blocks);
    if (!whole) {
      fail(
          "the held-out rows are too few or too alike to give {}; hold out more, or use another "
          "metric",
          metric_name(metric_));
    }
    Result result = {*whole};
    for (std::size_t block = 0; block < block_count_; ++block)
      result.parts.push_back(without(block));
    return result;
  }

  /// Whether `leader` beats this `figure` of `other` by more than luck, by a paired jackknife.
  [[nodiscard]] bool is_clear(const Result& leader, const Result& other,
                              double Score::* figure) const {
    Moments leads;
    for (std::size_t block = 0; block < block_count_; ++block) {
      const std::optional<Score>& own = leader.parts[block];
      const std::optional<Score>& rival = other.parts[block];
      if (own && rival) leads.add(own->value - (*rival).*figure);
    }
    if (leads.count() < 2) return false;
    const auto freedom = static_cast<double>(leads.count() - 1);
    // Close to Student's 97.5% point, from a few degrees of freedom up.
    const double reach = normal_95 + (2.4 / freedom) + (3 / (freedom * freedom));
    return gain(metric_, leader.whole.value, other.whole.*figure) >
           reach * freedom * leads.standard_error();
  }

 private:
  static constexpr std::size_t most_blocks = 40;

  Examples examples_;
  Metric metric_;
  Rows blocks_;  ///< Of each row. A group stays in one.
  std::size_t block_count_ = 0;
};

Params contender_params(std::string_view name, Metric metric, std::uint64_t seed) {
  Params params = default_params(name);
  set_param(params, "random_state", static_cast<std::int64_t>(seed));
  if (metric == Metric::log_loss && name == "svm") set_param(params, "probability", true);
  if (metric == Metric::log_loss && name == "linear") set_param(params, "loss", "log");
  return params;
}

/// A forest is tuned out of bag, so its best point still has to meet the folds.
double score_on_folds(const Model& model, const Judge& judge, const Context& context) {
  const Tuning& tuning = *tuning_of(model);
  if (tuning.folds > 0) return tuning.trials[tuning.best].score;
  ForestParams forest = std::get<ForestParams>(model.params());
  forest.oob_score = false;
  const Params params = forest;
  const Outcome outcome =
      judge.score({&params, 1}, std::numeric_limits<double>::infinity(), context).front();
  if (!outcome.error.empty()) throw Error(outcome.error);
  return outcome.score.value;
}

std::vector<std::string> remarks_on(const Comparison& comparison) {
  const Contender& winner = comparison.contenders[comparison.winner];
  const auto text = [&](double value) { return metric_text(comparison.metric, value); };
  if (comparison.at_chance) {
    return {fmt::format(
        "The best model is no better than chance: its {} on the held-out rows is within noise of "
        "the baseline's {}, or worse. Check the target, or add rows or more telling columns.",
        text(winner.held_out.value), text(winner.held_out.baseline))};
  }
  std::vector<std::string> remarks;
  for (const Contender& other : comparison.contenders) {
    if (&other == &winner || !other.within_noise || !other.model) continue;
    const bool is_ahead = gain(comparison.metric, other.held_out.value, winner.held_out.value) > 0;
    const std::string_view standing =
        is_ahead ? "ahead of the winner on the held-out rows" : "within noise of the winner";
    if (other.name == "linear") {
      remarks.push_back(
          fmt::format("The linear model is {}, and can be read as an equation.", standing));
    } else if (other.name == "tree") {
      const std::size_t leaves = other.model->trees().front().leaves.size();
      remarks.push_back(fmt::format("The tree, with {} {}, is {}, and can be read as rules.",
                                    leaves, leaves == 1 ? "leaf" : "leaves", standing));
    }
  }
  const Tuning& tuning = *tuning_of(comparison.winning_model());
  if (tuning.verdict == Verdict::overfits || tuning.verdict == Verdict::underfits)
    remarks.push_back(tuning.advice);
  return remarks;
}

void choose_winner(Comparison& comparison, const Exam& exam,
                   std::span<const Exam::Result> results) {
  std::vector<Contender>& all = comparison.contenders;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Contender& best = all[comparison.winner];
    const double lead = gain(comparison.metric, all[index].cross_validated, best.cross_validated);
    if (all[index].model && (!best.model || lead > 1e-12 * std::abs(best.cross_validated)))
      comparison.winner = index;
  }
  if (!all[comparison.winner].model) fail("every model failed; the first: {}", all.front().error);
  const Exam::Result& winner = results[comparison.winner];
  for (std::size_t index = 0; index < all.size(); ++index) {
    all[index].within_noise =
        all[index].model && !exam.is_clear(winner, results[index], &Score::value);
  }
  comparison.at_chance = !exam.is_clear(winner, winner, &Score::baseline);
}

}  // namespace

Comparison compare(const Examples& examples, const CompareOptions& options,
                   const Context& context) {
  const Deadline deadline(options.time_limit);
  check_time_limit(options.time_limit);
  Comparison comparison = {.metric = settle_metric(options.metric, examples.task),
                           .folds = options.folds.count,
                           .rows = hold_out(examples, options.holdout, options.folds)};
  const Examples seen = take(examples, comparison.rows.training);
  const Exam exam(examples, comparison.rows.held_out, options.folds.groups, comparison.metric);
  TuneOptions tuning = {.metric = comparison.metric, .folds = options.folds};
  tuning.folds.groups = pick(options.folds.groups, comparison.rows.training);

  // Each search would repeat what is said of the rows.
  std::set<std::string> given;
  Context once = context;
  once.on_warning = [&](std::string_view message, WarningKind kind) {
    if (kind == WarningKind::advice) return;  // A comparison takes no parameters.
    if (given.emplace(message).second) context.warn(message, kind);
  };
  const Judge judge = {&seen, comparison.metric, make_folds(seen, tuning.folds, once)};
  const std::vector<std::string> names = {"linear", "svm", "tree", "forest"};
  const auto count = static_cast<double>(names.size());
  std::vector<Exam::Result> results(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto done = static_cast<double>(index);
    const Stopwatch watch;
    Contender& contender = comparison.contenders.emplace_back(Contender{names[index]});
    tuning.time_limit = std::max(deadline.seconds_left() / (count - done), 1e-9);
    try {
      const Model model =
          tune(seen, contender_params(contender.name, comparison.metric, options.folds.seed),
               tuning, stretch(once, done / count, (done + 1) / count));
      contender.cross_validated = score_on_folds(model, judge, silenced(context));
      contender.seconds = watch.seconds();
      results[index] = exam.sit(model, silenced(context));
      contender.held_out = results[index].whole;
      contender.bytes = model.to_bytes().size();
      contender.model = model;
    } catch (const Error& error) {
      context.throw_if_cancelled();
      contender.error = error.what();
    }
  }
  choose_winner(comparison, exam, results);
  for (const Contender& contender : comparison.contenders) {
    if (!contender.model)
      context.warn(fmt::format("the {} model failed: {}", contender.name, contender.error));
  }
  comparison.remarks = remarks_on(comparison);
  return comparison;
}

Model refit_winner(const Examples& examples, const Comparison& comparison, const Context& context) {
  const Model& winner = comparison.winning_model();
  return with_tuning(train(examples, winner.params(), context), *tuning_of(winner));
}

}  // namespace hingewood
