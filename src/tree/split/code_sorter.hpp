#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.hpp"
#include "simd/node_kernels.hpp"

namespace hingewood::tree {

/// A value's rank among the distinct values of its column.
using Code = std::uint32_t;

/// One of a node's rows, by its place in the node, with its code in some column.
struct CodedMember {
  std::uint32_t member;
  Code code;
};

/// Sorts by code, keeping the order of ties, by whichever method suits the count and the range.
class CodeSorter {
 public:
  explicit CodeSorter(std::size_t capacity);

  /// The codes lie from `low` to `high`. The result is padded, and lasts until the next call.
  std::span<const CodedMember> sort(std::span<const CodedMember> members, Code low, Code high);

  /// The same for the members 0, 1, 2, ....
  std::span<const CodedMember> sort(std::span<const Code> codes, Code low, Code high);

 private:
  template <class At>
  std::span<const CodedMember> sort(std::size_t count, Code low, Code high, At at);

  template <class At>
  void count_into(std::size_t count, Code low, unsigned shift, unsigned bits, At at,
                  CodedMember* out);

  simd::NodeKernels kernels_ = simd::node_kernels();
  Buffer<CodedMember> sorted_;
  Buffer<CodedMember> spare_;
  Buffer<std::uint32_t> keys_;
  Buffer<std::uint32_t> ranks_;
  Buffer<std::uint32_t> starts_;
};

}  // namespace hingewood::tree
