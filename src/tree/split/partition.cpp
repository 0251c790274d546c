#include "tree/split/partition.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

namespace hingewood::tree {
namespace {

double halfway(double below, double above, bool tidy) {
  const double middle = std::midpoint(below, above);
  if (middle >= above) return below;  // They are neighbouring doubles.
  if (!tidy) return middle;
  // Decimal data has a short decimal midpoint, apart from the rounding of its two values.
  const double slack =
      std::min(0x1p-51 * std::max(std::abs(below), std::abs(above)), (above - below) / 1024);
  for (const int digits : {9, 12, 15}) {
    std::array<char, 32> text = {};
    const char* end =
        std::to_chars(text.begin(), text.end(), middle, std::chars_format::general, digits).ptr;
    double rounded = middle;
    std::from_chars(text.begin(), end, rounded);
    if (std::abs(rounded - middle) <= slack) return rounded;
  }
  return middle;
}

}  // namespace

template <class GoesLeft>
std::uint32_t Partitioner::move_rows(std::span<const Code> codes, Row* rows,
                                     const GoesLeft& goes_left) {
  Row* right = right_rows_.data();
  std::size_t left_count = 0;
  for (std::size_t member = 0; member < codes.size(); ++member) {
    const Row row = rows[member];
    const bool left = goes_left(codes[member]);
    rows[left_count] = right[member - left_count] = row;
    left_count += static_cast<std::size_t>(left);
  }
  std::copy_n(right, codes.size() - left_count, rows + left_count);
  return static_cast<std::uint32_t>(left_count);
}

std::uint32_t Partitioner::apply(const NodeSplit& split, const NodeCodes& codes, GrownTree& tree,
                                 std::size_t node) {
  const CodedColumn& column = (*columns_)[split.column];
  const Code missing = column.missing_code();
  const std::uint32_t begin = tree.nodes[node].begin;
  TreeNode& stated = tree.nodes[node].split;
  stated.column = split.column;
  stated.is_leaf = false;
  stated.saw_missing = codes.high == missing;
  stated.on_categories = column.is_categorical;

  if (column.is_categorical) {
    stated.threshold = static_cast<double>(tree.category_sides.size());
    stated.missing_left = stated.saw_missing && split.goes_left.back();
    tree.category_sides.resize(tree.category_sides.size() + 2);
    category_goes_left_.resize(
        std::max<std::size_t>(category_goes_left_.size(), missing + std::size_t{1}));
    for (std::size_t index = 0; index < split.categories.size(); ++index) {
      const Code code = split.categories[index];
      category_goes_left_[code] = split.goes_left[index] ? 1 : 0;
      auto& side = tree.category_sides.end()[split.goes_left[index] ? -2 : -1];
      if (code != missing) side.push_back(static_cast<std::uint32_t>(column.values[code]));
    }
    return begin + move_rows(codes.codes, &tree.rows[begin],
                             [&](Code code) { return category_goes_left_[code] != 0; });
  }

  const Code cut = split.cut;
  Row* rows = &tree.rows[begin];
  simd::PartitionResult parted = {0, missing};
  if (split.missing_left) {
    for (const Code code : codes.codes)
      parted.lowest_right = std::min(parted.lowest_right, code > cut ? code : missing);
    parted.left_count =
        move_rows(codes.codes, rows, [&](Code code) { return code <= cut || code == missing; });
  } else {
    parted =
        kernels_.partition(codes.codes.data(), codes.codes.size(), cut, rows, right_rows_.data());
  }
  stated.missing_left = split.missing_left;
  if (parted.lowest_right == missing) {
    stated.threshold = std::numeric_limits<double>::infinity();
  } else {
    stated.threshold =
        split.threshold
            ? *split.threshold
            : halfway(column.values[cut], column.values[parted.lowest_right], tidy_thresholds_);
  }
  return begin + parted.left_count;
}

}  // namespace hingewood::tree
