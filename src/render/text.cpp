#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hingewood/detail/render.hpp"
#include "hingewood/detail/summary.hpp"
#include "hingewood/detail/text_layout.hpp"
#include "hingewood/tree_model.hpp"
#include "render/selection_text.hpp"
#include "render/svm_text.hpp"
#include "render/tree_text.hpp"

namespace hingewood::render {
namespace {

constexpr std::size_t list_width = 56;

void append(TextRows& rows, const TextRows& more) {
  rows.insert(rows.end(), more.begin(), more.end());
}

std::string changed_params(const Params& params) {
  const auto unused = unused_params(params, Task::automatic);
  std::vector<std::string> items;
  for (const ParamInfo& line : describe_params(params)) {
    if (line.name == "members") continue;  // They have lines of their own.
    if (line.is_default || std::ranges::count(unused, line.name, &UnusedParam::name) > 0) continue;
    // Where a whole number is a count, the share 1.0 needs its point.
    const bool share =
        line.value == ParamValue(1.0) && line.allowed.find("a count") != std::string::npos;
    const auto* real = std::get_if<double>(&line.value);
    const std::string text = real == nullptr ? to_text(line.value) : fmt::format("{:.6g}", *real);
    items.push_back(line.name + " " + (share ? "1.0" : text));
  }
  return items.empty() ? "default parameters" : join(items);
}

TextRows summary_rows(const Model& model, const Summary& summary, bool task_inferred) {
  const Schema& schema = model.schema();
  TextRows rows = {
      {"Task", fmt::format("{}{}{}{}", task_name(model.task()), schema.target.empty() ? "" : " ",
                           schema.target, task_inferred ? " (inferred)" : "")},
      {"Classes", join({model.labels().begin(), model.labels().end()}, list_width)},
      {"Trained on", fmt::format("{} rows x {} column{}", with_commas(model.used_rows()),
                                 with_commas(schema.width), schema.width == 1 ? "" : "s")},
      {"Model", fmt::format("{}, {}", model_name(model.params()), changed_params(model.params()))}};
  if (std::holds_alternative<BlendParams>(model.params()) &&
      changed_params(model.params()) == "default parameters")
    rows[3][1] = "blend";
  if (!model.training()) {
    rows[2] = {"Indices", fmt::format("{} to {} in the support vectors", schema.first_index,
                                      schema.first_index + schema.width - 1)};
    rows[3] = {"Model", fmt::format("svm{}, from a LIBSVM file, which has no record of training",
                                    model.has_probabilities() ? " with probabilities" : "")};
  }
  if (model.task() != Task::classify || !model.targets().empty()) rows.erase(rows.begin() + 1);
  auto labels = model.labels().begin();
  auto place = rows.begin();
  for (const TargetInfo& target : model.targets()) {
    const auto first = std::exchange(labels, labels + static_cast<std::ptrdiff_t>(target.classes));
    const std::string classes = first == labels ? "" : ": " + join({first, labels}, list_width);
    place = rows.insert(place + 1, {"Target", target.name + classes});
  }
  for (const auto& [weight, member] : model.members()) {
    rows.push_back(
        {fmt::format("{:.0f}% of it", 100 * weight),
         fmt::format("{}, {}", model_name(member.params()), changed_params(member.params()))});
    if (const Summary own = summarise(member); own.fit)
      rows.back()[1] += fmt::format("; relative duality gap {:.2g}", own.duality_gap());
  }
  if (model.has_log_target())
    rows.push_back({"Fitted to", "the target's logarithm, which is the unit of its parameters"});
  for (const Feature& feature : schema.features) {
    if (feature.is_text())
      rows.push_back({"Text", fmt::format("{}, as the tf-idf of {} words", feature.name,
                                          with_commas(feature.idf.size() - 1))});
  }
  append(rows, rule_summary(model));
  if (!model.weight_column().empty()) rows.push_back({"Weighted by", model.weight_column()});
  append(rows, svm_summary(model, summary));
  append(rows, tree_summary(model, summary));
  append(rows, tuning_summary(model));
  return rows;
}

std::string share(double part, const Evaluation& evaluation) {
  return fmt::format("{:.3f}% ({} of {} {})", 100 * part / evaluation.weight, weight_text(part),
                     weight_text(evaluation.weight),
                     evaluation.weight_column.empty() ? "rows" : "by weight");
}

/// The headline figures, under names for a whole file or for held-out rows.
TextRows scores(const Evaluation& evaluation, bool held_out) {
  TextRows rows;
  if (const auto& errors = evaluation.regression) {
    rows = {
        {held_out ? "Held-out RMSE" : "RMSE",
         fmt::format("{:.6g} ({} rows)", errors->rmse, with_commas(evaluation.rows))},
        {held_out ? "Held-out MAE" : "MAE", fmt::format("{:.6g}", errors->mae)},
        {held_out ? "Held-out R2" : "R2", errors->r2 ? fmt::format("{:.4f}", *errors->r2)
                                                     : "undefined, since the target is constant"}};
  }
  if (evaluation.outliers) {
    rows.push_back(
        {held_out ? "Held-out outliers" : "Outliers", share(*evaluation.outliers, evaluation)});
  }
  if (!evaluation.labels.empty()) {
    double right = 0;
    for (std::size_t index = 0; index < evaluation.labels.size(); ++index)
      right += evaluation.confusion[index][index];
    rows.push_back({held_out ? "Held-out accuracy" : "Accuracy", share(right, evaluation)});
  }
  // Accuracy says little of a rare class.
  for (const Metric metric : {Metric::recall, Metric::precision}) {
    if (!held_out || !evaluation.positive) break;
    rows.push_back({fmt::format("Held-out {}", metric_name(metric)),
                    fmt::format("{:.3f}%", 100 * find_score(evaluation.scores, metric)->value)});
  }
  if (evaluation.cost)
    rows.push_back(
        {held_out ? "Held-out cost" : "Cost", weight_text(*evaluation.cost) + " in all"});
  if (const auto& ranges = evaluation.ranges) {
    rows.push_back(
        {held_out ? "Held-out coverage" : "Coverage",
         fmt::format(
             "{:.2f}% by the {:g}% {}", 100 * ranges->coverage, 100 * ranges->wanted,
             evaluation.regression
                 ? fmt::format("intervals, which are {:.6g} wide on average", ranges->width)
                 : fmt::format("sets, which have {:.2f} labels on average", ranges->width))});
  }
  return rows;
}

std::string difference_listing(const Training& training) {
  if (!training.differences) return "";
  if (training.differences->empty())
    return "\nNo difference from the earlier model's data shows.\n";
  std::string text = "\nSince the earlier model:\n";
  for (const std::string& sentence : *training.differences)
    text += "  " + printable(sentence) + '\n';
  return text;
}

std::string feature_listing(const Schema& schema) {
  TextRows rows = {{"Column", "Holds"}};
  for (const Feature& feature : schema.features) {
    std::vector<std::string> categories =
        feature.is_text() ? std::vector<std::string>{"text"} : feature.categories;
    std::ranges::replace(categories, std::string(), std::string("(missing)"));
    const std::string notation = feature.notation.describe();
    const std::string numbers = notation.empty() ? "numbers" : "numbers (" + notation + ")";
    rows.push_back({feature.name, categories.empty() ? numbers : join(categories, list_width)});
  }
  return listing(rows, 2);
}

}  // namespace

std::string as_text(const Training& training) {
  const Model& model = training.model;
  const Summary summary = summarise(model);
  TextRows rows = summary_rows(model, summary, training.task_inferred);
  rows.push_back({"Time", fmt::format("{:.3f} s", training.seconds)});
  if (training.holdout) append(rows, scores(*training.holdout, true));
  for (const auto& [name, evaluation] : training.holdouts) {
    for (auto& row : scores(evaluation, true)) rows.push_back({row[0] + " of " + name, row[1]});
  }
  if (!training.saved_to.empty()) rows.push_back({"Saved to", training.saved_to});
  const bool asked = summary.trees && !summary.trees->out_of_bag->importances.empty();
  return align(rows, 2) + (asked ? importance_listing(model, summary) : "") +
         advice_paragraph(model) + difference_listing(training);
}

std::string as_text(const Evaluation& evaluation) {
  TextRows figures = scores(evaluation, false);
  if (evaluation.regression)
    figures.erase(figures.begin() + 1, figures.begin() + 3);  // They are in the listing.
  return align(figures, 2) + score_listing(evaluation) + class_listing(evaluation) +
         confusion_listing(evaluation) + group_listing(evaluation) + worst_listing(evaluation);
}

std::string as_text(const TargetEvaluations& evaluations) {
  std::string text;
  for (const auto& [name, evaluation] : evaluations)
    text.append(text.empty() ? "" : "\n")
        .append(align({{"Target", name}}, 2) + as_text(evaluation));
  return text;
}

std::string as_text(const Model& model) {
  const Summary summary = summarise(model);
  TextRows rows = summary_rows(model, summary, false);
  append(rows, svm_details(model, summary));
  std::string text =
      align(rows, 2) + svm_listings(model, summary) + importance_listing(model, summary);
  if (!model.schema().features.empty()) text += feature_listing(model.schema());
  return text + trial_listing(model) + advice_paragraph(model) +
         (summary.has_rules ? rules(model).insert(0, 1, '\n') : "");
}

}  // namespace hingewood::render
