#include "tree/optimal/search.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <queue>
#include <tuple>
#include <utility>

#include "core/parallel.hpp"
#include "tree/optimal/staircases.hpp"

namespace hingewood::tree {
namespace {

/// The root tries so many cuts at a time, whatever the threads.
constexpr std::size_t cuts_per_round = 16;
/// Of the children's proofs that one node keeps. Dropping one costs only time.
constexpr std::size_t most_kept_bytes = std::size_t{16} << 20;

/// For each order. A minimum leaf size would let more rows cost less, so proofs leave it out.
using Proof = std::vector<Staircases>;

/// Cuts next to each other that could still win, and the least of their bounds.
struct Run {
  Cost bound;
  std::uint32_t order;
  CutRange cuts;

  bool operator>(const Run& other) const {
    return std::tie(bound, order, cuts.first) >
           std::tie(other.bound, other.order, other.cuts.first);
  }
};

/// What is asked of one node.
struct Goal {
  int depth;
  Cost cap;
  Cost floor;  ///< A lower bound that is already known.
  std::size_t min_rows;
};

/// One side of a cut that is tried.
struct Child {
  RowSet rows;
  Proof proof;
  SearchResult relaxed;  ///< Without the minimum leaf size.
};

/// Trying one cut of a run.
struct Probe {
  Run run = {};
  Cut cut = {};
  CutRange equal_cuts = {};
  Child left = {};
  Child right = {};
  SearchResult result = {};
  std::int64_t steps = 0;
};

SearchResult solve(const SearchProblem& problem, const RowSet& rows, const Goal& goal, Proof& proof,
                   std::int64_t& steps);

class NodeSearch {
 public:
  NodeSearch(const SearchProblem& problem, const RowSet& rows, const Goal& goal, Proof& proof)
      : problem_(&problem), rows_(&rows), goal_(goal), proof_(&proof) {
    const SortedRows& sorted = *problem.sorted;
    best_ = {problem.loss->leaf_error(rows) + problem.price, {Cut()}};
    goal_.floor = std::max(goal.floor,
                           problem.loss->floor(rows, std::size_t{1} << goal.depth, problem.price));
    proof.resize(sorted.orders());
    if (is_settled()) {
      closed_ = goal_.floor;
      return;
    }
    for (std::uint32_t order = 0; order < sorted.orders(); ++order) {
      const CutRange cuts = sorted.cuts_of(rows, order, goal.min_rows);
      if (cuts.first > cuts.last) continue;
      proof[order].raise_left(cuts.first, problem.price);
      proof[order].raise_right(cuts.last, problem.price);
      reopen(order, cuts);
    }
  }

  /// Tries a cut of each of the runs with the lowest bounds, as many as there are `probes`. False
  /// once it has finished or has to stop.
  bool advance(std::span<Probe> probes, std::int64_t& steps) {
    if (is_settled() || steps <= 0 || problem_->is_out_of_time()) return false;
    std::size_t count = 0;
    while (count < probes.size() && take_run(probes[count].run)) ++count;
    if (count == 0) return false;
    const std::int64_t share = steps / static_cast<std::int64_t>(count);
    for (Probe& probe : probes.first(count)) probe.steps = share - 1;
    if (count == 1) {
      run(probes[0]);
    } else {
      parallel_for(count, [&](std::size_t index) { run(probes[index]); });
    }
    bool were_resolved = true;
    for (Probe& probe : probes.first(count)) {
      steps -= share - probe.steps;
      learn(probe);
      were_resolved = were_resolved && probe.result.lower_bound >= target();
    }
    return were_resolved;
  }

  [[nodiscard]] SearchResult result() const {
    const Cost open = runs_.empty() ? unreachable : runs_.top().bound;
    return {best_, std::min(best_.cost, std::max(goal_.floor, std::min(closed_, open)))};
  }

 private:
  /// What a cut has to beat.
  [[nodiscard]] Cost target() const { return std::min(goal_.cap, best_.cost); }
  [[nodiscard]] bool is_settled() const { return goal_.floor >= target(); }

  /// Queues the runs among the cuts that could still win.
  void reopen(std::uint32_t order, CutRange range) {
    std::optional<Run> open;
    (*proof_)[order].for_each_level(range, [&](CutRange cuts, Cost bound) {
      if (bound < target()) {
        open = Run{std::min(bound, open ? open->bound : bound),
                   order,
                   {open ? open->cuts.first : cuts.first, cuts.last}};
        return;
      }
      closed_ = std::min(closed_, bound);
      if (open) runs_.push(*std::exchange(open, std::nullopt));
    });
    if (open) runs_.push(*open);
  }

  /// A queued run may since have shrunk, or its bound have risen.
  bool take_run(Run& taken) {
    while (!runs_.empty() && runs_.top().bound < target()) {
      taken = runs_.top();
      runs_.pop();
      Cost lowest = unreachable;
      Cost highest = 0;
      (*proof_)[taken.order].for_each_level(taken.cuts, [&](CutRange, Cost bound) {
        lowest = std::min(lowest, bound);
        highest = std::max(highest, bound);
      });
      if (lowest == taken.bound && highest < target()) return true;
      reopen(taken.order, taken.cuts);
    }
    return false;
  }

