#include "tree/optimal/orders.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "tree/split/node_reader.hpp"

namespace hingewood::tree {
namespace {

/// Their 127 splits take about 35 orders, and each further category doubles that.
constexpr std::size_t most_for_all_subsets = 8;
/// Each is an order of every restricted column.
constexpr std::size_t most_ordering_classes = 8;

std::vector<Code> rising_ranks(std::size_t count) {
  std::vector<Code> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

/// A chain of subsets, each one category larger than the last, is the prefixes of one order. These
/// chains cover every subset that lacks the last category.
void add_all_subsets(std::size_t column, RowList present, std::size_t codes,
                     std::vector<Order>& orders) {
  const std::size_t free = present.size() - 1;
  std::vector<std::size_t> subsets = first_rows(std::size_t{1} << free);
  std::ranges::stable_sort(subsets, {}, [](std::size_t subset) { return std::popcount(subset); });
  std::vector<bool> is_covered(subsets.size());
  for (std::size_t subset : std::span(subsets).subspan(1)) {
    if (is_covered[subset]) continue;
    Order& order = orders.emplace_back(Order{column, std::vector(codes, static_cast<Code>(free))});
    for (Code rank = 0; subset != 0; ++rank) {
      is_covered[subset] = true;
      std::size_t larger = 0;
      for (std::size_t bit = 0; bit < free; ++bit) {
        const std::size_t joined = subset | (std::size_t{1} << bit);
        Code& own = order.ranks[present[bit]];
        if (joined == subset) own = std::min(own, rank);
        if (!is_covered[joined]) larger = joined;
      }
      subset = larger;
    }
  }
}

/// By the weighted mean of `target(row)`.
Order order_by_mean(std::size_t column, std::size_t count, std::span<const Code> codes,
                    std::span<const Row> rows, const TreeData& data, const auto& target) {
  std::vector<double> sums(count);
  std::vector<double> weights(count, std::numeric_limits<double>::min());
  for (std::size_t member = 0; member < rows.size(); ++member) {
    sums[codes[member]] += data.weights[rows[member]] * target(rows[member]);
    weights[codes[member]] += data.weights[rows[member]];
  }
  std::vector<Code> sorted = rising_ranks(count);
  std::ranges::stable_sort(sorted, {}, [&](Code code) { return sums[code] / weights[code]; });
  Order order = {column, sorted};
  for (Code rank = 0; rank < count; ++rank) order.ranks[sorted[rank]] = rank;
  return order;
}

/// The heaviest classes. Of two, either gives the same splits.
std::vector<std::size_t> ordering_classes(const TreeData& data) {
  std::vector<double> totals(data.class_count);
  for (std::size_t row = 0; row < data.classes.size(); ++row)
    totals[data.classes[row]] += data.weights[row];
  std::vector<std::size_t> labels = first_rows(totals.size());
  std::ranges::stable_sort(labels, std::greater(),
                           [&](std::size_t label) { return totals[label]; });
  labels.resize(labels.size() == 2 ? 1 : std::min(labels.size(), most_ordering_classes));
  return labels;
}

bool sends_left(const Tree& tree, const TreeNode& split, const CodedColumn& column, Code code) {
  return code == column.missing_code() ? split.missing_left
                                       : tree.goes_left(split, column.values[code]);
}

}  // namespace

ColumnOrders column_orders(const TreeData& data, const CodedColumns& columns, RowList searched,
                           std::span<const Row> rows, const Tree& greedy) {
  ColumnOrders found;
  std::vector<Order>& orders = found.orders;
  NodeReader reader(columns);
  reader.enter(rows);
  Buffer<Code> room(rows.size() + simd::node_padding);
  for (const std::size_t index : searched) {
    const CodedColumn& column = columns[index];
    const std::size_t count = column.missing_code() + std::size_t{1};
    const auto [codes, low, high] = reader.read(index, room.data());
    if (low == high) continue;
    if (!column.is_categorical) {
      orders.push_back({index, rising_ranks(count)});
      if (high != column.missing_code()) continue;
      orders.push_back(orders.back());
      orders.back().ranks.back() = low;  // Alone, they are already cut off as the last.
      continue;
    }
    std::vector<bool> is_present(count);
    for (const Code code : codes) is_present[code] = true;
    std::vector<std::size_t> present = first_rows(count);
    std::erase_if(present, [&](std::size_t code) { return !is_present[code]; });
    if (present.size() <= most_for_all_subsets) {
      add_all_subsets(index, present, count, orders);
      continue;
    }
    found.restricted_columns.push_back(index);
    if (data.class_count == 0) {
      orders.push_back(order_by_mean(index, count, codes, rows, data,
                                     [&](Row row) { return data.values[row]; }));
    }
    for (const std::size_t label : ordering_classes(data)) {
      orders.push_back(order_by_mean(index, count, codes, rows, data, [&](Row row) {
        return std::cmp_equal(data.classes[row], label) ? 1 : 0;
      }));
    }
    for (const TreeNode& split : greedy.nodes) {
      if (split.is_leaf || split.column != index) continue;
      orders.push_back({index, rising_ranks(count)});
      for (Code& rank : orders.back().ranks) rank = sends_left(greedy, split, column, rank) ? 0 : 1;
    }
  }
  return found;
}

}  // namespace hingewood::tree
