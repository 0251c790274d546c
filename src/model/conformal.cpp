#include "model/conformal.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "metrics/intervals.hpp"
#include "metrics/scores.hpp"
#include "model/parts.hpp"

namespace hingewood::model {
namespace {

constexpr double levels = 1000;

/// The standard deviation of the targets in a row's leaves: between the trees, and within them.
std::vector<double> forest_spreads(const TreesModel& forest, const Matrix& rows,
                                   const OutOfBagRows& out_of_bag, const Context& context) {
  const std::span<const Tree> trees = forest.trees();
  const bool has_variances = trees.front().criterion == Criterion::squared_error;
  std::vector<double> spreads(rows.rows());
  const auto fill = [&](std::size_t first, std::span<const std::int64_t> nodes) {
    std::vector<metrics::Moments> between(nodes.size() / trees.size());
    for (std::size_t index = 0; index < trees.size(); ++index) {
      const Tree& tree = trees[index];
      for (std::size_t row = 0; row < between.size(); ++row) {
        if (!out_of_bag.empty() && !out_of_bag[index][first + row]) continue;
        const auto& leaf =
            tree.leaf_summaries[tree.nodes[nodes[(row * trees.size()) + index]].link];
        between[row].add(leaf.value);
        spreads[first + row] += has_variances ? leaf.impurity : 0;
      }
    }
    for (std::size_t row = 0; row < between.size(); ++row) {
      const double within = spreads[first + row] / std::max(between[row].count(), 1.0);
      spreads[first + row] = std::hypot(between[row].deviation(), std::sqrt(std::abs(within)));
    }
  };
  forest.packed().visit_leaves(rows, fill, context);
  return spreads;
}

/// A leaf gives most classes a share of 0, and a set must take tied classes all or none. So each
/// node's shares are shrunk towards its parent's (an m-estimate).
std::vector<double> shrunk_shares(const TreesModel& single, const Matrix& rows,
                                  const Context& context) {
  constexpr double prior_rows = 8;
  const Tree& tree = single.trees().front();
  const std::size_t classes = tree.class_count;
  NodeStatistics nodes = node_statistics(tree);
  for (std::size_t parent = 0; parent < tree.nodes.size(); ++parent) {
    if (tree.nodes[parent].is_leaf) continue;
    for (const std::size_t child : {parent + 1, std::size_t{tree.nodes[parent].link}}) {
      const double pull = prior_rows / (prior_rows + static_cast<double>(nodes.rows[child]));
      for (std::size_t label = 0; label < classes; ++label) {
        double& share = nodes.values[(child * classes) + label];
        share = std::lerp(share, nodes.values[(parent * classes) + label], pull);
      }
    }
  }
  std::vector<double> shares(rows.rows() * classes);
  const auto fill = [&](std::size_t row, std::span<const std::int64_t> leaves) {
    for (const std::int64_t leaf : leaves)
      std::copy_n(&nodes.values[leaf * classes], classes, &shares[row++ * classes]);
  };
  single.packed().visit_leaves(rows, fill, context);
  return shares;
}

std::vector<double> decision_shortfalls(const Predictions& predictions, std::size_t classes) {
  std::vector<double> scores;
  for (std::size_t row = 0; row < predictions.classes.size(); ++row) {
    if (classes == 2) {
      const double value = predictions.decisions[row];
      scores.insert(scores.end(), {std::max(value, 0.0), std::max(-value, 0.0)});
      continue;
    }
    const auto own = std::span(predictions.decisions).subspan(row * classes, classes);
    const double highest = std::ranges::max(own);
    for (const double value : own) scores.push_back(highest - value);
  }
  return scores;
}

/// A new row counts as one more, of the usual weight, with a score above all.
std::vector<double> cutoffs_of(std::span<const double> scores, const metrics::RowWeights& weights) {
  std::vector<std::pair<double, double>> sorted;
  metrics::WeightSum all;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    all.add(weights[row]);
    if (weights[row] > 0) sorted.emplace_back(scores[row], weights[row]);
  }
  std::ranges::sort(sorted);
  const double whole = all.total * (1 + (1 / all.effective_rows())) * (1 - 1e-12);
  std::vector<double> cutoffs;
  double below = 0;
  for (const auto& [score, weight] : sorted) {
    below += weight;
    const double reached = std::min(below / whole * levels, levels - 1);
    cutoffs.resize(static_cast<std::size_t>(reached), score);
  }
  return cutoffs;
}

/// Of a few floors, the one whose 90% intervals have the best interval score (Gneiting and Raftery,
/// 2007). The narrowest would cover quiet rows too often, and noisy ones too seldom.
Conformal fit_intervals(const Truth& truth, std::span<const double> values,
                        std::span<const double> spreads, const metrics::RowWeights& weights) {
  metrics::Moments usual;
  for (std::size_t row = 0; row < values.size(); ++row) usual.add(spreads[row], weights[row]);
  Conformal best;
  double least = std::numeric_limits<double>::infinity();
  std::vector<double> scores(values.size());
  for (const double share : {1.0, 0.25, 0.0625}) {
    const double floor = usual.mean() > 0 ? share * usual.mean() : 1;
    for (std::size_t row = 0; row < values.size(); ++row)
      scores[row] = std::abs(truth.values[row] - values[row]) / (floor + spreads[row]);
    if (!std::isfinite(floor) || !std::isfinite(std::ranges::max(scores)))
      fail("the errors for conformal overflow; scale the target down");
    Conformal own = {cutoffs_of(scores, weights), floor};
    const double cutoff = own.cutoff(std::min(0.9, own.most_coverage()));
    metrics::Moments loss;
    for (std::size_t row = 0; row < values.size(); ++row)
      loss.add((cutoff + (10 * std::max(scores[row] - cutoff, 0.0))) * (floor + spreads[row]),
               weights[row]);
    if (best.cutoffs.empty() || loss.mean() < least) {
      least = loss.mean();
      best = std::move(own);
    }
    if (usual.mean() == 0) break;
  }
  return best;
}

}  // namespace

