#include "explain/svm_shapley.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/buffer.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "explain/quadrature.hpp"
#include "model/parts.hpp"
#include "model/svm_predictor.hpp"
#include "svm/expansion.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood {
namespace {

/// The fewest points whose error is below a double's rounding. With factors of at most 1 whose
/// slopes add up to `slope`, the n-th derivative of their product is at most slope^n.
std::size_t points_needed(double slope, std::size_t players) {
  std::size_t points = 1;
  for (double error = slope * slope / 24; 2 * points < players && error > 1e-17; ++points) {
    const auto odd = static_cast<double>((2 * points) + 1);
    error *= slope * slope * (odd + 1) / (16 * (odd + 2) * odd * odd);
  }
  return points;
}

/// The values of the players in the RBF kernel of one vector after another.
class KernelGame {
 public:
  KernelGame(const Contrasted& pair, double gamma)
      : pair_(&pair),
        gamma_(gamma),
        present_(pair.players()),
        absent_(pair.players()),
        values_(pair.players()),
        before_(pair.players()) {}

  std::span<const double> values(std::span<const double> vector) {
    const auto square = [&](const std::vector<double>& row, std::size_t column) {
      return (row[column] - vector[column]) * (row[column] - vector[column]);
    };
    // The larger of a player's two factors moves into the part that all subsets share.
    double shared = 0;
    for (std::size_t column = 0; column < vector.size(); ++column) {
      shared +=
          pair_->present[column] == pair_->absent[column] ? square(pair_->present, column) : 0;
    }
    double slope = 0;
    const std::size_t players = pair_->players();
    for (std::size_t player = 0; player < players; ++player) {
      double near = 0;
      double far = 0;
      for (const std::size_t column : pair_->columns_of(player)) {
        near += square(pair_->present, column);
        far += square(pair_->absent, column);
      }
      shared += std::min(near, far);
      const double smaller = std::exp(-gamma_ * std::abs(near - far));
      present_[player] = near <= far ? 1 : smaller;
      absent_[player] = near <= far ? smaller : 1;
      slope += 1 - smaller;
    }
    std::ranges::fill(values_, 0.0);
    const double scale = std::exp(-gamma_ * shared);
    if (scale == 0) return values_;
    const std::size_t size = points_needed(slope, players);
    const Quadrature& rule = rules_.try_emplace(size, size).first->second;
    for (std::size_t point = 0; point < size; ++point) {
      const auto factor = [&, t = rule.points[point]](std::size_t player) {
        return absent_[player] + (t * (present_[player] - absent_[player]));
      };
      double product = scale * rule.weights[point];
      for (std::size_t player = 0; player < players; ++player)
        product = (before_[player] = product) * factor(player);
      product = 1;
      for (std::size_t player = players; player-- > 0; product *= factor(player))
        values_[player] += before_[player] * product;
    }
    for (std::size_t player = 0; player < players; ++player)
      values_[player] *= present_[player] - absent_[player];
    return values_;
  }

 private:
  const Contrasted* pair_;
  double gamma_;
  std::vector<double> present_;
  std::vector<double> absent_;
  std::vector<double> values_;
  std::vector<double> before_;
  std::map<std::size_t, Quadrature> rules_;
};

}  // namespace

bool SvmGame::counts_votes() const {
  return model->kernel_svm() != nullptr && model->labels().size() > 2 &&
         decisions == Decisions::per_class;
}

std::vector<double> SvmGame::outputs(const Matrix& prepared, const Context& context) const {
  const auto& predictor = dynamic_cast<const SvmPredictor&>(*model->parts().predictor);
  const Context silent = context.without_progress();
  const std::size_t functions = predictor.values_per_row();
  const std::size_t count = counts_votes() ? model->labels().size() : functions;
  std::vector<double> results(prepared.rows() * count);
  if (!counts_votes()) {
    predictor.decision_values(prepared, results, silent);
    return results;
  }
  // Not by `predict`, which would also couple the pairs' probabilities.
  parallel_blocks(prepared.rows(), 128, [&](std::size_t begin, std::size_t end) {
    Buffer<double> pairs((end - begin) * functions);
    const std::span values(pairs.data(), pairs.size());
    predictor.decision_values(prepared.slice(begin, end), values, silent);
    for (std::size_t row = begin; row < end; ++row) {
      scores_from_pairs(values.subspan((row - begin) * functions, functions),
                        std::span(results).subspan(row * count, count));
    }
  });
  return results;
}

