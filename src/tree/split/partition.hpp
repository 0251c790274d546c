#pragma once

#include <span>

#include "tree/grown_tree.hpp"
#include "tree/split/split_finder.hpp"

namespace hingewood::tree {

/// Carries out splits: moves a node's rows to their sides, each still rising, and states the split
/// in terms of values.
class Partitioner {
 public:
  Partitioner(const CodedColumns& columns, std::size_t most_rows, bool tidy_thresholds)
      : columns_(&columns),
        tidy_thresholds_(tidy_thresholds),
        right_rows_(most_rows + simd::node_padding) {}

  /// `codes` are the node's in the split's column. Returns where the right child's rows begin.
  std::uint32_t apply(const NodeSplit& split, const NodeCodes& codes, GrownTree& tree,
                      std::size_t node);

 private:
  template <class GoesLeft>
  std::uint32_t move_rows(std::span<const Code> codes, Row* rows, const GoesLeft& goes_left);

  const CodedColumns* columns_;
  bool tidy_thresholds_;
  simd::NodeKernels kernels_ = simd::node_kernels();
  Buffer<Row> right_rows_;
  std::vector<std::uint8_t> category_goes_left_;
};

}  // namespace hingewood::tree
