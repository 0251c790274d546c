#include "distributed/partition_plan.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "core/row_list.hpp"
#include "data/prepare/column_statistics.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "model/file/sections.hpp"
#include "model/learner.hpp"
#include "model/svm/target_scale.hpp"
#include "model/train/train.hpp"
#include "model/train/training_checks.hpp"
#include "svm/approximate/landmark_fit.hpp"
#include "svm/local/cell_choice.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

using namespace distributed;

/// A partition without weight adds only its size and its labels, and leaves the schema's width 0.
struct PartitionSummary {
  Task task = Task::classify;
  std::vector<PartitionSize> sizes;
  std::map<std::string, double> class_totals;
  data::TargetSketch targets;
  bool is_sparse = false;
  Schema schema;
  std::vector<data::ColumnStatistics>
      columns;  ///< Of no use for categories, whose codes are local.
};

std::string to_bytes(const PartitionSummary& summary) {
  model::ByteWriter out;
  out.number(summary.task);
  write_records<PartitionSize>(out, summary.sizes);
  out.number(summary.class_totals.size());
  for (const auto& [label, total] : summary.class_totals) {
    out.text(label);
    out.number(total);
  }
  out.array<double>(summary.targets.values);
  out.array<double>(summary.targets.weights);
  out.flag(summary.is_sparse);
  write_records<data::ColumnStatistics>(out, summary.columns);
  if (!summary.columns.empty()) model::write_schema(out, summary.schema);
  return std::move(out).finish();
}

PartitionSummary read_summary(std::string_view bytes) {
  model::ByteReader in(bytes, message_name);
  PartitionSummary summary;
  summary.task = in.choice(Task::regress);
  summary.sizes = read_records<PartitionSize>(in);
  for (std::size_t left = in.count(1); left > 0; --left) {
    const std::string label = in.text();
    summary.class_totals[label] = in.number<double>();
  }
  summary.targets = {in.array<double>(), in.array<double>()};
  in.require(summary.targets.values.size() == summary.targets.weights.size(),
             "a list is cut short");
  summary.is_sparse = in.flag();
  summary.columns = read_records<data::ColumnStatistics>(in);
  if (!summary.columns.empty()) summary.schema = model::read_schema(in);
  in.require(summary.columns.size() == summary.schema.width, "the number of columns is wrong");
  in.require_end();
  return summary;
}

/// A column with no value at all has whatever kind its frame fell back on, so it gives way.
void merge_feature(Feature& into, bool into_has_values, Feature other, bool other_has_values) {
  if (into.name != other.name) {
    fail("one partition has column {} where another has {}; give all the same columns, in order",
         text::quote(into.name), text::quote(other.name));
  }
  if (into.kind != other.kind || into.notation != other.notation) {
    if (into_has_values && other_has_values) {
      fail("column {} holds {} in one partition and not in another; give it one type with astype",
           text::quote(into.name), into.kind == other.kind ? "dates or times" : "text");
    }
    if (other_has_values || (!into_has_values && other.kind == ColumnKind::categorical))
      std::swap(into, other);
    other.categories.assign(into.kind == ColumnKind::categorical ? 1 : 0, "");
  }
  std::vector<std::string> both;
  std::ranges::set_union(into.categories, other.categories, std::back_inserter(both));
  into.categories = std::move(both);
}

void merge_into(PartitionSummary& into, PartitionSummary other) {
  into.task = other.task;
  into.sizes.insert(into.sizes.end(), other.sizes.begin(), other.sizes.end());
  for (const auto& [label, total] : other.class_totals) into.class_totals[label] += total;
  into.targets.add({.weights = other.targets.weights, .values = other.targets.values});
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
    into.columns[column] = data::merge(into.columns[column], other.columns[column]);
  }
}

std::size_t find_class(const data::SpellingIndex& labels, const std::string& label) {
  const auto index = labels.find(label);
  if (!index)
    fail(
        "a partition has the class {}, which the others spell differently; give the target one "
        "type",
        text::quote(label));
  return *index;
}

