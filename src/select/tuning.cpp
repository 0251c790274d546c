#include "hingewood/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "core/deadline.hpp"
#include "core/fail.hpp"
#include "core/progress.hpp"
#include "core/row_list.hpp"
#include "model/parts.hpp"
#include "model/traits.hpp"
#include "model/truth_reader.hpp"
#include "select/checks.hpp"
#include "select/cv_scorer.hpp"
#include "select/fold_scores.hpp"
#include "select/rule_choice.hpp"
#include "select/search_axes.hpp"
#include "select/verdict.hpp"
#include "text/messages.hpp"

namespace hingewood::select {
namespace {

/// The share of the progress that the search fills. The refit has the rest.
constexpr double search_share = 0.95;

/// A gain of less than this share of the noise is no reason to walk on into ever slower fits.
constexpr double worthwhile = 0.1;

/// Tries candidates in rounds, and keeps the record and the best.
class Search {
 public:
  Search(CvScorer scorer, std::vector<std::string> names, Deadline deadline, const Context& context)
      : scorer_(std::move(scorer)),
        deadline_(deadline),
        context_(&context),
        tuning_{
            .metric = scorer_.metric, .folds = scorer_.folds.size(), .names = std::move(names)} {}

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
      for (const CvResult& result :
           scorer_.score(round, must_finish ? no_limit : deadline_.seconds_left(),
                         progress_between(*context_, begin, progress_))) {
        if (record(candidates[next], result)) leader = next;
        ++next;
      }
    }
    if (!best_) fail("every point of the search failed; the first: {}", tuning_.trials[0].error);
    return leader;
  }

  /// The places of those that may still win, judged on the first fold alone (Maron and Moore,
  /// 1994). A regressor's error on many rows ranks near points much alike in every fold, and its
  /// fits are slow. A classifier's score needs far more rows for that.
  [[nodiscard]] std::vector<std::size_t> race(std::span<const Params> candidates) const {
    const std::size_t fewest_rows = scorer_.examples->task == Task::regress ? 300 : 10'000;
    std::vector<std::size_t> places = first_rows(candidates.size());
    if (scorer_.folds.size() < 3 || places.empty() ||
        scorer_.folds.front().held_out.size() < fewest_rows || !scorer_.examples->time.empty() ||
        !model::traits_of(candidates.front(), scorer_.examples->task).encodes ||
        deadline_.has_passed() || (best_ && best_result_.score.folds.size() < scorer_.folds.size()))
      return places;
    const CvScorer first = {scorer_.examples, scorer_.metric, {scorer_.folds.front()}};
    std::vector<Params> rough(candidates.begin(), candidates.end());
    for (Params& params : rough) {
      // The last digits of the optimum do not move a score.
      if (auto* svm = std::get_if<SvmParams>(&params)) svm->tol = std::max(svm->tol, 0.03);
    }
    const std::vector<CvResult> results =
        first.score(rough, deadline_.seconds_left(), context_->without_progress());
    const auto lead = [&](std::size_t place) {
      const CvResult& own = results[place];
      if (!own.finished || !own.error.empty()) return -HUGE_VAL;
      return metrics::gain(scorer_.metric, own.score.value,
                           best_ ? best_result_.score.folds.front() : 0);
    };
    std::ranges::stable_sort(places, std::greater(), lead);
    places.resize(std::min<std::size_t>(places.size(), best_ ? 1 : 2));
    if (best_ && lead(places.front()) <= worthwhile * best_result_.noise) return {};
    std::ranges::sort(places);
    return places;
  }

  [[nodiscard]] const CvResult& best_result() const { return best_result_; }

