#include "tree/optimal/anytime.hpp"

#include <algorithm>
#include <utility>

namespace hingewood::tree {
namespace {

/// For the fewest leaves, once the objective is proven. A deep tree without errors could take for
/// ever.
constexpr std::int64_t steps_for_ties = 500'000;

class Refiner {
 public:
  Refiner(const SearchProblem& problem, std::int64_t& steps) : problem_(&problem), steps_(&steps) {}

  /// Replaces the lowest subtrees of the one that `cuts` start with by the best of `height` levels.
  /// It may have `depth` levels in all.
  [[nodiscard]] Subtree refine(std::span<const Cut> cuts, const RowSet& rows, int depth,
                               int height) const {
    const bool searches = depth <= height || cuts.front().rank == 0;
    Subtree own = below(cuts, rows, depth, searches ? 0 : height);
    if (!searches || height == 0 || depth == 0 || problem_->is_out_of_time()) return own;
    const Subtree found =
        search_tree(*problem_, rows, std::min(depth, height), own.cost, *steps_).best;
    if (found.cost >= own.cost) return own;
    return depth > height ? below(found.cuts, rows, depth, height) : found;
  }

 private:
  /// Keeps the first cut and refines its children. With a `height` of 0 it only finds the cost.
  [[nodiscard]] Subtree below(std::span<const Cut> cuts, const RowSet& rows, int depth,
                              int height) const {
    const Cut cut = cuts.front();
    if (cut.rank == 0) return {problem_->loss->leaf_error(rows) + problem_->price, {cut}};
    RowSet left;
    RowSet right;
    problem_->sorted->split(rows, cut, left, right);
    const Subtree first = refine(cuts.subspan(1), left, depth - 1, height);
    return Subtree::joined(
        cut, first,
        refine(cuts.subspan(1 + subtree_size(cuts.subspan(1))), right, depth - 1, height));
  }

  const SearchProblem* problem_;
  std::int64_t* steps_;
};

}  // namespace

SearchResult search_anytime(const SearchProblem& problem, Subtree start, int depth,
                            std::int64_t& steps,
                            const std::function<void(const SearchResult&)>& on_round) {
  const RowSet& all = problem.sorted->all();
  const Refiner refiner(problem, steps);
  SearchResult result = {std::move(start),
                         problem.loss->floor(all, std::size_t{1} << depth, problem.price)};
  const auto offer = [&](const SearchResult& found) {
    if (found.best.cost < result.best.cost) result.best = found.best;
    result.lower_bound = std::clamp(
        found.lower_bound, std::min(result.lower_bound, result.best.cost), result.best.cost);
    if (result.is_optimal()) steps = std::min(steps, steps_for_ties);
    on_round(result);
  };
  offer({});
  for (int height = 1; height < depth && steps > 0 && !problem.is_out_of_time(); ++height) {
    offer({refiner.refine(result.best.cuts, all, depth, height)});
    if (height == 1) continue;
    // The greedy tree's first splits may be what holds it back.
    Subtree other = search_tree(problem, all, height, unreachable, steps).best;
    for (int lower = 1; lower <= height; ++lower)
      other = refiner.refine(other.cuts, all, depth, lower);
    offer({other});
  }
  offer(search_tree(problem, all, depth, result.best.cost, steps, offer));
  return result;
}

}  // namespace hingewood::tree
