#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/prepare_rows.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "hingewood/model.hpp"
#include "model/kernel_svm_learner.hpp"
#include "model/parts.hpp"
#include "model/task.hpp"

namespace hingewood {
namespace {

/// Everything that a fit learns from.
struct Lesson {
  const Table* features;
  const Classes* target;
  std::span<const double> weights;
  std::string_view target_name = {};
  std::span<const std::string> categorical = {};
};

void check_sizes(const Table& features, std::size_t labels, std::span<const double> weights) {
  if (features.width() == 0) {
    fail("{} has no columns to learn from; give at least one beside the target", features.title());
  }
  if (features.rows() == 0) fail("{} has no rows; give at least two", features.title());
  if (labels != features.rows()) {
    fail("there are {} labels for {} rows; give one for each row", labels, features.rows());
  }
  if (!weights.empty() && weights.size() != features.rows()) {
    fail("there are {} weights for {} rows; give one for each row", weights.size(),
         features.rows());
  }
}

void check_weights(const Table& features, std::span<const double> weights) {
  double total = 0;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    total += weights[row];
    if (!std::isfinite(total) || weights[row] < 0) {
      fail("{}: the weight is {}; give weights of 0 or more with a finite sum", features.place(row),
           std::isnan(weights[row]) ? "missing" : spell(weights[row]));
    }
  }
  if (!weights.empty() && total == 0) fail("every weight is zero; give some rows a weight above 0");
}

void check_classes(const Lesson& lesson) {
  const Classes& target = *lesson.target;
  std::unordered_set<std::string_view> distinct;
  for (const std::string& label : target.labels) {
    if (!distinct.insert(label).second) fail("two classes are {}; rename one", quote(label));
  }
  std::vector<bool> weighted(target.labels.size());
  for (std::size_t row = 0; row < target.codes.size(); ++row) {
    const auto code = static_cast<std::size_t>(target.codes[row]);
    if (code >= weighted.size()) {
      fail("{}: the class is {}; number the classes from 0 up to {}", lesson.features->place(row),
           target.codes[row], weighted.size());
    }
    if (lesson.weights.empty() || lesson.weights[row] > 0) weighted[code] = true;
  }
  if (std::count(weighted.begin(), weighted.end(), true) < 2) {
    const auto only = std::find(weighted.begin(), weighted.end(), true) - weighted.begin();
    fail("{} has only one class{}, {}; a classifier needs rows of two or more",
         lesson.features->title(), weighted.size() > 1 ? " with weight" : "",
         quote(target.labels[static_cast<std::size_t>(only)]));
  }
}

/// Such a column lets the model learn the rows by heart, and widens each of them greatly.
void warn_of_identifiers(const Schema& schema, std::size_t rows, const Context& context) {
  for (const Feature& feature : schema.features) {
    if (feature.categories.size() > std::max<std::size_t>(rows / 2, 50)) {
      context.warn(fmt::format(
          "column {} has {} categories in {} rows, like an identifier; consider dropping it",
          quote(feature.name), feature.categories.size(), rows));
    }
  }
}

Model fit(const Lesson& lesson, const Params& params, const Context& context) {
  const Table& features = *lesson.features;
  check_weights(features, lesson.weights);
  check_classes(lesson);
  const ClassTargets targets = {lesson.target->labels, lesson.target->codes, lesson.weights};

  auto parts = std::make_shared<Model::Parts>();
  parts->params = params;
  parts->training_rows = features.rows();
  parts->labels = lesson.target->labels;
  parts->label_kind = lesson.target->kind;
  parts->schema = fit_schema(features, lesson.categorical, lesson.weights);
  parts->schema.target = lesson.target_name;
  warn_of_identifiers(parts->schema, features.rows(), context);
  // The only categories unseen here are those of rows without weight, which need no warning.
  const InputRows input(features, parts->schema, {.cancel = context.cancel});

  const auto learn = [&](const auto& chosen) {
    parts->class_weights = class_weight_factors(chosen.class_weight, targets);
    const bool has_missing =
        check_cells(input, accepts_missing(parts->schema, chosen.impute), context);
    parts->preparation =
        fit_preparation(input, chosen.scale, chosen.impute, lesson.weights, context);
    parts->predictor = fit_predictor(
        chosen, prepare_rows(input, parts->preparation, has_missing, 0, input.rows(), context),
        targets, context);
  };
  with_threads(context, [&] { std::visit(learn, params); });
  return Model(std::move(parts));
}

/// Without this, "inf" among numbers would make all the labels text.
void require_finite_labels(const Table& table, const Classes& classes) {
  const auto is_number = [](const std::string& label) { return parse_cell(label).has_value(); };
  if (classes.kind != LabelKind::text || !std::ranges::all_of(classes.labels, is_number)) return;
  for (std::size_t row = 0; row < classes.codes.size(); ++row) {
    if (classes.codes[row] == Column::missing_code) continue;
    const std::string& label = classes.labels[static_cast<std::size_t>(classes.codes[row])];
    if (!label_value(label)) {
      fail("{}: the label {} is not finite; correct it, or remove the row", table.place(row),
           quote(label));
    }
  }
}

/// Fits on the rows that have a label. The rest get no weight, so that row numbers stay the file's.
Model fit_labelled(Lesson lesson, const Params& params, const Context& context) {
  const Table& features = *lesson.features;
  const std::vector<std::int32_t>& codes = lesson.target->codes;
  check_sizes(features, codes.size(), lesson.weights);
  require_finite_labels(features, *lesson.target);
  const auto first = std::ranges::find(codes, Column::missing_code);
  if (first == codes.end()) return fit(lesson, params, context);
  if (lesson.target->labels.empty()) {
    fail("{} has no row with a label; fill in the target, or name another", features.title());
  }

  Classes target = *lesson.target;
  std::vector<double> weights(lesson.weights.begin(), lesson.weights.end());
  weights.resize(codes.size(), 1);
  std::size_t unlabelled = 0;
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] != Column::missing_code) continue;
    target.codes[row] = 0;
    weights[row] = 0;
    ++unlabelled;
  }
  context.warn(fmt::format("left out {} with no label, starting at {}", counted(unlabelled, "row"),
                           features.place(static_cast<std::size_t>(first - codes.begin()))));
  lesson.target = &target;
  lesson.weights = weights;
  return fit(lesson, params, context);
}

}  // namespace