double Conformal::most_coverage() const { return static_cast<double>(cutoffs.size()) / levels; }

double Conformal::cutoff(double coverage) const {
  if (cutoffs.empty())
    fail<ParameterError>(
        "the model has no intervals or prediction sets; train it with `conformal`");
  if (std::isnan(coverage) || coverage <= 0 || coverage >= 1)
    fail<ParameterError>("the coverage is {}; give a share above 0 and below 1, as in 0.9",
                         coverage);
  const double level = std::max(std::ceil((coverage * levels) - 1e-9), 1.0);
  if (level >= levels)
    fail<ParameterError>("the coverage is {}; this model gives up to {}", coverage,
                         most_coverage());
  if (level > static_cast<double>(cutoffs.size())) {
    fail<ParameterError>(
        "a coverage of {} needs {:.0f} training rows, and this model's support up to {}; ask for "
        "that, or train on more",
        coverage, std::ceil(level / (levels - level)), most_coverage());
  }
  return cutoffs[static_cast<std::size_t>(level) - 1];
}

std::vector<double> uncertainties(const Model& model, const data::InputRows& input,
                                  const Predictions& predictions, const Context& context,
                                  const OutOfBagRows& out_of_bag) {
  const auto* trees = std::get_if<TreesModel>(model.parts().fitted.get());
  const auto rows = [&] { return tree_rows(input, 0, input.rows(), context); };
  if (model.task() == Task::regress) {
    std::vector<double> spreads =
        trees != nullptr && trees->is_forest()
            ? forest_spreads(*trees, rows(), out_of_bag, context)
            : std::vector<double>(input.rows(), model.has_log_target() ? 1 : 0);
    // An error in the logarithm is a share of the value.
    for (std::size_t row = 0; model.has_log_target() && row < spreads.size(); ++row)
      spreads[row] *= predictions.values[row];
    return spreads;
  }
  const std::size_t classes = model.labels().size();
  const std::span<const double> probabilities = predictions.probabilities;
  if (probabilities.empty()) return decision_shortfalls(predictions, classes);
  std::vector<double> scores = trees == nullptr || trees->is_forest()
                                   ? predictions.probabilities
                                   : shrunk_shares(*trees, rows(), context);
  for (double& score : scores) score = std::max(1 - score, 0.0);
  // No set is empty, so the likeliest class is covered at any level.
  for (std::size_t first = 0; first < scores.size(); first += classes)
    scores[first + argmax(probabilities.subspan(first, classes))] = 0;
  return scores;
}

Conformal fit_conformal(const Truth& truth, const Predictions& predictions,
                        std::span<const double> uncertainties) {
  const metrics::RowWeights weights = metrics::normalised(truth.weights, truth.rows());
  if (truth.classes.empty())
    return fit_intervals(truth, predictions.values, uncertainties, weights);
  std::vector<double> scores(truth.rows());
  for (std::size_t row = 0; row < scores.size(); ++row)
    scores[row] = uncertainties[(row * truth.class_count) + truth.classes[row]];
  return {cutoffs_of(scores, weights)};
}

void add_ranges(const Conformal& conformal, double coverage, std::span<const double> uncertainties,
                Predictions& predictions) {
  const double cutoff = conformal.cutoff(coverage);
  for (std::size_t row = 0; row < predictions.values.size(); ++row) {
    const double value = predictions.values[row];
    const double reach = cutoff * (conformal.floor + uncertainties[row]);
    predictions.intervals.insert(predictions.intervals.end(), {value - reach, value + reach});
  }
  const std::size_t rows = predictions.classes.size();
  if (rows == 0) return;
  for (const double score : uncertainties) predictions.sets.push_back(score <= cutoff ? 1 : 0);
  for (std::size_t row = 0; row < rows; ++row)
    predictions.sets[(row * (uncertainties.size() / rows)) + predictions.classes[row]] = 1;
}

void write_conformal(ByteWriter& out, const Conformal& conformal) {
  out.array<double>(conformal.cutoffs);
  out.number(conformal.floor);
}

Conformal read_conformal(ByteReader& in) {
  Conformal conformal = {in.finite_array(), in.number<double>()};
  const std::vector<double>& cutoffs = conformal.cutoffs;
  in.require(!cutoffs.empty() && conformal.most_coverage() < 1 && cutoffs.front() >= 0 &&
                 std::ranges::is_sorted(cutoffs) && conformal.floor >= 0 &&
                 std::isfinite(conformal.floor),
             "the quantiles of the errors are wrong");
  return conformal;
}

}  // namespace hingewood::model
