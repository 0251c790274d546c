#include "model/partition_plan.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/row_list.hpp"
#include "data/column_statistics.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "model/kernel_svm_learner.hpp"
#include "model/schema_bytes.hpp"
#include "model/target_scale.hpp"
#include "model/train.hpp"
#include "model/training_checks.hpp"
#include "svm/landmark_fit.hpp"

namespace hingewood {
namespace {

/// A partition without weight adds only its size and its labels, and leaves the schema's width 0.
struct Survey {
  Task task = Task::classify;
  std::vector<PartitionSize> sizes;
  std::map<std::string, double> class_totals;
  TargetSketch targets;
  bool is_sparse = false;
  Schema schema;
  std::vector<ColumnStatistics> columns;  ///< Of no use for categories, whose codes are local.
};

std::string to_bytes(const Survey& survey) {
  ByteWriter out;
  out.number(survey.task);
  write_records<PartitionSize>(out, survey.sizes);
  out.number(survey.class_totals.size());
  for (const auto& [label, total] : survey.class_totals) {
    out.text(label);
    out.number(total);
  }
  out.array<double>(survey.targets.values);
  out.array<double>(survey.targets.weights);
  out.number<std::uint8_t>(survey.is_sparse ? 1 : 0);
  write_records<ColumnStatistics>(out, survey.columns);
  if (!survey.columns.empty()) write_schema(out, survey.schema);
  return std::move(out).finish();
}

Survey read_survey(std::string_view bytes) {
  ByteReader in(bytes, message_name);
  Survey survey;
  survey.task = in.choice(Task::regress);
  survey.sizes = read_records<PartitionSize>(in);
  for (std::size_t left = in.count(1); left > 0; --left) {
    const std::string label = in.text();
    survey.class_totals[label] = in.number<double>();
  }
  survey.targets = {in.array<double>(), in.array<double>()};
  in.require(survey.targets.values.size() == survey.targets.weights.size(), "a list is cut short");
  survey.is_sparse = in.flag();
  survey.columns = read_records<ColumnStatistics>(in);
  if (!survey.columns.empty()) survey.schema = read_schema(in);
  in.require(survey.columns.size() == survey.schema.width, "the number of columns is wrong");
  in.require_end();
  return survey;
}

/// A column with no value at all has whatever kind its frame fell back on, so it gives way.
void merge_feature(Feature& into, bool into_has_values, Feature other, bool other_has_values) {
  if (into.name != other.name) {
    fail("one partition has column {} where another has {}; give all the same columns, in order",
         quote(into.name), quote(other.name));
  }
  if (into.kind != other.kind || into.notation != other.notation) {
    if (into_has_values && other_has_values) {
      fail("column {} holds {} in one partition and not in another; give it one type with astype",
           quote(into.name), into.kind == other.kind ? "dates or times" : "text");
    }
    if (other_has_values || (!into_has_values && other.kind == ColumnKind::categorical))
      std::swap(into, other);
    other.categories.assign(into.kind == ColumnKind::categorical ? 1 : 0, "");
  }
  std::vector<std::string> both;
  std::ranges::set_union(into.categories, other.categories, std::back_inserter(both));
  into.categories = std::move(both);
}

void merge_into(Survey& into, Survey other) {
  into.task = other.task;
  into.sizes.insert(into.sizes.end(), other.sizes.begin(), other.sizes.end());
  for (const auto& [label, total] : other.class_totals) into.class_totals[label] += total;
  into.targets.add({other.targets.values, other.targets.weights});
  into.is_sparse = into.is_sparse || other.is_sparse;
  if (other.columns.empty()) return;
  if (into.columns.empty()) {
    into.schema = std::move(other.schema);
    into.columns = std::move(other.columns);
    return;
  }
  std::vector<Feature>& features = into.schema.features;
  if (into.schema.width != other.schema.width || features.size() != other.schema.features.size()) {
    fail(
        "the partitions differ in their columns, of which one has {} and another {}; give all the "
        "same columns",
        into.schema.width, other.schema.width);
  }
  if (other.schema.format == Format::columns) into.schema.format = Format::columns;
  for (std::size_t column = 0; column < into.columns.size(); ++column) {
    if (!features.empty()) {
      merge_feature(features[column], into.columns[column].present_weight > 0,
                    std::move(other.schema.features[column]),
                    other.columns[column].present_weight > 0);
    }
    into.columns[column] = merge(into.columns[column], other.columns[column]);
  }
}

std::size_t find_class(const SpellingIndex& labels, const std::string& label) {
  const auto index = labels.find(label);
  if (!index)
    fail(
        "a partition has the class {}, which the others spell differently; give the target one "
        "type",
        quote(label));
  return *index;
}

void settle_target(PartitionPlan::Parts& plan, const Survey& survey, Classes classes,
                   const Context& context) {
  const SpellingIndex labels(classes.labels);
  plan.class_totals.resize(classes.labels.size());
  for (const auto& [label, total] : survey.class_totals)
    plan.class_totals[find_class(labels, label)] += total;
  // Each class stands as one row with the weight of all of its own.
  classes.codes.resize(classes.labels.size());
  std::iota(classes.codes.begin(), classes.codes.end(), 0);
  settle_classes(plan.model, Table(Matrix()), classes, plan.class_totals, plan.model.params,
                 context);
}

void settle_svm(PartitionPlan::Parts& plan, Survey& survey, const auto& params) {
  const ValueTargets targets = {survey.targets.values, survey.targets.weights};
  plan.model.params = with_target_scale(params, survey.task, targets);
  if (survey.task == Task::regress) plan.bounds = target_spread(targets).bounds;
  for (std::size_t column = 0; column < survey.columns.size(); ++column) {
    if (is_categorical(plan.model.schema, column)) survey.columns[column] = {};
  }
  plan.impute = params.impute;
  plan.model.preparation = fit_preparation(survey.columns, plan.model.schema.format, plan.is_sparse,
                                           params.scale, params.impute);
}

}  // namespace

void check_partitioned(const Params& params, Task task) {
  const auto refuse = [](bool applies, std::string_view what, std::string_view remedy) {
    if (applies) fail<ParameterError>("{} needs all the rows in one place; {}", what, remedy);
  };
  check_params(params, task, nullptr);
  refuse(task == Task::outliers, "outlier detection", "fit it on a sample");
  refuse(std::holds_alternative<TreeParams>(params), "a single tree", "use a forest");
  if (const auto* svm = std::get_if<SvmParams>(&params)) {
    refuse(!svm->n_landmarks, "an exact kernel fit",
           "use SVC or SVR with n_landmarks, such as 1000, or a linear SVM");
    check_landmark_params(*svm, task);
    refuse(svm->probability, "probability", "leave it off, and use the decision values");
  }
  if (const auto* linear = std::get_if<LinearParams>(&params)) {
    refuse(linear->probability && linear->loss != Loss::log, "probability",
           "use the loss log, which has its own");
    // The solver names what it cannot do.
    const Context quiet;
    const std::vector<std::string> labels(task == Task::classify ? 2 : 0);
    const SummedFit trial({.params = *linear, .columns = 1, .labels = labels}, quiet);
  }
}

std::string survey_partition(const Examples& partition, const Params& params,
                             const Context& context) {
  check_partitioned(params, partition.task);
  const Table& features = partition.features;
  const std::span<const double> weights = partition.weights;
  const Classes& classes = partition.classes;
  if (features.format() != Format::array && features.format() != Format::columns)
    fail("{} is not an array or a table of columns, which partitions must be", features.title());
  check_sizes(features,
              partition.task == Task::regress ? partition.values.size() : classes.codes.size(),
              weights);
  check_values(features, partition.values);
  Survey survey;
  survey.task = partition.task;
  survey.is_sparse = features.block() != nullptr && features.block()->is_sparse();
  survey.sizes = {{features.rows(),
                   features.rows() - static_cast<std::size_t>(std::ranges::count(weights, 0.0)),
                   sum_weights(features, weights)}};
  if (!std::holds_alternative<ForestParams>(params))
    survey.targets.add({partition.values, weights});
  std::vector<double> totals(classes.labels.size());
  for (std::size_t row = 0; row < classes.codes.size(); ++row) {
    const auto code = static_cast<std::size_t>(classes.codes[row]);
    if (code >= totals.size()) fail("{}: the row has no class; give it one", features.place(row));
    totals[code] += weights.empty() ? 1 : weights[row];
  }
  for (std::size_t code = 0; code < totals.size(); ++code)
    survey.class_totals[classes.labels[code]] += totals[code];
  survey.schema = fit_schema(features, partition.categorical, weights);
  const InputRows input(features, survey.schema, context.quiet());
  check_cells(input, true, context);
  if (survey.sizes[0].weight > 0) survey.columns = column_statistics(input, weights, context);
  return to_bytes(survey);
}

std::string merge_surveys(std::span<const std::string> surveys) {
  Survey all;
  for (const std::string& bytes : surveys) merge_into(all, read_survey(bytes));
  return to_bytes(all);
}

PartitionPlan::PartitionPlan(std::string_view survey, const Params& params, const Classes& classes,
                             const Context& context) {
  Survey all = read_survey(survey);
  check_partitioned(params, all.task);
  auto plan = std::make_shared<Parts>();
  Model::Parts& model = plan->model;
  std::vector<double> weights;
  for (const PartitionSize& size : all.sizes) {
    model.training_rows += size.rows;
    model.idle_rows += size.rows - size.weighted_rows;
    weights.push_back(size.weight);
  }
  if (all.sizes.empty()) fail("the data has no rows; give at least two");
  if (!std::isfinite(std::reduce(weights.begin(), weights.end())))
    fail("the weights have no finite sum; make them smaller");
  check_weights(Table(Matrix()), weights);
  plan->sizes = all.sizes;
  plan->is_sparse = all.is_sparse;
  model.task = all.task;
  model.params = params;
  model.schema = std::move(all.schema);
  if (all.task == Task::classify) settle_target(*plan, all, classes, context);
  check_categories(model.schema, context);
  warn_of_identifiers(model.schema, model.training_rows, {}, context);
  if (const auto* svm = std::get_if<SvmParams>(&params)) {
    check_kernel_classes(model.labels.size());
    settle_svm(*plan, all, *svm);
  } else if (const auto* linear = std::get_if<LinearParams>(&params)) {
    settle_svm(*plan, all, *linear);
  }
  parts_ = std::move(plan);
}

std::vector<std::int32_t> PartitionPlan::Parts::codes_of(const Classes& own) const {
  const SpellingIndex labels(model.labels);
  std::vector<std::int32_t> numbers;
  numbers.reserve(own.labels.size());
  for (const std::string& label : own.labels)
    numbers.push_back(static_cast<std::int32_t>(find_class(labels, label)));
  std::vector<std::int32_t> codes = own.codes;
  for (std::int32_t& code : codes) code = numbers.at(static_cast<std::size_t>(code));
  return codes;
}

Model PartitionPlan::Parts::assemble(std::shared_ptr<const Predictor> predictor,
                                     std::optional<std::uint64_t> digest) const {
  auto parts = std::make_shared<Model::Parts>(model);
  parts->predictor = std::move(predictor);
  parts->digest = digest;
  return Model(std::move(parts));
}

}  // namespace hingewood
