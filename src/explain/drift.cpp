#include "hingewood/drift.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "data/rows_per_block.hpp"
#include "data/schema.hpp"
#include "explain/cells.hpp"
#include "hingewood/explain.hpp"
#include "model/parts.hpp"

namespace hingewood {
namespace {

using data::Marginal;

constexpr std::size_t fewest_training_rows = 20;

std::vector<std::string> bin_names(const Marginal& marginal, const Schema& schema,
                                   std::size_t column) {
  std::vector<std::string> names;
  if (data::is_categorical(schema, column)) {
    names = schema.features[column].categories;
    const bool knows_missing = names.front().empty();
    if (knows_missing) names.front() = "missing";
    names.emplace_back(knows_missing ? "new categories" : "new categories or missing");
    if (data::is_text(schema, column)) names.back() = "any text";
    return names;
  }
  std::string above;
  for (const auto& [value, is_common] : marginal.edges) {
    // The columns of whole numbers include those of ordered categories, which spell no others.
    const double shown = marginal.is_whole ? std::floor(value) : value;
    const std::string text = explaining::spell_cell(schema, column, shown);
    names.push_back(fmt::format("{}{}{} {}", above, above.empty() ? "" : ", ",
                                is_common ? "below" : "up to", text));
    if (is_common) names.push_back(text);
    above = "above " + text;
  }
  names.insert(names.end(), {above.empty() ? "any number" : above, "missing"});
  return names;
}

/// The 99.9% point of chi-square, by Wilson and Hilferty's approximation.
double chi_square_limit(double freedom) {
  const double variance = 2 / (9 * freedom);
  return freedom * std::pow(1 - variance + (3.09 * std::sqrt(variance)), 3);
}

ColumnDrift compare(const Marginal& then, std::size_t training_rows, const Marginal& now,
                    std::span<const std::string> names) {
  struct Bin {
    std::string name;
    std::size_t before;
    std::size_t after;
  };
  // The bins that had few rows count as one, under the name of that which now has most.
  std::vector<Bin> bins;
  Bin rare = {"", training_rows, 0};
  std::size_t most = 0;
  for (std::size_t bin = 0; bin < names.size(); ++bin) {
    rare.before -= then.counts[bin];
    if (then.counts[bin] > 0) {
      bins.push_back({names[bin], then.counts[bin], now.counts[bin]});
      continue;
    }
    rare.after += now.counts[bin];
    if (now.counts[bin] > most) rare.name = names[bin];
    most = std::max(most, now.counts[bin]);
  }
  if (most == 0) rare.name = "rare values";
  if (most < rare.after) rare.name += ", or other rare values";
  if (rare.before + rare.after > 0) bins.push_back(rare);

  const auto before = static_cast<double>(training_rows);
  const auto after = static_cast<double>(std::reduce(now.counts.begin(), now.counts.end()));
  ColumnDrift drift;
  double chi_square = 0;
  double largest = -1;
  for (const Bin& bin : bins) {
    const double was = static_cast<double>(bin.before) / before;
    const double is = static_cast<double>(bin.after) / after;
    const double pooled = static_cast<double>(bin.before + bin.after) / (before + after);
    chi_square += std::pow(is - was, 2) / pooled * before * after / (before + after);
    // An empty bin would make the index infinite.
    const double least = 0.5 / std::max(before, after);
    drift.psi += (is - was) * std::log(std::max(is, least) / std::max(was, least));
    if (is - was <= largest) continue;
    largest = is - was;
    drift = {"", drift.psi, false, bin.name, was, is};
  }
  drift.moved =
      drift.psi >= 0.1 && chi_square > chi_square_limit(static_cast<double>(bins.size() - 1));
  return drift;
}

}  // namespace

bool has_drift(const Model& model) {
  return model.parts().marginals && model.parts().marginals->rows >= fewest_training_rows;
}

Drift drift(const Model& model, const Table& table, const Context& context) {
  const data::Marginals& then = model::marginals_of(model, "drift");
  if (!has_drift(model)) {
    fail<ParameterError>("drift needs a model of {} rows or more, and this one learnt from {}",
                         fewest_training_rows, then.rows);
  }
  const Schema& schema = model.schema();
  // What the warnings would say of new categories and empty columns is the result here.
  const data::InputRows input(table, schema, context.quiet());
  if (input.rows() == 0) fail("{} has no rows; give some to compare", table.title());
  std::vector<Marginal> now = then.columns;
  for (Marginal& column : now) column.counts.clear();
  const std::vector<std::size_t> rows = first_rows(input.rows());
  const std::size_t block = data::rows_per_block(schema.width);
  for (std::size_t begin = 0; begin < rows.size(); begin += block) {
    context.throw_if_cancelled();
    data::count_rows(now, input,
                     std::span(rows).subspan(begin, std::min(block, rows.size() - begin)));
  }
  Drift result = {rows.size()};
  for (std::size_t column = 0; column < schema.width; ++column) {
    result.columns.push_back(compare(then.columns[column], then.rows, now[column],
                                     bin_names(now[column], schema, column)));
    result.columns.back().name = column_name(schema, column);
  }
  std::ranges::stable_sort(result.columns, std::greater(), [](const ColumnDrift& column) {
    return std::pair(column.moved, column.psi);
  });
  return result;
}

}  // namespace hingewood
