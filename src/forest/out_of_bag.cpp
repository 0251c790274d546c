#include "forest/out_of_bag.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "forest/forest_fit.hpp"
#include "forest/row_blocks.hpp"

namespace hingewood {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// A bit for each row that has weight and is not in a tree's sample.
class LeftOut {
 public:
  LeftOut() = default;
  LeftOut(const TreeData& data, const ForestParams& params, std::size_t tree)
      : words_(block_count(data.weights.size(), 64)) {
    const auto counts = sample_counts(data.weights, params, tree);
    for (std::size_t row = 0; row < counts.size(); ++row) {
      const std::uint64_t is_out = (counts[row] == 0 ? 1U : 0U) & (data.weights[row] > 0 ? 1U : 0U);
      words_[row / 64] |= is_out << (row % 64);
    }
  }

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

double accuracy(const TreeData& data, std::span<const double> shares,
                std::span<const std::size_t> rows) {
  const auto hits = std::ranges::count_if(rows, [&](std::size_t row) {
    const auto own = shares.subspan(row * data.class_count, data.class_count);
    return std::ranges::max_element(own) - own.begin() == data.classes[row];
  });
  return static_cast<double>(hits) / static_cast<double>(rows.size());
}

double r_squared(const TreeData& data, std::span<const double> predictions,
                 std::span<const std::size_t> rows) {
  // Measured from one of the values, equal values have a spread of exactly zero.
  const double origin = data.values[rows.front()];
  double mean = 0;
  for (const std::size_t row : rows) mean += data.values[row] - origin;
  mean /= static_cast<double>(rows.size());
  double error = 0;
  double spread = 0;
  for (const std::size_t row : rows) {
    error += std::pow(data.values[row] - predictions[row], 2);
    spread += std::pow(data.values[row] - origin - mean, 2);
  }
  if (spread == 0) return error == 0 ? 1 : 0;
  return 1 - (error / spread);
}

}  // namespace

OutOfBag out_of_bag(std::span<const Tree> trees, const TreeData& data, const ForestParams& params,
                    const Context& context) {
  const std::size_t rows = data.rows.rows();
  const std::size_t width = std::max<std::size_t>(data.class_count, 1);
  OutOfBag result = {.predictions = std::vector<double>(rows * width)};
  std::vector<std::uint32_t> judges(rows);
  with_threads(context, [&] {
    std::vector<LeftOut> left_out(trees.size());
    parallel_for(trees.size(), [&](std::size_t tree) {
      context.throw_if_cancelled();
      left_out[tree] = LeftOut(data, params, tree);
    });
    const PackedTrees forest(trees, data.rows.columns(), params.voting);
    for_each_block(forest, data.rows, context, [&](RowBlock& block) {
      for (std::size_t tree = 0; tree < trees.size(); ++tree) {
        context.throw_if_cancelled();
        add_tree(forest, tree, block, left_out[tree].within(block, judges),
                 &result.predictions[block.begin * width]);
      }
    });
  });
  std::vector<std::size_t> judged;
  for (std::size_t row = 0; row < rows; ++row) {
    for (double& sum : std::span(result.predictions).subspan(row * width, width)) {
      sum = judges[row] == 0 ? not_a_number : sum / judges[row];
    }
    if (judges[row] > 0) {
      judged.push_back(row);
    } else if (data.weights[row] > 0) {
      ++result.rows_never_out;
    }
  }
  const auto score = data.class_count > 0 ? accuracy : r_squared;
  result.score = judged.empty() ? not_a_number : score(data, result.predictions, judged);
  return result;
}

}  // namespace hingewood
