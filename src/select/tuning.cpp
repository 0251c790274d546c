#include "hingewood/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/deadline.hpp"
#include "core/fail.hpp"
#include "model/truth_reader.hpp"
#include "model/tuning_record.hpp"
#include "select/dealing.hpp"
#include "select/grid.hpp"
#include "select/judge.hpp"
#include "select/ladders.hpp"
#include "select/row_scores.hpp"
#include "select/verdict.hpp"

namespace hingewood {
namespace {

/// The share of the progress that the search fills. The refit has the rest.
constexpr double search_share = 0.95;

/// Tries candidates in rounds, and keeps the record and the best.
class Search {
 public:
  Search(Judge judge, std::vector<std::string> names, Deadline deadline, const Context& context)
      : judge_(std::move(judge)),
        deadline_(deadline),
        context_(&context),
        tuning_{.metric = judge_.metric, .folds = judge_.folds.size(), .names = std::move(names)} {}

  /// `share` is how much of the remaining progress they fill. Returns the one that now leads.
  std::optional<std::size_t> run(std::span<const Params> candidates, double share) {
    constexpr double no_limit = std::numeric_limits<double>::infinity();
    std::optional<std::size_t> leader;
    for (std::size_t next = 0; next < candidates.size();) {
      // Until there is a result to keep, points go one by one and the clock does not stop them.
      const bool must_finish = !best_ && std::isfinite(deadline_.seconds_left());
      if (!must_finish && deadline_.has_passed()) {
        tuning_.timed_out = true;
        break;
      }
      const auto round = candidates.subspan(next, must_finish ? 1 : std::dynamic_extent);
      const double begin = progress_;
      progress_ += (search_share - begin) * share * static_cast<double>(round.size()) /
                   static_cast<double>(candidates.size());
      for (const Outcome& outcome :
           judge_.score(round, must_finish ? no_limit : deadline_.seconds_left(),
                        stretch(*context_, begin, progress_))) {
        if (record(candidates[next], outcome)) leader = next;
        ++next;
      }
    }
    if (!best_) fail("every point of the search failed; the first: {}", tuning_.trials[0].error);
    return leader;
  }

  [[nodiscard]] const Outcome& best_outcome() const { return best_outcome_; }

  Model refit(bool calibrates) {
    const Examples& examples = *judge_.examples;
    Params params = best_.value();
    if (calibrates && !gives_probabilities(params)) set_param(params, "probability", true);
    for (const Trial& trial : tuning_.trials) {
      if (trial.error.empty()) continue;
      context_->warn(fmt::format("the search went on without {}: {}", trial_text(tuning_, trial),
                                 trial.error));
    }
    if (tuning_.timed_out)
      context_->warn("time_limit ended the search early; the model has the best point so far");
    const Model model = train(examples, params, stretch(*context_, search_share, 1));
    const std::vector<std::size_t> rows = rows_with_weight(examples);
    const Context quiet = silenced(*context_);
    const Predictions predictions = model.predict_rows(
        rows.size() == examples.features.rows() ? examples.features : examples.features.take(rows),
        scoring_extras(model, tuning_.metric), quiet);
    // The folds defined the metric, so all their rows together do.
    const Score own = score_of(tuning_.metric, truth_of(examples).take(rows), predictions, quiet)
                          .value_or(Score{});
    tuning_.training_score = own.value;
    tuning_.baseline = own.baseline;
    pass_verdict(tuning_, best_.value(), best_outcome_, judge_, quiet);
    return with_tuning(model, tuning_,
                       choose_threshold(model, tuning_, examples, best_outcome_.cuts, quiet));
  }

 private:
  [[nodiscard]] bool beats_best(const Params& params, double score) const {
    if (!best_) return true;
    const double lead = gain(tuning_.metric, score, best_outcome_.score.value);
    // The same counts in other folds give a mean that differs by rounding.
    if (std::abs(lead) > 1e-12 * std::abs(score)) return lead > 0;
    return complexity(params) < complexity(*best_);
  }

  /// Returns whether the candidate now leads.
  bool record(const Params& params, const Outcome& outcome) {
    if (!outcome.finished) {
      tuning_.timed_out = true;
      return false;
    }
    Trial& trial = tuning_.trials.emplace_back();
    const std::vector<ParamInfo> lines = describe_params(params);
    for (const std::string& name : tuning_.names)
      trial.values.push_back(std::ranges::find(lines, name, &ParamInfo::name)->value);
    trial.error = outcome.error;
    if (!trial.error.empty()) return false;
    trial.score = outcome.score.value;
    trial.spread = outcome.score.spread;
    trial.converged = outcome.converged;
    if (!beats_best(params, trial.score)) return false;
    tuning_.best = tuning_.trials.size() - 1;
    best_ = params;
    best_outcome_ = outcome;
    return true;
  }

