#include "forest/out_of_bag.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "core/order_statistics.hpp"
#include "forest/row_blocks.hpp"
#include "forest/row_draws.hpp"

namespace hingewood::forest {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Lists the block's rows that a tree left out, and counts the tree for each of them.
std::span<const std::uint32_t> left_out_within(RowBlock& block, const RowBits& left_out,
                                               std::span<std::uint32_t> tree_counts) {
  const std::size_t end = block.begin + block.size;
  std::size_t count = 0;
  for (std::size_t word = block.begin / 64; word * 64 < end; ++word) {
    for (std::uint64_t bits = left_out[word]; bits != 0; bits &= bits - 1) {
      const std::size_t row = (word * 64) + std::countr_zero(bits);
      if (row < block.begin || row >= end) continue;
      block.rows[count++] = static_cast<std::uint32_t>(row - block.begin);
      ++tree_counts[row];
    }
  }
  return std::span(block.rows).first(count);
}

/// Sums the errors at tree counts that rise by half. They are summed as whole numbers, since the
/// blocks depend on the thread count and the result must not.
class ErrorCurve {
 public:
  ErrorCurve(const tree::TreeData& data, std::size_t trees) : data_(&data) {
    for (std::size_t count = 1; count < trees; count += std::max<std::size_t>(count / 2, 1))
      steps_.push_back({count});
    steps_.push_back({trees});
    for (std::size_t row = 0; row < data.weights.size(); ++row)
      heaviest_ = std::max(heaviest_, data.sample_weight(row));
    if (data.class_count > 0) return;
    const auto [low, high] = std::ranges::minmax(data.values);
    if (std::isnormal(high - low)) range_ = high - low;
  }

  /// Takes a block's sums and each row's count of trees, after the first `trees` of the forest.
  void add(std::size_t trees, const RowBlock& block, std::span<const double> sums,
           std::span<const std::uint32_t> tree_counts) {
    const auto step = std::ranges::find(steps_, trees, &Step::trees);
    if (step == steps_.end() || data_->target_count() > 1) return;
    const std::size_t classes = data_->class_count;
    Step part;
    for (std::size_t row = block.begin; row < block.begin + block.size; ++row) {
      if (tree_counts[row] == 0) continue;
      const auto weight =
          static_cast<std::uint32_t>(std::ceil(data_->sample_weight(row) / heaviest_ * 0x1p31));
      part.weight += weight;
      if (classes == 0) {
        const double error = ((sums[row] / tree_counts[row]) - data_->values[row]) / range_;
        part.errors +=
            __uint128_t{weight} * static_cast<std::uint64_t>(std::fmin(error * error, 1) * unit);
      } else {
        const auto own = sums.subspan(row * classes, classes);
        part.errors += argmax<std::int32_t>(own) == data_->classes[row] ? 0 : weight;
      }
    }
    const std::scoped_lock lock(mutex_);
    step->weight += part.weight;
    step->errors += part.errors;
  }

  [[nodiscard]] std::vector<OutOfBagStep> finish() const {
    std::vector<OutOfBagStep> curve;
    for (const Step& step : steps_) {
      if (step.weight == 0) continue;
      const double mean = static_cast<double>(step.errors) / static_cast<double>(step.weight);
      curve.push_back(
          {step.trees, data_->class_count > 0 ? mean : range_ * std::sqrt(mean / unit)});
    }
    return curve;
  }

 private:
  struct Step {
    std::size_t trees = 0;
    std::uint64_t weight = 0;
    __uint128_t errors = 0;
  };

  static constexpr double unit = 0x1p62;

  const tree::TreeData* data_;
  double heaviest_ = 0;
  double range_ = 1;
  std::vector<Step> steps_;
  std::mutex mutex_;
};

/// A row counts if every target is right.
double accuracy(const tree::TreeData& data, std::span<const double> shares,
                std::span<const std::size_t> rows) {
  const std::size_t width = shares.size() / data.rows.rows();
  double hits = 0;
  double total = 0;
  for (const std::size_t row : rows) {
    auto rest = shares.subspan(row * width, width);
    const auto leads = [&](std::size_t classes, std::int32_t label) {
      return argmax<std::int32_t>(std::exchange(rest, rest.subspan(classes)).first(classes)) ==
             label;
    };
    const auto is_right = [&](const data::Targets& own) {
      return leads(own.labels.size(), own.classes[row]);
    };
    total += data.sample_weight(row);
    if (leads(data.class_count, data.classes[row]) &&
        std::ranges::all_of(data.more_targets, is_right))
      hits += data.sample_weight(row);
  }
  return hits / total;
}

}  // namespace

double r_squared(const tree::TreeData& data, std::span<const double> predictions,
                 std::span<const std::size_t> rows) {
  const std::size_t targets = data.target_count();
  double sum = 0;
  for (std::size_t target = 0; target < targets; ++target) {
    const tree::TreeData own = data.for_target(target);
    double error = 0;
    for (const std::size_t row : rows)
      error += own.sample_weight(row) *
               std::pow(own.values[row] - predictions[(row * targets) + target], 2);
    const double spread = squared_deviations(own, rows);
    sum += spread == 0 ? static_cast<double>(error == 0) : 1 - (error / spread);
  }
  return sum / static_cast<double>(targets);
}

double squared_deviations(const tree::TreeData& data, std::span<const std::size_t> rows) {
  // Measured from one of the values, equal values have a spread of exactly zero.
  const double origin = data.values[rows.front()];
  double sum = 0;
  double total = 0;
  for (const std::size_t row : rows) {
    sum += data.sample_weight(row) * (data.values[row] - origin);
    total += data.sample_weight(row);
  }
  double spread = 0;
  for (const std::size_t row : rows)
    spread += data.sample_weight(row) * std::pow(data.values[row] - origin - (sum / total), 2);
  return spread;
}

OutOfBag out_of_bag(std::span<const Tree> trees, const tree::TreeData& data,
                    const ForestParams& params, const Context& context) {
  const std::size_t rows = data.rows.rows();
  const std::size_t width = trees.front().outputs();
  OutOfBag result = {.predictions = std::vector<double>(rows * width)};
  std::vector<std::uint32_t> tree_counts(rows);
  ErrorCurve curve(data, trees.size());
  with_threads(context, [&] {
    const std::vector<RowBits> left_out = RowDraws(data, params).left_out(trees, context);
    const PackedTrees forest(trees, data.rows.columns(), params.voting);
    for_each_block(forest, data.rows, context, [&](RowBlock& block) {
      for (std::size_t tree = 0; tree < trees.size(); ++tree) {
        context.throw_if_cancelled();
        add_tree(forest, tree, block, left_out_within(block, left_out[tree], tree_counts),
                 &result.predictions[block.begin * width]);
        curve.add(tree + 1, block, result.predictions, tree_counts);
      }
    });
  });
  result.curve = curve.finish();
  std::vector<std::size_t> scored;
  for (std::size_t row = 0; row < rows; ++row) {
    for (double& sum : std::span(result.predictions).subspan(row * width, width)) {
      sum = tree_counts[row] == 0 ? not_a_number : sum / tree_counts[row];
    }
    if (tree_counts[row] > 0) {
      scored.push_back(row);
    } else if (data.sample_weight(row) > 0) {
      ++result.rows_never_out;
    }
  }
  const auto score = data.class_count > 0 ? accuracy : r_squared;
  result.score = scored.empty() ? not_a_number : score(data, result.predictions, scored);
  return result;
}

}  // namespace hingewood::forest
