#include "forest/out_of_bag.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "forest/row_blocks.hpp"
#include "forest/row_draws.hpp"

namespace hingewood {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// A bit for each row that has weight and is not in a tree's sample.
class LeftOut {
 public:
  LeftOut() = default;
  explicit LeftOut(std::vector<std::uint64_t> words) : words_(std::move(words)) {}

  /// Lists those in the block, and adds one to their counts of judges.
  std::span<const std::uint32_t> within(RowBlock& block, std::span<std::uint32_t> judges) const {
    const std::size_t end = block.begin + block.size;
    std::size_t count = 0;
    for (std::size_t word = block.begin / 64; word * 64 < end; ++word) {
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        const std::size_t row = (word * 64) + std::countr_zero(bits);
        if (row < block.begin || row >= end) continue;
        block.rows[count++] = static_cast<std::uint32_t>(row - block.begin);
        ++judges[row];
      }
    }
    return std::span(block.rows).first(count);
  }

 private:
  std::vector<std::uint64_t> words_;
};

/// Sums the errors at tree counts that rise by half. They are summed as whole numbers, since the
/// blocks depend on the thread count and the result must not.
class ErrorCurve {
 public:
  ErrorCurve(const TreeData& data, std::size_t trees) : data_(&data) {
    for (std::size_t count = 1; count < trees; count += std::max<std::size_t>(count / 2, 1))
      steps_.push_back({count});
    steps_.push_back({trees});
    for (std::size_t row = 0; row < data.weights.size(); ++row)
      heaviest_ = std::max(heaviest_, data.sample_weight(row));
    if (data.class_count > 0) return;
    const auto [low, high] = std::ranges::minmax(data.values);
    if (std::isnormal(high - low)) range_ = high - low;
  }

  /// Takes a block's sums and counts of judges, once they include this many `trees`.
  void add(std::size_t trees, const RowBlock& block, std::span<const double> sums,
           std::span<const std::uint32_t> judges) {
    const auto step = std::ranges::find(steps_, trees, &Step::trees);
    if (step == steps_.end()) return;
    const std::size_t classes = data_->class_count;
    Step part;
    for (std::size_t row = block.begin; row < block.begin + block.size; ++row) {
      if (judges[row] == 0) continue;
      const auto weight =
          static_cast<std::uint32_t>(std::ceil(data_->sample_weight(row) / heaviest_ * 0x1p31));
      part.weight += weight;
      if (classes == 0) {
        const double error = ((sums[row] / judges[row]) - data_->values[row]) / range_;
        part.errors +=
            __uint128_t{weight} * static_cast<std::uint64_t>(std::fmin(error * error, 1) * unit);
      } else {
        const auto own = sums.subspan(row * classes, classes);
        part.errors +=
            std::ranges::max_element(own) - own.begin() == data_->classes[row] ? 0 : weight;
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

  const TreeData* data_;
  double heaviest_ = 0;
  double range_ = 1;
  std::vector<Step> steps_;
  std::mutex mutex_;
};

double accuracy(const TreeData& data, std::span<const double> shares,
                std::span<const std::size_t> rows) {
  double hits = 0;
  double total = 0;
  for (const std::size_t row : rows) {
    const auto own = shares.subspan(row * data.class_count, data.class_count);
    total += data.sample_weight(row);
    if (std::ranges::max_element(own) - own.begin() == data.classes[row])
      hits += data.sample_weight(row);
  }
  return hits / total;
}

double r_squared(const TreeData& data, std::span<const double> predictions,
                 std::span<const std::size_t> rows) {
  double error = 0;
  for (const std::size_t row : rows)
    error += data.sample_weight(row) * std::pow(data.values[row] - predictions[row], 2);
  const double spread = squared_deviations(data, rows);
  if (spread == 0) return error == 0 ? 1 : 0;
  return 1 - (error / spread);
}

}  // namespace

double squared_deviations(const TreeData& data, std::span<const std::size_t> rows) {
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

OutOfBag out_of_bag(std::span<const Tree> trees, const TreeData& data, const ForestParams& params,
                    const Context& context) {
  const std::size_t rows = data.rows.rows();
  const std::size_t width = std::max<std::size_t>(data.class_count, 1);
  OutOfBag result = {.predictions = std::vector<double>(rows * width)};
  std::vector<std::uint32_t> judges(rows);
  const RowDraws draws(data, params);
  ErrorCurve curve(data, trees.size());
  with_threads(context, [&] {
    std::vector<LeftOut> left_out(trees.size());
    parallel_for(trees.size(), [&](std::size_t tree) {
      context.throw_if_cancelled();
      left_out[tree] = LeftOut(draws.left_out(trees[tree], tree));
    });
    const PackedTrees forest(trees, data.rows.columns(), params.voting);
    for_each_block(forest, data.rows, context, [&](RowBlock& block) {
      for (std::size_t tree = 0; tree < trees.size(); ++tree) {
        context.throw_if_cancelled();
        add_tree(forest, tree, block, left_out[tree].within(block, judges),
                 &result.predictions[block.begin * width]);
        curve.add(tree + 1, block, result.predictions, judges);
      }
    });
  });
  result.curve = curve.finish();
  std::vector<std::size_t> judged;
  for (std::size_t row = 0; row < rows; ++row) {
    for (double& sum : std::span(result.predictions).subspan(row * width, width)) {
      sum = judges[row] == 0 ? not_a_number : sum / judges[row];
    }
    if (judges[row] > 0) {
      judged.push_back(row);
    } else if (data.sample_weight(row) > 0) {
      ++result.rows_never_out;
    }
  }
  const auto score = data.class_count > 0 ? accuracy : r_squared;
  result.score = judged.empty() ? not_a_number : score(data, result.predictions, judged);
  return result;
}

}  // namespace hingewood
