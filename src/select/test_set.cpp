#include "select/test_set.hpp"

#include <map>

#include "core/row_list.hpp"
#include "metrics/intervals.hpp"
#include "model/truth_reader.hpp"
#include "select/fold_scores.hpp"

namespace hingewood::select {

Examples take(const Examples& examples, const std::vector<std::size_t>& rows) {
  Examples part = examples;
  part.features = examples.features.take(rows);
  part.classes.codes = gather_if_any(examples.classes.codes, rows);
  part.values = gather_if_any(examples.values, rows);
  part.weights = gather_if_any(examples.weights, rows);
  // A part may have another rarer class.
  if (examples.classes.labels.size() == 2)
    part.positive = examples.classes.labels[truth_of(examples).positive];
  return part;
}

TestSet::TestSet(const Examples& examples, const std::vector<std::size_t>& rows,
                 std::span<const std::int32_t> groups)
    : examples_(take(examples, rows)), truth_(truth_of(examples_)) {
  constexpr std::size_t most_blocks = 40;
  std::map<std::size_t, std::size_t> units;
  const metrics::RowWeights whole = metrics::normalised(truth_.weights, rows.size());
  weightings_ = {whole};
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::size_t unit = groups.empty() ? place : static_cast<std::size_t>(groups[rows[place]]);
    const std::size_t block = units.try_emplace(unit, units.size()).first->second % most_blocks;
    if (block + 1 == weightings_.size()) weightings_.push_back(whole);
    weightings_[block + 1][place] = 0;
  }
}

Predictions TestSet::predict(const Model& model, const Context& context) const {
  return model.predict_rows(examples_.features, model::scoring_extras(model), context);
}

TestSet::Result TestSet::score(const Predictions& predictions, Metric metric,
                               const Context& context) const {
  return metrics::scores_under(metric, truth_, predictions, weightings_, context);
}

Evaluation TestSet::evaluate(const Model& model, const Context& context) const {
  Evaluation result =
      metrics::evaluation_of(truth_, predict(model, context), examples_.classes.labels, context);
  result.weight_column = examples_.weight_column;
  return result;
}

bool is_significant(const TestSet::Result& leader, const TestSet::Result& other,
                    double Score::* figure) {
  std::optional<double> whole;
  metrics::Moments leads;
  for (std::size_t index = 0; index < leader.size(); ++index) {
    const std::optional<Score>& own = leader[index];
    const std::optional<Score>& rival = other[index];
    if (!own || !rival) continue;
    const double lead = metrics::gain(own->metric, own->value, (*rival).*figure);
    if (index == 0) whole = lead;
    if (index > 0) leads.add(lead);
  }
  const double freedom = leads.count() - 1;
  // Close to Student's 97.5% point, from a few degrees of freedom up.
  return freedom >= 1 &&
         whole > (metrics::normal_95 + (2.4 / freedom) + (3 / (freedom * freedom))) *
                     leads.jackknife_error();
}

}  // namespace hingewood::select
