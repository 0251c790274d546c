#include "model/trees/leaf_targets_bytes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/file/short_numbers.hpp"

namespace hingewood::model {

void write_leaf_targets(ByteWriter& out, const forest::LeafTargets& kept) {
  out.array<double>(kept.targets);
  out.array<double>(kept.weights);
  for (const auto& [starts, ranks] : kept.trees) {
    for (std::size_t node = 0; node + 1 < starts.size(); ++node) {
      const auto own = std::span(ranks).subspan(starts[node], starts[node + 1] - starts[node]);
      if (own.empty()) continue;
      write_whole(out, own.size());
      std::uint32_t previous = 0;
      for (const std::uint32_t rank : own) write_whole(out, rank - std::exchange(previous, rank));
    }
  }
}

forest::LeafTargets read_leaf_targets(ByteReader& in, std::span<const Tree> trees) {
  forest::LeafTargets kept = {in.finite_array(), in.finite_array(), {}};
  const std::size_t rows = kept.targets.size();
  const std::vector<double>& weights = kept.weights;
  in.require(rows <= UINT32_MAX && std::ranges::is_sorted(kept.targets) &&
                 (weights.empty() || (weights.size() == rows && std::ranges::min(weights) > 0)) &&
                 std::isfinite(std::reduce(weights.begin(), weights.end())),
             "the targets for quantiles are wrong");
  for (const Tree& tree : trees) {
    auto& [starts, ranks] = kept.trees.emplace_back();
    starts = {0};
    for (const TreeNode& node : tree.nodes) {
      const std::uint64_t count = node.is_leaf ? read_whole(in, rows - ranks.size()) : 0;
      in.require(count > 0 || !node.is_leaf, "a leaf has no targets");
      for (std::uint64_t member = 0, rank = 0; member < count; ++member) {
        rank += read_whole(in, rows - 1 - rank);
        ranks.push_back(static_cast<std::uint32_t>(rank));
      }
      starts.push_back(static_cast<std::uint32_t>(ranks.size()));
    }
  }
  return kept;
}

}  // namespace hingewood::model
