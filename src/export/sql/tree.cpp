// A CASE takes one child of a split as a WHEN and goes on with the other. Nesting only the child
// that needs fewer levels bounds the levels by the logarithm of the leaves, however deep the tree.

#include "export/sql/tree.hpp"

#include <algorithm>
#include <utility>

#include "data/schema.hpp"

namespace hingewood::exporting {

LeafFunction::LeafFunction(const Tree& source, std::span<const double> by_leaf)
    : tree(&source), constants(source.nodes.size()), levels(source.nodes.size()) {
  for (std::size_t index = levels.size(); index-- > 0;) {
    const TreeNode& node = tree->nodes[index];
    if (node.is_leaf) {
      constants[index] = by_leaf[node.link];
    } else if (constants[index + 1] && constants[index + 1] == constants[node.link]) {
      constants[index] = constants[node.link];
    } else {
      const auto [fewer, more] = std::minmax(levels[index + 1], levels[node.link]);
      levels[index] = std::max(fewer + 1, more);
    }
  }
}

TreeWriter::TreeWriter(const Schema& schema, std::span<const LeafFunction> functions,
                       std::size_t most_levels)
    : schema_(&schema), most_levels_(most_levels) {
  std::map<std::size_t, bool> may_be_boolean;
  for (const LeafFunction& function : functions) {
    for (std::size_t index = 0; index < function.constants.size(); ++index) {
      if (function.constants[index]) continue;
      const TreeNode& node = function.tree->nodes[index];
      bool& flag = may_be_boolean.try_emplace(node.column, !schema.features.empty()).first->second;
      flag = flag && (std::isinf(node.threshold) || (node.threshold >= 0 && node.threshold < 1));
    }
  }
  for (const auto& [column, booleans] : may_be_boolean) {
    if (data::is_categorical(schema, column) || data::has_levels(schema, column)) {
      categories_[column] = sql_categories(schema, column);
      unreadable_[column] = categories_[column].is_absent;
    } else {
      const auto [value, unreadable] = sql_numbers(schema, column, booleans);
      numbers_[column] = value;
      unreadable_[column] = unreadable;
      // Reading a date or a unit takes up much of the depth that SQLite's parser allows.
      if (!schema.features.empty() && schema.features[column].notation != Notation())
        most_levels_ = functions.size() == 1 ? 5 : 3;
    }
  }
}

struct TreeWriter::Draft {
  const LeafFunction* function;
  std::span<const std::string> labels;
  std::string first_branch;
  std::string text = {};
};

std::string TreeWriter::write(const LeafFunction& function, std::span<const std::string> labels,
                              const std::string& first_branch) const {
  Draft draft = {&function, labels, first_branch};
  write_node(draft, 0, "");
  return std::move(draft.text);
}

void TreeWriter::write_node(Draft& draft, std::size_t index, const std::string& indent) const {
  if (const auto constant = draft.function->constants[index]) {
    draft.text += draft.labels.empty()
                      ? sql_number(*constant)
                      : sql_quoted(draft.labels[static_cast<std::size_t>(*constant)]);
    return;
  }
  const std::string inner = indent + "  ";
  draft.text += "CASE" + std::exchange(draft.first_branch, "");
  const std::size_t last = write_branches(draft, index, "", inner);
  draft.text += fmt::format("\n{}ELSE ", inner);
  write_node(draft, last, inner);
  draft.text += fmt::format("\n{}END", indent);
}

/// Returns the node that takes the other rows. A child that would nest too deep gives its own
/// branches to this CASE, each after the conditions that lead to it.
std::size_t TreeWriter::write_branches(Draft& draft, std::size_t index, const std::string& path,
                                       const std::string& indent) const {
  const auto& [tree, constants, levels] = *draft.function;
  while (!constants[index]) {
    const TreeNode& node = tree->nodes[index];
    const bool nests_left = levels[index + 1] <= levels[node.link];
    const std::string own =
        numbers_.contains(node.column) ? number_test(node) : category_test(*tree, node);
    const std::string test =
        path + (node.missing_left == nests_left ? fmt::format("({}) IS NOT TRUE", own) : own);
    std::size_t child = nests_left ? index + 1 : node.link;
    if (levels[child] >= most_levels_) child = write_branches(draft, child, test + " AND ", indent);
    draft.text += fmt::format("\n{}WHEN {} THEN ", indent, test);
    write_node(draft, child, indent);
    index = nests_left ? node.link : index + 1;
  }
  return index;
}

/// Each test holds for the rows that go opposite to missing values.
std::string TreeWriter::number_test(const TreeNode& node) const {
  std::string value = numbers_.at(node.column);
  if (schema_->features.empty()) {
    // An array has no words such as NA that a cast must be kept from, and so needs no CASE.
    const std::string name = sql_column(*schema_, node.column);
    value = fmt::format("{} AND {}", sql_starts_number(sql_as_text(name)), sql_as_double(name));
  }
  if (std::isinf(node.threshold)) return value + " IS NOT NULL";
  return fmt::format("{} {} {}", value, node.missing_left ? ">" : "<=", sql_number(node.threshold));
}

std::string TreeWriter::category_test(const Tree& tree, const TreeNode& node) const {
  const SqlCategories& column = categories_.at(node.column);
  std::vector<std::string> list;
  const auto add = [&](std::size_t code) {
    list.insert(list.end(), column.literals[code].begin(), column.literals[code].end());
  };
  if (node.on_categories) {
    std::ranges::for_each(tree.listed_categories(node), add);
  } else {
    for (std::size_t level = 0; level < column.literals.size(); ++level) {
      if (tree.goes_left(node, static_cast<double>(level)) != node.missing_left) add(level);
    }
  }
  return fmt::format("{} IN {}", column.key, sql_list(list));
}

}  // namespace hingewood::exporting
