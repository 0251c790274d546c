#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "export/sql/columns.hpp"
#include "export/sql/text.hpp"
#include "hingewood/tree.hpp"

namespace hingewood::exporting {

/// A number for each leaf of a tree, with the splits that make no difference to it left out.
struct LeafFunction {
  LeafFunction(const Tree& source, std::span<const double> by_leaf);

  const Tree* tree;
  std::vector<std::optional<double>> constants;  ///< Where all the leaves below a node agree.
  std::vector<std::size_t> levels;               ///< Of CASE, that each node needs.
};

/// Writes functions of a model's trees as CASE expressions.
class TreeWriter {
 public:
  /// It can write these `functions`, each in at most so many levels of CASE.
  TreeWriter(const Schema& schema, std::span<const LeafFunction> functions,
             std::size_t most_levels);

  /// The branch for the rows that have a cell that SQL cannot read.
  [[nodiscard]] std::string null_branch() const { return sql_null_branch(unreadable_); }

  [[nodiscard]] std::size_t most_levels() const { return most_levels_; }

  /// With `labels`, the numbers are indices into them. `first_branch` starts the outermost CASE.
  [[nodiscard]] std::string write(const LeafFunction& function,
                                  std::span<const std::string> labels = {},
                                  const std::string& first_branch = "") const;

 private:
  struct Draft;

  void write_node(Draft& draft, std::size_t index, const std::string& indent) const;
  std::size_t write_branches(Draft& draft, std::size_t index, const std::string& path,
                             const std::string& indent) const;
  [[nodiscard]] std::string number_test(const TreeNode& node) const;
  [[nodiscard]] std::string category_test(const Tree& tree, const TreeNode& node) const;

  const Schema* schema_;
  std::size_t most_levels_;
  std::map<std::size_t, std::string> numbers_;
  std::map<std::size_t, SqlCategories> categories_;
  SqlConditions unreadable_;
};

}  // namespace hingewood::exporting
