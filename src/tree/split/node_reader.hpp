#pragma once

#include <span>

#include "tree/criteria/scorer.hpp"
#include "tree/split/coded_columns.hpp"

namespace hingewood::tree {

/// Fetches the codes of a node's rows, which rise, from a column of any storage.
class NodeReader {
 public:
  explicit NodeReader(const CodedColumns& columns)
      : columns_(&columns), listed_(columns.sparse_rows().starts.size() + 1) {}

  void enter(std::span<const Row> rows) {
    rows_ = rows;
    places_are_current_ = false;
  }

  /// Writes every member's code to `out`, which is padded, as the rows are. All may be the same.
  NodeCodes read(std::size_t column, Code* out);

  /// The members whose cell is not zero, of which there are at most `most`. The result lasts until
  /// the next call.
  std::span<const CodedMember> read_sparse(const SparseCodes& column, std::size_t most = ~0U);

  /// The same for a column of which only this row's cell is not zero.
  std::span<const CodedMember> read_lone(Row row, Code code);

 private:
  void find_places();

  const CodedColumns* columns_;
  simd::NodeKernels kernels_ = simd::node_kernels();
  std::span<const Row> rows_;
  Buffer<CodedMember> listed_;
  std::vector<std::uint32_t> place_of_row_;  ///< Stale for rows outside the node.
  bool places_are_current_ = false;
};

}  // namespace hingewood::tree
