// A CASE takes one child of a split as a WHEN and goes on with the other. Nesting only the child
// that needs fewer levels bounds the levels by the logarithm of the leaves, however deep the tree.

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "data/schema.hpp"
#include "export/formats.hpp"
#include "export/sql/columns.hpp"
#include "export/sql/text.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood::exporting {
namespace {

class TreeWriter {
 public:
  TreeWriter(const Model& model, const Tree& tree)
      : model_(&model), tree_(&tree), constants_(tree.nodes.size()), levels_(tree.nodes.size()) {
    const auto shares = tree::leaf_shares(*tree_);
    for (std::size_t index = levels_.size(); index-- > 0;) {
      const TreeNode& node = tree_->nodes[index];
      if (node.is_leaf) {
        constants_[index] = tree_->class_count == 0 ? tree_->leaf_summaries[node.link].value
                                                    : label_of(shares[node.link]);
      } else if (constants_[index + 1] && constants_[index + 1] == constants_[node.link]) {
        constants_[index] = constants_[node.link];
      } else {
        const auto [fewer, more] = std::minmax(levels_[index + 1], levels_[node.link]);
        levels_[index] = std::max(fewer + 1, more);
      }
    }
    read_columns();
  }

  [[nodiscard]] std::size_t levels() const { return std::min(levels_.front(), most_levels_); }

  void write(std::size_t index, const std::string& indent, std::string& out) const {
    if (const auto constant = constants_[index]) {
      out += tree_->class_count == 0
                 ? sql_number(*constant)
                 : sql_quoted(model_->labels()[static_cast<std::size_t>(*constant)]);
      return;
    }
    const std::string inner = indent + "  ";
    out += "CASE";
    if (index == 0) out += sql_null_branch(unreadable_);
    const std::size_t last = write_branches(index, "", inner, out);
    out += fmt::format("\n{}ELSE ", inner);
    write(last, inner, out);
    out += fmt::format("\n{}END", indent);
  }

 private:
  [[nodiscard]] std::int32_t label_of(std::span<const ClassShare> shares) const {
    std::vector<double> probabilities(tree_->class_count);
    for (const auto& [label, share] : shares) probabilities[label] = share;
    return model_->class_for(probabilities);
  }

  /// Returns the node that takes the other rows. A child that would nest too deep gives its own
  /// branches to this CASE, each after the conditions that lead to it.
  std::size_t write_branches(std::size_t index, const std::string& path, const std::string& indent,
                             std::string& out) const {
    while (!constants_[index]) {
      const TreeNode& node = tree_->nodes[index];
      const bool nests_left = levels_[index + 1] <= levels_[node.link];
      const std::string test = path + condition(node, nests_left);
      std::size_t child = nests_left ? index + 1 : node.link;
      if (levels_[child] >= most_levels_)
        child = write_branches(child, test + " AND ", indent, out);
      out += fmt::format("\n{}WHEN {} THEN ", indent, test);
      write(child, indent, out);
      index = nests_left ? node.link : index + 1;
    }
    return index;
  }

  void read_columns() {
    const Schema& schema = model_->schema();
    std::map<std::size_t, bool> may_be_boolean;
    for (std::size_t index = 0; index < constants_.size(); ++index) {
      if (constants_[index]) continue;
      const TreeNode& node = tree_->nodes[index];
      bool& flag = may_be_boolean.try_emplace(node.column, !schema.features.empty()).first->second;
      flag = flag && (std::isinf(node.threshold) || (node.threshold >= 0 && node.threshold < 1));
    }
    for (const auto& [column, booleans] : may_be_boolean) {
      if (data::is_categorical(schema, column) || data::has_levels(schema, column)) {
        categories_[column] = sql_categories(schema, column);
      } else {
        const auto [value, unreadable] = sql_numbers(schema, column, booleans);
        numbers_[column] = value;
        unreadable_[column] = unreadable;
        // Reading a date or a unit takes up much of the depth that SQLite's parser allows.
        if (!schema.features.empty() && schema.features[column].notation != Notation())
          most_levels_ = 5;
      }
    }
  }

  [[nodiscard]] std::string condition(const TreeNode& node, bool left) const {
    const std::string test =
        numbers_.contains(node.column) ? number_test(node) : category_test(node);
    return node.missing_left == left ? fmt::format("({}) IS NOT TRUE", test) : test;
  }

  /// Each test holds for the rows that go opposite to missing values.
  [[nodiscard]] std::string number_test(const TreeNode& node) const {
    std::string value = numbers_.at(node.column);
    if (const Schema& schema = model_->schema(); schema.features.empty()) {
      // An array has no words such as NA that a cast must be kept from, and so needs no CASE.
      const std::string name = sql_column(schema, node.column);
      value = fmt::format("{} AND {}", sql_starts_number(sql_as_text(name)), sql_as_double(name));
    }
    if (std::isinf(node.threshold)) return value + " IS NOT NULL";
    return fmt::format("{} {} {}", value,
                       node.missing_left ? ">" : "<=", sql_number(node.threshold));
  }

  [[nodiscard]] std::string category_test(const TreeNode& node) const {
    const SqlCategories& column = categories_.at(node.column);
    std::vector<std::string> list;
    const auto add = [&](std::size_t code) {
      list.insert(list.end(), column.literals[code].begin(), column.literals[code].end());
    };
    if (node.on_categories) {
      std::ranges::for_each(tree_->listed_categories(node), add);
    } else {
      for (std::size_t level = 0; level < column.literals.size(); ++level) {
        if (tree_->goes_left(node, static_cast<double>(level)) != node.missing_left) add(level);
      }
    }
    return fmt::format("{} IN {}", column.key, sql_list(list));
  }

  const Model* model_;
  const Tree* tree_;
  /// The value or the label's index, where all the leaves below a node agree.
  std::vector<std::optional<double>> constants_;
  std::vector<std::size_t> levels_;
  std::size_t most_levels_ = std::numeric_limits<std::size_t>::max();
  std::map<std::size_t, std::string> numbers_;
  std::map<std::size_t, SqlCategories> categories_;
  SqlConditions unreadable_;
};

}  // namespace

std::string to_sql(const Model& model, const Tree& tree, const Context& context) {
  constexpr std::size_t portable_levels = 10;
  const TreeWriter writer(model, tree);
  if (writer.levels() > portable_levels) {
    context.warn(
        fmt::format("the tree needs {} levels of CASE, and some databases nest only {}; "
                    "if yours refuses it, train with max_leaf_nodes below 2048",
                    writer.levels(), portable_levels));
  }
  std::string text;
  writer.write(0, "", text);
  return text;
}

}  // namespace hingewood::exporting
