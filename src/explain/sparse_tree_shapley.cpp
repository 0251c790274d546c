// Trees against the empty row. A leaf is reached by the subsets that hold some a columns and lack
// some b others. With w = a! b! / (a + b)!, each of the former gets w / a of the leaf's value, and
// each of the latter loses w / b. The walk forks only where a row's cell and zero part ways.

#include <cstdint>
#include <vector>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "explain/dense_row.hpp"
#include "explain/shapley.hpp"
#include "tree/cell_at.hpp"
#include "tree/leaf_outputs.hpp"

namespace hingewood::explaining {
namespace {

class ZeroWalk {
 public:
  explicit ZeroWalk(const Matrix& rows) : cells_(rows), states_(rows.columns(), State::free) {}

  void read(std::size_t row) { cells_.read(row); }

  void add(const Tree& tree, const tree::LeafOutputs& leaves, const RowEntries& out) {
    for (Fork at;; at = other_way()) {
      while (!tree.nodes[at.node].is_leaf) step(tree, at, out);
      credit(leaves.of(tree.nodes[at.node]), at, out);
      release(forks_.empty() ? 0 : forks_.back().players);
      if (forks_.empty()) return;
    }
  }

 private:
  enum class State : std::uint8_t { free, present, absent };

  struct Player {
    std::size_t column;
    std::size_t entry;
  };

  /// A place in the walk.
  struct Fork {
    std::size_t node = 0;
    std::size_t players = 0;  ///< a + b.
    std::size_t present = 0;  ///< a.
    double weight = 1;        ///< w.
  };

  void step(const Tree& tree, Fork& at, const RowEntries& out) {
    const TreeNode& node = tree.nodes[at.node];
    const auto child = [&](double cell) -> std::size_t {
      return tree.goes_left(node, cell) ? at.node + 1 : node.link;
    };
    const std::size_t column = node.column;
    const double cell = states_[column] == State::absent ? 0 : cells_[column];
    const std::size_t next = child(cell);
    if (cell != 0 && states_[column] == State::free && child(0) != next) {
      players_.push_back({column, out.entry(column)});
      states_[column] = State::present;
      ++at.players;
      const double share = at.weight / static_cast<double>(at.players);
      forks_.push_back(
          {child(0), at.players, at.present, share * static_cast<double>(at.players - at.present)});
      at.weight = share * static_cast<double>(++at.present);
    }
    at.node = next;
  }

  /// Where the last fork leads if its column is absent.
  Fork other_way() {
    const Fork fork = forks_.back();
    forks_.pop_back();
    states_[players_.back().column] = State::absent;
    return fork;
  }

  void release(std::size_t kept) {
    for (; players_.size() > kept; players_.pop_back())
      states_[players_.back().column] = State::free;
  }

  void credit(std::span<const ClassShare> outputs, const Fork& at, const RowEntries& out) const {
    for (const auto [column, entry] : players_) {
      const double share = states_[column] == State::present
                               ? at.weight / static_cast<double>(at.present)
                               : -at.weight / static_cast<double>(at.players - at.present);
      for (const auto [output, value] : outputs)
        out.values[(entry * out.outputs) + output] += share * value;
    }
  }

  DenseRow cells_;
  std::vector<State> states_;
  std::vector<Player> players_;
  std::vector<Fork> forks_;
};

}  // namespace

void explain_trees_from_zero(const model::TreesModel& model, const Matrix& rows, Explanation& out,
                             const Context& context) {
  out.method = "exact, along the trees' paths, against the empty row";
  const auto trees = model.trees();
  const double zero = 0;
  const DenseView<double> zeros = {&zero, 1, rows.columns(), 0, 0};
  std::vector<tree::LeafOutputs> leaves;
  for (const Tree& tree : trees) {
    context.throw_if_cancelled();
    const tree::LeafOutputs& own =
        leaves.emplace_back(tree, model.votes_hard(), 1 / static_cast<double>(trees.size()));
    for (const auto [output, value] : own.of(tree.nodes[tree::leaf_of_row(tree, zeros, 0)]))
      out.base_values[output] += value;
  }
  ProgressMeter progress(context, std::vector<double>(rows.rows(), 1));
  parallel_blocks(rows.rows(), 32, [&](std::size_t begin, std::size_t end) {
    ZeroWalk walk(rows);
    for (std::size_t row = begin; row < end; ++row) {
      walk.read(row);
      const RowEntries entries(out, row);
      for (std::size_t tree = 0; tree < trees.size(); ++tree) {
        context.throw_if_cancelled();
        walk.add(trees[tree], leaves[tree], entries);
      }
      progress.update(row, 1);
    }
  });
}

}  // namespace hingewood::explaining