ReadOptions read_options(std::string_view target, const TrainOptions& options) {
  ReadOptions reading = {.categorical = options.categorical};
  // Nothing is guessed about a dropped column, so nothing is said about it.
  reading.categorical.insert(reading.categorical.end(), options.drop.begin(), options.drop.end());
  if (!target.empty()) reading.categorical.emplace_back(target);
  return reading;
}

Model train(const Table& table, std::string_view target, const Params& params,
            const TrainOptions& options, const Context& context) {
  validate(params);
  if (options.task != Task::automatic && options.task != Task::classify) {
    fail<ParameterError>("the task {} is not available; this version can only classify",
                         task_name(options.task));
  }
  if (!target.empty() && target == options.weight) {
    fail<ParameterError>("column {} is both target and weight; name two columns", quote(target));
  }
  const Column labels = table.target(target);
  const Classes classes = find_classes(labels);
  if (options.task == Task::automatic && infer_task(classes) == Task::regress) {
    fail(
        "the target {} has {} different numbers, which suggests regression, and this version can "
        "only classify; to take each number as a class, give --task classify",
        quote(labels.name()), classes.labels.size());
  }

  std::vector<std::string> unused = options.drop;
  if (!target.empty()) unused.emplace_back(target);
  Column weights = Column::numeric("", {});
  if (!options.weight.empty()) {
    weights = as_numeric(table.column(options.weight), table);
    unused.push_back(options.weight);
  }
  std::vector<std::string> categorical = options.categorical;
  std::erase_if(categorical,
                [&](const auto& name) { return std::ranges::count(unused, name) > 0; });
  const Table features = table.without(unused);
  return fit_labelled({&features, &classes, weights.numbers(), target, categorical}, params,
                      context);
}

Model train(const Table& features, const Column& target, std::span<const double> weights,
            const Params& params, const Context& context) {
  validate(params);
  const Classes classes = find_classes(target);
  return fit_labelled({&features, &classes, weights, target.name()}, params, context);
}

Model train(const Table& features, const Classes& target, std::span<const double> weights,
            const Params& params, const Context& context) {
  validate(params);
  check_sizes(features, target.codes.size(), weights);
  return fit({&features, &target, weights}, params, context);
}

}  // namespace hingewood
