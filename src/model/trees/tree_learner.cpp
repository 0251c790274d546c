#include "model/trees/tree_learner.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "forest/forest_fit.hpp"
#include "forest/isolation.hpp"
#include "forest/out_of_bag.hpp"
#include "forest/row_draws.hpp"
#include "model/trees/trees_model.hpp"
#include "text/messages.hpp"
#include "tree/repeats.hpp"
#include "tree/tree_fit.hpp"

namespace hingewood::model {
namespace {

/// Training data as trees take it. It owns what `data` points to.
class TreeInput {
 public:
  TreeInput(const TrainingData& training, const Context& context)
      : weights_(training.targets.weights.begin(), training.targets.weights.end()) {
    const data::InputRows& input = *training.input;
    data::check_cells(input, true, context);
    weights_.resize(input.rows(), 1);
    const auto is_one = [](double factor) { return factor == 1; };
    if (!std::ranges::all_of(training.class_weights, is_one)) apply_class_weights(training);
    if (data::has_categories(input.schema())) {
      category_counts_.reserve(input.schema().width);
      for (const Feature& feature : input.schema().features) {
        category_counts_.push_back(feature.categories.size());
      }
    }
    data_ = {.rows = tree_rows(input, 0, input.rows(), context),
             .category_counts = category_counts_,
             .class_count = training.targets.labels.size(),
             .classes = training.targets.classes,
             .values = training.targets.values,
             .weights = weights_,
             .sample_weights = sample_weights_,
             .more_targets = training.more_targets};
    data_.is_counts = training.task != Task::outliers && !training.targets.weights.empty() &&
                      is_table_of_counts(data_);
  }
  TreeInput(const TreeInput&) = delete;
  TreeInput& operator=(const TreeInput&) = delete;
  ~TreeInput() = default;

  [[nodiscard]] const tree::TreeData& data() const { return data_; }

 private:
  void apply_class_weights(const TrainingData& training) {
    sample_weights_ = weights_;
    std::span<const double> factors = training.class_weights;
    const auto apply = [&](const data::Targets& target) {
      for (std::size_t row = 0; row < weights_.size(); ++row)
        weights_[row] *= factors[static_cast<std::size_t>(target.classes[row])];
      factors = factors.subspan(target.labels.size());
    };
    apply(training.targets);
    std::ranges::for_each(training.more_targets, apply);
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    if (total == 0 || !std::isfinite(total)) {
      fail<ParameterError>(
          "with class_weight the rows weigh {} in all; give weights with a finite sum above 0",
          total);
    }
  }

