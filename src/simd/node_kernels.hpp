#pragma once

#include <cstddef>
#include <cstdint>

/// The passes over the rows of a tree's node. Codes and row numbers are below 2^31.
namespace hingewood::simd {

/// Every array of a node has room for this many more than its count.
inline constexpr std::size_t node_padding = 64;

struct CodeRange {
  std::uint32_t low;
  std::uint32_t high;
};

struct PartitionResult {
  std::uint32_t left_count;
  std::uint32_t lowest_right;  ///< The lowest code above the cut.
};

/// The cuts of a node by squared error, after each of its members in some order but the last.
struct SquaredErrorCuts {
  const std::uint32_t* members;  ///< Pairs of a member and its code.
  std::size_t count;             ///< Of the cuts.
  const double* weights;         ///< Running sums.
  double* sums;  ///< Running sums of the centred targets. They are replaced by the gains.
  double total_weight;
};

struct NodeKernels {
  /// Writes `cells[rows[member] * stride]`. The padding of `rows` holds valid rows too.
  template <class Cell>
  using Gather = CodeRange (*)(const Cell* cells, std::size_t stride, const std::uint32_t* rows,
                               std::size_t count, std::uint32_t* codes);
  Gather<std::uint8_t> gather_bytes;
  Gather<std::uint16_t> gather_shorts;
  Gather<std::uint32_t> gather_words;

  /// Writes for each key the number of smaller ones. It compares every pair, but never branches,
  /// and so beats other sorts up to a hundred keys or more.
  void (*rank)(const std::uint32_t* keys, std::size_t count, std::uint32_t* ranks);

  /// Lists the members whose code is in the range, and returns their number.
  std::size_t (*select)(const std::uint32_t* codes, std::size_t count, CodeRange range,
                        std::uint32_t* members);

  /// Moves the rows with codes up to `cut` to the front. Each side keeps its order.
  PartitionResult (*partition)(const std::uint32_t* codes, std::size_t count, std::uint32_t cut,
                               std::uint32_t* rows, std::uint32_t* spare);

  /// Returns the highest gain. A cut between equal codes, or with no weight after it, gains
  /// minus infinity.
  double (*squared_error_gains)(const SquaredErrorCuts& cuts);

  /// Each member is three doubles. Writes the sums of the first two, where the code is up to `cut`.
  void (*sum_left_values)(const std::uint32_t* codes, std::size_t count, std::uint32_t cut,
                          const double* members, double* sums);

  /// The same for the weight of each class. A member is a `ClassMember` of one word, and `sums` has
  /// room for three more.
  void (*sum_left_classes)(const std::uint32_t* codes, std::size_t count, std::uint32_t cut,
                           const void* members, std::size_t classes, std::int32_t* sums);
};

/// For the best instruction set of this CPU.
NodeKernels node_kernels();

}  // namespace hingewood::simd
