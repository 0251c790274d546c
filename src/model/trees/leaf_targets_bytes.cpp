#include "model/trees/leaf_targets_bytes.hpp"

#include <algorithm>
#include <utility>

#include "model/file/short_numbers.hpp"

namespace hingewood::model {

void write_leaf_targets(ByteWriter& out, const forest::LeafTargets& kept) {
  out.array<double>(kept.targets);
  for (const auto& [starts, members] : kept.trees) {
    for (std::size_t node = 0; node + 1 < starts.size(); ++node) {
      const auto own = std::span(members).subspan(starts[node], starts[node + 1] - starts[node]);
      if (!own.empty()) write_whole(out, own.size());
      std::uint32_t next = 0;
      for (const auto& [rank, share] : own) {
        write_whole(out, rank - std::exchange(next, rank + 1));
        if (own.size() > 1) out.number(share);
      }
    }
  }
}

forest::LeafTargets read_leaf_targets(ByteReader& in, std::span<const Tree> trees) {
  forest::LeafTargets kept = {in.finite_array(), {}};
  const std::size_t targets = kept.targets.size();
  in.require(targets < UINT32_MAX && std::ranges::is_sorted(kept.targets),
             "the targets for quantiles are wrong");
  for (const Tree& tree : trees) {
    auto& [starts, members] = kept.trees.emplace_back();
    starts = {0};
    for (const TreeNode& node : tree.nodes) {
      const std::uint64_t count = node.is_leaf ? read_whole(in, UINT32_MAX - members.size()) : 0;
      in.require(count > 0 || !node.is_leaf, "a leaf has no targets");
      for (std::uint64_t member = 0, next = 0; member < count; ++member) {
        const std::uint64_t rank = next + read_whole(in, targets);
        const float share = count > 1 ? in.number<float>() : 1;
        in.require(rank < targets && share > 0 && share <= 1, "a leaf's targets are wrong");
        members.push_back({static_cast<std::uint32_t>(rank), share});
        next = rank + 1;
      }
      starts.push_back(static_cast<std::uint32_t>(members.size()));
    }
  }
  return kept;
}

}  // namespace hingewood::model
