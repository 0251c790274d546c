#include <algorithm>
#include <bit>
#include <cmath>

#include "core/parallel.hpp"
#include "core/random.hpp"
#include "core/row_list.hpp"
#include "explain/svm_shapley.hpp"

namespace hingewood {
namespace {

/// Up to here, every subset of the columns is tried.
constexpr std::size_t most_enumerated = 10;

/// The outputs of `count` rows, each made by `advance(its number, the row before it)`.
template <class Advance>
std::vector<double> outputs_along(const SvmGame& game, std::vector<double> row, std::size_t count,
                                  const Advance& advance, const Context& context) {
  const std::size_t batch = std::max<std::size_t>((std::size_t{1} << 20) / row.size(), 1);
  std::vector<double> outputs;
  for (std::size_t first = 0; first < count; first += batch) {
    context.throw_if_cancelled();
    std::vector<double> cells;
    const std::size_t rows = std::min(batch, count - first);
    cells.reserve(rows * row.size());
    for (std::size_t index = first; index < first + rows; ++index) {
      advance(index, row);
      cells.insert(cells.end(), row.begin(), row.end());
    }
    std::ranges::copy(game.outputs(Matrix::dense(std::move(cells), rows, row.size()), context),
                      std::back_inserter(outputs));
  }
  return outputs;
}

/// Adds to `values`, which are raw columns x outputs.
void add_all_subsets(const SvmGame& game, const Contrasted& pair, std::span<double> values,
                     const Context& context) {
  const std::size_t players = pair.players();
  const std::size_t subsets = std::size_t{1} << players;
  const auto choose = [&](std::size_t subset, std::vector<double>& row) {
    for (std::size_t player = 0; player < players; ++player) {
      for (const std::size_t column : pair.columns_of(player))
        row[column] = (((subset >> player) & 1U) != 0 ? pair.present : pair.absent)[column];
    }
  };
  const auto results = outputs_along(game, pair.absent, subsets, choose, context);
  const std::size_t outputs = results.size() / subsets;
  // By the size of the subset that a player joins: size! (players - size - 1)! / players!.
  std::vector<double> weights = {
      1 / static_cast<double>(std::max<std::size_t>(players, 1) * game.background.rows())};
  for (std::size_t size = 1; size < players; ++size)
    weights.push_back(weights.back() * static_cast<double>(size) /
                      static_cast<double>(players - size));
  for (std::size_t player = 0; player < players; ++player) {
    const std::size_t bit = std::size_t{1} << player;
    double* own = &values[game.owners[pair.columns_of(player).front()] * outputs];
    for (std::size_t subset = 0; subset < subsets; ++subset) {
      for (std::size_t output = 0; output < outputs && (subset & bit) == 0; ++output) {
        own[output] +=
            weights[std::popcount(subset)] *
            (results[((subset | bit) * outputs) + output] - results[(subset * outputs) + output]);
      }
    }
  }
}

/// Adds the mean over `draws` orders, each also run backwards, and the variance of that mean.
void add_sampled(const SvmGame& game, const Contrasted& pair, std::size_t draws, Random random,
                 std::span<double> values, std::span<double> variances, const Context& context) {
  const std::size_t players = pair.players();
  auto order = first_rows(players);
  std::vector<double> sums;
  std::vector<double> squares;
  for (std::size_t draw = 0; draw < draws && players > 0; ++draw) {
    for (std::size_t place = 1; place < players; ++place)
      std::swap(order[place], order[random.below(place + 1)]);
    // The players join in this order, and then leave in it.
    const auto step = [&](std::size_t index, std::vector<double>& row) {
      if (index == 0) return;
      for (const std::size_t column : pair.columns_of(order[(index - 1) % players]))
        row[column] = (index <= players ? pair.present : pair.absent)[column];
    };
    const auto results = outputs_along(game, pair.absent, (2 * players) + 1, step, context);
    const std::size_t outputs = results.size() / ((2 * players) + 1);
    sums.resize(players * outputs);
    squares.resize(sums.size());
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      const std::size_t later = cell + sums.size();
      const double gain =
          (results[cell + outputs] - results[cell] + results[later] - results[later + outputs]) / 2;
      const std::size_t own = (order[cell / outputs] * outputs) + (cell % outputs);
      sums[own] += gain;
      squares[own] += gain * gain;
    }
  }
  const auto count = static_cast<double>(draws);
  const auto others = static_cast<double>(game.background.rows());
  for (std::size_t cell = 0; cell < sums.size(); ++cell) {
    const std::size_t outputs = sums.size() / players;
    const std::size_t own =
        (game.owners[pair.columns_of(cell / outputs).front()] * outputs) + (cell % outputs);
    values[own] += sums[cell] / (count * others);
    variances[own] += std::max(squares[cell] - (sums[cell] * sums[cell] / count), 0.0) /
                      ((count - 1) * count * others * others);
  }
}

}  // namespace

void explain_by_trial(const SvmGame& game, const ExplainOptions& options, Explanation& out,
                      const Context& context) {
  const std::size_t size = out.feature_names.size() * out.output_names.size();
  const std::size_t others = game.background.rows();
  const bool is_exact = out.feature_names.size() <= most_enumerated;
  const std::size_t draws = std::max<std::size_t>(block_count(options.samples, 2 * others), 2);
  out.method =
      is_exact ? "exact, over every subset of the columns"
               : "estimated from " + std::to_string(2 * draws * others) + " orders of the columns";
  out.errors.resize(is_exact ? 0 : out.values.size());
  parallel_for(game.rows.rows(), [&](std::size_t row) {
    const auto values = std::span(out.values).subspan(row * size, size);
    for (std::size_t other = 0; other < others; ++other) {
      const Contrasted pair(game, row, other);
      if (is_exact) {
        add_all_subsets(game, pair, values, context);
      } else {
        add_sampled(game, pair, draws, Random(options.seed).branch(other), values,
                    std::span(out.errors).subspan(row * size, size), context);
      }
    }
  });
  for (double& error : out.errors) error = std::sqrt(error);
}

}  // namespace hingewood
