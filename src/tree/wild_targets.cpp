#include "tree/wild_targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/row_list.hpp"
#include "data/spelling.hpp"
#include "text/messages.hpp"
#include "tree/cell_at.hpp"
#include "tree/repeats.hpp"

namespace hingewood::tree {
namespace {

/// For each of the `rows`, whether it is below a node that has three or more wild rows and no
/// other.
std::vector<bool> in_wild_nodes(const Tree& tree, const TreeData& data, RowList rows,
                                FunctionRef<bool(std::size_t)> is_wild) {
  std::vector<std::size_t> leaves;
  data.rows.visit([&](const auto& view) {
    for (const std::size_t row : rows) leaves.push_back(leaf_of_row(tree, view, row));
  });
  // An ordinary row outweighs any number of wild ones.
  std::vector<std::ptrdiff_t> wild(tree.nodes.size());
  for (std::size_t place = 0; place < rows.size(); ++place)
    wild[leaves[place]] += is_wild(rows[place]) ? 1 : -std::ssize(rows);
  for (std::size_t node = wild.size(); node-- > 0;) {
    if (!tree.nodes[node].is_leaf) wild[node] = wild[node + 1] + wild[tree.nodes[node].link];
  }
  for (std::size_t node = 0; node < wild.size(); ++node) {
    if (!tree.nodes[node].is_leaf && wild[node] > 0)
      wild[node + 1] = wild[tree.nodes[node].link] = wild[node];
  }
  std::vector<bool> found(data.weights.size());
  for (std::size_t place = 0; place < rows.size(); ++place)
    found[rows[place]] = wild[leaves[place]] >= 3;
  return found;
}

}  // namespace

std::span<const double> ordinary_part(std::span<const double> sorted) {
  constexpr std::size_t fewest_rows = 30;  // With fewer, wide gaps come by chance.
  if (sorted.size() < fewest_rows) return sorted;
  std::size_t low = few_of(sorted.size());
  std::size_t high = sorted.size() - 1 - low;
  const auto core = sorted.subspan(low, high + 1 - low);
  const double middle = core[core.size() / 2];
  double squares = 0;
  for (const double value : core) squares += (value - middle) * (value - middle);
  const auto admit = [&](double value, double edge) {
    const double square = (value - middle) * (value - middle);
    const bool is_ordinary =
        std::abs(value - edge) <= 2 * (sorted[high] - sorted[low]) || square < squares / 20;
    if (is_ordinary) squares += square;
    return is_ordinary;
  };
  if (squares == 0) return sorted;
  for (;;) {
    if (low > 0 && admit(sorted[low - 1], sorted[low])) {
      --low;
    } else if (high + 1 < sorted.size() && admit(sorted[high + 1], sorted[high])) {
      ++high;
    } else {
      return sorted.subspan(low, high + 1 - low);
    }
  }
}

std::vector<double> without_wild_targets(const TreeData& data, FunctionRef<Tree()> grow,
                                         const Context& context) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < data.values.size(); ++row) {
    if (data.weights[row] > 0 && data.originals[row] == row) rows.push_back(row);
  }
  if (data.class_count > 0 || data.is_counts || data.target_count() > 1) return {};
  auto sorted = gather(data.values, rows);
  std::ranges::sort(sorted);
  const auto ordinary = ordinary_part(sorted);
  if (ordinary.size() == sorted.size()) return {};

  const auto is_wild = [&](std::size_t row) {
    return data.values[row] < ordinary.front() || data.values[row] > ordinary.back();
  };
  const std::vector<bool> stays = in_wild_nodes(grow(), data, rows, is_wild);
  std::vector<double> weights(data.weights.begin(), data.weights.end());
  std::vector<double> dropped;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] == 0 || !is_wild(row) || stays[data.originals[row]]) continue;
    weights[row] = 0;
    dropped.push_back(data.values[row]);
  }
  if (dropped.empty()) return {};
  context.warn(fmt::format(
      "the tree leaves out {} with a wild target, such as {} where the others are {:.6g} to "
      "{:.6g}; give ccp_alpha a number to keep every row",
      text::counted(dropped.size(), "row"), data::spell(dropped.front()), ordinary.front(),
      ordinary.back()));
  return weights;
}

}  // namespace hingewood::tree