  Judge judge_;
  Deadline deadline_;
  const Context* context_;
  Tuning tuning_;
  std::optional<Params> best_;
  Outcome best_outcome_;
  double progress_ = 0;
};

/// A rung of each ladder.
using Point = std::vector<int>;

/// The usual point first, and without the most complex corner, which is by far the slowest.
std::vector<Point> coarse_grid(std::span<const Ladder> ladders) {
  std::vector<Point> points = {{}};
  Point start;
  int ranges = 0;
  for (const Ladder& ladder : ladders) {
    std::vector<Point> longer;
    for (const Point& point : points) {
      for (int rung = ladder.first; rung <= ladder.last; rung += ladder.stride)
        longer.emplace_back(point).push_back(rung);
    }
    points = std::move(longer);
    start.push_back(ladder.start);
    if (ladder.last > ladder.first) ++ranges;
  }
  if (ranges > 1) points.pop_back();
  points.insert(points.begin(), start);
  return points;
}

/// A step along each ladder, and along the ridge on which the first two trade against each other.
std::vector<Point> neighbours(std::span<const Ladder> ladders, const Point& centre, bool coarse) {
  std::vector<Point> points;
  const auto move = [&](Point point, std::size_t axis, int direction) {
    const Ladder& ladder = ladders[axis];
    point[axis] = std::clamp(point[axis] + (direction * (coarse ? ladder.stride : 1)), 0,
                             static_cast<int>(ladder.rungs.size()) - 1);
    return point;
  };
  for (const int direction : {-1, 1}) {
    for (std::size_t axis = 0; axis < ladders.size(); ++axis)
      points.push_back(move(centre, axis, direction));
    if (ladders.size() > 1) points.push_back(move(move(centre, 0, direction), 1, -direction));
  }
  return points;
}

/// Tries the coarse grid, then the best point's neighbours: a coarse step away, which extends a
/// range at its edge, and then a fine one.
void climb(Search& search, const Params& params, std::span<const Ladder> ladders) {
  std::set<Point> tried;
  Point best;
  const auto try_points = [&](std::vector<Point> points, double share) {
    std::erase_if(points, [&](const Point& point) { return !tried.insert(point).second; });
    std::vector<Params> candidates(points.size(), params);
    for (std::size_t index = 0; index < points.size(); ++index) {
      for (std::size_t axis = 0; axis < ladders.size(); ++axis) {
        set_param(candidates[index], ladders[axis].name,
                  ladders[axis].rungs[static_cast<std::size_t>(points[index][axis])]);
      }
    }
    if (const auto leader = search.run(candidates, share)) best = points[*leader];
  };
  try_points(coarse_grid(ladders), 0.5);
  // A gain far within the noise is no reason to walk on into ever slower fits.
  constexpr double worthwhile = 0.1;
  for (const bool coarse : {true, false}) {
    for (bool rises = true; rises;) {
      const double before = search.best_outcome().score.value;
      try_points(neighbours(ladders, best, coarse), 0.4);
      const Outcome& now = search.best_outcome();
      rises = gain(now.score.metric, now.score.value, before) > worthwhile * now.noise;
    }
  }
}

bool is_scored_out_of_bag(const Params& params, const TuneOptions& options) {
  return options.out_of_bag && options.folds.groups.empty() &&
         std::ranges::all_of(grid_candidates(params, options.grid), [](const Params& candidate) {
           const auto* forest = std::get_if<ForestParams>(&candidate);
           return forest != nullptr && forest->bootstrap;
         });
}

}  // namespace

std::string trial_text(const Tuning& tuning, const Trial& trial) {
  std::string text;
  for (std::size_t index = 0; index < tuning.names.size(); ++index) {
    const ParamValue& value = trial.values.at(index);
    const auto* real = std::get_if<double>(&value);
    text += fmt::format("{}{} {}", index == 0 ? "" : ", ", tuning.names[index],
                        real == nullptr ? to_text(value) : fmt::format("{:.6g}", *real));
  }
  return text;
}

Model tune(const Examples& examples, const Params& params, const TuneOptions& options,
           const Context& context) {
  const Deadline deadline(options.time_limit);
  check_tuning(params, examples.task, options);
  check_examples(examples, options.folds);
  std::vector<Split> folds;
  if (!is_scored_out_of_bag(params, options)) folds = make_folds(examples, options.folds, context);
  const Metric metric = options.metric ? *options.metric : default_metric(examples, folds);
  Judge judge = {&examples, metric, std::move(folds)};

  std::vector<std::string> names;
  std::vector<Ladder> ladders;
  names.reserve(options.grid.size());
  for (const GridAxis& axis : options.grid) names.push_back(axis.name);
  if (options.grid.empty()) {
    names = tunable_names(params, examples.task, options.fixed);
    for (const std::string& name : names)
      ladders.push_back(ladder_for(name, examples, params, silenced(context)));
  }
  Search search(std::move(judge), std::move(names), deadline, context);
  if (ladders.empty()) {
    search.run(grid_candidates(params, options.grid), 1);
  } else {
    climb(search, params, ladders);
  }
  // A ranking says nothing of where the boundary lies, so the labels come from probabilities.
  return search.refit(examples.classes.labels.size() == 2 &&
                      (!options.metric || is_ranking(metric)) &&
                      std::ranges::count(options.fixed, "probability") == 0 &&
                      std::ranges::count(options.grid, "probability", &GridAxis::name) == 0);
}

}  // namespace hingewood