  Model refit(bool calibrates, const FoldOptions& folds) {
    const Examples& examples = *scorer_.examples;
    const Params params = calibrates ? with_probabilities(best_.value()) : best_.value();
    for (const Trial& trial : tuning_.trials) {
      if (trial.error.empty()) continue;
      context_->warn(fmt::format("the search went on without {}: {}", trial_text(tuning_, trial),
                                 trial.error));
    }
    if (tuning_.timed_out)
      context_->warn("time_limit ended the search early; the model has the best point so far");
    const Model model =
        train(examples, params, folds, nullptr, progress_between(*context_, search_share, 1));
    const std::vector<std::size_t> rows = rows_with_weight(examples);
    const Context quiet = context_->quiet();
    const Predictions predictions = model.predict_rows(
        rows.size() == examples.features.rows() ? examples.features : examples.features.take(rows),
        model::scoring_extras(model, tuning_.metric), quiet);
    // The folds defined the metric, so all their rows together do.
    const Score own =
        metrics::score_of(tuning_.metric, truth_of(examples).take(rows), predictions, quiet)
            .value_or(Score{});
    tuning_.training_score = own.value;
    tuning_.baseline = own.baseline;
    set_verdict(tuning_, best_.value(), best_result_, scorer_, quiet);
    return model::with_tuning(
        model, tuning_, choose_threshold(model, tuning_, examples, best_result_.cutoffs, quiet));
  }

 private:
  [[nodiscard]] bool beats_best(const Params& params, double score) const {
    if (!best_) return true;
    const double lead = metrics::gain(tuning_.metric, score, best_result_.score.value);
    // The same counts in other folds give a mean that differs by rounding.
    if (std::abs(lead) > 1e-12 * std::abs(score)) return lead > 0;
    const Task task = scorer_.examples->task;
    return model::traits_of(params, task).complexity < model::traits_of(*best_, task).complexity;
  }

  /// Returns whether the candidate now leads.
  bool record(const Params& params, const CvResult& result) {
    if (!result.finished) {
      tuning_.timed_out = true;
      return false;
    }
    Trial& trial = tuning_.trials.emplace_back();
    for (const std::string& name : tuning_.names) trial.values.push_back(get_param(params, name));
    trial.error = result.error;
    if (!trial.error.empty()) return false;
    trial.score = result.score.value;
    trial.spread = result.score.spread;
    trial.converged = result.converged;
    if (!beats_best(params, trial.score)) return false;
    tuning_.best = tuning_.trials.size() - 1;
    best_ = params;
    best_result_ = result;
    return true;
  }

  CvScorer scorer_;
  Deadline deadline_;
  const Context* context_;
  Tuning tuning_;
  std::optional<Params> best_;
  CvResult best_result_;
  double progress_ = 0;
};

/// A position on each axis.
using Point = std::vector<int>;

/// The usual point first, and without the most complex corner, which is by far the slowest.
std::vector<Point> coarse_grid(std::span<const SearchAxis> axes) {
  std::vector<Point> points = {{}};
  Point start;
  int ranges = 0;
  for (const SearchAxis& axis : axes) {
    std::vector<Point> longer;
    for (const Point& point : points) {
      for (int position = axis.first; position <= axis.last; position += axis.stride)
        longer.emplace_back(point).push_back(position);
    }
    points = std::move(longer);
    start.push_back(axis.start);
    if (axis.last > axis.first) ++ranges;
  }
  if (ranges > 1) points.pop_back();
  points.insert(points.begin(), start);
  return points;
}

/// A step along each axis, and along the ridge on which the first two trade against each other.
std::vector<Point> neighbours(std::span<const SearchAxis> axes, const Point& centre, bool coarse) {
  std::vector<Point> points;
  const auto move = [&](Point point, std::size_t axis, int direction) {
    point[axis] = std::clamp(point[axis] + (direction * (coarse ? axes[axis].stride : 1)), 0,
                             static_cast<int>(axes[axis].values.size()) - 1);
    return point;
  };
  for (const int direction : {-1, 1}) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
      points.push_back(move(centre, axis, direction));
    if (axes.size() > 1) points.push_back(move(move(centre, 0, direction), 1, -direction));
  }
  return points;
}

