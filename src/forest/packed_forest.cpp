#include "forest/packed_forest.hpp"

#include <numeric>

#include "core/fail.hpp"
#include "forest/row_blocks.hpp"

namespace hingewood::forest {
namespace {

/// Threads take longer to start than this many walks and keys take.
constexpr std::size_t small_job = 8192;

/// Whether a block has too few rows to repay fetching each tree, and there are trees enough to
/// walk side by side instead.
bool goes_row_by_row(const PackedTrees& forest, const RowBlock& block) {
  const std::size_t trees = forest.trees.size();
  return block.size <= 2 * trees && block.size <= 8 + (forest.origins.size() / (128 * trees));
}

std::span<std::uint32_t> all_rows(RowBlock& block) {
  const auto rows = std::span(block.rows).first(block.size);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

void add_all_trees(const PackedTrees& forest, RowBlock& block, std::size_t row, double* sums) {
  const std::size_t* leaves = block.walker.walk_trees(row);
  std::visit(
      [&](const auto& nodes) {
        for (std::size_t tree = 0; tree < forest.trees.size(); ++tree) {
          add_outcome(forest.trees[tree], forest.class_count, nodes[leaves[tree]].wide().test,
                      sums);
        }
      },
      forest.nodes);
}

/// Keeps the rows whose leading class is at most `votes_left` ahead of the next.
std::span<std::uint32_t> undecided(std::span<std::uint32_t> rows, const double* sums,
                                   std::size_t classes, std::size_t votes_left) {
  // Far above the rounding of any sum of shares.
  const double reach = static_cast<double>(votes_left) + 1e-3;
  std::size_t kept = 0;
  for (const std::uint32_t row : rows) {
    double first = 0;
    double second = 0;
    for (const double sum : std::span(sums + (row * classes), classes)) {
      second = std::max(second, std::min(first, sum));
      first = std::max(first, sum);
    }
    rows[kept] = row;
    kept += first - second <= reach ? 1 : 0;
  }
  return rows.first(kept);
}

/// The mean over the trees, for each row of the block. If `stops_early`, only which class leads
/// is right. Both ways add a row's trees in the same order, so they give the same bits.
void average(const PackedTrees& forest, RowBlock& block, bool stops_early, std::span<double> sums,
             const Context& context) {
  const std::size_t width = forest.outputs();
  const std::size_t trees = forest.trees.size();
  std::ranges::fill(sums, 0.0);
  if (goes_row_by_row(forest, block)) {
    for (std::size_t row = 0; row < block.size; ++row)
      add_all_trees(forest, block, row, &sums[row * width]);
  } else {
    auto rows = all_rows(block);
    std::size_t next_check = stops_early ? (trees / 2) + 1 + (width / 8) : trees;
    for (std::size_t tree = 0; tree < trees && !rows.empty(); ++tree) {
      context.throw_if_cancelled();
      if (tree == next_check) {
        rows = undecided(rows, sums.data(), width, trees - tree);
        next_check += 2 + (width / 4);
      }
      add_tree(forest, tree, block, rows, sums.data());
    }
  }
  for (double& sum : sums) sum /= static_cast<double>(trees);
}

/// With one tree a row's class is its leaf's, so no sums are needed.
void leaf_classes(const PackedTrees& forest, RowBlock& block, std::span<std::int32_t> classes) {
  const std::size_t* leaves = block.walker.walk_rows(0, all_rows(block));
  const auto leading = [&](std::uint32_t outcome) -> std::uint32_t {
    if (outcome < forest.class_count) return outcome;
    const LeafShare* best = &forest.trees[0].shares[outcome - forest.class_count];
    for (const LeafShare* entry = best; !entry++->is_last;)
      best = entry->share > best->share ? entry : best;
    return best->label;
  };
  std::visit(
      [&](const auto& nodes) {
        for (std::size_t row = 0; row < block.size; ++row)
          classes[row] = static_cast<std::int32_t>(leading(nodes[leaves[row]].wide().test));
      },
      forest.nodes);
}

void find_leaves(const PackedTrees& forest, RowBlock& block, std::span<std::int64_t> nodes,
                 const Context& context) {
  const std::size_t trees = forest.trees.size();
  if (goes_row_by_row(forest, block)) {
    for (std::size_t row = 0; row < block.size; ++row) {
      const std::size_t* leaves = block.walker.walk_trees(row);
      for (std::size_t tree = 0; tree < trees; ++tree)
        nodes[(row * trees) + tree] = forest.origins[leaves[tree]];
    }
    return;
  }
  const auto all = all_rows(block);
  for (std::size_t tree = 0; tree < trees; ++tree) {
    context.throw_if_cancelled();
    const std::size_t* leaves = block.walker.walk_rows(tree, all);
    for (const std::size_t row : all) nodes[(row * trees) + tree] = forest.origins[leaves[row]];
  }
}

/// Calls `use(block, part)` with each block and its part of `out`.
template <class Value, class Use>
void fill(const PackedTrees& forest, const Matrix& rows, std::span<Value> out, std::size_t width,
          const Context& context, Use use) {
  if (rows.columns() != forest.columns) {
    fail("the rows have {} columns, but the trees need {}", rows.columns(), forest.columns);
  }
  if (out.size() != rows.rows() * width) {
    fail("the output has room for {} values; give it {}", out.size(), rows.rows() * width);
  }
  const auto work = [&] {
    for_each_block(forest, rows, context, [&](RowBlock& block) {
      use(block, out.subspan(block.begin * width, block.size * width));
    });
  };
  const std::size_t size = rows.rows() * (forest.trees.size() + (forest.slots.count() / 32));
  // A negative count is for `with_threads` to report.
  if ((size < small_job || rows.rows() == 1) && context.threads >= 0) {
    work();
  } else {
    with_threads(context, work);
  }
}

}  // namespace

PackedForest::PackedForest(std::span<const Tree> trees, std::size_t columns, Voting voting)
    : packed_(std::make_shared<const PackedTrees>(trees, columns, voting)) {}

void PackedForest::predict(const Matrix& rows, std::span<double> out,
                           const Context& context) const {
  const PackedTrees& forest = *packed_;
  fill(forest, rows, out, forest.outputs(), context, [&](RowBlock& block, std::span<double> means) {
    average(forest, block, false, means, context);
  });
}

void PackedForest::classify(const Matrix& rows, std::span<std::int32_t> out,
                            const Context& context) const {
  const PackedTrees& forest = *packed_;
  fill(forest, rows, out, 1, context, [&](RowBlock& block, std::span<std::int32_t> classes) {
    if (forest.trees.size() == 1) {
      leaf_classes(forest, block, classes);
      return;
    }
    block.means.reset(block.size * forest.class_count);
    const std::span means(block.means.data(), block.means.size());
    average(forest, block, true, means, context);
    choose_classes(means, classes);
  });
}

void choose_classes(std::span<const double> shares, std::span<std::int32_t> classes) {
  const std::size_t count = classes.empty() ? 0 : shares.size() / classes.size();
  for (std::size_t row = 0; row < classes.size(); ++row) {
    const double* own = &shares[row * count];
    std::size_t best = 0;
    double highest = own[0];
    for (std::size_t label = 1; label < count; ++label) {
      best = own[label] > highest ? label : best;
      highest = std::max(highest, own[label]);
    }
    classes[row] = static_cast<std::int32_t>(best);
  }
}

void PackedForest::apply(const Matrix& rows, std::span<std::int64_t> out,
                         const Context& context) const {
  const PackedTrees& forest = *packed_;
  fill(forest, rows, out, forest.trees.size(), context,
       [&](RowBlock& block, std::span<std::int64_t> nodes) {
         find_leaves(forest, block, nodes, context);
       });
}

void PackedForest::visit_leaves(const Matrix& rows,
                                FunctionRef<void(std::size_t, std::span<const std::int64_t>)> visit,
                                const Context& context) const {
  const PackedTrees& forest = *packed_;
  with_threads(context, [&] {
    for_each_block(forest, rows, context, [&](RowBlock& block) {
      Buffer<std::int64_t> room(block.size * forest.trees.size());
      const std::span nodes(room.data(), room.size());
      find_leaves(forest, block, nodes, context);
      visit(block.begin, nodes);
    });
  });
}

}  // namespace hingewood::forest
