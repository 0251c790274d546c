#include "select/large_svm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/deadline.hpp"
#include "core/progress.hpp"
#include "metrics/scores.hpp"

namespace hingewood::select {
namespace {

SvmParams with_landmarks(SvmParams params) {
  params.cell_size.reset();
  params.n_landmarks = 1000;
  return params;
}

double best_score(const Model& tuned) {
  const Tuning& tuning = *tuning_of(tuned);
  return tuning.trials[tuning.best].score;
}

}  // namespace

LargeSvm tune_large_svm(const CvScorer& scorer, SvmParams params, TuneOptions options,
                        const Context& context) {
  const Stopwatch watch;
  const Deadline deadline(options.time_limit);
  const Metric metric = scorer.metric;
  const auto remark = [&](std::string_view used, double score, std::string_view other,
                          double other_score) {
    return fmt::format(
        "On so many rows the SVM is approximate. It uses {}, with {} in validation against {} for "
        "{}.",
        used, metric_text(metric, score), metric_text(metric, other_score), other);
  };
  params.cell_size = SvmParams::automatic_cell_size;
  options.time_limit *= 0.6;
  const Model cells = tune(*scorer.examples, params, options, progress_between(context, 0, 0.6));

  auto tuned = std::get<SvmParams>(cells.params());
  tuned.probability = params.probability;
  const CvScorer first = {scorer.examples, metric, {scorer.folds.front()}};
  // With many classes, one fit with landmarks can outlast the whole search among cells.
  const std::vector<CvResult> trial =
      first.score(std::array<Params, 2>{tuned, with_landmarks(tuned)},
                  std::min(deadline.seconds_left(), watch.seconds() + 30), context.quiet());
  if (!std::ranges::all_of(trial,
                           [](const CvResult& own) { return own.finished && own.error.empty(); }))
    return {
        cells,
        "On so many rows the SVM is approximate. It uses cells; landmarks gave no score in time."};
  if (metrics::gain(metric, trial[1].score.value, trial[0].score.value) <= 0)
    return {cells, remark("cells", trial[0].score.value, "landmarks", trial[1].score.value)};

  options.time_limit = std::max(deadline.seconds_left(), 1e-9);
  const Model landmarks =
      tune(*scorer.examples, with_landmarks(params), options, progress_between(context, 0.6, 1));
  if (metrics::gain(metric, best_score(landmarks), best_score(cells)) <= 0)
    return {cells, remark("cells", best_score(cells), "landmarks", best_score(landmarks))};
  return {landmarks, remark("landmarks", best_score(landmarks), "cells", best_score(cells))};
}

}  // namespace hingewood::select
