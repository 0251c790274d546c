// The method for each SVM, and the closed forms for linear functions and the RBF kernel.

#include <algorithm>
#include <cmath>
#include <map>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/row_list.hpp"
#include "explain/dense_row.hpp"
#include "explain/prepared.hpp"
#include "explain/quadrature.hpp"
#include "explain/rbf_factors.hpp"
#include "explain/shapley.hpp"
#include "svm/one_vs_one.hpp"
#include "svm/predict/expansion.hpp"
#include "text/messages.hpp"
#include "tree/cell_at.hpp"

namespace hingewood::explaining {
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
class RbfGame {
 public:
  RbfGame(const RowPair& pair, const Matrix& vectors, double gamma)
      : factors_(pair, vectors, gamma), values_(pair.players()), before_(pair.players()) {}

  std::span<const double> values(std::size_t vector) {
    factors_.read(vector);
    const std::vector<double>& present = factors_.present;
    const std::vector<double>& absent = factors_.absent;
    const std::size_t players = values_.size();
    std::ranges::fill(values_, 0.0);
    if (factors_.scale == 0) return values_;
    double slope = 0;
    for (std::size_t player = 0; player < players; ++player)
      slope += std::abs(present[player] - absent[player]);
    const std::size_t size = points_needed(slope, players);
    const Quadrature& rule = rules_.try_emplace(size, size).first->second;
    for (std::size_t point = 0; point < size; ++point) {
      const auto factor = [&, t = rule.points[point]](std::size_t player) {
        return absent[player] + (t * (present[player] - absent[player]));
      };
      double product = factors_.scale * rule.weights[point];
      for (std::size_t player = 0; player < players; ++player)
        product = (before_[player] = product) * factor(player);
      product = 1;
      for (std::size_t player = players; player-- > 0; product *= factor(player))
        values_[player] += before_[player] * product;
    }
    for (std::size_t player = 0; player < players; ++player)
      values_[player] *= present[player] - absent[player];
    return values_;
  }

 private:
  RbfFactors factors_;
  std::vector<double> values_;
  std::vector<double> before_;
  std::map<std::size_t, Quadrature> rules_;
};

void explain_linear(const SvmGame& game, Explanation& out) {
  out.method = "exact, each column's term of the equation";
  const std::size_t width = game.owners.size();
  const std::size_t outputs = out.output_names.size();
  const Matrix weights = game.svm->weights();
  std::vector<double> mean(width);
  for (std::size_t row = 0; row < game.background.rows(); ++row) {
    game.background.for_each_stored(row, [&](std::size_t column, double value) {
      mean[column] += value / static_cast<double>(game.background.rows());
    });
  }
  const auto add_terms = [&](const auto& view, const DenseRow& cells, const RowEntries& entries) {
    // Input that gets sparse values has no categories, so its columns are the prepared ones.
    for (std::size_t index = 0; index < (out.is_sparse() ? entries.size() : width); ++index) {
      const std::size_t column = entries.column(index);
      double* values = &entries.values[(out.is_sparse() ? index : game.owners[column]) * outputs];
      for (std::size_t output = 0; output < outputs; ++output)
        values[output] += tree::cell_at(view, output, column) * (cells[column] - mean[column]);
    }
  };
  parallel_blocks(game.rows.rows(), 64, [&](std::size_t begin, std::size_t end) {
    DenseRow cells(game.rows);
    for (std::size_t row = begin; row < end; ++row) {
      cells.read(row);
      weights.visit([&](const auto& view) { add_terms(view, cells, RowEntries(out, row)); });
    }
  });
}

void explain_rbf(const SvmGame& game, const KernelSvm& svm, Explanation& out,
                 const Context& context) {
  out.method = "exact for the RBF kernel";
  const svm::Expansion expansion = svm::expand(svm);
  const std::size_t outputs = out.output_names.size();
  const std::size_t others = game.background.rows();
  ProgressMeter progress(context, std::vector<double>(game.rows.rows(), 1));
  parallel_for(game.rows.rows(), [&](std::size_t row) {
    const RowEntries entries(out, row);
    // For each background row: its players' entries, and their values by function.
    std::vector<std::vector<std::size_t>> places(others);
    std::vector<std::vector<double>> sums(others);
    parallel_for(others, [&](std::size_t other) {
      const RowPair pair(game, row, other);
      const std::size_t players = pair.players();
      for (std::size_t player = 0; player < players; ++player)
        places[other].push_back(entries.entry(game.owners[pair.columns_of(player).front()]));
      sums[other].resize(players * outputs);
      if (players == 0) return;
      RbfGame kernel(pair, expansion.vectors, svm.kernel.gamma);
      std::span<const double> values;
      for (const auto& term : expansion.terms) {
        if (&term == expansion.terms.data() || term.vector != (&term - 1)->vector) {
          context.throw_if_cancelled();
          values = kernel.values(term.vector);
        }
        for (std::size_t player = 0; player < players; ++player)
          sums[other][(term.function * players) + player] += term.weight * values[player];
      }
    });
    for (std::size_t other = 0; other < others; ++other) {
      const std::size_t players = places[other].size();
      for (std::size_t cell = 0; cell < sums[other].size(); ++cell) {
        entries.values[(places[other][cell % players] * outputs) + (cell / players)] +=
            sums[other][cell] / static_cast<double>(others);
      }
    }
    progress.update(row, 1);
  });
}

void add_base_values(const SvmGame& game, Explanation& out, const Context& context) {
  const auto others = game.outputs(game.background, context);
  for (std::size_t cell = 0; cell < others.size(); ++cell) {
    out.base_values[cell % out.base_values.size()] +=
        others[cell] / static_cast<double>(game.background.rows());
  }
}

std::string against_background(const SvmGame& game, const ExplainOptions& options,
                               const Explanation& out) {
  if (out.is_sparse() && options.background == nullptr) return ", against the empty row";
  return ", against " + text::counted(game.background.rows(), "background row");
}

}  // namespace

