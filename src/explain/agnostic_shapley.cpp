// Shapley values from the outputs alone: exact over all subsets, or by sampling permutations.

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/random.hpp"
#include "core/row_list.hpp"
#include "explain/shapley.hpp"

namespace hingewood::explaining {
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
void add_all_subsets(const SvmGame& game, const RowPair& pair, std::span<double> values,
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

std::vector<std::size_t> shuffled(std::vector<std::size_t> list, Random& random) {
  for (std::size_t place = 1; place < list.size(); ++place)
    std::swap(list[place], list[random.below(place + 1)]);
  return list;
}

/// Adds the mean over `draws` orders, each also run backwards, and the variance of that mean.
void add_sampled(const SvmGame& game, const RowPair& pair, std::size_t draws, Random random,
                 std::span<double> values, std::span<double> variances, const Context& context) {
  const std::size_t players = pair.players();
  auto order = first_rows(players);
  std::vector<double> sums;
  std::vector<double> squares;
  for (std::size_t draw = 0; draw < draws && players > 0; ++draw) {
    order = shuffled(std::move(order), random);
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

/// The orders that each row gets if the votes of many classes would make the usual work take
/// minutes, and else zero. The work allowed is in proportion to `samples`.
std::size_t capped_orders(const SvmGame& game, const model::KernelModel& svm, std::size_t columns,
                          std::size_t samples) {
  constexpr std::size_t most_classes = 10;
  constexpr double products_per_sample = 4e8;
  constexpr double fewest_orders = 4;
  if (!game.counts_votes || game.classes <= most_classes) return 0;
  const std::size_t products = svm.operations_per_row() + (20 * svm.intercepts().size());
  const double affordable = products_per_sample * static_cast<double>(samples) /
                            (static_cast<double>(products) * static_cast<double>(game.rows.rows()));
  const std::size_t usual =
      columns <= most_enumerated ? game.background.rows() << columns : samples * columns;
  if (static_cast<double>(usual) <= affordable) return 0;
  const double orders =
      std::min(affordable / static_cast<double>(columns + 1), static_cast<double>(samples));
  return static_cast<std::size_t>(std::max(orders, fewest_orders));
}

/// Writes the mean over a few `orders`, each from another background row, and its variance.
///
/// How far that row's output is from the `base` is shared among the columns. On average it is
/// nothing, and with it the values add up.
void write_few_orders(const SvmGame& game, std::size_t row, std::size_t orders, Random random,
                      std::span<const double> base, std::span<double> values,
                      std::span<double> variances, const Context& context) {
  const std::size_t outputs = base.size();
  const std::size_t width = values.size() / outputs;
  // A column that is the same in all these rows is no player.
  std::vector<std::vector<std::size_t>> parts(width);
  std::vector<double> own(game.owners.size());
  std::vector<double> other(own.size());
  std::vector<bool> differs(own.size());
  game.rows.read_row(row, own);
  const auto others = shuffled(first_rows(game.background.rows()), random);
  for (const std::size_t each : others) {
    game.background.read_row(each, other);
    for (std::size_t column = 0; column < own.size(); ++column)
      differs[column] = differs[column] || own[column] != other[column];
  }
  std::vector<std::size_t> players;
  for (std::size_t column = 0; column < own.size(); ++column) {
    if (!differs[column]) continue;
    if (parts[game.owners[column]].empty()) players.push_back(game.owners[column]);
    parts[game.owners[column]].push_back(column);
  }
  std::vector<std::vector<std::size_t>> joining(orders);
  for (auto& order : joining) order = shuffled(players, random);

  const std::size_t length = players.size() + 1;
  const auto step = [&](std::size_t index, std::vector<double>& cells) {
    if (index % length == 0) {
      game.background.read_row(others[index / length % others.size()], cells);
      return;
    }
    for (const std::size_t column : parts[joining[index / length][(index % length) - 1]])
      cells[column] = own[column];
  };
  const auto results = outputs_along(game, own, orders * length, step, context);
  const auto count = static_cast<double>(orders);
  for (std::size_t order = 0; order < orders; ++order) {
    const double* path = &results[order * length * outputs];
    for (std::size_t cell = 0; cell < players.size() * outputs; ++cell) {
      const std::size_t output = cell % outputs;
      const double gain = path[cell + outputs] - path[cell] +
                          ((path[output] - base[output]) / static_cast<double>(players.size()));
      const std::size_t place = (joining[order][cell / outputs] * outputs) + output;
      values[place] += gain / count;
      variances[place] += gain * gain / count;
    }
  }
  for (std::size_t place = 0; place < values.size(); ++place)
    variances[place] =
        std::max(variances[place] - (values[place] * values[place]), 0.0) / (count - 1);
}

}  // namespace

void explain_agnostic(const SvmGame& game, const model::KernelModel& svm,
                      const ExplainOptions& options, Explanation& out, const Context& context) {
  const std::size_t size = out.feature_names.size() * out.output_names.size();
  const std::size_t others = game.background.rows();
  const std::size_t capped = capped_orders(game, svm, out.feature_names.size(), options.samples);
  const bool is_exact = capped == 0 && out.feature_names.size() <= most_enumerated;
  const std::size_t draws = std::max<std::size_t>(block_count(options.samples, 2 * others), 2);
  const std::size_t orders = capped > 0 ? capped : 2 * draws * others;
  out.method = is_exact ? "exact, over every subset of the columns"
                        : "estimated from " + std::to_string(orders) + " orders of the columns";
  if (capped > 0 && capped < options.samples) out.method += " (fewer rows would each get more)";
  out.errors.resize(is_exact ? 0 : out.values.size());
  ProgressMeter progress(context, std::vector<double>(game.rows.rows(), 1));
  parallel_for(game.rows.rows(), [&](std::size_t row) {
    const auto values = std::span(out.values).subspan(row * size, size);
    const auto variances =
        is_exact ? std::span<double>() : std::span(out.errors).subspan(row * size, size);
    if (capped > 0) {
      write_few_orders(game, row, orders, Random(options.seed).branch(row), out.base_values, values,
                       variances, context);
      progress.update(row, 1);
      return;
    }
    for (std::size_t other = 0; other < others; ++other) {
      const RowPair pair(game, row, other);
      if (is_exact) {
        add_all_subsets(game, pair, values, context);
      } else {
        add_sampled(game, pair, draws, Random(options.seed).branch(other), values, variances,
                    context);
      }
      progress.update(row, static_cast<double>(other + 1) / static_cast<double>(others));
    }
  });
  for (double& error : out.errors) error = std::sqrt(error);
}

}  // namespace hingewood::explaining