  std::vector<double> weights_;
  std::vector<double> sample_weights_;
  std::vector<std::size_t> category_counts_;
  tree::TreeData data_;
};

/// With any monotonic constraints by place, as the trees take them.
TreeParams placed(TreeParams params, const Schema& schema) {
  if (params.monotonic_columns.empty()) return params;
  if (schema.features.empty())
    fail<ParameterError>(
        "monotonic_cst names columns, and these have no names; give a direction for each");
  const std::vector<std::string> names = data::column_names(schema);
  params.monotonic_cst.assign(schema.width, 0);
  for (const auto& [name, direction] : std::exchange(params.monotonic_columns, {})) {
    const auto column = data::match_names({&name, 1}, names).front();
    if (!column) {
      fail<ParameterError>("monotonic_cst names {}, which is not learnt from; the columns are {}",
                           text::quote(name), text::quote_list(names));
    }
    if (direction != 0 && data::is_categorical(schema, *column))
      fail<ParameterError>("monotonic_cst names {}, whose categories have no order; leave it out",
                           text::quote(name));
    params.monotonic_cst[*column] = static_cast<std::int64_t>(direction);
  }
  return params;
}

void require_bootstrap(const ForestParams& params) {
  const auto refuse = [&](bool asked, std::string_view name) {
    if (asked && !params.bootstrap) {
      fail<ParameterError>("{} needs bootstrap to be true; leave one of them out", name);
    }
  };
  refuse(params.oob_score.value_or(false), "oob_score");
  refuse(params.oob_importances, "oob_importances");
}

bool same_columns(const Schema& earlier, const Schema& now) {
  return earlier.width == now.width && earlier.first_index == now.first_index &&
         std::ranges::equal(
             earlier.features, now.features, [](const auto& left, const auto& right) {
               return left.name == right.name && left.categories == right.categories &&
                      left.notation.levels == right.notation.levels;
             });
}

bool same_targets(const Model& start, const TrainingData& training) {
  std::vector<std::string> labels(training.targets.labels.begin(), training.targets.labels.end());
  for (const data::Targets& target : training.more_targets)
    labels.insert(labels.end(), target.labels.begin(), target.labels.end());
  const auto classes = [](const data::Targets& target) { return target.labels.size(); };
  return (training.task == Task::outliers || std::ranges::equal(start.labels(), labels)) &&
         std::ranges::equal(start.trees().front().more_targets, training.more_targets, {},
                            &Tree::class_count, classes);
}

/// That of the training data's warm start, if it suits.
const Forest& earlier_forest(const ForestParams& params, const TrainingData& training,
                             const Context& context) {
  const Model& start = *training.start;
  const Forest& earlier = trees_model(start).forest();
  if (!same_columns(start.schema(), training.input->schema()) || !same_targets(start, training))
    fail("the warm start has other columns, categories or classes than this data; fit afresh");
  if (std::cmp_less(params.n_estimators, earlier.trees.size())) {
    fail<ParameterError>("n_estimators is {}, but the warm start has {}; give at least as many",
                         params.n_estimators, text::counted(earlier.trees.size(), "tree"));
  }
  if (std::cmp_equal(params.n_estimators, earlier.trees.size())) {
    // Programs filter this warning, and that of unscored rows, by scikit-learn's first words.
    context.warn("Warm-start fitting without increasing n_estimators does not fit new trees.");
  }
  return earlier;
}

/// Gives `forest`, which has its `weightless_rows`, the trees of the training data's warm start.
void take_over_trees(Forest& forest, const ForestParams& params, const TrainingData& training,
                     const forest::RowDraws& draws, const Context& context) {
  const Model& start = *training.start;
  const Forest& earlier = earlier_forest(params, training, context);
  const auto& before = std::get<ForestParams>(start.params());
  forest.samples_known =
      earlier.samples_known && before.bootstrap == params.bootstrap &&
      before.tree.random_state == params.tree.random_state &&
      before.max_samples.rule == params.max_samples.rule &&
      before.max_samples.value == params.max_samples.value &&
      start.training_rows() == training.input->rows() &&
      earlier.weightless_rows == forest.weightless_rows &&
      std::ranges::all_of(earlier.trees, [&](const Tree& tree) { return draws.knows(tree); });
  forest.trees = earlier.trees;
}

std::vector<double> mean_importances(std::span<const Tree> trees, const tree::TreeData& data,
                                     const ForestParams& params, const Context& context) {
  if (data.target_count() == 1) return forest::out_of_bag_importances(trees, data, params, context);
  std::vector<double> means(data.rows.columns());
  std::vector<Tree> own(trees.size());
  for (std::size_t target = 0; target < data.target_count(); ++target) {
    std::ranges::transform(trees, own.begin(),
                           [&](const Tree& tree) { return tree.for_target(target); });
    const auto falls =
        forest::out_of_bag_importances(own, data.for_target(target), params, context);
    for (std::size_t column = 0; column < means.size(); ++column)
      means[column] += falls[column] / static_cast<double>(data.target_count());
  }
  return means;
}

OutOfBagResults judge_out_of_bag(std::span<const Tree> trees, const tree::TreeData& data,
                                 const ForestParams& params, const Context& context) {
  // These would start the progress afresh.
  const Context silent = context.without_progress();
  OutOfBagResults results;
  if (params.oob_score.value_or(params.bootstrap)) {
    forest::OutOfBag judged = forest::out_of_bag(trees, data, params, silent);
    if (judged.rows_never_out > 0) {
      context.warn(
          fmt::format("Some inputs do not have OOB scores: the out-of-bag score leaves out {} that "
                      "every tree drew; raise n_estimators",
                      text::counted(judged.rows_never_out, "row")));
    }
    results.score = judged.score;
    results.curve = std::move(judged.curve);
    results.predictions = std::move(judged.predictions);
  }
  if (params.oob_importances) results.importances = mean_importances(trees, data, params, silent);
  return results;
}

/// The curve's errors cannot be put in the target's unit, and are dropped.
void undo_log(OutOfBagResults& results, tree::TreeData data) {
  std::vector<double> values(results.predictions.size());
  std::vector<std::size_t> scored;
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = std::exp(data.values[row]);
    results.predictions[row] = std::exp(results.predictions[row]);
    if (!std::isnan(results.predictions[row])) scored.push_back(row);
  }
  data.values = values;
  if (!scored.empty()) results.score = forest::r_squared(data, results.predictions, scored);
  results.curve = {};
}

Forest grow_isolation_forest(const ForestParams& params, const TrainingData& training,
                             const Context& context) {
  const TreeInput converted(training, context);
  const tree::TreeData& data = converted.data();
  Isolation isolation = {forest::isolation_sample_size(data, params, context)};
  Forest forest = training.start == nullptr ? Forest() : earlier_forest(params, training, context);
  if (forest.isolation.value_or(isolation).sample_size != isolation.sample_size)
    fail<ParameterError>(
        "the warm start drew other numbers of rows; keep max_samples, or fit afresh");
  std::ranges::move(forest::grow_isolation_trees(data, params, isolation.sample_size,
                                                 forest.trees.size(), context),
                    std::back_inserter(forest.trees));
  if (params.contamination)
    forest::fit_offset(isolation, forest.trees, data, *params.contamination,
                       context.without_progress());
  forest.isolation = isolation;
  return forest;
}

Forest grow_forest(ForestParams params, const TrainingData& training, std::vector<Tree> first_trees,
                   const Context& context) {
  params.tree = placed(params.tree, training.input->schema());
  require_bootstrap(params);
  const TreeInput converted(training, context);
  const tree::TreeData& data = converted.data();
  Forest forest = {std::move(first_trees)};
  for (std::size_t row = 0; row < data.weights.size(); ++row) {
    if (data.weights[row] == 0) forest.weightless_rows.push_back(static_cast<std::uint32_t>(row));
  }
  const forest::RowDraws draws(data, params);
  if (training.start != nullptr) take_over_trees(forest, params, training, draws, context);
  if (!forest.samples_known &&
      (params.oob_score.value_or(params.bootstrap) || params.oob_importances || params.quantiles)) {
    fail<ParameterError>(
        "{} need the rows, weights, random_state, bootstrap and max_samples of the "
        "warm start; keep those, or set {} to false",
        params.quantiles ? "quantiles" : "out-of-bag results",
        params.quantiles ? "quantiles" : "oob_score");
  }
  if (std::cmp_less(forest.trees.size(), params.n_estimators)) {
    std::vector<Tree> grown = forest::fit_forest(data, params, forest.trees.size(), context);
    std::ranges::move(grown, std::back_inserter(forest.trees));
  }
  forest.out_of_bag = judge_out_of_bag(forest.trees, data, params, context);
  if (training.has_log_target) undo_log(forest.out_of_bag, data);
  forest.out_of_bag.rates = draws.rates();
  // A fold's model, which has a memory, is never asked for quantiles.
  if (params.quantiles && training.memory == nullptr)
    forest.leaf_targets =
        forest::leaf_targets(forest.trees, data, draws, context.without_progress());
  return forest;
}

}  // namespace

