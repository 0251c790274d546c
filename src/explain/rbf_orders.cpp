#include "explain/rbf_orders.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <iterator>
#include <limits>
#include <map>

#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "data/memory_limit.hpp"
#include "svm/one_vs_one.hpp"
#include "svm/predict/expansion.hpp"

namespace hingewood::explaining {
namespace {

constexpr std::size_t lane_count = 16;

/// One number for each vector of a block.
using Lanes = Eigen::Array<double, lane_count, 1>;

}  // namespace

struct RbfOrders::VectorBlock {
  std::vector<Lanes> columns;
  std::vector<std::size_t> functions;  ///< Those in which any of the vectors has a term.
  std::vector<Lanes> weights;          ///< For each of them.
};

namespace {

/// One block of vectors at a time, against the mixtures of two rows.
class BlockWalk {
 public:
  BlockWalk(const RowPair& pair, double gamma)
      : pair_(&pair),
        gamma_(gamma),
        present_(pair.players()),
        absent_(pair.players()),
        later_(pair.players()) {
    std::ranges::set_difference(first_rows(pair.present.size()), pair.columns,
                                std::back_inserter(equal_));
  }

  /// As in `RbfFactors`.
  void read(const RbfOrders::VectorBlock& block) {
    block_ = &block;
    const auto distance = [&](const std::vector<double>& row, RowList columns) {
      Lanes sum = Lanes::Zero();
      for (const std::size_t column : columns)
        sum += (block.columns[column] - row[column]).square();
      return sum;
    };
    Lanes shared = distance(pair_->present, equal_);
    for (std::size_t player = 0; player < present_.size(); ++player) {
      const Lanes near = distance(pair_->present, pair_->columns_of(player));
      const Lanes far = distance(pair_->absent, pair_->columns_of(player));
      shared += near.min(far);
      const Lanes gap = near - far;
      const Lanes smaller = (-gamma_ * gap.abs()).exp();
      // The nearer side gets 1. Eigen's `select` would branch on each lane.
      const Lanes side = gap * std::numeric_limits<double>::max();
      present_[player] = smaller.max((-side).min(1.0));
      absent_[player] = smaller.max(side.min(1.0));
    }
    scale_ = (-gamma_ * shared).exp();
  }

  /// Adds to the functions' values, of which `sums` has `count` for each step of the order.
  void add(RowList order, std::size_t count, double* sums) {
    add_half(order, present_, absent_, count, sums);
    add_half(order, absent_, present_, count, sums + (order.size() * count));
  }

 private:
  /// At each step, the players whose turn has come have the factors `after`.
  void add_half(RowList order, std::span<const Lanes> after, std::span<const Lanes> before,
                std::size_t count, double* sums) {
    Lanes product = scale_;
    for (std::size_t step = order.size(); step-- > 0;)
      later_[step] = product *= before[order[step]];
    product.setOnes();
    for (std::size_t step = 0; step < order.size(); ++step, sums += count) {
      const Lanes kernel = product * later_[step];
      for (std::size_t term = 0; term < block_->functions.size(); ++term)
        sums[block_->functions[term]] += (kernel * block_->weights[term]).sum();
      product *= after[order[step]];
    }
  }

  const RowPair* pair_;
  const RbfOrders::VectorBlock* block_ = nullptr;
  double gamma_;
  std::vector<std::size_t> equal_;  ///< The columns of no player.
  Lanes scale_ = Lanes::Zero();
  std::vector<Lanes> present_;
  std::vector<Lanes> absent_;
  std::vector<Lanes> later_;
};

}  // namespace

RbfOrders::RbfOrders(const SvmGame& game, const KernelSvm& svm, const Context& context)
    : svm_(&svm),
      classes_(game.classes),
      blocks_(block_count(svm.support_vectors.rows(), lane_count)),
      row_scores_(game.outputs(game.rows, context)),
      background_scores_(game.outputs(game.background, context)) {
  const auto [vectors, terms] = svm::expand(svm);
  data::require_memory(static_cast<double>(vectors.stored_count()) * sizeof(double),
                       "a copy of the support vectors", "explain the pairs of classes instead");
  auto term = terms.begin();
  for (std::size_t first = 0; first < vectors.rows(); first += lane_count) {
    VectorBlock& block = blocks_[first / lane_count];
    block.columns.assign(vectors.columns(), Lanes::Zero());
    std::map<std::size_t, Lanes> weights;
    for (std::size_t lane = 0; lane < std::min(lane_count, vectors.rows() - first); ++lane) {
      const auto index = static_cast<Eigen::Index>(lane);
      vectors.for_each_stored(first + lane, [&](std::size_t column, double cell) {
        block.columns[column][index] = cell;
      });
      for (; term != terms.end() && term->vector == first + lane; ++term)
        weights.try_emplace(term->function, Lanes::Zero()).first->second[index] = term->weight;
    }
    for (const auto& [function, own] : weights) {
      block.functions.push_back(function);
      block.weights.push_back(own);
    }
  }
}

RbfOrders::~RbfOrders() = default;

std::vector<double> RbfOrders::scores(const RowPair& pair,
                                      std::span<const std::vector<std::size_t>> orders,
                                      const Context& context) const {
  const std::size_t players = pair.players();
  const std::size_t length = (2 * players) + 1;
  const std::size_t steps = orders.size() * length;
  const std::size_t functions = svm_->intercepts.size();
  std::vector<double> sums;
  sums.reserve(steps * functions);
  for (std::size_t step = 0; step < steps; ++step)
    sums.insert(sums.end(), svm_->intercepts.begin(), svm_->intercepts.end());
  BlockWalk walk(pair, svm_->kernel.gamma);
  for (const VectorBlock& block : blocks_) {
    context.throw_if_cancelled();
    walk.read(block);
    for (std::size_t order = 0; order < orders.size(); ++order)
      walk.add(orders[order], functions, &sums[order * length * functions]);
  }

  std::vector<double> all(steps * classes_);
  for (std::size_t step = 0; step < steps; ++step) {
    const auto own = std::span(all).subspan(step * classes_, classes_);
    // The two ends are as predicted, or a vote that hangs on rounding would spoil the sum.
    if (step % length == players) {
      std::copy_n(&row_scores_[pair.present_row * classes_], classes_, own.begin());
    } else if (step % length % players == 0) {
      std::copy_n(&background_scores_[pair.absent_row * classes_], classes_, own.begin());
    } else {
      svm::scores_from_pairs(std::span(sums).subspan(step * functions, functions), own);
    }
  }
  return all;
}

}  // namespace hingewood::explaining
