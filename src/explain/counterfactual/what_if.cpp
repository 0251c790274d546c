#include "explain/counterfactual/what_if.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "data/rows_per_block.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "hingewood/explain.hpp"
#include "model/parts.hpp"
#include "model/truth_reader.hpp"
#include "text/messages.hpp"

namespace hingewood::explaining {
namespace {

Domain domain_of(const data::Marginal& marginal, const Schema& schema, std::size_t column) {
  if (data::is_categorical(schema, column)) {
    const std::vector<std::string>& names = schema.features[column].categories;
    Domain domain = {.is_numeric = false};
    for (const std::size_t code :
         largest(names.size(), [&](std::size_t own) { return marginal.counts[own]; })) {
      if (!names[code].empty()) domain.categories.push_back(static_cast<double>(code));
    }
    return domain;
  }
  Domain domain = {.is_whole = marginal.is_whole, .low = marginal.low, .high = marginal.high};
  if (std::isnormal(domain.high - domain.low)) domain.unit = domain.high - domain.low;
  const Meaning meaning = notation_of(schema, column).meaning;
  if (!domain.is_whole) {
    domain.step = std::pow(10.0, std::floor(std::log10(domain.unit)) - 4);
    if (meaning != Meaning::number) domain.step = meaning == Meaning::date ? 1 / 864e2 : 1 / 36e2;
  }
  // Far from zero, a finer step would be lost in rounding.
  const double size = std::max(std::abs(domain.low), std::abs(domain.high));
  if (size * 1e-13 > domain.step) domain.step = data::round_step(size * 1e-13);
  return domain;
}

/// Each class's standing in the row: the predicted one has the highest.
std::vector<double> standings(const Model& model, const Predictions& found, std::size_t row) {
  const std::size_t classes = model.labels().size();
  // A decision value still moves where its probability has rounded to 0 or 1.
  const bool decides = !found.decisions.empty() && (classes == 2 || model.costs().empty());
  if (decides && classes == 2) return {0, found.decisions[row]};
  const auto own =
      std::span(decides ? found.decisions : found.probabilities).subspan(row * classes, classes);
  std::vector<double> scores(own.begin(), own.end());
  for (std::size_t label = 0; label < model.costs().size(); ++label)
    scores[label] *= model.costs()[label];
  return scores;
}

}  // namespace

double Domain::multiple(double count) const { return data::round_multiple(count, step); }

double Domain::count_up_to(double value) const {
  const double count = std::round(value / step);
  return multiple(count) <= value ? count : count - 1;
}

WhatIf::WhatIf(const Model& fitted, const Table& table, const CounterfactualOptions& options,
               const Context& given)
    : model(&fitted),
      context(given.quiet()),
      row(table, fitted.schema(), context),
      label(fitted.predict_rows(table, {}, given.without_progress()).classes.front()),
      wanted(fitted.labels().size(), options.to.empty()) {
  const Schema& schema = fitted.schema();
  const data::Marginals& marginals = model::marginals_of(fitted, "a counterfactual");
  for (std::size_t column = 0; column < schema.width; ++column)
    domains.push_back(domain_of(marginals.columns[column], schema, column));
  for (const std::string& name : options.fixed) {
    // A column that the model does not read stays as it is anyway.
    if (std::ranges::count(schema.table_columns, name) > 0 &&
        std::ranges::count(schema.features, name, &Feature::name) == 0)
      continue;
    domains[find_column(schema, name)].is_fixed = true;
  }
  wanted[label] = false;
  if (options.to.empty()) return;
  const auto goal = data::SpellingIndex(fitted.labels()).find(options.to);
  if (!goal) {
    fail<ParameterError>("`to` is {}; it must be one of the classes, {}", text::quote(options.to),
                         text::quote_list(fitted.labels()));
  }
  if (std::cmp_equal(*goal, label)) {
    fail<ParameterError>("the row gets {} already; name another class with `to`, or leave it out",
                         text::quote(options.to));
  }
  wanted[*goal] = true;
}

std::pair<std::size_t, double> WhatIf::size_of(const Edits& edits) const {
  double distance = 0;
  for (const auto& [column, value] : edits) {
    const bool moves = domains[column].is_numeric && !std::isnan(cell(column));
    distance += moves ? std::abs(value - cell(column)) / domains[column].unit : 1;
  }
  return {edits.size(), distance};
}

void WhatIf::keep_least(std::optional<Edits>& best, Edits edits) const {
  if (!best || size_of(edits) < size_of(*best)) best = std::move(edits);
}

std::vector<Outcome> WhatIf::outcomes(std::span<const Edits> trials) const {
  std::vector<Outcome> all;
  Cells batch = row;
  const std::size_t most = 8 * data::rows_per_block(row.values.size());
  for (std::size_t first = 0; first < trials.size(); first += most) {
    batch.values.clear();
    for (const Edits& edits : trials.subspan(first, std::min(most, trials.size() - first))) {
      batch.values.insert(batch.values.end(), row.values.begin(), row.values.end());
      for (const auto& [column, value] : edits) batch.at(batch.rows() - 1, column) = value;
    }
    const Predictions found =
        model->predict_rows(batch.table(), model::scoring_extras(*model), context);
    for (std::size_t index = 0; index < found.classes.size(); ++index) {
      const std::vector<double> scores = standings(*model, found, index);
      double ours = std::numeric_limits<double>::lowest();
      double theirs = ours;
      for (std::size_t own = 0; own < scores.size(); ++own) {
        double& best = wanted[own] ? ours : theirs;
        best = std::max(best, scores[own]);
      }
      all.push_back({found.classes[index], wanted[found.classes[index]], ours - theirs});
    }
  }
  return all;
}

}  // namespace hingewood::explaining

namespace hingewood {

using namespace explaining;

Counterfactual counterfactual(const Model& model, const Table& row,
                              const CounterfactualOptions& options, const Context& context) {
  model::require_one_target(model, "a counterfactual");
  if (model.task() == Task::regress) {
    fail<ParameterError>(
        "a counterfactual changes a label, and this model predicts numbers; use a column's effect");
  }
  data::refuse_text(model.schema(), "a counterfactual", "explain the row to see its words");
  if (row.rows() != 1)
    fail("a counterfactual takes one row, and there are {}; give one", row.rows());
  const WhatIf question(model, row, options, context);
  const bool is_tree = summarise(model).has_rules;
  Answer answer = is_tree ? least_change_of_tree(question, model.trees().front())
                          : least_change_of_linear(question);
  if (!answer.is_exact) {
    if (const auto found = search_for_change(question)) question.keep_least(answer.edits, *found);
  }
  Counterfactual result = {.from = model.labels()[question.label], .is_exact = answer.is_exact};
  result.method = is_tree ? "exact, over every leaf" : "exact, by integer programming";
  if (!answer.is_exact) result.method = "a search, which may miss a smaller change";
  if (!answer.edits) return result;
  const Outcome checked = question.outcomes({&*answer.edits, 1}).front();
  if (!checked.is_wanted) fail("the model does not confirm the counterfactual; please report this");
  result.to = model.labels()[checked.label];
  const Schema& schema = model.schema();
  for (const auto& [column, value] : *answer.edits) {
    const double before = question.cell(column);
    std::string from = std::isnan(before) ? "" : spell_cell(schema, column, before);
    if (before == data::InputRows::unseen && data::is_categorical(schema, column))
      from =
          (row.names().empty() ? row.column_at(column) : row.column(schema.features[column].name))
              .text_at(0);
    result.changes.push_back(
        {column, column_name(schema, column), from, spell_cell(schema, column, value), value});
  }
  return result;
}

}  // namespace hingewood
