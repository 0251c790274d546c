#include "report/study.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"

namespace hingewood {
namespace {

using drawing::count_text;

constexpr std::size_t most_scored_rows = 20'000;

/// The table's column that holds the truth, or empty for a block's own labels or for none.
std::string target_in(const Model& model, const Table& table, const ReportOptions& options) {
  if (options.truth && !options.target.empty()) {
    fail<ParameterError>("both a target column and the true values are given; leave one out");
  }
  if (options.truth || !options.target.empty() || table.names().empty()) return options.target;
  const std::string& own = model.schema().target;
  return model.task() != Task::outliers || std::ranges::count(table.names(), own) > 0 ? own : "";
}

/// Each row's index among the model's labels, or the one past them for a label that it lacks.
std::vector<std::int32_t> match_classes(const Model& model, const Column& truth, const Table& table,
                                        const Context& context) {
  const Classes found = find_classes(truth);
  const SpellingIndex known(model.labels());
  std::vector<std::int32_t> indices;
  std::vector<std::string> novel;
  for (const std::string& label : found.labels) {
    auto index = known.find(label);
    if (model.task() == Task::outliers && std::abs(label_value(label).value_or(0)) == 1)
      index = label_value(label) > 0 ? 1 : 0;
    if (!index) novel.push_back(label);
    indices.push_back(static_cast<std::int32_t>(index.value_or(model.labels().size())));
  }
  if (!novel.empty() && model.task() == Task::outliers) {
    context.warn("the labels are not scored; for that, make them 1 and -1, or inlier and outlier");
    return {};
  }
  if (!novel.empty() && novel.size() == found.labels.size()) {
    fail("the labels of {} ({}) are none of the model's ({}); spell them as in training",
         table.title(), quote_list(novel), quote_list(model.labels()));
  }
  if (!novel.empty())
    context.warn(fmt::format("rows labelled {} count as wrong, since training had no such class",
                             quote_list(novel)));
  std::vector<std::int32_t> classes = found.codes;
  for (std::int32_t& code : classes) code = code == Column::missing_code ? code : indices[code];
  return classes;
}

/// Fills in the classes or values of every row, and returns the rows that have one.
std::vector<std::size_t> read_truth(Study& study, const Context& context) {
  const Table& table = study.features;
  if (study.truth && study.truth->rows() != table.rows()) {
    fail("there are {} labels for {} rows; give one for each row", study.truth->rows(),
         table.rows());
  }
  if (study.task() == Task::regress) {
    study.truth = as_numeric(*study.truth, table);
    study.values.assign(study.truth->numbers().begin(), study.truth->numbers().end());
  } else if (study.truth) {
    study.classes = match_classes(*study.model, *study.truth, table, context);
  }
  std::vector<std::size_t> usable;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double value = study.values.empty() ? 0 : study.values[row];
    if (std::isinf(value))
      fail("{}: the target is {}; correct it, or remove the row", table.place(row), value);
    if (!std::isnan(value) && (study.classes.empty() || study.classes[row] >= 0))
      usable.push_back(row);
  }
  if (usable.empty())
    fail("{} has no row with a label; fill in the target, or name another", table.title());
  if (usable.size() < table.rows())
    context.warn("left out " + count_text(table.rows() - usable.size(), "row") + " with no label");
  return usable;
}

template <class Value>
void keep_only(std::vector<Value>& values, std::span<const std::size_t> rising) {
  if (values.empty()) return;
  for (std::size_t index = 0; index < rising.size(); ++index) values[index] = values[rising[index]];
  values.resize(rising.size());
}

std::vector<std::int32_t> commonest_classes(std::span<const std::int32_t> classes,
                                            std::size_t count) {
  std::vector<std::size_t> sizes(count + 1);
  for (const std::int32_t label : classes) ++sizes[label];
  std::vector<std::int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::int32_t label) { return sizes[label]; });
  order.resize(std::min(count, drawing::colour_count));
  std::ranges::sort(order);
  return order;
}

}  // namespace

std::vector<std::size_t> sample_of(std::size_t count, std::size_t most, std::uint64_t seed) {
  Random random(seed);
  std::vector<std::size_t> chosen;
  for (std::size_t number = 0; number < count && chosen.size() < most; ++number) {
    if (random.below(count - number) < most - chosen.size()) chosen.push_back(number);
  }
  return chosen;
}

