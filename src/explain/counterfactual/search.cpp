// Changes one more column in each round, and goes on from the rows that came nearest to a wanted
// label. Those that reach one are then drawn back towards the row as far as they stay there.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "explain/counterfactual/what_if.hpp"
#include "model/parts.hpp"

namespace hingewood::explaining {
namespace {

/// Values across each column's range and at its deciles, and its commoner categories.
Edits single_changes(const WhatIf& question) {
  const auto& marginals = question.model->parts().marginals->columns;
  const std::size_t steps = std::clamp<std::size_t>(500 / marginals.size(), 1, 16);
  Edits changes;
  for (std::size_t column = 0; column < marginals.size(); ++column) {
    const Domain& domain = question.domains[column];
    std::set<double> values;
    const auto add = [&](double value) {
      const double near = domain.multiple(std::round(value / domain.step));
      if (near >= domain.low && near <= domain.high) values.insert(near);
    };
    for (std::size_t step = 0; step <= steps && domain.is_numeric; ++step)
      add(std::lerp(domain.low, domain.high,
                    static_cast<double>(step) / static_cast<double>(steps)));
    for (const data::Edge& edge : marginals[column].edges) {
      if (steps >= data::Marginal::most_edges) add(edge.value);
    }
    for (const double code : domain.categories) {
      if (values.size() < 64) values.insert(code);
    }
    for (const double value : values) {
      if (!domain.is_fixed && value != question.cell(column)) changes.emplace_back(column, value);
    }
  }
  return changes;
}

std::vector<Edits> extended(std::span<const Edits> beam, const Edits& changes) {
  std::set<Edits> longer;
  for (const Edits& edits : beam) {
    for (const auto& change : changes) {
      if (std::ranges::count(edits, change.first, &Edits::value_type::first) > 0) continue;
      Edits own = edits;
      own.insert(std::ranges::lower_bound(own, change), change);
      longer.insert(std::move(own));
    }
  }
  return {longer.begin(), longer.end()};
}

/// The first `most` in this order, with no more than `alike` that change the same columns.
std::vector<Edits> varied(std::span<const Edits> trials, std::span<const std::size_t> order,
                          std::size_t most, std::size_t alike) {
  std::map<std::vector<std::size_t>, std::size_t> counts;
  std::vector<Edits> chosen;
  for (const std::size_t index : order) {
    if (chosen.size() == most) break;
    std::vector<std::size_t> columns;
    for (const auto& [column, value] : trials[index]) columns.push_back(column);
    if (++counts[columns] <= alike) chosen.push_back(trials[index]);
  }
  return chosen;
}

/// Scans from the row's own value to the changed one, and then again within the step that did it.
void draw_back(const WhatIf& question, Edits& edits, std::size_t place) {
  constexpr int steps = 16;
  const std::size_t column = edits[place].first;
  const Domain& domain = question.domains[column];
  if (!domain.is_numeric || std::isnan(question.cell(column))) return;
  double near = std::clamp(question.cell(column), domain.low, domain.high);
  for (int round = 0; round < 8 && std::abs(edits[place].second - near) > domain.step; ++round) {
    std::vector<Edits> trials;
    for (int step = 0; step <= steps; ++step) {
      const double value = domain.multiple(std::round(
          std::lerp(near, edits[place].second, step / static_cast<double>(steps)) / domain.step));
      if (value >= domain.low && value <= domain.high && value != question.cell(column))
        trials.emplace_back(edits)[place].second = value;
    }
    const std::vector<Outcome> outcomes = question.outcomes(trials);
    const auto first = std::ranges::find_if(outcomes, &Outcome::is_wanted) - outcomes.begin();
    if (first == std::ssize(trials)) return;
    if (first > 0) near = trials[first - 1][place].second;
    edits = trials[first];
  }
}

Edits refined(const WhatIf& question, Edits edits) {
  for (std::size_t place = edits.size(); place-- > 0;) {
    Edits fewer = edits;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(place));
    if (question.outcomes({&fewer, 1}).front().is_wanted) edits = std::move(fewer);
  }
  for (std::size_t place = 0; place < edits.size(); ++place) draw_back(question, edits, place);
  return edits;
}

}  // namespace

std::optional<Edits> search_for_change(const WhatIf& question) {
  constexpr std::size_t most_columns = 64;
  const Edits changes = single_changes(question);
  // By the model's size and not by a clock, so that the answer can be reproduced.
  const std::size_t rows =
      std::min<std::size_t>(1'000'000'000 / question.model->operations_per_row(), 12'000);
  std::vector<Edits> beam = {{}};
  for (std::size_t columns = 1; columns <= most_columns && !beam.empty() && !changes.empty();
       ++columns) {
    const std::vector<Edits> trials = extended(beam, changes);
    const std::vector<Outcome> outcomes = question.outcomes(trials);
    std::vector<std::size_t> order = first_rows(trials.size());
    std::erase_if(order, [&](std::size_t index) { return !outcomes[index].is_wanted; });
    std::ranges::stable_sort(order, {},
                             [&](std::size_t index) { return question.size_of(trials[index]); });
    std::optional<Edits> best;
    for (const Edits& edits : varied(trials, order, 12, 2))
      question.keep_least(best, refined(question, edits));
    if (best) return best;
    order = largest(trials.size(), [&](std::size_t index) { return outcomes[index].lead; });
    beam = varied(trials, order, std::max<std::size_t>(rows / columns / changes.size(), 1),
                  columns == 1 ? 6 : 2);
  }
  return std::nullopt;
}

}  // namespace hingewood::explaining
