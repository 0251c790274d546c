#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/metrics.hpp"
#include "hingewood/model.hpp"

/// Why a model decides as it does, in the columns, units and categories of the raw data.
///
/// A model's outputs are an SVM's decision values (one for two classes, where positive means the
/// second), a tree's or forest's probability of each class, or a regressor's prediction.
namespace hingewood {

/// For a model without names, "x[3]", numbered as its file numbers them.
std::string column_name(const Schema& schema, std::size_t column);

/// The place of the column with this name. Throws, and suggests the nearest, if there is none.
std::size_t find_column(const Schema& schema, std::string_view name);

/// A class's label, "a vs b" for a pair, "inlier", or the regressor's target.
std::vector<std::string> output_names(const Model& model,
                                      Decisions decisions = Decisions::per_class);

/// What each output is, such as "Probability of yes" or "Predicted price".
std::vector<std::string> output_titles(const Model& model,
                                       Decisions decisions = Decisions::per_class);

/// The rows in the model's columns, row-major. A category is its place in the schema, or -1 if it
/// is unseen, and a missing value is NaN.
std::vector<double> model_cells(const Model& model, const Table& table,
                                const Context& context = {});

/// One of `model_cells` in the user's words.
std::string cell_text(const Schema& schema, std::size_t column, double cell);

/// Row-major, one for each of `output_names`.
std::vector<double> outputs(const Model& model, const Table& table,
                            Decisions decisions = Decisions::per_class,
                            const Context& context = {});

struct ExplainOptions {
  /// The rows that stand for "unknown" in an SVM, in place of those that it stored, or for sparse
  /// values of the empty row. Trees take none.
  const Table* background = nullptr;
  /// For a kernel SVM of more than two classes. Only the pairs' values are sums over the kernel.
  Decisions decisions = Decisions::per_class;
  /// Where values are estimated: the orders of the columns tried for each row, and their seed.
  /// With over ten classes many rows get fewer, down to 4 each.
  std::size_t samples = 256;
  std::uint64_t seed = 0;
};

/// Shapley values. A row's values and the base add up to its output, also when they are estimates.
///
/// Sparse rows of over 1,000 columns get sparse values. They are compared with the empty row, so a
/// column whose cell is zero has no part, and a row has entries only for the columns that have one.
/// Any other row has an entry for every column.
struct Explanation {
  std::vector<std::string> feature_names;
  std::vector<std::string> output_names;
  std::vector<double> base_values = {};  ///< One for each output.
  /// Row-major: entries x outputs, which unless they are sparse is rows x columns x outputs.
  std::vector<double> values = {};
  /// Empty if the values are exact, and else the standard error of each.
  std::vector<double> errors = {};
  std::string method = {};  ///< In words, such as "exact, along the trees' paths".
  /// Only for sparse values: rows + 1 offsets among the entries, and the column of each entry.
  std::vector<std::size_t> row_starts = {};
  std::vector<std::size_t> columns = {};

  [[nodiscard]] bool is_sparse() const { return !row_starts.empty(); }

  /// A row's entries run from this up to that of the next row. Their columns rise.
  [[nodiscard]] std::size_t first_entry(std::size_t row) const {
    return is_sparse() ? row_starts[row] : row * feature_names.size();
  }
  [[nodiscard]] std::size_t column_of(std::size_t entry) const {
    return is_sparse() ? columns[entry] : entry % feature_names.size();
  }
};

/// Throws `ParameterError` for a precomputed kernel, or a kernel SVM that has no background rows.
Explanation explain(const Model& model, const Table& table, const ExplainOptions& options = {},
                    const Context& context = {});

struct WordEffect {
  std::size_t column = 0;
  std::string word;
  std::vector<double> values;  ///< For each output, how much lower it is without the word.
};

/// For each row, the `most` words of its columns of text that matter most to its predicted class,
/// or to its value. These are not Shapley values, and need not add up to the column's.
std::vector<std::vector<WordEffect>> word_effects(const Model& model, const Table& table,
                                                  std::size_t most = 10,
                                                  const Context& context = {});

/// For each row, a single tree's path as a sentence. Throws `ParameterError` for other models.
std::vector<std::string> path_sentences(const Model& model, const Table& table,
                                        const Context& context = {});

/// A support vector's part in one decision.
struct Influence {
  std::size_t row;    ///< Among the training rows, from 0.
  std::string label;  ///< Its class, if it has one.
  double weight;      ///< What it adds in favour of the predicted class, or to the prediction.
  /// Its size over that of all the rows' weights. Those of opposite sign largely cancel, so a
  /// weight can be far larger than the prediction.
  double share = 0;
};

/// For each row, the `count` training rows that weigh most, heaviest first. Throws `ParameterError`
/// unless the model is a kernel SVM whose kernel is not precomputed.
std::vector<std::vector<Influence>> influential_rows(const Model& model, const Table& table,
                                                     std::size_t count = 5,
                                                     const Context& context = {});

struct Importance {
  std::size_t column;
  std::string name;
  double mean;    ///< How much worse `metric` gets; without one, the share of verdicts that change.
  double spread;  ///< Its standard error, for the luck of the rows and of the shuffles.
  std::optional<Metric> metric = std::nullopt;
};

struct ImportanceOptions {
  std::string target = {};  ///< As for `evaluate`.
  std::size_t repeats = 5;
  std::uint64_t seed = 0;
  const Column* truth = nullptr;  ///< The target itself, if the table lacks it.
  /// By default AUROC, which sees a rare class, or R^2. An outlier detector takes none.
  std::optional<Metric> metric = std::nullopt;
  ScoreOptions scoring = {};
};

/// How much worse the model does on these rows when each column is shuffled, in the order of the
/// columns. Give rows that it was not trained on.
std::vector<Importance> permutation_importance(const Model& model, const Table& table,
                                               const ImportanceOptions& options = {},
                                               const Context& context = {});

/// The mean outputs over some rows when one column is set to each of several values.
struct Effect {
  std::string name;
  std::vector<std::string> output_names;
  /// For a numeric column, rising quantiles. They come first among the points.
  std::vector<double> numbers = {};
  /// Every point in words: a number, date or category, and last "missing" if any row is that.
  std::vector<std::string> points = {};
  std::vector<double> values = {};  ///< Row-major: points x outputs.
};

/// Partial dependence on the schema's `column`, at up to `most_points` quantiles, or as many of
/// the commonest categories.
Effect partial_dependence(const Model& model, const Table& table, std::size_t column,
                          std::size_t most_points, const Weights& weights,
                          const Context& context = {});

inline Effect partial_dependence(const Model& model, const Table& table, std::size_t column,
                                 std::size_t most_points = 20, const Context& context = {}) {
  return partial_dependence(model, table, column, most_points, Weights(), context);
}

}  // namespace hingewood