void resolve_target(PartitionPlan::Parts& plan, const PartitionSummary& summary, Classes classes,
                    const Context& context) {
  const data::SpellingIndex labels(classes.labels);
  plan.class_totals.resize(classes.labels.size());
  for (const auto& [label, total] : summary.class_totals)
    plan.class_totals[find_class(labels, label)] += total;
  // Each class stands as one row with the weight of all of its own.
  classes.codes.resize(classes.labels.size());
  std::iota(classes.codes.begin(), classes.codes.end(), 0);
  model::resolve_classes(plan.model, Table(Matrix()), classes, plan.class_totals, context);
}

void resolve_svm(PartitionPlan::Parts& plan, PartitionSummary& summary, const auto& params) {
  const data::Targets targets = {.weights = summary.targets.weights,
                                 .values = summary.targets.values};
  plan.model.params = model::with_target_scale(params, summary.task, targets);
  if (summary.task == Task::regress) plan.bounds = data::target_spread(targets).bounds;
  for (std::size_t column = 0; column < summary.columns.size(); ++column) {
    if (data::is_categorical(plan.model.schema, column)) summary.columns[column] = {};
  }
  plan.impute = params.impute;
  plan.model.preparation = data::fit_preparation(summary.columns, plan.model.schema.format,
                                                 plan.is_sparse, params.scale, params.impute);
}

}  // namespace

void check_partitioned(const Params& params, Task task) {
  const auto refuse = [](bool applies, std::string_view what, std::string_view remedy) {
    if (applies) fail<ParameterError>("{} needs all the rows in one place; {}", what, remedy);
  };
  model::check_params(params, task, nullptr);
  refuse(task == Task::outliers, "outlier detection", "fit it on a sample");
  refuse(get_param(params, "conformal") == ParamValue(true), "conformal", "leave it off");
  std::visit(
      Overloaded{
          [&](const BlendParams&) { refuse(true, "a blend", "fit one of its members"); },
          [&](const SvmParams& svm) {
            refuse(!svm.n_landmarks && !svm.cell_size, "an exact kernel fit",
                   "use SVC or SVR with cell_size or n_landmarks, or a linear SVM");
            refuse(svm.scale == Scaling::rank, "the scale rank", "use another");
            (svm.cell_size ? svm::check_cell_params : svm::check_landmark_params)(svm, task);
            refuse(svm.probability, "probability", "leave it off, and use the decision values");
          },
          [&](const LinearParams& linear) {
            refuse(linear.probability && linear.loss != Loss::log, "probability",
                   "use the loss log, which has its own");
            refuse(linear.multi_class != MultiClass::ovr, "multi_class crammer_singer", "use ovr");
            // The solver names what it cannot do.
            const Context quiet;
            const std::vector<std::string> labels(task == Task::classify ? 2 : 0);
            const linear::SummedFit trial({.params = linear, .columns = 1, .labels = labels},
                                          quiet);
          },
          [&](const TreeParams&) { refuse(true, "a single tree", "use a forest"); },
          [](const ForestParams&) {}},
      params);
}

