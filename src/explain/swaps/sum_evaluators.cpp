// Models whose outputs are sums: over the columns of an equation, or the trees of a forest.

#include <algorithm>
#include <cstdint>

#include "core/parallel.hpp"
#include "data/memory_limit.hpp"
#include "data/rows_per_block.hpp"
#include "explain/dense_row.hpp"
#include "explain/swaps/swap.hpp"
#include "tree/cell_at.hpp"
#include "tree/leaf_outputs.hpp"

namespace hingewood::explaining {
namespace {

/// Knuth's two-sum. A term that is taken back leaves no rounding behind, so rows that a swap makes
/// equal still tie when they are ranked.
class CompensatedSum {
 public:
  void add(double term) {
    const double next = sum_ + term;
    const double taken = next - sum_;
    error_ += (sum_ - (next - taken)) + (term - taken);
    sum_ = next;
  }

  [[nodiscard]] double value() const { return sum_ + error_; }

 private:
  double sum_ = 0;
  double error_ = 0;
};

std::vector<CompensatedSum> zero_sums(std::size_t rows, std::size_t outputs) {
  data::require_memory(
      static_cast<double>(rows) * static_cast<double>(outputs * sizeof(CompensatedSum)),
      "the outputs of the rows", "give fewer rows");
  return std::vector<CompensatedSum>(rows * outputs);
}

class LinearEvaluator final : public SwapEvaluator {
 public:
  LinearEvaluator(const Matrix& weights, std::span<const double> intercepts, const Matrix& rows,
                  const Context& context)
      : weights_(weights),
        functions_(intercepts.size()),
        sums_(zero_sums(rows.rows(), functions_)) {
    const std::size_t block =
        data::rows_per_block(rows.stored_count() / std::max<std::size_t>(rows.rows(), 1));
    DenseRow normal(weights);
    for (std::size_t function = 0; function < functions_; ++function) {
      normal.read(function);
      parallel_blocks(rows.rows(), block, [&](std::size_t begin, std::size_t end) {
        context.throw_if_cancelled();
        for (std::size_t row = begin; row < end; ++row) {
          CompensatedSum sum;
          sum.add(intercepts[function]);
          rows.for_each_stored(
              row, [&](std::size_t column, double cell) { sum.add(normal[column] * cell); });
          sums_[(row * functions_) + function] = sum;
        }
      });
    }
  }

  void evaluate(const Swap& swap, RowList listed, std::span<double> out,
                const Context& /*context*/) const override {
    std::vector<double> weights;  // The swap's columns x functions.
    weights_.visit([&](const auto& view) {
      for (std::size_t column = swap.begin(); column < swap.end(); ++column) {
        for (std::size_t function = 0; function < functions_; ++function)
          weights.push_back(tree::cell_at(view, function, column));
      }
    });
    auto next = out.begin();
    for (const std::size_t row : listed) {
      for (std::size_t function = 0; function < functions_; ++function) {
        const auto term = [&](const Swap::Cell& cell) {
          return weights[((cell.column - swap.begin()) * functions_) + function] * cell.value;
        };
        CompensatedSum sum = sums_[(row * functions_) + function];
        for (const Swap::Cell& cell : swap.own(row)) sum.add(-term(cell));
        for (const Swap::Cell& cell : swap.given(row)) sum.add(term(cell));
        *next++ = sum.value();
      }
    }
  }

 private:
  Matrix weights_;
  std::size_t functions_;
  std::vector<CompensatedSum> sums_;
};

/// A row walks on only from a split on the swapped column that now sends it the other way.
class PathEvaluator final : public SwapEvaluator {
 public:
  PathEvaluator(const model::TreesModel& model, const Matrix& rows, const Context& context)
      : trees_(model.trees()),
        rows_(rows),
        outputs_(model.values_per_row()),
        sums_(zero_sums(rows.rows(), outputs_)) {
    data::require_memory(
        static_cast<double>(rows.rows()) * static_cast<double>(trees_.size() * sizeof(Arrival)),
        "the leaves that the rows reach", "give fewer rows");
    arrivals_.resize(rows.rows() * trees_.size());
    for (const Tree& tree : trees_) leaves_.emplace_back(tree, model.votes_hard(), 1);
    constexpr std::size_t batch = 4096;
    std::vector<std::int64_t> nodes;
    for (std::size_t begin = 0; begin < rows.rows(); begin += batch) {
      const std::size_t end = std::min(begin + batch, rows.rows());
      nodes.resize((end - begin) * trees_.size());
      model.packed().apply(rows.slice(begin, end), nodes, context);
      for (std::size_t tree = 0; tree < trees_.size(); ++tree) {
        for (std::size_t row = begin; row < end; ++row) {
          const auto leaf =
              static_cast<std::uint32_t>(nodes[((row - begin) * trees_.size()) + tree]);
          arrivals_[(tree * rows.rows()) + row] = {row, leaf};
          add_leaf(tree, leaf, 1, &sums_[row * outputs_]);
        }
      }
    }
    for (std::size_t tree = 0; tree < trees_.size(); ++tree) {
      context.throw_if_cancelled();
      list_splits(tree);
    }
    std::ranges::stable_sort(splits_, {}, &ReachedSplit::column);
  }

