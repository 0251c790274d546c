// The report's plain words.

#include <algorithm>

#include "hingewood/drift.hpp"
#include "metrics/intervals.hpp"
#include "metrics/scores.hpp"
#include "model/train/table_digest.hpp"
#include "report/figures/figures.hpp"

namespace hingewood::reporting {
namespace {

std::string listed(std::span<const std::string> items) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) text += index + 1 == items.size() ? " and " : ", ";
    text += shortened(items[index], 300);
  }
  return text;
}

std::string size_and_settings(const ReportData& data) {
  const Summary& summary = data.summary;
  if (const auto& trees = summary.trees) {
    if (!trees->is_single) return fmt::format("It has {}.", count_text(trees->count, "tree"));
    return fmt::format("It has {} {}.", count_text(trees->leaves),
                       trees->leaves == 1 ? "leaf" : "leaves");
  }
  std::vector<std::string> members;
  for (const auto& [weight, member] : data.model->members())
    members.push_back(fmt::format("{} ({})", summarise(member).title, percent_text(weight)));
  if (!members.empty())
    return fmt::format("It is the weighted mean of these: {}.", listed(members));
  const auto& expansion = summary.expansion;
  if (!expansion) return summary.C ? fmt::format("Its C is {}.", number_text(*summary.C)) : "";
  std::vector<std::string> settings;
  if (summary.C) settings.push_back("C " + number_text(*summary.C));
  if (summary.nu) settings.push_back("nu " + number_text(*summary.nu));
  if (expansion->kernel.kind != Kernel::linear && expansion->kernel.kind != Kernel::precomputed)
    settings.push_back("gamma " + number_text(expansion->kernel.gamma));
  const std::string keeps =
      expansion->cells == 0
          ? "keeps"
          : fmt::format("is approximate: it has a machine in each of {}, which keep",
                        count_text(expansion->cells, "cell"));
  return fmt::format(
      "It has the {} kernel{}{}, and {} {}.", to_text(get_param(data.model->params(), "kernel")),
      settings.empty() ? "" : " with ", listed(settings),
      expansion->has_landmarks ? "is approximate: it works through" : keeps,
      count_text(expansion->vectors, expansion->has_landmarks ? "landmark" : "support vector"));
}

std::string what_was_trained(const ReportData& data) {
  const Model& model = *data.model;
  std::string aim = data.task() == Task::outliers
                        ? "finds outliers"
                        : "predicts " + shortened(data.target_name(), 300);
  if (data.task() == Task::classify) {
    aim += fmt::format(" ({})", model.labels().size() <= 5
                                    ? listed(model.labels())
                                    : count_text(model.labels().size()) + " classes");
  }
  std::string kind = data.summary.title;
  kind.front() = static_cast<char>(kind.front() - 'A' + 'a');
  return fmt::format("This {} {} from {}. It was {}. {}", kind, aim,
                     count_text(data.schema().width, "column"),
                     !model.training() ? "read from a LIBSVM file, which has no record of training"
                                       : "trained on " + count_text(model.used_rows(), "row"),
                     size_and_settings(data));
}

