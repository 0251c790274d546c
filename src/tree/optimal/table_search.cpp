#include "tree/optimal/table_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/row_list.hpp"
#include "data/memory_limit.hpp"
#include "tree/cell_at.hpp"
#include "tree/grown_tree.hpp"
#include "tree/leaf_shares.hpp"
#include "tree/optimal/anytime.hpp"
#include "tree/optimal/conversion.hpp"

namespace hingewood::tree {
namespace {

constexpr double most_bytes = 0x1p31;
/// All the weight, or the greedy tree's squared error and price, takes so many bits.
constexpr int cost_bits = 50;

/// Tells the context of the best tree and the bound, several times a second.
class Reporter {
 public:
  Reporter(const Context& context, const Deadline& deadline)
      : context_(&context), seconds_(std::max(deadline.seconds_left(), 1e-9)) {}

  void set(double objective, double lower_bound) {
    if (!context_->on_progress) return;
    const std::scoped_lock lock(mutex_);
    closed_ = objective > 0 ? lower_bound / objective : 1;
    if (context_->on_status)
      context_->on_status(fmt::format("best {:.5g}, bound {:.5g}", objective, lower_bound));
    tell();
  }

  void tick() {
    if (!context_->on_progress || watch_.seconds() < next_) return;
    const std::scoped_lock lock(mutex_);
    tell();
  }

 private:
  void tell() {
    next_ = watch_.seconds() + 0.1;
    // The last of the gap takes most of the time.
    shown_ = std::min(std::max({shown_, std::pow(closed_, 16), watch_.seconds() / seconds_}), 1.0);
    context_->on_progress(shown_);
  }

  const Context* context_;
  double seconds_;
  Stopwatch watch_;
  std::mutex mutex_;
  std::atomic<double> next_ = 0;
  double closed_ = 0;
  double shown_ = 0;
};

}  // namespace

double mean_error(const Tree& tree, const TreeData& data) {
  std::vector<double> predictions;
  if (data.class_count > 0) {
    for (const auto shares : leaf_shares(tree)) predictions.push_back(leading_label(shares));
  }
  for (const NodeSummary& leaf : tree.leaf_summaries) predictions.push_back(leaf.value);
  double sum = 0;
  data.rows.visit([&](const auto& view) {
    for (std::size_t row = 0; row < view.rows; ++row) {
      if (data.weights[row] == 0) continue;
      const double predicted = predictions[tree.nodes[leaf_of_row(tree, view, row)].link];
      sum += data.weights[row] * (data.class_count > 0
                                      ? static_cast<double>(predicted != data.classes[row])
                                      : std::pow(predicted - data.values[row], 2));
    }
  });
  return sum / std::reduce(data.weights.begin(), data.weights.end());
}

double cuts_per_second(std::size_t rows, std::size_t orders, bool counts) {
  return (counts ? 6e9 : 6e8) / (static_cast<double>(rows + 500) * static_cast<double>(orders + 2));
}

TableSearch::TableSearch(const TreeData& data, const CodedColumns& columns,
                         const GrowthRules& rules, const TreeSample& greedy, const Context& context)
    : data_(data),
      columns_(&columns),
      rules_(&rules),
      rows_(rows_with_weight(data.weights)),
      greedy_(grow_tree(data, columns, rules, greedy, context)) {
  const std::size_t count = rows_.size();
  rows_.resize(count + simd::node_padding);
  const auto rows = std::span(rows_).first(count);
  const auto is_affordable = [&](std::size_t orders) {
    const double bytes = SortedRows::bytes_for(orders, columns.rows());
    // Asking the system takes longer than a small search.
    return bytes < 0x1p26 || bytes < std::min(most_bytes, data::memory_room().bytes / 2);
  };
  std::vector<std::size_t> searched = first_rows(columns.size());
  fits_memory_ = is_affordable(searched.size());
  if (fits_memory_) orders_ = column_orders(data, columns, searched, rows, greedy_);
  fits_memory_ = fits_memory_ && is_affordable(orders_.orders.size());
  if (!fits_memory_) {
    std::erase_if(searched, [&](std::size_t column) {
      return std::ranges::none_of(greedy_.nodes, [&](const TreeNode& node) {
        return !node.is_leaf && node.column == column;
      });
    });
    orders_ = column_orders(data, columns, searched, rows, greedy_);
  }
  // A set of rows needs one order, even if nothing can be split.
  if (orders_.orders.empty())
    orders_.orders.push_back({0, std::vector<Code>(columns[0].missing_code() + std::size_t{1})});
  sorted_.emplace(columns, orders_.orders, rows, rules.max_depth);
}

Tree TableSearch::run(double alpha, Budget& budget, const Context& context) const {
  const bool classifies = data_.class_count > 0;
  // No split is worth more than this, and the optimum is not above `worst`.
  const double leaf_error = classifies ? 1 : node_statistics(greedy_).impurities.front();
  const double price = std::min(alpha, leaf_error);
  const double worst = classifies ? 1
                                  : mean_error(greedy_, data_) +
                                        (price * static_cast<double>(greedy_.leaves.size())) +
                                        (1e-20 * leaf_error);
  const double weight = std::reduce(data_.weights.begin(), data_.weights.end());
  const double scale = worst > 0 ? std::ldexp(1.0, cost_bits - 1 - std::ilogb(worst * weight)) : 1;
  const double unit = scale * weight;
  const auto loss = (classifies ? make_class_loss : make_squared_loss)(*sorted_, data_, scale);
  const auto depth = static_cast<int>(rules_->max_depth);
  Reporter reporter(context, budget.deadline);
  const SearchProblem problem = {&*sorted_, loss.get(), std::llround(price * unit) + tie_price,
                                 std::min(rules_->min_rows, sorted_->size()), [&] {
                                   context.throw_if_cancelled();
                                   reporter.tick();
                                   return budget.deadline.has_passed();
                                 }};
  // A better tree has no more leaves than rows.
  const auto ties =
      tie_price * static_cast<Cost>(std::min(sorted_->size(), std::size_t{1} << depth));
  const auto to_share = [&](Cost cost) {
    return static_cast<double>(std::max<Cost>(cost, 0)) / unit;
  };
  SearchResult result =
      search_anytime(problem, to_cuts(greedy_, data_, orders_.orders, problem), depth, budget.steps,
                     [&](const SearchResult& now) {
                       reporter.set(to_share(now.best.cost - ties),
                                    fits_memory_ ? to_share(now.lower_bound - ties) : 0);
                     });
  if (!fits_memory_)
    result.lower_bound = loss->floor(sorted_->all(), std::size_t{1} << depth, problem.price);

  Tree tree = to_tree(result.best, data_, *columns_, *rules_, orders_.orders, *sorted_,
                      std::span(rows_).first(sorted_->size()));
  tree.ccp_alpha = alpha;
  const double objective =
      mean_error(tree, data_) + (alpha * static_cast<double>(tree.leaves.size()));
  tree.proof = {
      objective,
      result.is_optimal() ? objective : std::min(to_share(result.lower_bound - ties), objective),
      orders_.restricted_columns};
  return tree;
}

}  // namespace hingewood::tree
