#include "select/readable_tree.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/deadline.hpp"
#include "metrics/scores.hpp"
#include "tree/optimal/table_search.hpp"

namespace hingewood::select {
namespace {

/// About a second's worth. Unlike a time limit, it gives the same tree on every run.
std::int64_t affordable_cuts(const Examples& examples) {
  return static_cast<std::int64_t>(
      tree::cuts_per_second(examples.features.rows(), examples.features.width(),
                            examples.task == Task::classify && examples.weights.empty()));
}

std::string loss_in(Metric metric, double own, double winner) {
  const double loss = metrics::gain(metric, winner, own);
  return fmt::format("{} in {} ({} against {})",
                     loss > 0 ? "gives up " + metric_text(metric, loss) : "gives up nothing",
                     metric_name(metric), metric_text(metric, own), metric_text(metric, winner));
}

}  // namespace

void add_readable_tree(Comparison& comparison, const Examples& seen, const FoldOptions& folds,
                       const TestSet& test_set, const TestSet::Result& won, double seconds,
                       const Context& context) try {
  if (seen.text.size() == seen.features.width()) return;
  const Stopwatch watch;
  Params params = default_params("tree");
  set_param(params, "search", "optimal");
  set_param(params, "max_depth", std::int64_t{3});
  set_param(params, "max_cuts", affordable_cuts(seen));
  set_param(params, "time_limit", std::max(seconds, 0.1));
  set_param(params, "random_state", get_param(comparison.winning_model().params(), "random_state"));
  const Model model = train(seen, params, folds, nullptr, context);
  const Predictions predictions = test_set.predict(model, context);
  const TestSet::Result result = test_set.score(predictions, comparison.metric, context);
  const std::optional<Score>& score = result.front();
  if (!score) return;
  comparison.readable = {.name = "optimal tree",
                         .model = model,
                         .held_out = *score,
                         .seconds = watch.seconds(),
                         .bytes = model.to_bytes().size(),
                         .within_noise = !is_significant(won, result, &Score::value)};
  if (comparison.at_chance) return;

  // A tree of eight leaves ranks rows coarsely, and is judged by its labels.
  const Metric metric =
      metrics::is_ranking(comparison.metric) ? Metric::accuracy : comparison.metric;
  const auto scored = [&](const Predictions& own) {
    return test_set.score(own, metric, context).front().value_or(Score()).value;
  };
  const Tree& tree = model.trees().front();
  comparison.remarks.push_back(fmt::format(
      "The readable candidate is {} tree of depth 3, with {}. Against the winner on the held-out "
      "rows it {}. Train it with search=\"optimal\" and max_depth=3 (--model tree --search optimal "
      "--max-depth 3).",
      tree.proof.value_or(TreeProof()).is_optimal() ? "the optimal" : "a short search's best",
      tree.leaves.size() == 1 ? "one leaf" : fmt::format("{} leaves", tree.leaves.size()),
      loss_in(metric, scored(predictions),
              scored(test_set.predict(comparison.winning_model(), context)))));
} catch (const Error&) {
  context.throw_if_cancelled();  // The greedy tree has failed alike, with a warning.
}

}  // namespace hingewood::select
