#include <cmath>
#include <type_traits>

#include "core/parse_number.hpp"
#include "hingewood/detail/render.hpp"
#include "hingewood/detail/summary.hpp"
#include "hingewood/equation.hpp"
#include "render/json_text.hpp"
#include "render/svm_text.hpp"

namespace hingewood::render {
namespace {

/// JSON has no infinity, so it is spelled as a flag spells it.
Json number(double value) { return std::isinf(value) ? Json(to_text(value)) : Json(value); }

Json number(std::optional<double> value) { return value ? number(*value) : Json(); }

/// A sum of weights, which is written as a count where it is one.
Json weight(double sum) {
  return sum == std::floor(sum) && sum < 0x1p53 ? Json(static_cast<std::int64_t>(sum)) : Json(sum);
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe_value(const ParamValue& held) {
  return std::visit(
      []<class Value>(const Value& value) -> Json {
        if constexpr (std::is_same_v<Value, double>) {
          return number(value);
        } else if constexpr (std::is_same_v<Value, std::monostate>) {
          return nullptr;
        } else {
          return value;
        }
      },
      held);
}

Json describe(const Params& params) {
  Json object = Json::object();
  for (const ParamInfo& line : describe_params(params))
    object[line.name] = describe_value(line.value);
  return object;
}

Json describe(const Trial& trial, const Tuning& tuning) {
  Json params = Json::object();
  for (std::size_t index = 0; index < tuning.names.size(); ++index)
    params[tuning.names[index]] = describe_value(trial.values[index]);
  const bool failed = !trial.error.empty();
  return {{"params", std::move(params)},
          {"score", failed ? Json() : Json(trial.score)},
          {"spread", failed || tuning.folds == 0 ? Json() : Json(trial.spread)},
          {"converged", trial.converged},
          {"error", failed ? Json(trial.error) : Json()}};
}

Json describe(const Tuning& tuning) {
  Json trials = Json::array();
  for (const Trial& trial : tuning.trials) trials.push_back(describe(trial, tuning));
  return {{"metric", metric_name(tuning.metric)},
          {"folds", tuning.folds == 0 ? Json() : Json(tuning.folds)},
          {"best", describe(tuning.trials[tuning.best], tuning)},
          {"baseline", number(tuning.baseline)},
          {"training_score", number(tuning.training_score)},
          {"verdict", verdict_name(tuning.verdict)},
          {"advice", tuning.advice},
          {"timed_out", tuning.timed_out},
          {"trials", std::move(trials)}};
}

Json describe(const Score& score) {
  Json object = {{"value", number(score.value)}, {"baseline", number(score.baseline)}};
  if (score.folds.empty()) {
    const auto& interval = score.interval;
    object["interval"] =
        interval ? Json::array({number(interval->low), number(interval->high)}) : Json();
  } else {
    object["spread"] = number(score.spread);
    object["folds"] = score.folds;
  }
  return object;
}

void describe_trees(const TreesSummary& trees, const Schema& schema, Json& object) {
  object["trees"] = trees.count;
  object["leaves"] = trees.leaves;
  if (trees.is_single) {
    object["depth"] = trees.depth;
    object["ccp_alpha"] = trees.ccp_alpha;
    if (!trees.proof) return;
    object["objective"] = number(trees.proof->objective);
    object["lower_bound"] = number(trees.proof->lower_bound);
    object["optimal"] = trees.proof->is_optimal();
    Json& names = object["restricted_columns"] = Json::array();
    for (const std::size_t column : trees.proof->restricted_columns)
      names.push_back(column_name(schema, column));
    return;
  }
  const OutOfBagResults& results = *trees.out_of_bag;
  object["oob_score"] = number(results.score);
  if (!results.importances.empty()) object["oob_importances"] = results.importances;
}

/// A LIBSVM file gives the kernel, and nothing else of how the model was trained.
void forget_training(Json& object) {
  for (const char* name :
       {"rows", "objective", "dual_objective", "duality_gap", "converged", "iterations"})
    object[name] = nullptr;
  Json known;
  for (const char* name : {"kernel", "degree", "gamma", "coef0", "probability"})
    known[name] = object["params"][name];
  object["params"] = std::move(known);
}

Json describe(const Model& model, const Summary& summary) {
  Json object = {{"model", model_name(model.params())},
                 {"task", task_name(model.task())},
                 {"rows", model.used_rows()},
                 {"columns", model.schema().width},
                 {"labels", std::vector(model.labels().begin(), model.labels().end())},
                 {"params", describe(model.params())}};
  for (const TargetInfo& target : model.targets())
    object["targets"].push_back({{"name", target.name}, {"classes", target.classes}});
  if (const auto positive = model.positive_class()) {
    object["positive"] = model.labels()[*positive];
    object["threshold"] = number(model.threshold());
  }
  for (std::size_t label = 0; label < model.costs().size(); ++label)
    object["costs"][model.labels()[label]] = model.costs()[label];
  if (model.has_log_target()) object["target_transform"] = "log";
  for (const auto& [share, member] : model.members())
    object["members"].emplace_back(describe(member, summarise(member)))["weight"] = share;
  if (model.most_coverage() > 0) object["most_coverage"] = model.most_coverage();
  if (const auto& svm = summary.expansion) {
    object["approximate"] = svm->is_approximate();
    if (svm->cells > 0) object["cells"] = svm->cells;
    object[svm->has_landmarks ? "landmarks" : "support_vectors"] = svm->vectors;
  }
  if (summary.trees) describe_trees(*summary.trees, model.schema(), object);
  if (summary.fit) {
    const FitReport& report = *summary.fit;
    object["objective"] = number(report.objective);
    object["dual_objective"] = report.dual_objective;
    object["duality_gap"] = summary.duality_gap();
    object["converged"] = report.converged;
    object["iterations"] = report.iterations;
  }
  if (!model.training()) forget_training(object);
  if (const Tuning* tuning = tuning_of(model)) object["tuning"] = describe(*tuning);
  return object;
}

Json describe_scores(const Evaluation& evaluation) {
  Json object = {{"rows", evaluation.rows}};
  if (!evaluation.weight_column.empty()) {
    object["weight_column"] = evaluation.weight_column;
    object["weight"] = weight(evaluation.weight);
  }
  if (evaluation.regression) {
    object["rmse"] = number(evaluation.regression->rmse);
    object["mae"] = number(evaluation.regression->mae);
    object["r2"] = number(evaluation.regression->r2);
  }
  if (evaluation.outliers) object["outliers"] = weight(*evaluation.outliers);
  if (!evaluation.outlier_label.empty()) object["outlier_label"] = evaluation.outlier_label;
  if (!evaluation.labels.empty()) {
    object["accuracy"] = evaluation.accuracy;
    object["auroc"] = number(evaluation.auroc);
    object["labels"] = evaluation.labels;
    if (evaluation.positive) object["positive"] = evaluation.labels[*evaluation.positive];
    for (const std::vector<double>& sums : evaluation.confusion) {
      Json& line = object["confusion"].emplace_back();
      for (const double sum : sums) line.push_back(weight(sum));
    }
    for (const ClassScores& own : evaluation.classes) {
      object["classes"].push_back({{"label", own.label},
                                   {"rows", weight(own.weight)},
                                   {"precision", own.precision},
                                   {"recall", own.recall},
                                   {"f1", own.f1}});
    }
  }
  for (const Score& score : evaluation.scores) {
    const std::string name(metric_name(score.metric));
    object[name] = number(score.value);
    object["scores"][name] = describe(score);
  }
  if (evaluation.cost) object["cost"] = weight(*evaluation.cost);
  if (const auto& ranges = evaluation.ranges) {
    object["coverage"] = ranges->coverage;
    object["width"] = number(ranges->width);
  }
  return object;
}

Json describe(const WorstRow& worst, const Evaluation& evaluation) {
  const auto value = [&](const std::string& text) {
    return evaluation.regression ? number(parse_number<double>(text)) : text_or_null(text);
  };
  Json object = {{"row", worst.row},
                 {"line", worst.line > 0 ? Json(worst.line) : Json()},
                 {"truth", value(worst.truth)},
                 {"prediction", value(worst.prediction)},
                 {"loss", number(worst.loss)},
                 {"share", evaluation.outliers ? Json() : Json(worst.share)}};
  for (std::size_t column = 0; column < worst.kept.size(); ++column)
    object["kept"][evaluation.kept[column]] = worst.kept[column];
  return object;
}

Json describe(const Evaluation& evaluation) {
  Json object = describe_scores(evaluation);
  for (const WorstRow& worst : evaluation.worst)
    object["worst"].push_back(describe(worst, evaluation));
  if (!evaluation.loss.empty()) object["loss"] = evaluation.loss;
  if (!evaluation.by.empty()) object["by"] = evaluation.by;
  for (std::size_t group = 0; group < evaluation.groups.size(); ++group)
    object["groups"][evaluation.group_names[group]] = describe_scores(evaluation.groups[group]);
  return object;
}

Json describe(const TargetEvaluations& evaluations) {
  Json object = {{"rows", evaluations.front().second.rows}};
  for (const auto& [name, evaluation] : evaluations) object["targets"][name] = describe(evaluation);
  return object;
}

Json describe(Contrast contrast, const FitReport& report, const Model& model) {
  const auto label = [&](std::int32_t index) {
    return index == Contrast::rest ? Json() : Json(model.labels()[index]);
  };
  return {{"positive", label(contrast.positive)}, {"negative", label(contrast.negative)},
          {"margin", number(report.margin)},      {"on_margin", report.counts.on_margin},
          {"inside", report.counts.inside},       {"wrong_side", report.counts.wrong_side}};
}

Json describe(const Equation& equation, const Schema& schema) {
  Json terms = Json::array();
  for (const Term& term : equation.terms) {
    Json entry = {{"column", schema.features.empty() ? Json(term.column + schema.first_index)
                                                     : Json(schema.features[term.column].name)}};
    if (term.category) entry["category"] = schema.features[term.column].categories[*term.category];
    if (const std::string unit = term_unit(term, schema); !unit.empty()) entry["unit"] = unit;
    entry["weight"] = term.weight;
    terms.push_back(std::move(entry));
  }
  return {{"intercept", equation.intercept}, {"terms", std::move(terms)}};
}

Json describe(const Feature& feature) {
  if (feature.kind == ColumnKind::numeric)
    return {{"name", feature.name}, {"kind", "numeric"}, {"notation", feature.notation.describe()}};
  if (feature.is_text()) {
    return {{"name", feature.name},
            {"kind", "text"},
            {"words", std::vector(feature.categories.begin() + 1, feature.categories.end())}};
  }
  return {{"name", feature.name}, {"kind", "categorical"}, {"categories", feature.categories}};
}

Json describe(const ColumnSummary& column) {
  const bool numeric = column.kind == ColumnKind::numeric;
  return {{"name", column.name},
          {"kind", numeric ? "numeric" : "categorical"},
          {"notation", column.notation.describe()},
          {"left_out", text_or_null(column.left_out)},
          {"missing", column.missing},
          {"conditional_entropy", number(column.conditional_entropy)},
          {"information_gain", number(column.information_gain)},
          {"threshold", number(column.threshold)},
          {"categories", numeric ? Json() : Json(column.categories)}};
}

}  // namespace

std::string as_json(const Inspection& inspection) {
  Json columns = Json::array();
  for (const ColumnSummary& column : inspection.columns) columns.push_back(describe(column));
  Json layout;
  if (const auto& found = inspection.layout) {
    layout = {{"encoding", found->encoding},
              {"separator", found->separator},
              {"header", found->has_header},
              {"skipped_lines", found->skipped_lines}};
  }
  return dump({{"rows", inspection.rows},
               {"layout", std::move(layout)},
               {"task", inspection.entropy ? Json(task_name(inspection.task)) : Json()},
               {"entropy", number(inspection.entropy)},
               {"columns", std::move(columns)}});
}

std::string as_json(const Drift& drift) {
  Json moved = Json::array();
  Json columns = Json::array();
  for (const ColumnDrift& column : drift.columns) {
    if (column.moved) moved.push_back(column.name);
    columns.push_back({{"name", column.name},
                       {"moved", column.moved},
                       {"psi", column.psi},
                       {"values", column.values},
                       {"training_share", column.training_share},
                       {"share", column.share}});
  }
  return dump({{"rows", drift.rows}, {"moved", std::move(moved)}, {"columns", std::move(columns)}});
}

std::string as_json(const Training& training) {
  Json object = describe(training.model, summarise(training.model));
  object["seconds"] = training.seconds;
  if (training.differences) object["differences"] = *training.differences;
  if (training.holdout) object["holdout"] = describe(*training.holdout);
  if (!training.holdouts.empty()) object["holdout"] = describe(training.holdouts);
  return dump(object);
}

std::string as_json(const Evaluation& evaluation) { return dump(describe(evaluation)); }

std::string as_json(const TargetEvaluations& evaluations) { return dump(describe(evaluations)); }

std::string as_json(const CrossValidation& validation) {
  Json object = describe(validation.evaluation);
  object["folds"] = validation.folds;
  return dump(object);
}

std::string as_json(const ComparisonResult& result) {
  const Comparison& comparison = result.comparison;
  Json models = Json::array();
  for (const Contender& contender : comparison.contenders) {
    Json& entry = models.emplace_back(Json::object());
    entry["model"] = contender.name;
    entry["error"] = contender.model ? Json() : Json(contender.error);
    if (!contender.model) continue;
    entry["params"] = describe(contender.model->params());
    entry["cross_validated"] = contender.cross_validated;
    entry["held_out"] = describe(contender.held_out);
    entry["within_noise"] = contender.within_noise;
    entry["seconds"] = contender.seconds;
    entry["bytes"] = contender.bytes;
  }
  Json readable;
  if (const auto& own = comparison.readable; own && own->model) {
    readable = describe(*own->model, summarise(*own->model));
    readable["rules"] = rules(*own->model);
    readable["held_out"] = describe(own->held_out);
    readable["within_noise"] = own->within_noise;
    readable["seconds"] = own->seconds;
  }
  const std::size_t held_out = comparison.rows.held_out.size();
  return dump({{"rows", comparison.winning_model().used_rows() + held_out},
               {"held_out_rows", held_out},
               {"task", task_name(comparison.winning_model().task())},
               {"metric", metric_name(comparison.metric)},
               {"folds", comparison.folds},
               {"winner", comparison.contenders[comparison.winner].name},
               {"at_chance", comparison.at_chance},
               {"threshold", number(comparison.winning_model().threshold())},
               {"holdout", describe(comparison.evaluation)},
               {"remarks", comparison.remarks},
               {"readable", std::move(readable)},
               {"models", std::move(models)}});
}

std::string as_json(const Model& model) {
  const Summary summary = summarise(model);
  Json object = describe(model, summary);
  object["target"] = text_or_null(model.schema().target);
  object["weight_column"] = text_or_null(model.weight_column());
  Json features = Json::array();
  for (const Feature& feature : model.schema().features) features.push_back(describe(feature));
  object["features"] = features;
  if (const auto& svm = summary.expansion) {
    object["gamma"] = svm->kernel.gamma;
    if (!svm->has_landmarks) object["support_counts"] = svm->by_class;
  }
  if (!summary.intercepts.empty()) object["intercepts"] = summary.intercepts;
  if (summary.trees) object["importances"] = feature_importances(model);
  if (summary.has_rules) object["rules"] = rules(model);
  const std::vector<Contrast> contrasts = model.contrasts();
  for (std::size_t index = 0; index < contrasts.size() && summary.has_margins; ++index) {
    object["margins"].push_back(describe(contrasts[index], model.reports()[index], model));
  }
  for (const Equation& equation : linear_equations(model)) {
    object["equations"].push_back(describe(equation, model.schema()));
  }
  return dump(object);
}

}  // namespace hingewood::render