SvmGame::SvmGame(const Model& model, const model::SvmModel& fitted, const data::InputRows& input,
                 const ExplainOptions& options, const Context& context)
    : svm(&fitted),
      rows(prepared_rows(model, input, context)),
      background(fitted.background().rows),
      owners(raw_columns(model.schema())),
      classes(model.labels().size()),
      counts_votes(fitted.aggregates_votes(options.decisions)) {
  const auto compare_with = [&](const Table& table) {
    const data::InputRows given(table, model.schema(), context);
    background = prepared_rows(model, given, context).take(first_rows(given.rows()));  // No view.
  };
  if (options.background != nullptr) {
    compare_with(*options.background);
  } else if (gets_sparse_values(input)) {
    compare_with(empty_row(*input.block()));
  }
  if (background.rows() == 0)
    fail<ParameterError>("there are no background rows to compare with; give some{}",
                         !model.training() ? " as background, since a LIBSVM file has none"
                                           : ", or train with background_rows above 0");
}

std::vector<double> SvmGame::outputs(const Matrix& prepared, const Context& context) const {
  const Context silent = context.without_progress();
  const std::size_t functions = svm->values_per_row();
  const std::size_t count = counts_votes ? classes : functions;
  std::vector<double> results(prepared.rows() * count);
  if (!counts_votes) {
    svm->decision_values(prepared, results, silent);
    return results;
  }
  // Not by `predict`, which would also couple the pairs' probabilities.
  parallel_blocks(prepared.rows(), 128, [&](std::size_t begin, std::size_t end) {
    Buffer<double> pairs((end - begin) * functions);
    const std::span values(pairs.data(), pairs.size());
    svm->decision_values(prepared.slice(begin, end), values, silent);
    for (std::size_t row = begin; row < end; ++row) {
      svm::scores_from_pairs(values.subspan((row - begin) * functions, functions),
                             std::span(results).subspan(row * count, count));
    }
  });
  return results;
}

RowPair::RowPair(const SvmGame& game, std::size_t row, std::size_t other)
    : present_row(row), absent_row(other), present(game.owners.size()), absent(present.size()) {
  game.rows.read_row(row, present);
  game.background.read_row(other, absent);
  for (std::size_t column = 0; column < present.size(); ++column) {
    if (present[column] != 0 || absent[column] != 0) filled.push_back(column);
    if (present[column] == absent[column]) continue;
    if (columns.empty() || game.owners[columns.back()] != game.owners[column])
      starts.push_back(columns.size());
    columns.push_back(column);
  }
  starts.push_back(columns.size());
}

void refuse_precomputed(const model::KernelModel& svm) {
  if (!svm.is_precomputed()) return;
  fail<ParameterError>(
      "a precomputed kernel has no columns to explain a decision by; train on the columns "
      "themselves");
}

void explain_kernel_svm(const SvmGame& game, const model::KernelModel& svm,
                        const ExplainOptions& options, Explanation& out, const Context& context) {
  add_base_values(game, out, context);
  if (!game.counts_votes && svm.is_linear()) {
    explain_linear(game, out);
  } else if (!game.counts_votes && svm.svm().kernel.kind == Kernel::rbf) {
    explain_rbf(game, svm.svm(), out, context);
  } else {
    explain_agnostic(game, &svm.svm(), options, out, context);
  }
  out.method += against_background(game, options, out);
}

void explain_local_svm(const SvmGame& game, const ExplainOptions& options, Explanation& out,
                       const Context& context) {
  add_base_values(game, out, context);
  explain_agnostic(game, nullptr, options, out, context);
  out.method += against_background(game, options, out);
}

void explain_linear_svm(const SvmGame& game, const ExplainOptions& options, Explanation& out,
                        const Context& context) {
  add_base_values(game, out, context);
  explain_linear(game, out);
  const bool is_mean = options.background == nullptr && !out.is_sparse();
  out.method +=
      is_mean ? ", against the mean training row" : against_background(game, options, out);
}

}  // namespace hingewood::explaining