std::string summarise_partition(const Examples& partition, const Params& params,
                                const Context& context) {
  check_partitioned(params, partition.task);
  if (!partition.more_targets.empty())
    fail<ParameterError>("several targets need all the rows in one place; fit a model for each");
  const Table& features = partition.features;
  const std::span<const double> weights = partition.weights;
  const Classes& classes = partition.classes;
  if (features.format() != Format::array && features.format() != Format::columns)
    fail("{} is not an array or a table of columns, which partitions must be", features.title());
  model::check_sizes(
      features, partition.task == Task::regress ? partition.values.size() : classes.codes.size(),
      weights);
  model::check_values(features, partition.values);
  PartitionSummary summary;
  summary.task = partition.task;
  summary.is_sparse = features.block() != nullptr && features.block()->is_sparse();
  summary.sizes = {{features.rows(),
                    features.rows() - static_cast<std::size_t>(std::ranges::count(weights, 0.0)),
                    model::sum_weights(features, weights)}};
  summary.targets.add({.weights = weights, .values = partition.values});
  std::vector<double> totals(classes.labels.size());
  for (std::size_t row = 0; row < classes.codes.size(); ++row) {
    const auto code = static_cast<std::size_t>(classes.codes[row]);
    if (code >= totals.size()) fail("{}: the row has no class; give it one", features.place(row));
    totals[code] += weights.empty() ? 1 : weights[row];
  }
  for (std::size_t code = 0; code < totals.size(); ++code)
    summary.class_totals[classes.labels[code]] += totals[code];
  summary.schema = data::fit_schema(features, partition.categorical, weights);
  const data::InputRows input(features, summary.schema, context.quiet());
  data::check_cells(input, true, context);
  if (summary.sizes[0].weight > 0)
    summary.columns = data::column_statistics(input, weights, context);
  return to_bytes(summary);
}

std::string merge_summaries(std::span<const std::string> summaries) {
  PartitionSummary all;
  for (const std::string& bytes : summaries) merge_into(all, read_summary(bytes));
  return to_bytes(all);
}

PartitionPlan::PartitionPlan(std::string_view summary, const Params& params, const Classes& classes,
                             const Context& context) {
  PartitionSummary all = read_summary(summary);
  check_partitioned(params, all.task);
  auto plan = std::make_shared<Parts>();
  Model::Parts& model = plan->model;
  std::vector<double> weights;
  TrainingRecord& record = model.training.emplace();
  for (const PartitionSize& size : all.sizes) {
    record.rows += size.rows;
    record.used_rows += size.weighted_rows;
    weights.push_back(size.weight);
  }
  if (all.sizes.empty()) fail("the data has no rows; give at least two");
  if (!std::isfinite(std::reduce(weights.begin(), weights.end())))
    fail("the weights have no finite sum; make them smaller");
  model::check_weights(Table(Matrix()), weights);
  plan->sizes = all.sizes;
  plan->is_sparse = all.is_sparse;
  model.task = all.task;
  model.params = params;
  model.schema = std::move(all.schema);
  if (all.task == Task::classify) resolve_target(*plan, all, classes, context);
  model::check_categories(model.schema, context);
  model::warn_of_identifiers(model.schema, record.rows, {}, context);
  std::visit(
      Overloaded{[&](const SvmParams& svm) {
                   model::check_kernel_classes(model.labels.size());
                   resolve_svm(*plan, all, svm);
                 },
                 [&](const LinearParams& linear) { resolve_svm(*plan, all, linear); },
                 [](const TreeParams&) {}, [](const ForestParams&) {}, [](const BlendParams&) {}},
      params);
  parts_ = std::move(plan);
}

std::vector<std::int32_t> PartitionPlan::Parts::codes_of(const Classes& own) const {
  const data::SpellingIndex labels(model.labels);
  std::vector<std::int32_t> numbers;
  numbers.reserve(own.labels.size());
  for (const std::string& label : own.labels)
    numbers.push_back(static_cast<std::int32_t>(find_class(labels, label)));
  std::vector<std::int32_t> codes = own.codes;
  for (std::int32_t& code : codes) code = numbers.at(static_cast<std::size_t>(code));
  return codes;
}

Model PartitionPlan::Parts::assemble(model::FittedPtr fitted, std::optional<std::uint64_t> digest,
                                     std::shared_ptr<const data::Marginals> marginals) const {
  auto parts = std::make_shared<Model::Parts>(model);
  parts->fitted = std::move(fitted);
  parts->marginals = std::move(marginals);
  if (parts->training) parts->training->digest = digest;
  return Model(std::move(parts));
}

}  // namespace hingewood