Study::Study(const Model& fitted, const Table& table, const ReportOptions& options, Context given)
    : model(&fitted),
      context(std::move(given)),
      seed(options.seed),
      features(table),
      rows(table),
      truth(options.truth),
      labels(fitted.labels().begin(), fitted.labels().end()) {
  context.on_progress = nullptr;
  if (table.rows() == 0) fail("{} has no rows; give some to score the model on", table.title());
  const std::string target = target_in(fitted, table, options);
  if (!truth && (task() != Task::outliers || !target.empty() || table.has_labels()))
    truth = table.target(target);
  if (!target.empty() && schema().features.empty()) features = table.without({&target, 1});
  std::vector<std::size_t> usable = read_truth(*this, context);
  usable_rows = usable.size();
  const std::size_t most_values = 20'000'000 / std::max<std::size_t>(labels.size(), 1);
  keep_only(usable, sample_of(usable_rows,
                              std::min({most_scored_rows, most_values,
                                        std::max<std::size_t>(affordable_rows(), 1000)}),
                              seed));
  rows = usable.size() == features.rows() ? features : features.take(usable);
  if (truth) truth = truth->take(usable);
  keep_only(classes, usable);
  keep_only(values, usable);

  const bool decides = task() != Task::regress && fitted.trees().empty();
  predictions = fitted.predict_rows(
      rows, {decides ? Decisions::per_class : Decisions::none, fitted.has_probabilities()},
      context);
  context.on_warning = nullptr;  // Later steps would repeat what the rows have just been warned of.
  if (!values.empty()) scores = value_scores(values, predictions.values);
  if (!classes.empty()) scores = class_scores(classes, predictions, labels.size(), context);
  coloured = commonest_classes(classes, labels.size());
  if (std::ranges::count(classes, std::ssize(labels)) > 0) labels.emplace_back("(unknown class)");
}

std::string Study::target_name() const {
  return schema().target.empty() ? "the target" : schema().target;
}

Notation Study::notation(std::size_t column) const {
  return schema().features.empty() ? Notation() : schema().features[column].notation;
}

std::string Study::output_title() const {
  if (task() == Task::regress)
    return "predicted " + (schema().target.empty() ? "value" : schema().target);
  if (model->labels().size() == 2)
    return (model->trees().empty() ? "decision value for " : "probability of ") +
           model->labels()[1];
  return model->trees().empty() ? "score of the class" : "probability";
}

Notation Study::output_notation() const {
  if (task() == Task::regress) return schema().target_notation;
  return {.unit = model->trees().empty() ? "" : "%"};
}

std::size_t Study::affordable_rows() const {
  // In multiplications of dense vectors, which are the cheapest work that there is.
  constexpr double budget = 1e11;
  const bool sparse = rows.block() != nullptr && rows.block()->is_sparse();
  double cost = 20.0 * static_cast<double>(sparse ? rows.block()->stored_count() / rows.rows()
                                                  : schema().width);
  cost += 100 * static_cast<double>(model->reports().size()) +
          2000 * static_cast<double>(model->trees().size()) + 1000;
  if (const KernelSvm* svm = model->kernel_svm(); svm != nullptr) {
    const Matrix& vectors = svm->support_vectors;
    cost += static_cast<double>((vectors.stored_count() * (vectors.is_sparse() ? 8 : 1)) +
                                (vectors.rows() * (30 + (4 * labels.size()))));
  }
  return static_cast<std::size_t>(budget / cost);
}

std::size_t Study::colour_of(std::int32_t label) const {
  const auto found = std::ranges::find(coloured, label);
  return found == coloured.end() ? drawing::colour_count
                                 : static_cast<std::size_t>(found - coloured.begin());
}

std::vector<drawing::Key> Study::class_keys(drawing::Symbol symbol) const {
  std::vector<drawing::Key> keys;
  const auto add = [&](const std::string& label, std::size_t index) {
    keys.push_back({label, symbol, std::string(drawing::colour(index)), index});
  };
  for (const std::int32_t label : coloured) add(labels[label], colour_of(label));
  if (labels.size() > coloured.size()) add("other classes", drawing::colour_count);
  return keys;
}

}  // namespace hingewood
