#include "report/report_data.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "core/row_list.hpp"
#include "metrics/scores.hpp"
#include "model/parts.hpp"
#include "model/truth_reader.hpp"

namespace hingewood::reporting {

std::vector<std::size_t> random_subset(std::size_t count, std::size_t most, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::size_t> chosen;
  for (std::size_t number = 0; number < count && chosen.size() < most; ++number) {
    if (random.below(count - number) < most - chosen.size()) chosen.push_back(number);
  }
  return chosen;
}

ReportData::ReportData(const Model& fitted, KindFigures figures, const Table& table,
                       const ReportOptions& options, const Context& given)
    : model(&fitted),
      summary(summarise(fitted)),
      kind(std::move(figures)),
      context(given.without_progress()),
      seed(options.seed),
      features(table),
      rows(table) {
  constexpr std::size_t most_scored_rows = 20'000;
  if (table.rows() == 0) fail("{} has no rows; give some to score the model on", table.title());
  model::TruthReader reader(fitted, options.target, options.scoring);
  features = reader.add(table, options.truth ? &*options.truth : nullptr, context);
  const model::LabelledRows read = std::move(reader).finish(context);
  weight_column = read.weight_column;
  std::vector<std::size_t> usable = first_rows(table.rows());
  std::erase_if(usable, [&](std::size_t row) { return read.truth.weights[row] == 0; });
  usable_rows = usable.size();
  const std::size_t known = fitted.labels().size();
  labels.assign(fitted.labels().begin(), fitted.labels().end());
  const std::size_t most_values = 20'000'000 / std::max<std::size_t>(known, 1);
  usable = gather_if_any(usable,
                         random_subset(usable_rows,
                                       std::min({most_scored_rows, most_values,
                                                 std::max<std::size_t>(affordable_rows(), 1000)}),
                                       seed));
  rows = usable.size() == features.rows() ? features : features.take(usable);
  truth = read.truth.take(usable);
  if (!options.scoring.by.empty() || !options.scoring.keep.empty())
    fail<ParameterError>("`by` and `keep` do not apply to a report; use them to evaluate");
  Extras extras = model::scoring_extras(fitted);
  extras.coverage = options.scoring.coverage;
  if (!extras.coverage && fitted.most_coverage() > 0)
    extras.coverage = std::min(0.9, fitted.most_coverage());
  predictions = fitted.predict_rows(rows, extras, context);
  if (extras.coverage) ranges = metrics::range_scores(truth, predictions, *extras.coverage);
  context.on_warning = nullptr;  // Later steps would repeat what the rows have just been warned of.
  if (truth.rows() > 0) scores = all_scores(truth, predictions, context);
  for (std::int32_t& label : truth.classes) {
    label = std::min(label, static_cast<std::int32_t>(known));
    if (std::cmp_equal(label, labels.size())) labels.emplace_back("(unknown class)");
  }
  coloured = commonest_classes(known, colour_count);
  numbers = std::move(usable);
  if (task() == Task::classify) classes = metrics::each_class(truth, predictions, labels);
  worst = metrics::worst_rows(task(), truth, predictions,
                              options.scoring.worst == 0 ? 5 : options.scoring.worst);
  std::erase_if(worst, [&](const WorstRow& each) {
    return task() == Task::classify ? truth.classes[each.row] == predictions.classes[each.row]
                                    : task() == Task::regress && each.loss == 0;
  });
}

std::vector<std::int32_t> ReportData::weakest_classes(std::size_t count, std::size_t most) const {
  if (count <= most) return commonest_classes(count, most);
  std::vector<std::int32_t> chosen;
  for (const ClassScores& own : classes) {
    if (chosen.size() < most && std::cmp_less(own.index, count) && own.weight > 0)
      chosen.push_back(own.index);
  }
  std::ranges::sort(chosen);
  return chosen;
}

std::vector<std::int32_t> ReportData::commonest_classes(std::size_t count, std::size_t most) const {
  const std::vector<double> sizes = class_sizes();
  auto chosen = largest(count, [&](std::size_t label) { return sizes[label]; }, most);
  std::ranges::sort(chosen);
  return {chosen.begin(), chosen.end()};
}

std::vector<double> ReportData::class_sizes() const {
  std::vector<double> sizes(labels.size());
  for (std::size_t row = 0; row < truth.classes.size(); ++row)
    sizes[truth.classes[row]] += truth.weights[row];
  return sizes;
}

std::string ReportData::target_name() const {
  return schema().target.empty() ? "the target" : schema().target;
}

std::string ReportData::truth_text(std::size_t row) const {
  if (!truth.values.empty()) return value_text(truth.values[row], schema().target_notation);
  return truth.classes.empty() ? "" : labels[truth.classes[row]];
}

std::string ReportData::prediction_text(std::size_t row) const {
  if (task() == Task::regress) return value_text(predictions.values[row], schema().target_notation);
  return labels[predictions.classes[row]];
}

std::string output_title(const Model& model) {
  const std::string& target = model.schema().target;
  if (model.task() == Task::regress) return "predicted " + (target.empty() ? "value" : target);
  if (model.labels().size() == 2)
    return (model.has_decisions() ? "decision value for " : "probability of ") + model.labels()[1];
  if (!model.has_decisions()) return "probability";
  return model::counts_votes(model) ? "votes for the class" : "decision value for the class";
}

Notation output_notation(const Model& model) {
  if (model.task() == Task::regress) return model.schema().target_notation;
  return {.unit = model.has_decisions() ? "" : "%"};
}

std::size_t ReportData::affordable_rows() const {
  // In multiplications of dense vectors, which are the cheapest work that there is.
  constexpr double budget = 1e11;
  const bool sparse = rows.block() != nullptr && rows.block()->is_sparse();
  double cost = 20.0 * static_cast<double>(sparse ? rows.block()->stored_count() / rows.rows()
                                                  : schema().width);
  cost += (100 * static_cast<double>(model->reports().size())) + kind.row_cost + 1000;
  return static_cast<std::size_t>(budget / cost);
}

std::size_t ReportData::colour_of(std::int32_t label) const {
  const auto found = std::ranges::find(coloured, label);
  return found == coloured.end() ? colour_count
                                 : static_cast<std::size_t>(found - coloured.begin());
}

std::vector<Key> ReportData::class_keys(Symbol symbol, bool with_others) const {
  std::vector<Key> keys;
  keys.reserve(coloured.size() + 1);
  for (const std::int32_t label : coloured)
    keys.push_back({labels[label], symbol, colour(colour_of(label)), colour_of(label)});
  if (with_others && labels.size() > coloured.size())
    keys.push_back({"other classes", symbol, colour(colour_count), colour_count});
  return keys;
}

}  // namespace hingewood::reporting