void add_quality(const ReportData& data, Report& out) {
  const std::string rows = count_text(data.rows.rows(), "row");
  if (data.task() == Task::outliers) {
    const auto count = static_cast<std::size_t>(std::ranges::count(data.predictions.classes, 0));
    metrics::Moments rejected;
    const metrics::RowWeights weights = metrics::normalised(data.truth.weights, data.rows.rows());
    for (std::size_t row = 0; row < weights.size(); ++row)
      rejected.add(data.predictions.classes[row] == 0 ? 1 : 0, weights[row]);
    out.summary.push_back(fmt::format("It takes {} of {} ({}) for outliers.", count_text(count),
                                      rows, percent_text(rejected.mean())));
  }
  if (data.scores.empty()) return;
  const bool regresses = data.task() == Task::regress;
  const Score& score = *find_score(data.scores, regresses ? Metric::rmse : Metric::accuracy);
  const auto text = [&](double value) {
    return score_text(score.metric, value, data.schema().target_notation);
  };
  out.summary.push_back(fmt::format(
      "On {} its {} is {}{}. Always guessing {} would get {}.", rows,
      regresses ? "typical error (RMSE)" : "accuracy", text(score.value),
      score.interval ? fmt::format(" (95% interval {} to {})", text(score.interval->low),
                                   text(score.interval->high))
                     : "",
      regresses ? "the mean" : "the commonest class", text(score.baseline)));
  if (data.truth.class_count == 2) {
    out.summary.back() += fmt::format(
        " It finds {} of the class {} (recall), and {} of its calls of that class are right "
        "(precision).",
        percent_text(find_score(data.scores, Metric::recall)->value),
        shortened(data.labels[data.truth.positive], 300),
        percent_text(find_score(data.scores, Metric::precision)->value));
    if (const auto threshold = data.model->threshold()) {
      out.summary.back() += fmt::format(
          " It predicts {} from a {}.",
          shortened(data.labels[data.model->positive_class().value_or(1)], 300),
          data.model->has_probabilities() ? "probability of " + percent_text(*threshold)
                                          : "decision value of " + number_text(*threshold));
    }
  }
  const auto beats_guessing = [](const Score* own) {
    if (own == nullptr) return false;
    const Interval range = interval_of(*own);
    return metrics::gain(own->metric, is_loss(own->metric) ? range.high : range.low,
                         own->baseline) > 0;
  };
  // Finding a rare class may well cost some accuracy.
  if (beats_guessing(&score) || beats_guessing(find_score(data.scores, Metric::balanced_accuracy)))
    return;
  const Score* area = find_score(data.scores, Metric::auroc);
  out.warnings.push_back(
      beats_guessing(area)
          ? fmt::format("It ranks the rows better than guessing, with an AUROC of {}, but its "
                        "labels do not show that. Tune it, or set class_weight.",
                        metric_text(Metric::auroc, area->value))
          : fmt::format("These rows do not show its {} to be better than guessing. Try tuning it, "
                        "another kind of model, or more rows.",
                        regresses ? "error" : "accuracy"));
}

void add_weak_points(const ReportData& data, Report& out) {
  if (data.classes.size() > 2 && data.classes.front().f1 < 1) {
    const auto spelled = [](const ClassScores& own) {
      return fmt::format("{} (F1 {:.2f})", shortened(own.label, 300), own.f1);
    };
    out.summary.push_back(fmt::format("Its weakest classes are {} and {}.",
                                      spelled(data.classes[0]), spelled(data.classes[1])));
  }
  if (data.task() != Task::regress || data.worst.size() < 3) return;
  const auto worst = std::span(data.worst).first(3);
  out.summary.push_back(fmt::format(
      "Its worst rows are {}, {} and {}, which make {} of the squared error.",
      data.numbers[worst[0].row], data.numbers[worst[1].row], data.numbers[worst[2].row],
      percent_text(worst[0].share + worst[1].share + worst[2].share)));
}

void add_costs_and_ranges(const ReportData& data, Report& out) {
  if (const Score* cost = find_score(data.scores, Metric::mean_cost)) {
    out.summary.push_back(
        fmt::format("Its mistakes cost {} for each row. Always naming one class would cost {}.",
                    number_text(cost->value), number_text(cost->baseline)));
  }
  if (!data.ranges) return;
  const auto [wanted, coverage, width] = *data.ranges;
  const bool regresses = data.task() == Task::regress;
  out.summary.push_back(fmt::format(
      "Its {:g}% prediction {} hold the truth for {} of the rows, and on average {}.", 100 * wanted,
      regresses ? "intervals" : "sets", percent_text(coverage),
      regresses ? "are " + score_text(Metric::mae, width, data.schema().target_notation) + " wide"
                : "have " + number_text(width) + " labels"));
}

void add_drift(const ReportData& data, Report& out) {
  if (!has_drift(*data.model)) return;
  std::vector<std::string> moved;
  for (const ColumnDrift& column : drift(*data.model, data.rows, data.context).columns) {
    if (column.moved) moved.push_back(column.name);
  }
  if (moved.empty()) return;
  constexpr std::size_t most_named = 5;
  if (const std::size_t count = moved.size(); count > most_named) {
    moved.resize(most_named - 1);
    moved.push_back(count_text(count - moved.size(), "other column"));
  }
  out.summary.push_back(
      fmt::format("These rows differ from the training rows in {}.", listed(moved)));
}

