// A CASE takes one child of a split as a WHEN and goes on with the other. Nesting only the child
// that needs fewer levels bounds the levels by the logarithm of the leaves, however deep the tree.

#include <algorithm>
#include <optional>
#include <vector>

#include "export/sql_text.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood {
namespace {

class TreeWriter {
 public:
  explicit TreeWriter(const Model& model)
      : model_(&model),
        tree_(&model.trees().front()),
        constants_(tree_->nodes.size()),
        levels_(tree_->nodes.size()) {
    const auto shares = leaf_shares(*tree_);
    for (std::size_t index = levels_.size(); index-- > 0;) {
      const TreeNode& node = tree_->nodes[index];
      if (node.is_leaf) {
        constants_[index] = tree_->class_count == 0 ? tree_->leaf_summaries[node.link].value
                                                    : leading_label(shares[node.link]);
      } else if (constants_[index + 1] && constants_[index + 1] == constants_[node.link]) {
        constants_[index] = constants_[node.link];
      } else {
        const auto [fewer, more] = std::minmax(levels_[index + 1], levels_[node.link]);
        levels_[index] = std::max(fewer + 1, more);
      }
    }
  }

  [[nodiscard]] std::size_t levels() const { return levels_.front(); }

  void write(std::size_t index, const std::string& indent, std::string& out) const {
    if (const auto constant = constants_[index]) {
      out += tree_->class_count == 0
                 ? sql_number(*constant)
                 : sql_quoted(model_->labels()[static_cast<std::size_t>(*constant)]);
      return;
    }
    const std::string inner = indent + "  ";
    out += "CASE";
    while (!constants_[index]) {
      const TreeNode& node = tree_->nodes[index];
      const bool nests_left = levels_[index + 1] <= levels_[node.link];
      out += fmt::format("\n{}WHEN {} THEN ", inner, condition(node, nests_left));
      write(nests_left ? index + 1 : node.link, inner, out);
      index = nests_left ? node.link : index + 1;
    }
    out += fmt::format("\n{}ELSE ", inner);
    write(index, inner, out);
    out += fmt::format("\n{}END", indent);
  }

 private:
  [[nodiscard]] std::string condition(const TreeNode& node, bool left) const {
    const Schema& schema = model_->schema();
    const std::string column = sql_column(schema, node.column);
    const bool takes_missing = node.missing_left == left;
    const std::string or_null = takes_missing ? fmt::format(" OR {} IS NULL", column) : "";
    if (!node.on_categories) {
      if (std::isinf(node.threshold)) return column + (left ? " IS NOT NULL" : " IS NULL");
      return fmt::format("{} {} {}{}", column, left ? "<=" : ">", sql_number(node.threshold),
                         or_null);
    }
    std::string list;
    for (const std::uint32_t code : tree_->listed_categories(node)) {
      list += list.empty() ? "" : ", ";
      list += sql_quoted(schema.features[node.column].categories[code]);
    }
    return fmt::format("{} {}IN ({}){}", column, takes_missing ? "NOT " : "", list, or_null);
  }

  const Model* model_;
  const Tree* tree_;
  /// The value or the label's index, where all the leaves below a node agree.
  std::vector<std::optional<double>> constants_;
  std::vector<std::size_t> levels_;
};

}  // namespace

std::string tree_to_sql(const Model& model, const Context& context) {
  constexpr std::size_t portable_levels = 10;
  const TreeWriter writer(model);
  if (writer.levels() > portable_levels) {
    context.warn(fmt::format(
        "the tree needs {} levels of CASE, and some databases, such as SQL Server, nest only {}; "
        "if yours refuses it, train with max_leaf_nodes below 2048",
        writer.levels(), portable_levels));
  }
  std::string text;
  writer.write(0, "", text);
  return text;
}

}  // namespace hingewood
