#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hingewood/schema.hpp"
#include "hingewood/tree.hpp"

namespace hingewood::model {

/// One way out of a split.
struct Branch {
  std::size_t node = 0;  ///< Where it leads.
  std::string condition;
  /// Whether missing values take it although the condition does not say so.
  bool is_default = false;
};

/// Puts the splits of a tree into words. The tree and the schema must outlive it.
class BranchNamer {
 public:
  BranchNamer(const Tree& tree, const Schema& schema);

  /// Two branches, or one for each category where the split at `node` starts a chain.
  [[nodiscard]] std::vector<Branch> branches(std::size_t node) const;

 private:
  struct Categories;

  [[nodiscard]] std::string column_name(std::size_t column) const;
  [[nodiscard]] std::vector<Branch> numeric_branches(std::size_t node) const;
  [[nodiscard]] bool can_reach(std::size_t node, std::size_t code) const;
  [[nodiscard]] Branch category_branch(std::size_t split, std::size_t child,
                                       const Categories& categories, bool saw_missing) const;

  const Tree* tree_;
  const Schema* schema_;
  std::vector<std::size_t> parents_;
};

}  // namespace hingewood::model