  void evaluate(const Swap& swap, RowList listed, std::span<double> out,
                const Context& context) const override {
    std::vector<SwappedRow> swapped(rows_.rows());
    std::vector<CompensatedSum> sums(out.size());
    for (std::size_t place = 0; place < listed.size(); ++place) {
      const std::size_t row = listed[place];
      const auto given = swap.given(row);
      swapped[row] = {&sums[place * outputs_], given.empty() ? 0 : given.front().value};
      std::copy_n(&sums_[row * outputs_], outputs_, swapped[row].sums);
    }
    for (const ReachedSplit& split :
         std::ranges::equal_range(splits_, swap.begin(), {}, &ReachedSplit::column)) {
      context.throw_if_cancelled();
      rows_.visit([&](const auto& view) { divert(view, split, swapped); });
    }
    std::ranges::transform(sums, out.begin(), [&](const CompensatedSum& sum) {
      return sum.value() / static_cast<double>(trees_.size());
    });
  }

 private:
  struct Arrival {
    std::size_t row;
    std::uint32_t leaf;
  };

  struct ReachedSplit {
    std::size_t column;
    std::size_t tree;
    std::size_t node;
    std::span<const Arrival> arrivals;
  };

  struct SwappedRow {
    CompensatedSum* sums = nullptr;  ///< Null unless the row is listed.
    double cell = 0;
    std::size_t diverted_in = SIZE_MAX;  ///< The last tree in which it has left its path.
  };

  void add_leaf(std::size_t tree, std::size_t node, double sign, CompensatedSum* sums) const {
    for (const auto [output, value] : leaves_[tree].of(trees_[tree].nodes[node]))
      sums[output].add(sign * value);
  }

  /// A subtree's nodes are consecutive, and so are its rows once they are sorted by their leaves.
  void list_splits(std::size_t tree) {
    const std::vector<TreeNode>& nodes = trees_[tree].nodes;
    const auto arrivals = std::span(arrivals_).subspan(tree * rows_.rows(), rows_.rows());
    std::ranges::sort(arrivals, {}, &Arrival::leaf);
    std::vector<std::span<const Arrival>> below(nodes.size());
    below.front() = arrivals;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      const TreeNode& node = nodes[index];
      const auto own = below[index];
      if (node.is_leaf || own.empty()) continue;
      splits_.push_back({node.column, tree, index, own});
      const auto right = std::ranges::lower_bound(own, node.link, {}, &Arrival::leaf);
      below[index + 1] = {own.begin(), right};
      below[node.link] = {right, own.end()};
    }
  }

  template <class View>
  void divert(const View& view, const ReachedSplit& split, std::span<SwappedRow> swapped) const {
    const Tree& tree = trees_[split.tree];
    const TreeNode& top = tree.nodes[split.node];
    for (const auto [row, leaf] : split.arrivals) {
      SwappedRow& own = swapped[row];
      if (own.sums == nullptr || own.diverted_in == split.tree) continue;
      const bool goes_left = tree.goes_left(top, own.cell);
      if (goes_left == (leaf < top.link)) continue;
      own.diverted_in = split.tree;
      std::size_t index = goes_left ? split.node + 1 : top.link;
      while (!tree.nodes[index].is_leaf) {
        const TreeNode& node = tree.nodes[index];
        const double cell =
            node.column == split.column ? own.cell : tree::cell_at(view, row, node.column);
        index = tree.goes_left(node, cell) ? index + 1 : node.link;
      }
      add_leaf(split.tree, leaf, -1, own.sums);
      add_leaf(split.tree, index, 1, own.sums);
    }
  }

  std::span<const Tree> trees_;
  Matrix rows_;
  std::size_t outputs_;
  std::vector<CompensatedSum> sums_;
  std::vector<tree::LeafOutputs> leaves_;
  std::vector<Arrival> arrivals_;     ///< Tree after tree.
  std::vector<ReachedSplit> splits_;  ///< By column, then by tree, then from the root down.
};

}  // namespace

std::unique_ptr<SwapEvaluator> linear_evaluator(const Matrix& weights,
                                                std::span<const double> intercepts,
                                                const Matrix& rows, const Context& context) {
  return std::make_unique<LinearEvaluator>(weights, intercepts, rows, context);
}

std::unique_ptr<SwapEvaluator> path_evaluator(const model::TreesModel& model, const Matrix& rows,
                                              const Context& context) {
  return std::make_unique<PathEvaluator>(model, rows, context);
}

}  // namespace hingewood::explaining
