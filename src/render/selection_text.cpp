#include "render/selection_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "core/parse_number.hpp"
#include "hingewood/detail/render.hpp"

namespace hingewood::render {
namespace {

std::string interval_text(const Score& score) {
  if (!score.interval) return "";
  return metric_text(score.metric, score.interval->low) + " to " +
         metric_text(score.metric, score.interval->high);
}

std::string size_text(std::size_t bytes) {
  const double kilobytes = static_cast<double>(bytes) / 1000;
  return kilobytes < 1000 ? fmt::format("{:.1f} kB", kilobytes)
                          : fmt::format("{:.1f} MB", kilobytes / 1000);
}

}  // namespace

std::string score_listing(const Evaluation& evaluation) {
  if (evaluation.scores.empty()) return "";
  const bool has_folds = !evaluation.scores.front().folds.empty();
  TextRows rows = {{"Metric", has_folds ? "Mean" : "Score",
                    has_folds ? "Deviation over folds" : "95% interval", "Baseline"}};
  for (const Score& score : evaluation.scores) {
    rows.push_back({std::string(metric_title(score.metric)), metric_text(score.metric, score.value),
                    has_folds ? metric_text(score.metric, score.spread) : interval_text(score),
                    metric_text(score.metric, score.baseline)});
  }
  std::string text = listing(rows, 1);
  const std::vector<std::string>& labels = evaluation.labels;
  if (evaluation.positive) {
    text += fmt::format("Precision, recall and F1 are those of '{}'.\n",
                        printable(labels[*evaluation.positive]));
  } else if (labels.size() > 2) {
    text += "Precision, recall and F1 are means over the classes.\n";
  }
  text += "A baseline is the score of a guess that sees no column.\n";
  if (!evaluation.outlier_label.empty()) {
    text += fmt::format("The true outliers are the rows labelled '{}'.\n",
                        printable(evaluation.outlier_label));
  }
  if (!evaluation.weight_column.empty())
    text += fmt::format("The rows are weighted by '{}'.\n", printable(evaluation.weight_column));
  if (!labels.empty() && !evaluation.auroc)
    text += "AUROC is undefined, since the rows are all of one class.\n";
  if (evaluation.regression && !evaluation.regression->r2)
    text += "R2 is undefined, since the target is constant.\n";
  if (evaluation.regression && find_score(evaluation.scores, Metric::mape) == nullptr)
    text += "The percentage error is undefined, since a true value is 0.\n";
  return text;
}

std::string confusion_listing(const Evaluation& evaluation) {
  if (evaluation.labels.empty()) return "";
  if (evaluation.labels.size() > most_listed) return "\n--json gives the confusion matrix\n";
  TextRows rows = {{"True \\ predicted"}};
  for (std::size_t index = 0; index < evaluation.labels.size(); ++index) {
    rows.front().push_back(evaluation.labels[index]);
    rows.push_back({evaluation.labels[index]});
    for (const double sum : evaluation.confusion[index]) rows.back().push_back(weight_text(sum));
  }
  return listing(rows, 1);
}

std::string class_listing(const Evaluation& evaluation) {
  if (evaluation.classes.empty()) return "";
  TextRows rows = {{"Class, weakest first", evaluation.weight_column.empty() ? "Rows" : "Weight",
                    "Precision", "Recall", "F1"}};
  for (const auto& [index, label, weight, precision, recall, f1] : evaluation.classes) {
    rows.push_back({label, weight_text(weight), metric_text(Metric::precision, precision),
                    metric_text(Metric::recall, recall), metric_text(Metric::f1, f1)});
  }
  return listing(rows, 1);
}

std::string worst_listing(const Evaluation& evaluation) {
  if (evaluation.worst.empty()) return "";
  const bool regresses = evaluation.regression.has_value();
  const bool detects = evaluation.outliers.has_value();
  const bool has_lines = evaluation.worst.front().line > 0;
  const auto if_any = [](bool is_shown, std::string text) {
    return is_shown ? std::move(text) : "";
  };
  TextRows rows = {{"Row", if_any(has_lines, "Line")}};
  std::ranges::copy(evaluation.kept, std::back_inserter(rows[0]));
  rows[0].insert(rows[0].end(),
                 {if_any(!evaluation.worst.front().truth.empty(), "True"), "Predicted"});
  rows[0].emplace_back(regresses ? "Error" : (detects ? "Decision value" : "Loss"));
  rows[0].push_back(if_any(!detects, "Share of the " + evaluation.loss));
  std::string numbers;
  double share = 0;
  for (const WorstRow& worst : evaluation.worst) {
    auto& row = rows.emplace_back(
        std::vector{std::to_string(worst.row), if_any(has_lines, std::to_string(worst.line))});
    std::ranges::copy(worst.kept, std::back_inserter(row));
    const auto spelled = [&](const std::string& text) {
      return regresses ? amount_text(parse_number<double>(text).value_or(0)) : text;
    };
    row.insert(row.end(), {spelled(worst.truth), spelled(worst.prediction),
                           regresses ? change_text(worst.error)
                                     : fmt::format("{:.4g}", detects ? -worst.loss : worst.loss),
                           if_any(!detects, fmt::format("{:.2f}%", 100 * worst.share))});
    if (rows.size() <= 6) numbers += fmt::format("{}{}", numbers.empty() ? "" : ",", worst.row);
    share += worst.share;
  }
  return '\n' + align(rows, 0) +
         paragraph(fmt::format(
             "{} Rows are counted from 0. To see why, explain with --row {}",
             detects ? "These are the strongest anomalies."
                     : fmt::format("These make {:.1f}% of the {}.", 100 * share, evaluation.loss),
             numbers));
}

std::string group_listing(const Evaluation& evaluation) {
  if (evaluation.groups.empty()) return "";
  std::vector<Metric> shown = {Metric::accuracy, Metric::auroc, Metric::rmse,
                               Metric::mae,      Metric::r2,    Metric::mean_cost};
  shown.insert(shown.begin() + 1, evaluation.positive ? Metric::recall : Metric::f1);
  if (evaluation.positive) shown.insert(shown.begin() + 1, Metric::precision);
  std::erase_if(shown,
                [&](Metric metric) { return find_score(evaluation.scores, metric) == nullptr; });
  TextRows rows = {{evaluation.by, "Rows"}};
  for (const Metric metric : shown) rows[0].emplace_back(metric_title(metric));
  if (evaluation.outliers) rows[0].emplace_back("Outliers");
  if (evaluation.ranges) rows[0].insert(rows[0].end(), {"Coverage", "Width"});
  for (std::size_t index = 0; index < evaluation.groups.size(); ++index) {
    const Evaluation& group = evaluation.groups[index];
    const std::string& name = evaluation.group_names[index];
    auto& row =
        rows.emplace_back(std::vector{name.empty() ? "(missing)" : name, with_commas(group.rows)});
    for (const Metric metric : shown) {
      const Score* score = find_score(group.scores, metric);
      row.push_back(score == nullptr ? "-" : metric_text(metric, score->value));
    }
    if (group.outliers) row.push_back(weight_text(*group.outliers));
    if (group.ranges) {
      row.insert(row.end(), {fmt::format("{:.2f}%", 100 * group.ranges->coverage),
                             fmt::format("{:.6g}", group.ranges->width)});
    }
  }
  return listing(rows, 1);
}

TextRows rule_summary(const Model& model) {
  TextRows rows;
  if (const auto positive = model.positive_class())
    rows = {{"Positive", model.labels()[*positive]}};
  if (const auto threshold = model.threshold()) {
    rows[0][1] +=
        fmt::format(", predicted from a {} of {:.3g}",
                    model.has_probabilities() ? "probability" : "decision value", *threshold);
  }
  std::vector<std::string> costs(model.costs().size());
  for (std::size_t label = 0; label < costs.size(); ++label)
    costs[label] =
        fmt::format("{} for a wrong row of {}", model.costs()[label], model.labels()[label]);
  if (!costs.empty()) rows.push_back({"Costs", join(costs, 56)});
  if (model.most_coverage() > 0) {
    rows.push_back({model.task() == Task::regress ? "Intervals" : "Prediction sets",
                    fmt::format("conformal, for a coverage of up to {}", model.most_coverage())});
  }
  return rows;
}

TextRows tuning_summary(const Model& model) {
  const Tuning* tuning = tuning_of(model);
  if (tuning == nullptr) return {};
  const Trial& best = tuning->trials[tuning->best];
  const std::string where = tuning->folds == 0
                                ? "out of bag"
                                : fmt::format("over {} folds (deviation {})", tuning->folds,
                                              metric_text(tuning->metric, best.spread));
  return {{"Tuned", fmt::format("{}, the best of {} tried{}", trial_text(*tuning, best),
                                with_commas(tuning->trials.size()),
                                tuning->timed_out ? " before the time limit" : "")},
          {std::string(metric_title(tuning->metric)),
           metric_text(tuning->metric, best.score) + " " + where}};
}

std::string advice_paragraph(const Model& model) {
  const Tuning* tuning = tuning_of(model);
  return tuning == nullptr ? "" : paragraph(tuning->advice);
}

std::string trial_listing(const Model& model) {
  const Tuning* tuning = tuning_of(model);
  if (tuning == nullptr) return "";
  const Metric metric = tuning->metric;
  const Trial* best = &tuning->trials[tuning->best];
  std::vector<const Trial*> order;
  order.reserve(tuning->trials.size());
  for (const Trial& trial : tuning->trials) order.push_back(&trial);
  std::ranges::stable_sort(order, {}, [&](const Trial* trial) {
    return std::tuple(trial != best, !trial->error.empty(),
                      is_loss(metric) ? trial->score : -trial->score);
  });
  const bool has_folds = tuning->folds > 0;
  TextRows rows = {{"Tried", std::string(metric_title(metric)), has_folds ? "Deviation" : ""}};
  for (const Trial* trial : order) {
    const bool failed = !trial->error.empty();
    rows.push_back({trial_text(*tuning, *trial),
                    failed ? "failed" : metric_text(metric, trial->score),
                    failed || !has_folds ? "" : metric_text(metric, trial->spread),
                    trial->converged ? "" : "not converged"});
  }
  return listing(rows, 1);
}

std::string as_text(const CrossValidation& validation) {
  const Evaluation& evaluation = validation.evaluation;
  return fmt::format("{} rows in {} folds\n", with_commas(evaluation.rows), validation.folds) +
         score_listing(evaluation) + class_listing(evaluation) + confusion_listing(evaluation);
}

std::string as_text(const ComparisonResult& result) {
  const Comparison& comparison = result.comparison;
  const Metric metric = comparison.metric;
  const Contender& winner = comparison.contenders[comparison.winner];
  TextRows rows = {{"Model", "Tuned to", "On folds", "Held out", "95% interval", "Time", "Size"}};
  for (const Contender& contender : comparison.contenders) {
    if (!contender.model) {
      rows.push_back({contender.name, "failed"});
      continue;
    }
    std::vector<std::string> settings;
    if (const Tuning* tuning = tuning_of(*contender.model))
      settings.push_back(trial_text(*tuning, tuning->trials[tuning->best]));
    for (const auto& [weight, member] : contender.model->members()) {
      const bool is_extra = to_text(get_param(member.params(), "splitter")) == "random";
      settings.push_back(fmt::format("{:.0f}% {}", 100 * weight,
                                     is_extra ? "extra trees" : model_name(member.params())));
    }
    rows.push_back({contender.name, join(settings), metric_text(metric, contender.cross_validated),
                    metric_text(metric, contender.held_out.value),
                    interval_text(contender.held_out), fmt::format("{:.2f} s", contender.seconds),
                    size_text(contender.bytes)});
  }
  if (const auto& own = comparison.readable; own && own->model) {
    rows.push_back({own->name, "max_depth " + to_text(get_param(own->model->params(), "max_depth")),
                    "", metric_text(metric, own->held_out.value), interval_text(own->held_out),
                    fmt::format("{:.2f} s", own->seconds), size_text(own->bytes)});
  }
  rows.push_back({"baseline", "", "", metric_text(metric, winner.held_out.baseline)});
  TextRows facts = {
      {"Task", std::string(task_name(comparison.winning_model().task())) +
                   (result.task_inferred ? " (inferred)" : "")},
      {"Metric", std::string(metric_title(metric))},
      {"Rows", fmt::format("{} to tune on, in {} folds; {} held out",
                           with_commas(comparison.winning_model().used_rows()), comparison.folds,
                           with_commas(comparison.rows.held_out.size()))},
      {"Winner",
       winner.name + (winner.name == "blend" ? ", which no other clearly beats on the folds"
                                             : ", the best on the folds")}};
  std::ranges::move(rule_summary(comparison.winning_model()), std::back_inserter(facts));
  if (!result.saved_to.empty())
    facts.push_back({"Saved to", result.saved_to + ", fitted again on all the rows"});
  std::string text = align(facts, 2) + listing(rows, 2);
  for (const std::string& remark : comparison.remarks) text += paragraph(remark);
  return text;
}

}  // namespace hingewood::render