Contrasted::Contrasted(const SvmGame& game, std::size_t row, std::size_t other)
    : present(game.owners.size()), absent(present.size()) {
  game.rows.read_row(row, present);
  game.background.read_row(other, absent);
  for (std::size_t column = 0; column < present.size(); ++column) {
    if (present[column] == absent[column]) continue;
    if (columns.empty() || game.owners[columns.back()] != game.owners[column])
      starts.push_back(columns.size());
    columns.push_back(column);
  }
  starts.push_back(columns.size());
}

void explain_linear(const SvmGame& game, Explanation& out) {
  const std::size_t width = game.owners.size();
  const std::size_t outputs = out.output_names.size();
  const LinearSvm* linear = game.model->linear_svm();
  const Matrix weights = linear != nullptr
                             ? Matrix(DenseView<double>{linear->weights.data(), outputs, width})
                             : linear_weights(*game.model->kernel_svm());
  std::vector<double> mean(width);
  for (std::size_t row = 0; row < game.background.rows(); ++row) {
    game.background.for_each_stored(row, [&](std::size_t column, double value) {
      mean[column] += value / static_cast<double>(game.background.rows());
    });
  }
  parallel_blocks(game.rows.rows(), 64, [&](std::size_t begin, std::size_t end) {
    std::vector<double> cells(width);
    for (std::size_t row = begin; row < end; ++row) {
      game.rows.read_row(row, cells);
      double* values = &out.values[row * out.feature_names.size() * outputs];
      for (std::size_t output = 0; output < outputs; ++output) {
        weights.for_each_stored(output, [&](std::size_t column, double weight) {
          values[(game.owners[column] * outputs) + output] +=
              weight * (cells[column] - mean[column]);
        });
      }
    }
  });
}

void explain_rbf(const SvmGame& game, Explanation& out, const Context& context) {
  const KernelSvm& svm = *game.model->kernel_svm();
  const Expansion expansion = expand(svm);
  const std::size_t outputs = out.output_names.size();
  const std::size_t others = game.background.rows();
  ProgressMeter progress(context, std::vector<double>(game.rows.rows(), 1));
  parallel_for(game.rows.rows(), [&](std::size_t row) {
    // For each background row: its players' raw columns, and their values by function.
    std::vector<std::vector<std::size_t>> columns(others);
    std::vector<std::vector<double>> sums(others);
    parallel_for(others, [&](std::size_t other) {
      const Contrasted pair(game, row, other);
      const std::size_t players = pair.players();
      for (std::size_t player = 0; player < players; ++player)
        columns[other].push_back(game.owners[pair.columns_of(player).front()]);
      sums[other].resize(players * outputs);
      KernelGame kernel(pair, svm.kernel.gamma);
      std::vector<double> vector(game.owners.size());
      std::span<const double> values;
      for (const auto& term : expansion.terms) {
        if (&term == expansion.terms.data() || term.vector != (&term - 1)->vector) {
          context.throw_if_cancelled();
          expansion.vectors.read_row(term.vector, vector);
          values = kernel.values(vector);
        }
        for (std::size_t player = 0; player < players; ++player)
          sums[other][(term.function * players) + player] += term.weight * values[player];
      }
    });
    double* values = &out.values[row * out.feature_names.size() * outputs];
    for (std::size_t other = 0; other < others; ++other) {
      const std::size_t players = columns[other].size();
      for (std::size_t cell = 0; cell < sums[other].size(); ++cell) {
        values[(columns[other][cell % players] * outputs) + (cell / players)] +=
            sums[other][cell] / static_cast<double>(others);
      }
    }
    progress.update(row, 1);
  });
}

}  // namespace hingewood
