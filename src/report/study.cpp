#include "report/study.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/pick.hpp"
#include "core/random.hpp"
#include "core/row_list.hpp"
#include "model/truth_reader.hpp"

namespace hingewood {
namespace {

constexpr std::size_t most_scored_rows = 20'000;

std::vector<std::int32_t> commonest_classes(std::span<const double> sizes, std::size_t count) {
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
    : model(&fitted), context(std::move(given)), seed(options.seed), features(table), rows(table) {
  context.on_progress = nullptr;
  if (table.rows() == 0) fail("{} has no rows; give some to score the model on", table.title());
  TruthReader reader(fitted, options.target, options.scoring);
  features = reader.add(table, options.truth ? &*options.truth : nullptr, context);
  const LabelledRows read = std::move(reader).finish(context);
  weight_column = read.weight_column;
  std::vector<std::size_t> usable = first_rows(table.rows());
  std::erase_if(usable, [&](std::size_t row) { return read.truth.weights[row] == 0; });
  usable_rows = usable.size();
  const std::size_t known = fitted.labels().size();
  labels.assign(fitted.labels().begin(), fitted.labels().end());
  const std::size_t most_values = 20'000'000 / std::max<std::size_t>(known, 1);
  usable = pick(usable, sample_of(usable_rows,
                                  std::min({most_scored_rows, most_values,
                                            std::max<std::size_t>(affordable_rows(), 1000)}),
                                  seed));
  rows = usable.size() == features.rows() ? features : features.take(usable);
  truth = read.truth.take(usable);
  predictions = fitted.predict_rows(rows, scoring_extras(fitted), context);
  context.on_warning = nullptr;  // Later steps would repeat what the rows have just been warned of.
  if (truth.rows() > 0) scores = all_scores(truth, predictions, context);
  for (std::int32_t& label : truth.classes) {
    label = std::min(label, static_cast<std::int32_t>(known));
    if (std::cmp_equal(label, labels.size())) labels.emplace_back("(unknown class)");
  }
  coloured = commonest_classes(class_sizes(), known);
}

Weights Study::sample_weights(std::size_t most) const {
  return {.values = pick(truth.weights, sample(most))};
}

std::vector<double> Study::class_sizes() const {
  std::vector<double> sizes(labels.size());
  for (std::size_t row = 0; row < truth.classes.size(); ++row)
    sizes[truth.classes[row]] += truth.weights[row];
  return sizes;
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
