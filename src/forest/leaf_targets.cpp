#include "forest/leaf_targets.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "data/memory_limit.hpp"

namespace hingewood::forest {
namespace {

using Member = LeafTargets::Member;

/// One row's shares on the targets. A quantile is selected by the digits of the ranks, with no
/// sort.
class Distribution {
 public:
  explicit Distribution(const LeafTargets& kept)
      : kept_(&kept), shift_(std::bit_width((kept.targets.size() - 1) >> digit_bits)) {}

  void gather(std::span<const std::span<const Member>> leaves) {
    std::size_t count = 0;
    for (const auto leaf : leaves) count += leaf.size();
    if (room_.size() < 2 * count) room_.resize(2 * count);
    Member* next = room_.data();
    for (const auto leaf : leaves) {
      *next = leaf.front();
      if (leaf.size() > 1) std::ranges::copy(leaf, next);
      next += leaf.size();
    }
    members_ = std::span(room_).first(count);
    sums_ = sums_by_digit(members_, shift_);
    total_ = std::reduce(sums_.begin(), sums_.end());
  }

  [[nodiscard]] double quantile(double level) {
    // A level that the shares meet exactly must not slip to the next target by their rounding.
    double wanted = level * total_ * (level < 1 ? 1 - 1e-7 : 2);
    std::uint32_t rank = digit_at(sums_, wanted);
    std::span<const Member> rest = members_;
    for (std::uint32_t shift = shift_; shift > 0;) {
      Member* inside = room_.data() + members_.size();
      std::size_t count = 0;
      for (const Member member : rest) {
        inside[count] = member;
        count += member.rank >> shift == rank ? 1 : 0;
      }
      rest = {inside, count};
      shift -= std::min(shift, digit_bits);
      rank =
          (rest.front().rank >> shift & ~digit_mask) | digit_at(sums_by_digit(rest, shift), wanted);
    }
    return kept_->targets[rank];
  }

 private:
  static constexpr std::uint32_t digit_bits = 6;
  static constexpr std::uint32_t digit_mask = (1U << digit_bits) - 1;
  using Sums = std::array<double, digit_mask + 1>;

  static Sums sums_by_digit(std::span<const Member> members, std::uint32_t shift) {
    Sums sums = {};
    for (const Member& member : members) sums[member.rank >> shift & digit_mask] += member.share;
    return sums;
  }

  /// The first at which the sums reach what is `wanted`, from which those before it are taken.
  static std::uint32_t digit_at(const Sums& sums, double& wanted) {
    std::uint32_t last = digit_mask;
    while (sums[last] == 0) --last;
    std::uint32_t digit = 0;
    for (; digit < last && (sums[digit] < wanted || sums[digit] == 0); ++digit)
      wanted -= sums[digit];
    return digit;
  }