  /// It changes nothing but the probe.
  void run(Probe& probe) const {
    const SortedRows& sorted = *problem_->sorted;
    const auto [bound, order, cuts] = probe.run;
    const Staircases& stairs = (*proof_)[order];
    const Code rank = sorted.middle(order, cuts);
    probe.cut = {order, rank};
    probe.equal_cuts = sorted.equal_cuts(*rows_, probe.cut);
    sorted.split(*rows_, probe.cut, probe.left.rows, probe.right.rows);
    if (goal_.depth > 2) inherit_proofs(probe);
    const auto solve_child = [&](Child& child, Cost other_side, Cost floor, std::size_t min_rows) {
      return solve(*problem_, child.rows, {goal_.depth - 1, target() - other_side, floor, min_rows},
                   child.proof, probe.steps);
    };
    // A child that reaches its cap rules out the whole of its half of the run.
    SearchResult& left = probe.left.relaxed;
    SearchResult& right = probe.right.relaxed;
    left = solve_child(probe.left, stairs.right_at(cuts.last), stairs.left_at(rank), 1);
    right = solve_child(
        probe.right,
        probe.equal_cuts.first <= cuts.first ? left.lower_bound : stairs.left_at(cuts.first),
        stairs.right_at(rank), 1);
    const auto join = [&](const SearchResult& low, const SearchResult& high) -> SearchResult {
      const bool wins = low.best.cost + high.best.cost < target();
      return {wins ? Subtree::joined(probe.cut, low.best, high.best) : Subtree(),
              low.lower_bound + high.lower_bound};
    };
    const std::size_t min_rows = goal_.min_rows;
    if (min_rows == 1 || left.lower_bound + right.lower_bound >= target()) {
      probe.result = join(left, right);
    } else {
      const SearchResult low =
          solve_child(probe.left, right.lower_bound, left.lower_bound, min_rows);
      probe.result =
          join(low, solve_child(probe.right, low.lower_bound, right.lower_bound, min_rows));
    }
  }

  /// Each child starts from the proof of its largest subset that has been solved.
  void inherit_proofs(Probe& probe) const {
    const std::pair key(probe.cut.order, probe.cut.rank);
    const auto after = kept_.lower_bound(key);
    const auto before = after == kept_.begin() ? kept_.end() : std::prev(after);
    const auto is_near = [&](auto other) {
      return other != kept_.end() && other->first.first == probe.cut.order;
    };
    probe.left.proof = is_near(before) ? before->second.first : Proof();
    probe.right.proof = is_near(after) ? after->second.second : Proof();
  }

  void learn(Probe& probe) {
    const auto [bound, order, cuts] = probe.run;
    const auto [first, last] = probe.equal_cuts;
    (*proof_)[order].raise_left(first, probe.left.relaxed.lower_bound);
    (*proof_)[order].raise_right(last, probe.right.relaxed.lower_bound);
    if (probe.result.best.cost < best_.cost) best_ = std::move(probe.result.best);
    closed_ = std::min(closed_, probe.result.lower_bound);
    reopen(order, {cuts.first, first - 1});
    reopen(order, {last + 1, cuts.last});
    if (goal_.depth <= 2 || kept_bytes_ > most_kept_bytes) return;
    for (const Child* child : {&probe.left, &probe.right}) {
      for (const Staircases& stairs : child->proof) kept_bytes_ += stairs.bytes();
    }
    kept_[{order, probe.cut.rank}] = {std::move(probe.left.proof), std::move(probe.right.proof)};
  }

  const SearchProblem* problem_;
  const RowSet* rows_;
  Goal goal_;
  Proof* proof_;
  Subtree best_;
  Cost closed_ = unreachable;  ///< The least bound of the cuts that are in no run.
  std::priority_queue<Run, std::vector<Run>, std::greater<>> runs_;
  /// The proofs of the left and the right child, by order and rank.
  std::map<std::pair<std::uint32_t, Code>, std::pair<Proof, Proof>> kept_;
  std::size_t kept_bytes_ = 0;
};

SearchResult solve(const SearchProblem& problem, const RowSet& rows, const Goal& goal, Proof& proof,
                   std::int64_t& steps) {
  if (goal.floor >= goal.cap) return {{}, goal.floor};
  // Three leaves may cost too much, whatever the depth.
  if (goal.depth == 1 || goal.cap <= 3 * problem.price) {
    // Without a cap, since the exact cost makes a higher step for nothing.
    const auto [cost, cut] = problem.loss->best_stump(rows, problem.price, goal.min_rows);
    return {{cost, cut.rank == 0 ? std::vector<Cut>(1) : std::vector<Cut>{cut, {}, {}}},
            goal.depth == 1 ? cost : std::min(cost, 3 * problem.price)};
  }
  NodeSearch search(problem, rows, goal, proof);
  for (Probe probe; search.advance({&probe, 1}, steps);) continue;
  return search.result();
}

}  // namespace

Subtree Subtree::joined(Cut cut, const Subtree& left, const Subtree& right) {
  Subtree tree = {left.cost + right.cost, {cut}};
  for (const Subtree* child : {&left, &right})
    tree.cuts.insert(tree.cuts.end(), child->cuts.begin(), child->cuts.end());
  return tree;
}

std::size_t subtree_size(std::span<const Cut> cuts) {
  std::size_t size = 0;
  for (int open = 1; open > 0; ++size) open += cuts[size].rank == 0 ? -1 : 1;
  return size;
}

SearchResult search_tree(const SearchProblem& problem, const RowSet& rows, int depth, Cost cap,
                         std::int64_t& steps,
                         const std::function<void(const SearchResult&)>& on_round) {
  const Goal goal = {depth, cap, problem.price, problem.min_rows};
  Proof proof;
  if (depth == 1) return solve(problem, rows, goal, proof, steps);
  NodeSearch search(problem, rows, goal, proof);
  for (std::vector<Probe> probes(cuts_per_round); search.advance(probes, steps);) {
    if (on_round) on_round(search.result());
  }
  return search.result();
}

}  // namespace hingewood::tree