FitResult learn(const TreeParams& params, const TrainingData& training, const Context& context) {
  if (training.start != nullptr) {
    fail<ParameterError>("a warm start does not apply to a single tree; leave it out");
  }
  if (training.task == Task::outliers)
    fail<ParameterError>("a single tree does not find outliers; use the model svm or forest");
  Forest forest;
  forest.trees.push_back(tree::fit_tree(TreeInput(training, context).data(),
                                        placed(params, training.input->schema()), context));
  return {{}, make_fitted<TreesModel>(std::move(forest), training.input->schema().width)};
}

FitResult learn(const ForestParams& params, const TrainingData& training, const Context& context) {
  if (params.quantiles && (training.task != Task::regress || !training.more_targets.empty()))
    fail<ParameterError>("`quantiles` applies to one target of numbers; leave it out");
  if (training.task != Task::outliers) return {{}, complete_forest({}, params, training, context)};
  return {{},
          make_fitted<TreesModel>(grow_isolation_forest(params, training, context),
                                  training.input->schema().width, Voting::soft)};
}

std::vector<Tree> grow_range(ForestParams params, const TrainingData& training, std::size_t begin,
                             std::size_t end, const Context& context) {
  require_bootstrap(params);
  params.tree = placed(params.tree, training.input->schema());
  params.n_estimators = static_cast<std::int64_t>(end);
  return forest::fit_forest(TreeInput(training, context).data(), params, begin, context);
}

FittedPtr complete_forest(std::vector<Tree> first_trees, const ForestParams& params,
                          const TrainingData& training, const Context& context) {
  return make_fitted<TreesModel>(grow_forest(params, training, std::move(first_trees), context),
                                 training.input->schema().width, params.voting);
}

FittedPtr read_fitted(const TreeParams& /*params*/, ByteReader& in, const ModelShape& shape) {
  in.require(shape.task != Task::outliers, "a single tree finds outliers");
  return make_fitted<TreesModel>(read_forest(in, shape, 1), shape.schema->width);
}

FittedPtr read_fitted(const ForestParams& params, ByteReader& in, const ModelShape& shape) {
  in.require(shape.task == Task::classify || params.voting == Voting::soft,
             "a regressor counts votes");
  return make_fitted<TreesModel>(
      read_forest(in, shape, static_cast<std::size_t>(params.n_estimators)), shape.schema->width,
      params.voting);
}

}  // namespace hingewood::model