  const LeafTargets* kept_;
  std::uint32_t shift_;  ///< Of the first digit.
  std::vector<Member> room_;
  std::span<const Member> members_;
  Sums sums_ = {};
  double total_ = 0;
};

/// `nodes` has the leaf of each row, and `sorted` each row after its rank, rising.
LeafTargets::Leaves leaves_of(const Tree& tree, const std::uint32_t* nodes,
                              std::span<const std::pair<std::uint32_t, std::size_t>> sorted,
                              std::span<const double> weights) {
  struct Tally {
    std::uint32_t next_rank = 0;
    std::uint32_t count = 0;
    double weight = 0;
  };
  std::vector<Tally> tallies(tree.nodes.size());
  for (const auto& [rank, row] : sorted) {
    if (weights[row] == 0) continue;
    Tally& tally = tallies[nodes[row]];
    tally.count += std::exchange(tally.next_rank, rank + 1) <= rank ? 1 : 0;
    tally.weight += weights[row];
  }
  LeafTargets::Leaves leaves = {{0}, {}};
  for (std::size_t node = 0; node < tallies.size(); ++node) {
    if (tree.nodes[node].is_leaf && tallies[node].count == 0)
      fail(
          "quantiles needs the rows that the warm start's trees grew on; give those, or fit "
          "afresh");
    leaves.starts.push_back(leaves.starts.back() + std::exchange(tallies[node].count, 0));
    tallies[node].next_rank = 0;
  }
  std::vector<double> shares(leaves.starts.back());
  leaves.members.resize(shares.size());
  for (const auto& [rank, row] : sorted) {
    if (weights[row] == 0) continue;
    Tally& tally = tallies[nodes[row]];
    tally.count += std::exchange(tally.next_rank, rank + 1) <= rank ? 1 : 0;
    const std::size_t place = leaves.starts[nodes[row]] + tally.count - 1;
    shares[place] += weights[row] / tally.weight;
    leaves.members[place] = {rank, std::clamp(static_cast<float>(shares[place]), 1e-30F, 1.0F)};
  }
  return leaves;
}

}  // namespace

void LeafTargets::quantiles(const PackedForest& forest, const Matrix& rows,
                            std::span<const double> levels, std::span<double> out,
                            const Context& context) const {
  constexpr std::size_t group = 32;
  const auto fill = [&](std::size_t row, std::span<const std::int64_t> nodes) {
    Distribution distribution(*this);
    std::vector<std::span<const Member>> leaves(group * trees.size());
    while (!nodes.empty()) {
      context.throw_if_cancelled();
      const std::size_t size = std::min(nodes.size(), leaves.size());
      // For a few rows at once and tree by tree, these reads from all over memory overlap.
      for (std::size_t tree = 0; tree < trees.size(); ++tree) {
        const auto& [starts, members] = trees[tree];
        for (std::size_t place = tree; place < size; place += trees.size()) {
          const std::uint32_t* own = &starts[nodes[place]];
          leaves[place] = {members.data() + own[0], members.data() + own[1]};
          __builtin_prefetch(&leaves[place].front(), 0, 2);
          __builtin_prefetch(&leaves[place].back(), 0, 2);
        }
      }
      for (std::size_t first = 0; first < size; first += trees.size(), ++row) {
        distribution.gather(std::span(leaves).subspan(first, trees.size()));
        for (std::size_t level = 0; level < levels.size(); ++level)
          out[(row * levels.size()) + level] = distribution.quantile(levels[level]);
      }
      nodes = nodes.subspan(size);
    }
  };
  forest.visit_leaves(rows, fill, context);
}

LeafTargets leaf_targets(std::span<const Tree> trees, const tree::TreeData& data,
                         const RowDraws& draws, const Context& context) {
  const std::size_t rows = data.rows.rows();
  data::require_memory(12 * static_cast<double>(rows) * static_cast<double>(trees.size()),
                       "keeping the targets for quantiles", "lower n_estimators");
  std::vector<std::size_t> order = first_rows(rows);
  std::erase_if(order, [&](std::size_t row) { return data.weights[row] == 0; });
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return data.values[row]; });
  LeafTargets kept = {{}, std::vector<LeafTargets::Leaves>(trees.size())};
  std::vector<std::pair<std::uint32_t, std::size_t>> sorted;
  for (const std::size_t row : order) {
    if (kept.targets.empty() || kept.targets.back() < data.values[row])
      kept.targets.push_back(data.values[row]);
    sorted.emplace_back(kept.targets.size() - 1, row);
  }

  Buffer<std::uint32_t> by_tree(rows * trees.size());
  const auto note = [&](std::size_t first, std::span<const std::int64_t> nodes) {
    const std::size_t count = nodes.size() / trees.size();
    for (std::size_t tree = 0; tree < trees.size(); ++tree) {
      std::uint32_t* own = by_tree.data() + (tree * rows) + first;
      for (std::size_t row = 0; row < count; ++row)
        own[row] = static_cast<std::uint32_t>(nodes[(row * trees.size()) + tree]);
    }
  };
  PackedForest(trees, data.rows.columns(), Voting::soft).visit_leaves(data.rows, note, context);
  parallel_for(trees.size(), [&](std::size_t tree) {
    context.throw_if_cancelled();
    kept.trees[tree] =
        leaves_of(trees[tree], by_tree.data() + (tree * rows), sorted, draws.tree_weights(tree));
  });
  return kept;
}

}  // namespace hingewood::forest
