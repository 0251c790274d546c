#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "results.hpp"
#include "text_layout.hpp"

namespace hingewood::cli {
namespace {

/// Beyond this a table no longer fits a terminal, and `--json` has it all.
constexpr std::size_t most_listed = 30;
constexpr std::size_t list_width = 56;

std::string formula(const KernelFunction& kernel) {
  const std::string affine = fmt::format("{:.6g} x.y {} {:.6g}", kernel.gamma,
                                         kernel.coef0 < 0 ? '-' : '+', std::abs(kernel.coef0));
  if (kernel.kind == Kernel::linear) return "linear, x.y";
  if (kernel.kind == Kernel::poly) return fmt::format("poly, ({})^{}", affine, kernel.degree);
  if (kernel.kind == Kernel::sigmoid) return fmt::format("sigmoid, tanh({})", affine);
  return fmt::format("rbf, exp(-{:.6g} |x - y|^2)", kernel.gamma);
}

std::string changed_params(const Params& params) {
  const auto defaults = describe_params(default_params(model_name(params)));
  const auto lines = describe_params(params);
  const auto unused = unused_params(params);
  std::vector<std::string> items;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const ParamInfo& line = lines[index];
    if (line.value == defaults[index].value || std::ranges::count(unused, line.name) > 0) continue;
    items.push_back(line.name + " " + to_text(line.value));
  }
  return items.empty() ? "default parameters" : join(items);
}

TextRows summary(const Model& model, bool task_inferred) {
  const Schema& schema = model.schema();
  TextRows rows = {
      {"Task", fmt::format("{}{}{}{}", task_name(model.task()), schema.target.empty() ? "" : " ",
                           schema.target, task_inferred ? " (inferred)" : "")},
      {"Classes", join({model.labels().begin(), model.labels().end()}, list_width)},
      {"Trained on", fmt::format("{} rows x {} column{}", with_commas(model.training_rows()),
                                 with_commas(schema.width), schema.width == 1 ? "" : "s")},
      {"Model", fmt::format("{}, {}", model_name(model.params()), changed_params(model.params()))}};
  if (const KernelSvm* svm = model.kernel_svm()) {
    const FitReport report = combine(svm->reports);
    rows.push_back({"Kernel", formula(svm->kernel)});
    rows.push_back({"Support vectors", with_commas(svm->support.size())});
    rows.push_back({"Objective", fmt::format("{:.7g}, duality gap {:.1e}, {}", report.objective,
                                             report.duality_gap(),
                                             report.converged ? "converged" : "not converged")});
  }
  return rows;
}

std::string score(const Evaluation& evaluation) {
  const auto right = std::llround(evaluation.accuracy * static_cast<double>(evaluation.rows));
  return fmt::format("{:.3f}% ({} of {} rows)", 100 * evaluation.accuracy,
                     with_commas(static_cast<std::size_t>(right)), with_commas(evaluation.rows));
}

/// A table under a blank line, whose first row is its header.
std::string listing(TextRows rows, std::size_t left_columns) {
  const std::size_t hidden = rows.size() - std::min(rows.size(), most_listed + 1);
  rows.resize(rows.size() - hidden);
  return fmt::format(
      "\n{}{}", align(rows, left_columns),
      hidden == 0 ? "" : fmt::format("and {} more; --json lists them all\n", hidden));
}

std::string class_listing(const Model& model, const KernelSvm& svm) {
  const auto weights = model.class_weights();
  const bool weighted = std::ranges::any_of(weights, [](double weight) { return weight != 1; });
  TextRows rows = {{"Class", "Support vectors", weighted ? "Weight" : ""}};
  for (std::size_t index = 0; index < weights.size(); ++index) {
    rows.push_back({model.labels()[index], with_commas(svm.support_counts[index]),
                    weighted ? fmt::format("{:.4g}", weights[index]) : ""});
  }
  return listing(rows, 1);
}

std::string feature_listing(const Schema& schema) {
  TextRows rows = {{"Column", "Holds"}};
  for (const Feature& feature : schema.features) {
    std::vector<std::string> categories = feature.categories;
    std::ranges::replace(categories, std::string(), std::string("(missing)"));
    rows.push_back({feature.name, categories.empty() ? "numbers" : join(categories, list_width)});
  }
  return listing(rows, 2);
}

}  // namespace

std::string as_text(const Training& training) {
  TextRows rows = summary(training.model, training.task_inferred);
  rows.push_back({"Time", fmt::format("{:.3f} s", training.seconds)});
  if (training.holdout) rows.push_back({"Held-out accuracy", score(*training.holdout)});
  if (!training.saved_to.empty()) rows.push_back({"Saved to", training.saved_to});
  return align(rows, 2);
}

std::string as_text(const Evaluation& evaluation) {
  const std::string text =
      align({{"Accuracy", score(evaluation)},
             {"AUROC", evaluation.auroc ? fmt::format("{:.4f}", *evaluation.auroc)
                                        : "undefined, since the rows are all of one class"}},
            2);
  if (evaluation.labels.size() > most_listed) return text + "\n--json gives the confusion matrix\n";
  TextRows rows = {{"True \\ predicted"}};
  for (std::size_t index = 0; index < evaluation.labels.size(); ++index) {
    rows.front().push_back(evaluation.labels[index]);
    rows.push_back({evaluation.labels[index]});
    for (const std::size_t count : evaluation.confusion[index]) {
      rows.back().push_back(with_commas(count));
    }
  }
  return text + listing(rows, 1);
}

std::string as_text(const Model& model) {
  TextRows rows = summary(model, false);
  const KernelSvm* svm = model.kernel_svm();
  if (svm != nullptr && svm->intercepts.size() == 1) {
    rows.push_back({"Intercept", fmt::format("{:.6g}; a positive decision value means {}",
                                             svm->intercepts.front(), model.labels()[1])});
  }
  std::string text = align(rows, 2);
  if (svm != nullptr) text += class_listing(model, *svm);
  if (!model.schema().features.empty()) text += feature_listing(model.schema());
  return text;
}

}  // namespace hingewood::cli
