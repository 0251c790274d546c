#include "model/tree_learner.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "forest/forest_fit.hpp"
#include "forest/out_of_bag.hpp"
#include "forest/row_draws.hpp"
#include "model/tree_predictor.hpp"
#include "tree/repeats.hpp"
#include "tree/tree_fit.hpp"

namespace hingewood {
namespace {

/// A lesson as trees take it. It owns what `data` points to.
class TreeLesson {
 public:
  TreeLesson(const Lesson& lesson, const Context& context)
      : weights_(lesson.weights.begin(), lesson.weights.end()) {
    if (lesson.task == Task::outliers) {
      fail<ParameterError>("trees and forests do not find outliers; use the model svm");
    }
    const InputRows& input = *lesson.input;
    check_cells(input, true, context);
    weights_.resize(input.rows(), 1);
    const auto is_one = [](double factor) { return factor == 1; };
    if (!std::ranges::all_of(lesson.class_weights, is_one)) apply_class_weights(lesson);
    if (has_categories(input.schema())) {
      category_counts_.reserve(input.schema().width);
      for (const Feature& feature : input.schema().features) {
        category_counts_.push_back(feature.categories.size());
      }
    }
    data_ = {.rows = tree_rows(input, 0, input.rows(), context),
             .category_counts = category_counts_,
             .class_count = lesson.labels.size(),
             .classes = lesson.codes,
             .values = lesson.values,
             .weights = weights_,
             .sample_weights = sample_weights_};
    data_.is_counts = !lesson.weights.empty() && is_table_of_counts(data_);
  }
  TreeLesson(const TreeLesson&) = delete;
  TreeLesson& operator=(const TreeLesson&) = delete;
  ~TreeLesson() = default;

  [[nodiscard]] const TreeData& data() const { return data_; }

