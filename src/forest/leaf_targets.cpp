#include "forest/leaf_targets.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/buffer.hpp"
#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/memory_limit.hpp"

namespace hingewood::forest {
namespace {

/// One row's weights on the targets. Buckets of ranks leave only a few entries to sort.
class Distribution {
 public:
  explicit Distribution(const LeafTargets& kept) : kept_(&kept), leaves_(kept.trees.size()) {}

  void gather(std::span<const std::int64_t> nodes) {
    // In a loop of their own, these reads from all over memory overlap.
    std::size_t count = 0;
    for (std::size_t tree = 0; tree < nodes.size(); ++tree) {
      const LeafTargets::Members& members = kept_->trees[tree];
      const std::uint32_t* starts = members.starts.data() + nodes[tree];
      leaves_[tree] = {members.ranks.data() + starts[0], members.ranks.data() + starts[1]};
      __builtin_prefetch(leaves_[tree].data());
      count += leaves_[tree].size();
    }
    entries_.resize(count);
    Entry* next = entries_.data();
    const std::vector<double>& weights = kept_->weights;
    lowest_ = UINT32_MAX;
    std::uint32_t highest = 0;
    for (const auto leaf : leaves_) {
      double total = weights.empty() ? static_cast<double>(leaf.size()) : 0;
      for (std::size_t place = 0; place < leaf.size() && !weights.empty(); ++place)
        total += weights[leaf[place]];
      for (const std::uint32_t rank : leaf)
        *next++ = {rank, (weights.empty() ? 1 : weights[rank]) / total};
      lowest_ = std::min(lowest_, leaf.front());
      highest = std::max(highest, leaf.back());
    }
    shift_ = std::bit_width((highest - lowest_) / buckets);
    sums_.fill(0);
    for (const Entry& entry : entries_) sums_[bucket_of(entry)] += entry.weight;
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
  }

  [[nodiscard]] double quantile(double level) {
    // A level that a sum meets exactly must not slip to the next target by rounding.
    const double wanted = std::max(level * sums_.back() * (1 - 1e-12), 1e-300);
    const auto bucket =
        static_cast<std::size_t>(std::ranges::lower_bound(sums_, wanted) - sums_.begin());
    inside_.clear();
    for (const Entry& entry : entries_) {
      if (bucket_of(entry) == bucket) inside_.push_back(entry);
    }
    std::ranges::sort(inside_, {}, &Entry::rank);
    double sum = bucket == 0 ? 0 : sums_[bucket - 1];
    for (const Entry& entry : inside_) {
      sum += entry.weight;
      if (sum >= wanted) return kept_->targets[entry.rank];
    }
    return kept_->targets[inside_.back().rank];
  }

 private:
  struct Entry {
    std::uint32_t rank;
    double weight;
  };

  static constexpr std::uint32_t buckets = 64;

  [[nodiscard]] std::size_t bucket_of(const Entry& entry) const {
    return (entry.rank - lowest_) >> shift_;
  }

  const LeafTargets* kept_;
  std::vector<std::span<const std::uint32_t>> leaves_;
  std::vector<Entry> entries_;
  std::vector<Entry> inside_;
  std::array<double, buckets> sums_ = {};
  std::uint32_t lowest_ = 0;
  std::uint32_t shift_ = 0;
};

/// `nodes` has the leaf of each row, and `order` the rows by rank.
LeafTargets::Members members_of(const Tree& tree, const std::uint32_t* nodes,
                                std::span<const std::uint32_t> order) {
  LeafTargets::Members members = {std::vector<std::uint32_t>(tree.nodes.size() + 1),
                                  std::vector<std::uint32_t>(order.size())};
  for (const std::uint32_t row : order) ++members.starts[nodes[row]];
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (tree.nodes[node].is_leaf && members.starts[node] == 0)
      fail(
          "quantiles needs the rows that the warm start's trees grew on; give those, or fit "
          "afresh");
  }
  std::partial_sum(members.starts.begin(), members.starts.end(), members.starts.begin());
  for (auto rank = static_cast<std::uint32_t>(order.size()); rank-- > 0;)
    members.ranks[--members.starts[nodes[order[rank]]]] = rank;
  return members;
}

}  // namespace

void LeafTargets::quantiles(const PackedForest& forest, const Matrix& rows,
                            std::span<const double> levels, std::span<double> out,
                            const Context& context) const {
  const auto fill = [&](std::size_t row, std::span<const std::int64_t> nodes) {
    Distribution distribution(*this);
    for (; !nodes.empty(); nodes = nodes.subspan(trees.size()), ++row) {
      context.throw_if_cancelled();
      distribution.gather(nodes.first(trees.size()));
      for (std::size_t level = 0; level < levels.size(); ++level)
        out[(row * levels.size()) + level] = distribution.quantile(levels[level]);
    }
  };
  forest.visit_leaves(rows, fill, context);
}

LeafTargets leaf_targets(std::span<const Tree> trees, const tree::TreeData& data,
                         const Context& context) {
  const std::size_t rows = data.rows.rows();
  data::require_memory(8 * static_cast<double>(rows) * static_cast<double>(trees.size()),
                       "keeping the targets for quantiles", "lower n_estimators");
  std::vector<std::uint32_t> order;
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (data.weights[row] > 0) order.push_back(row);
  }
  std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return data.values[row]; });
  LeafTargets kept = {{}, {}, std::vector<LeafTargets::Members>(trees.size())};
  for (const std::uint32_t row : order) {
    kept.targets.push_back(data.values[row]);
    kept.weights.push_back(data.weights[row]);
  }
  if (std::ranges::count(kept.weights, kept.weights.front()) == std::ssize(order))
    kept.weights = {};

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
    kept.trees[tree] = members_of(trees[tree], by_tree.data() + (tree * rows), order);
  });
  return kept;
}

}  // namespace hingewood::forest
