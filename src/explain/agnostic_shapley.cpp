// Shapley values from the outputs alone: exact over all subsets, or by sampling permutations.

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/random.hpp"
#include "core/row_list.hpp"
#include "data/sparse_rows.hpp"
#include "explain/rbf_orders.hpp"
#include "explain/shapley.hpp"

namespace hingewood::explaining {
namespace {

/// Up to here, every subset of the columns is tried.
constexpr std::size_t most_enumerated = 10;

/// The outputs of `count` rows, each made by `advance(its number, the row before it)`. They are
/// zero outside the `filled` columns.
template <class Advance>
std::vector<double> outputs_along(const SvmGame& game, std::vector<double> row, RowList filled,
                                  std::size_t count, const Advance& advance,
                                  const Context& context) {
  const bool is_sparse = game.rows.is_sparse();
  const std::size_t width = is_sparse ? filled.size() + 1 : row.size();
  const std::size_t batch = std::max<std::size_t>((std::size_t{1} << 20) / width, 1);
  std::vector<double> outputs;
  for (std::size_t first = 0; first < count; first += batch) {
    context.throw_if_cancelled();
    data::SparseRows<> rows;
    const std::size_t last = std::min(first + batch, count);
    rows.values.reserve((last - first) * width);
    for (std::size_t index = first; index < last; ++index) {
      advance(index, row);
      if (is_sparse) {
        for (const std::size_t column : filled) {
          if (row[column] != 0) rows.add(column, row[column]);
        }
      } else {
        rows.values.insert(rows.values.end(), row.begin(), row.end());
      }
      rows.end_row();
    }
    std::ranges::copy(game.outputs(std::move(rows).finish(row.size(), is_sparse), context),
                      std::back_inserter(outputs));
  }
  return outputs;
}

void add_all_subsets(const SvmGame& game, const RowPair& pair, const RowEntries& out,
                     const Context& context) {
  const std::size_t players = pair.players();
  const std::size_t subsets = std::size_t{1} << players;
  const auto choose = [&](std::size_t subset, std::vector<double>& row) {
    for (std::size_t player = 0; player < players; ++player) {
      for (const std::size_t column : pair.columns_of(player))
        row[column] = (((subset >> player) & 1U) != 0 ? pair.present : pair.absent)[column];
    }
  };
  const auto results = outputs_along(game, pair.absent, pair.filled, subsets, choose, context);
  const std::size_t outputs = results.size() / subsets;
  // By the size of the subset that a player joins: size! (players - size - 1)! / players!.
  std::vector<double> weights = {
      1 / static_cast<double>(std::max<std::size_t>(players, 1) * game.background.rows())};
  for (std::size_t size = 1; size < players; ++size)
    weights.push_back(weights.back() * static_cast<double>(size) /
                      static_cast<double>(players - size));
  for (std::size_t player = 0; player < players; ++player) {
    const std::size_t bit = std::size_t{1} << player;
    double* own = &out.values[out.entry(game.owners[pair.columns_of(player).front()]) * outputs];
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

/// As `RbfOrders::scores`, from whole predictions.
std::vector<double> predict_orders(const SvmGame& game, const RowPair& pair,
                                   std::span<const std::vector<std::size_t>> orders,
                                   const Context& context) {
  const std::size_t players = pair.players();
  const std::size_t length = (2 * players) + 1;
  const auto advance = [&](std::size_t index, std::vector<double>& row) {
    const std::size_t step = index % length;
    if (step == 0) return;
    for (const std::size_t column : pair.columns_of(orders[index / length][(step - 1) % players]))
      row[column] = (step <= players ? pair.present : pair.absent)[column];
  };
  return outputs_along(game, pair.absent, pair.filled, orders.size() * length, advance, context);
}

/// What the players gain over some orders, each also run backwards.
struct Gains {
  std::vector<std::size_t> columns;  ///< The raw column of each player.
  std::vector<double> sums;          ///< Players x outputs.
  std::vector<double> squares;
};

Gains sample_gains(const SvmGame& game, const std::optional<RbfOrders>& rbf, const RowPair& pair,
                   std::size_t outputs, std::size_t draws, Random random, const Context& context) {
  const std::size_t players = pair.players();
  const std::size_t cells = players * outputs;
  Gains gains = {{}, std::vector<double>(cells), std::vector<double>(cells)};
  for (std::size_t player = 0; player < players; ++player)
    gains.columns.push_back(game.owners[pair.columns_of(player).front()]);
  const std::size_t length = (2 * players) + 1;
  const std::size_t batch =
      std::clamp<std::size_t>((std::size_t{1} << 20) / (length * game.svm->values_per_row()), 1, 8);
  auto last = first_rows(players);
  for (std::size_t first = 0; first < draws && players > 0; first += batch) {
    std::vector<std::vector<std::size_t>> orders(std::min(batch, draws - first));
    for (auto& order : orders) order = last = shuffled(last, random);
    const std::vector<double> results =
        rbf ? rbf->scores(pair, orders, context) : predict_orders(game, pair, orders, context);
    for (std::size_t order = 0; order < orders.size(); ++order) {
      const double* joining = &results[order * length * outputs];
      const double* leaving = joining + cells;
      for (std::size_t cell = 0; cell < cells; ++cell) {
        const double gain =
            (joining[cell + outputs] - joining[cell] + leaving[cell] - leaving[cell + outputs]) / 2;
        const std::size_t own = (orders[order][cell / outputs] * outputs) + (cell % outputs);
        gains.sums[own] += gain;
        gains.squares[own] += gain * gain;
      }
    }
  }
  return gains;
}

/// Writes the mean over the background rows, each with its `draws`, and the variance of that mean.
void write_gains(std::span<const Gains> all, std::size_t draws, const RowEntries& out) {
  const auto count = static_cast<double>(draws);
  const auto others = static_cast<double>(all.size());
  for (const auto& [columns, sums, squares] : all) {
    for (std::size_t cell = 0; cell < sums.size(); ++cell) {
      const std::size_t own =
          (out.entry(columns[cell / out.outputs]) * out.outputs) + (cell % out.outputs);
      out.values[own] += sums[cell] / (count * others);
      out.errors[own] += std::max(squares[cell] - (sums[cell] * sums[cell] / count), 0.0) /
                         ((count - 1) * count * others * others);
    }
  }
}

/// The orders that each row gets if the votes of many classes would make the usual work take
/// minutes, and else zero. The work allowed is in proportion to `samples`.
std::size_t capped_orders(const SvmGame& game, std::size_t columns, bool are_few,
                          std::size_t samples) {
  constexpr std::size_t most_classes = 10;
  constexpr double products_per_sample = 4e8;
  constexpr double fewest_orders = 4;
  if (!game.counts_votes || game.classes <= most_classes) return 0;
  const std::size_t products = game.svm->operations_per_row() + (20 * game.svm->values_per_row());
  const double affordable = products_per_sample * static_cast<double>(samples) /
                            (static_cast<double>(products) * static_cast<double>(game.rows.rows()));
  const std::size_t usual = are_few ? game.background.rows() << columns : samples * columns;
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
                      std::span<const double> base, const RowEntries& out, const Context& context) {
  const std::size_t outputs = base.size();
  const std::span<double> values = out.values;
  const std::span<double> variances = out.errors;
  // By entry. A column that is the same in all these rows is no player.
  std::vector<std::vector<std::size_t>> parts(out.size());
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
  std::vector<std::size_t> filled;
  for (std::size_t column = 0; column < own.size(); ++column) {
    if (differs[column] || own[column] != 0) filled.push_back(column);
    if (!differs[column]) continue;
    const std::size_t entry = out.entry(game.owners[column]);
    if (parts[entry].empty()) players.push_back(entry);
    parts[entry].push_back(column);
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
  const auto results = outputs_along(game, own, filled, orders * length, step, context);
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

void explain_agnostic(const SvmGame& game, const KernelSvm* whole, const ExplainOptions& options,
                      Explanation& out, const Context& context) {
  const std::size_t rows = game.rows.rows();
  std::size_t most_columns = out.is_sparse() ? 0 : out.feature_names.size();
  for (std::size_t row = 0; row < rows; ++row)
    most_columns = std::max(most_columns, RowEntries(out, row).size());
  const bool are_few = most_columns <= most_enumerated;
  const std::size_t usual_columns =
      block_count(out.first_entry(rows), std::max<std::size_t>(rows, 1));
  const std::size_t others = game.background.rows();
  const std::size_t capped = capped_orders(game, usual_columns, are_few, options.samples);
  const bool is_exact = capped == 0 && are_few;
  const std::size_t draws = std::max<std::size_t>(block_count(options.samples, 2 * others), 2);
  const std::size_t orders = capped > 0 ? capped : 2 * draws * others;
  out.method = is_exact ? "exact, over every subset of the columns"
                        : "estimated from " + std::to_string(orders) + " orders of the columns";
  if (capped > 0 && capped < options.samples) out.method += " (fewer rows would each get more)";
  out.errors.resize(is_exact ? 0 : out.values.size());
  std::optional<RbfOrders> rbf;
  if (!is_exact && capped == 0 && whole != nullptr && whole->kernel.kind == Kernel::rbf &&
      !whole->support_vectors.is_sparse())
    rbf.emplace(game, *whole, context);
  ProgressMeter progress(context, std::vector<double>(rows, 1));
  // The errors are variances until the end.
  parallel_for(rows, [&](std::size_t row) {
    const RowEntries entries(out, row);
    const auto reach = [&](std::size_t other) {
      progress.update(row, static_cast<double>(other + 1) / static_cast<double>(others));
    };
    if (capped > 0) {
      write_few_orders(game, row, orders, Random(options.seed).branch(row), out.base_values,
                       entries, context);
      progress.update(row, 1);
    } else if (is_exact) {
      for (std::size_t other = 0; other < others; ++other) {
        add_all_subsets(game, RowPair(game, row, other), entries, context);
        reach(other);
      }
    } else {
      std::vector<Gains> gains(others);
      parallel_for(others, [&](std::size_t other) {
        gains[other] = sample_gains(game, rbf, RowPair(game, row, other), entries.outputs, draws,
                                    Random(options.seed).branch(other), context);
        reach(other);
      });
      write_gains(gains, draws, entries);
    }
  });
  for (double& error : out.errors) error = std::sqrt(error);
}

}  // namespace hingewood::explaining