void add_main_columns(const ReportData& data, Report& out) {
  if (data.ranking.columns.empty() || data.schema().format == Format::images) return;
  std::vector<std::string> names;
  for (const Importance& column : data.ranking.columns) {
    if (names.size() < 3 && column.mean > std::max(0.0, 0.05 * data.ranking.columns.front().mean))
      names.push_back(column.name);
  }
  out.summary.push_back(names.empty() ? "No single column makes a difference on these rows."
                                      : fmt::format("It relies most on {}.", listed(names)));
}

void add_tree_proof(const ReportData& data, Report& out) {
  if (!data.summary.trees || !data.summary.trees->proof) return;
  const TreeProof& proof = *data.summary.trees->proof;
  const std::string depth = to_text(get_param(data.model->params(), "max_depth"));
  out.summary.push_back(
      proof.is_optimal()
          ? fmt::format("It is optimal: no tree of depth {} has a training objective below its {}.",
                        depth, number_text(proof.objective))
          : fmt::format("The search stopped at a training objective of {}, and proved that no tree "
                        "of depth {} is below {}.",
                        number_text(proof.objective), depth, number_text(proof.lower_bound)));
  std::vector<std::string> names;
  names.reserve(proof.restricted_columns.size());
  for (const std::size_t column : proof.restricted_columns)
    names.push_back(column_name(data.schema(), column));
  if (!names.empty())
    out.summary.back() +=
        fmt::format(" That covers only some sets of the categories of {}.", listed(names));
}

void add_duality_gap(const Summary& summary, Report& out) {
  if (!summary.fit) return;
  const FitReport& fit = *summary.fit;
  const double gap = summary.duality_gap();
  out.summary.push_back(
      fmt::format("The solver {} with a relative duality gap of {}{}.",
                  fit.converged ? "converged" : "stopped", number_text(gap, 2),
                  summary.gap_is_bound && gap > 0 && gap < 1
                      ? ", which bounds how much better its training objective could be"
                      : ""));
  if (summary.expansion && summary.expansion->has_landmarks) {
    out.summary.back() +=
        " The gap is that of the approximate problem; more landmarks or the exact model may do "
        "better.";
  }
  if (summary.expansion && summary.expansion->cells > 0) {
    out.summary.back() +=
        " The gap is that of the worst cell; larger cells or the exact model may do better.";
  }
  if (!fit.converged)
    out.warnings.emplace_back(
        "The solver stopped short of its tolerance. Scale the columns, lower C, or raise max_iter "
        "or time_limit.");
}

void warn_of_training_rows(const ReportData& data, Report& out) {
  const std::optional<std::uint64_t> digest =
      data.model->training().value_or(TrainingRecord()).digest;
  const data::InputRows input(data.features, data.schema(), data.context);
  if (!digest || *digest != model::table_digest(input, data.context)) {
    out.notes.push_back(fmt::format(
        "{}. The model keeps no trace of single rows, so it cannot tell whether some of these were "
        "among them.",
        digest ? "This table is not that of the training rows"
               : "There is no record of the training rows"));
    return;
  }
  out.warnings.emplace(
      out.warnings.begin(),
      "The model is scored on training rows: this is the table that it was trained "
      "from. The scores may flatter it; report on rows that were held out.");
}

}  // namespace

void add_summary(const ReportData& data, Report& out) {
  out.summary.push_back(what_was_trained(data));
  add_quality(data, out);
  add_costs_and_ranges(data, out);
  add_drift(data, out);
  add_main_columns(data, out);
  add_weak_points(data, out);
  add_duality_gap(data.summary, out);
  add_tree_proof(data, out);
  if (const Tuning* tuning = tuning_of(*data.model); tuning != nullptr) {
    if (!tuning->names.empty())
      out.summary.push_back(fmt::format("A search of {} chose {}.",
                                        count_text(tuning->trials.size(), "point"),
                                        trial_text(*tuning, tuning->trials[tuning->best])));
    if (tuning->verdict != Verdict::sound) out.warnings.push_back(tuning->advice);
  }
  warn_of_training_rows(data, out);
}

}  // namespace hingewood::reporting
