// Permutation importance (Breiman, 2001).

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/row_list.hpp"
#include "core/shuffle.hpp"
#include "data/memory_limit.hpp"
#include "explain/swaps/swap_predictor.hpp"
#include "hingewood/explain.hpp"
#include "metrics/intervals.hpp"
#include "metrics/scores.hpp"
#include "model/truth_reader.hpp"

namespace hingewood {
namespace {

/// Of the jackknife.
constexpr std::size_t most_blocks = 16;

/// The rows that have weight. A heavy one is cut into copies, so that it meets many other values.
struct Copies {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> blocks;
  metrics::RowWeights weights;
  /// The copies whose cells are permuted, each about as often as its weight asks.
  std::vector<std::size_t> donors;
};

Copies copies_of(const metrics::RowWeights& weights, Random& random) {
  constexpr std::size_t fewest_parts = 2000;
  std::vector<std::size_t> rows = first_rows(weights.size());
  std::erase_if(rows, [&](std::size_t row) { return weights[row] == 0; });
  const auto [lightest, heaviest] = std::ranges::minmax(gather_if_any(weights, rows));
  const double total = std::reduce(weights.begin(), weights.end());
  const double part = lightest == heaviest
                          ? heaviest
                          : total / static_cast<double>(std::max(rows.size(), fewest_parts));
  std::vector<std::size_t> blocks = first_rows(rows.size());
  shuffle(blocks, random);
  Copies copies;
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const double count = std::ceil(weights[rows[place]] / part);
    const std::size_t end = copies.rows.size() + static_cast<std::size_t>(count);
    copies.rows.resize(end, rows[place]);
    copies.blocks.resize(end, blocks[place] % most_blocks);
    copies.weights.resize(end, weights[rows[place]] / count);
  }
  const double step = total / static_cast<double>(copies.rows.size());
  double reached = step / 2;
  for (std::size_t copy = 0; copy < copies.rows.size(); ++copy) {
    reached += copies.weights[copy];
    copies.donors.resize(static_cast<std::size_t>(reached / step), copy);
  }
  copies.donors.resize(copies.rows.size());
  return copies;
}

/// All the copies, then each block left out: both its own rows and those that got its cells.
std::vector<metrics::RowWeights> jackknife_weights(const Copies& copies) {
  std::vector<metrics::RowWeights> weightings(std::ranges::max(copies.blocks) + 2, copies.weights);
  for (std::size_t copy = 0; copy < copies.rows.size(); ++copy) {
    weightings[1 + copies.blocks[copy]][copy] = 0;
    weightings[1 + copies.blocks[copies.donors[copy]]][copy] = 0;
  }
  return weightings;
}

/// The first of the usual metrics that the rows define, or the one that was chosen.
Metric choose_metric(std::optional<Metric> chosen, const Truth& truth,
                     const Predictions& predictions, const Table& table) {
  const auto is_defined = [&](Metric metric) {
    return !!metrics::score_of(metric, truth, predictions, {});
  };
  if (chosen && !is_defined(*chosen)) {
    fail<ParameterError>("the model has no {} on {}; choose a metric that evaluate gives",
                         metric_name(*chosen), table.title());
  }
  if (chosen) return *chosen;
  for (const Metric metric : {Metric::auroc, Metric::accuracy, Metric::r2}) {
    if (is_defined(metric)) return metric;
  }
  fail("{} has a target that is constant; give rows to score on", table.title());
}

/// `falls` has the metric's fall under each set of `jackknife_weights`.
double jackknife_error(std::span<const metrics::Moments> falls) {
  metrics::Moments left_out;
  for (const metrics::Moments& block : falls.subspan(1))
    left_out.add(block.mean(), block.count() > 0 ? 1 : 0);
  return left_out.jackknife_error();
}

std::vector<Importance> shuffle_columns(const Schema& schema,
                                        const explaining::SwapPredictor& predictor,
                                        const Truth& truth, Metric metric, Copies copies,
                                        std::size_t repeats, Random& random,
                                        const Context& context) {
  const Context silent = context.quiet();
  std::vector<std::size_t> columns = first_rows(schema.width);
  std::erase_if(columns, [&](std::size_t column) { return !predictor.matters(column); });
  std::vector falls(columns.size(), std::vector<metrics::Moments>(most_blocks + 1));
  ProgressMeter progress(context, std::vector<double>(columns.size(), 1));
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    shuffle(copies.donors, random);
    const std::vector<metrics::RowWeights> weightings = jackknife_weights(copies);
    const auto scores = [&](const Predictions& predictions) {
      return metrics::scores_under(metric, truth, predictions, weightings, silent);
    };
    const auto before = scores(predictor.original());
    parallel_for(columns.size(), [&](std::size_t place) {
      context.throw_if_cancelled();
      const auto shuffled = predictor.predict(columns[place], copies.donors, silent);
      const auto after = shuffled ? scores(*shuffled) : before;
      for (std::size_t index = 0; index < after.size(); ++index) {
        const std::optional<Score>& was = before[index];
        const std::optional<Score>& is = after[index];
        if (was && is) falls[place][index].add(metrics::gain(metric, was->value, is->value));
      }
      progress.update(place, static_cast<double>(repeat + 1) / static_cast<double>(repeats));
    });
  }
  std::vector<Importance> importances;
  importances.reserve(schema.width);
  for (std::size_t column = 0; column < schema.width; ++column)
    importances.push_back({column, column_name(schema, column), 0, 0});
  for (std::size_t place = 0; place < columns.size(); ++place) {
    importances[columns[place]].mean = falls[place].front().mean();
    importances[columns[place]].spread = jackknife_error(falls[place]);
  }
  return importances;
}

}  // namespace

std::vector<Importance> permutation_importance(const Model& model, const Table& table,
                                               const ImportanceOptions& options,
                                               const Context& context) {
  if (options.repeats == 0) fail<ParameterError>("repeats is 0; give at least 1");
  const Context silent = context.quiet();
  const bool counts_changes = model.task() == Task::outliers && !options.metric;
  if (counts_changes && !options.scoring.positive.empty())
    fail<ParameterError>("positive applies to an outlier detector with a metric; name one");
  model::TruthReader reader(model, options.target, options.scoring);
  const Table features = reader.add(table, options.truth, context);
  Truth truth = std::move(reader).finish(counts_changes ? silent : context).truth;
  if (truth.rows() == 0 && !counts_changes)
    fail<ParameterError>("a metric needs labelled rows; name the target, or leave it out");

  data::require_memory(static_cast<double>(model.schema().width) * sizeof(Importance),
                       "the importances", "number the columns without large gaps");

  Random random(options.seed);
  Copies copies = copies_of(metrics::normalised(truth.weights, table.rows()), random);
  const bool is_whole = copies.rows == first_rows(table.rows());
  const Table rows = is_whole ? features : features.take(copies.rows);
  const data::InputRows input(rows, model.schema(), context);
  std::vector<Importance> importances;
  with_threads(context, [&] {
    const explaining::SwapPredictor predictor(model, input,
                                              model::scoring_extras(model, options.metric), silent);
    const Predictions& unshuffled = predictor.original();
    truth = counts_changes ? Truth{unshuffled.classes, 2} : truth.take(copies.rows);
    const Metric metric =
        choose_metric(counts_changes ? Metric::accuracy : options.metric, truth, unshuffled, table);
    importances = shuffle_columns(model.schema(), predictor, truth, metric, std::move(copies),
                                  options.repeats, random, context);
    if (counts_changes) return;
    for (Importance& importance : importances) importance.metric = metric;
  });
  return importances;
}

}  // namespace hingewood