 private:
  void apply_class_weights(const Lesson& lesson) {
    sample_weights_ = weights_;
    for (std::size_t row = 0; row < weights_.size(); ++row) {
      weights_[row] *= lesson.class_weights[static_cast<std::size_t>(lesson.codes[row])];
    }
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
  TreeData data_;
};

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

/// Gives `forest`, which has its `weightless_rows`, the trees of the lesson's warm start.
void take_over_trees(Forest& forest, const ForestParams& params, const Lesson& lesson,
                     const RowDraws& draws, const Context& context) {
  const Model& start = *lesson.start;
  const Forest& earlier = tree_predictor(start).forest();
  if (!same_columns(start.schema(), lesson.input->schema()) ||
      !std::ranges::equal(start.labels(), lesson.labels)) {
    fail("the warm start has other columns, categories or classes than this data; fit afresh");
  }
  if (std::cmp_less(params.n_estimators, earlier.trees.size())) {
    fail<ParameterError>("n_estimators is {}, but the warm start has {}; give at least as many",
                         params.n_estimators, counted(earlier.trees.size(), "tree"));
  }
  if (std::cmp_equal(params.n_estimators, earlier.trees.size())) {
    context.warn("a warm start without increasing n_estimators does not fit new trees");
  }
  const auto& before = std::get<ForestParams>(start.params());
  forest.samples_known =
      earlier.samples_known && before.bootstrap == params.bootstrap &&
      before.tree.random_state == params.tree.random_state &&
      before.max_samples.rule == params.max_samples.rule &&
      before.max_samples.value == params.max_samples.value &&
      start.training_rows() == lesson.input->rows() &&
      earlier.weightless_rows == forest.weightless_rows &&
      std::ranges::all_of(earlier.trees, [&](const Tree& tree) { return draws.knows(tree); });
  forest.trees = earlier.trees;
}

OutOfBagResults judge_out_of_bag(std::span<const Tree> trees, const TreeData& data,
                                 const ForestParams& params, const Context& context) {
  // These would start the progress afresh.
  const Context silent = context.without_progress();
  OutOfBagResults results;
  if (params.oob_score.value_or(params.bootstrap)) {
    OutOfBag judged = out_of_bag(trees, data, params, silent);
    if (judged.rows_never_out > 0) {
      context.warn(
          fmt::format("the out-of-bag score leaves out {} that every tree drew; raise n_estimators",
                      counted(judged.rows_never_out, "row")));
    }
    results.score = judged.score;
    results.curve = std::move(judged.curve);
    results.predictions = std::move(judged.predictions);
  }
  if (params.oob_importances) {
    results.importances = out_of_bag_importances(trees, data, params, silent);
  }
  return results;
}

Forest grow_forest(const ForestParams& params, const Lesson& lesson, std::vector<Tree> first_trees,
                   const Context& context) {
  require_bootstrap(params);
  const TreeLesson converted(lesson, context);
  const TreeData& data = converted.data();
  Forest forest = {std::move(first_trees)};
  for (std::size_t row = 0; row < data.weights.size(); ++row) {
    if (data.weights[row] == 0) forest.weightless_rows.push_back(static_cast<std::uint32_t>(row));
  }
  const RowDraws draws(data, params);
  if (lesson.start != nullptr) take_over_trees(forest, params, lesson, draws, context);
  if (!forest.samples_known &&
      (params.oob_score.value_or(params.bootstrap) || params.oob_importances)) {
    fail<ParameterError>(
        "out-of-bag results need the rows, weights, random_state, bootstrap and max_samples of the "
        "warm start; keep those, or set oob_score to false");
  }
  if (std::cmp_less(forest.trees.size(), params.n_estimators)) {
    std::vector<Tree> grown = fit_forest(data, params, forest.trees.size(), context);
    std::ranges::move(grown, std::back_inserter(forest.trees));
  }
  forest.out_of_bag = judge_out_of_bag(forest.trees, data, params, context);
  forest.out_of_bag.rates = draws.rates();
  return forest;
}

}  // namespace

Learnt learn(const TreeParams& params, const Lesson& lesson, const Context& context) {
  if (lesson.start != nullptr) {
    fail<ParameterError>("a warm start does not apply to a single tree; leave it out");
  }
  Forest forest;
  forest.trees.push_back(fit_tree(TreeLesson(lesson, context).data(), params, context));
  return {{},
          std::make_unique<TreePredictor>(std::move(forest), lesson.input->schema().width,
                                          Voting::soft)};
}

Learnt learn(const ForestParams& params, const Lesson& lesson, const Context& context) {
  return {{}, complete_forest({}, params, lesson, context)};
}

std::vector<Tree> grow_range(ForestParams params, const Lesson& lesson, std::size_t begin,
                             std::size_t end, const Context& context) {
  require_bootstrap(params);
  params.n_estimators = static_cast<std::int64_t>(end);
  return fit_forest(TreeLesson(lesson, context).data(), params, begin, context);
}

std::unique_ptr<const Predictor> complete_forest(std::vector<Tree> first_trees,
                                                 const ForestParams& params, const Lesson& lesson,
                                                 const Context& context) {
  return std::make_unique<TreePredictor>(
      grow_forest(params, lesson, std::move(first_trees), context), lesson.input->schema().width,
      params.voting);
}

std::unique_ptr<const Predictor> read_predictor(const TreeParams& /*params*/, ByteReader& in,
                                                const ModelShape& shape) {
  return std::make_unique<TreePredictor>(read_forest(in, shape, 1), shape.schema->width,
                                         Voting::soft);
}

std::unique_ptr<const Predictor> read_predictor(const ForestParams& params, ByteReader& in,
                                                const ModelShape& shape) {
  in.require(shape.task == Task::classify || params.voting == Voting::soft,
             "a regressor counts votes");
  return std::make_unique<TreePredictor>(
      read_forest(in, shape, static_cast<std::size_t>(params.n_estimators)), shape.schema->width,
      params.voting);
}

}  // namespace hingewood