/// Tries the coarse grid, then the best point's neighbours: a coarse step away, which extends a
/// range at its edge, and then a fine one.
void hill_climb(Search& search, const Params& params, std::span<const SearchAxis> axes) {
  std::set<Point> tried;
  Point best;
  const auto try_points = [&](std::vector<Point> points, double share) {
    std::erase_if(points, [&](const Point& point) { return !tried.insert(point).second; });
    std::vector<Params> candidates(points.size(), params);
    for (std::size_t index = 0; index < points.size(); ++index) {
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        set_param(candidates[index], axes[axis].name,
                  axes[axis].values[static_cast<std::size_t>(points[index][axis])]);
      }
    }
    const std::vector<std::size_t> places = search.race(candidates);
    if (const auto leader = search.run(gather(candidates, places), share))
      best = points[places[*leader]];
  };
  try_points(coarse_grid(axes), 0.5);
  for (const bool coarse : {true, false}) {
    for (bool rises = true; rises;) {
      const double before = search.best_result().score.value;
      try_points(neighbours(axes, best, coarse), 0.4);
      const CvResult& now = search.best_result();
      rises = metrics::gain(now.score.metric, now.score.value, before) > worthwhile * now.noise;
    }
  }
}

bool is_scored_out_of_bag(const Params& params, const TuneOptions& options) {
  return options.out_of_bag && options.folds.groups.empty() && options.folds.times.empty() &&
         std::ranges::all_of(grid_candidates(params, options.grid), [](const Params& candidate) {
           return model::traits_of(candidate, Task::automatic).has_out_of_bag_scores;
         });
}

}  // namespace
}  // namespace hingewood::select

namespace hingewood {

using namespace select;

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::sound) return "sound";
  if (verdict == Verdict::chance) return "chance";
  if (verdict == Verdict::too_few_rows) return "too_few_rows";
  return verdict == Verdict::overfits ? "overfits" : "underfits";
}

GridAxis parse_grid_axis(std::string_view text) {
  const auto refuse = [&] {
    fail<ParameterError>("the grid is {}; give a name and its values, as in C=1,10,100",
                         text::quote(text));
  };
  const std::size_t mark = text.find('=');
  if (mark == 0 || mark == std::string_view::npos) refuse();
  GridAxis axis = {std::string(text.substr(0, mark)), {}};
  std::ranges::replace(axis.name, '-', '_');
  for (std::size_t begin = mark + 1; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    if (end == begin) refuse();
    axis.values.emplace_back(std::string(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return axis;
}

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
  check_rule(examples, params);
  Params base = params_for_rule(examples, params);
  check_tuning(base, examples.task, options);
  check_costs(options.metric, examples);
  check_examples(examples, options.folds);
  std::vector<Split> folds;
  if (!is_scored_out_of_bag(base, options)) folds = make_folds(examples, options.folds, context);
  const Metric metric = options.metric ? *options.metric : default_metric(examples, folds);
  // A ranking says nothing of where the boundary lies, so the labels come from probabilities.
  const bool calibrates =
      examples.classes.labels.size() == 2 &&
      (!options.metric || metrics::is_ranking(metric) || metric == Metric::mean_cost) &&
      std::ranges::count(options.fixed, "probability") == 0 &&
      std::ranges::count(options.grid, "probability", &GridAxis::name) == 0;
  // A given threshold must mean to each point what it will to the model.
  if (calibrates && examples.rule.threshold && metrics::scores_labels(metric))
    base = with_probabilities(base);

  std::vector<std::string> names;
  std::vector<SearchAxis> axes;
  names.reserve(options.grid.size());
  for (const GridAxis& axis : options.grid) names.push_back(axis.name);
  if (options.grid.empty()) {
    names = tunable_names(base, examples.task, options.fixed);
    if (std::ranges::count(options.fixed, "scale") == 0 &&
        may_gain_by_ranks(examples, base, context.quiet()))
      names.emplace_back("scale");
    for (const std::string& name : names)
      axes.push_back(search_axis(name, examples, base, context.quiet()));
  }
  Search search({&examples, metric, std::move(folds)}, std::move(names), deadline, context);
  if (axes.empty()) {
    search.run(grid_candidates(base, options.grid), 1);
  } else {
    hill_climb(search, base, axes);
  }
  return search.refit(calibrates, options.folds);
}

}  // namespace hingewood
