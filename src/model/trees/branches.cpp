#include "model/trees/branches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "data/cells/instants.hpp"
#include "hingewood/printable.hpp"

namespace hingewood::model {
namespace {

/// Beyond this, a branch that takes all other categories names those that it does not take.
constexpr std::size_t most_spelled_out = 64;

std::string category_name(const std::string& category) {
  const bool confusing =
      category.find_first_of(",{}") != std::string::npos || category == "missing";
  return confusing ? '"' + printable(category) + '"' : printable(category);
}

data::Comparisons sides_of(double threshold, const Notation& notation) {
  if (notation.levels.empty()) return data::comparisons(threshold, notation);
  const double last = std::clamp(threshold, 0.0, static_cast<double>(notation.levels.size() - 1));
  const std::string level = category_name(notation.levels[static_cast<std::size_t>(last)]);
  return {"<= " + level, "> " + level};
}

}  // namespace

/// The listed categories or, if `all_but`, every other one and missing values too.
struct BranchNamer::Categories {
  bool all_but = true;
  std::set<std::uint32_t> codes = {};

  /// Removes and returns those that are `listed`.
  Categories take(std::span<const std::uint32_t> listed) {
    Categories taken = {.all_but = false};
    for (const std::uint32_t code : listed) {
      if (all_but ? codes.insert(code).second : codes.erase(code) > 0) taken.codes.insert(code);
    }
    return taken;
  }
};

BranchNamer::BranchNamer(const Tree& tree, const Schema& schema)
    : tree_(&tree), schema_(&schema), parents_(tree.nodes.size()) {
  for (std::size_t node = 0; node < tree.nodes.size(); ++node) {
    if (!tree.nodes[node].is_leaf) parents_[node + 1] = parents_[tree.nodes[node].link] = node;
  }
}

std::string BranchNamer::column_name(std::size_t column) const {
  return schema_->features.empty() ? fmt::format("x[{}]", column + schema_->first_index)
                                   : printable(schema_->features[column].name);
}

std::vector<Branch> BranchNamer::numeric_branches(std::size_t node) const {
  const TreeNode& split = tree_->nodes[node];
  const std::string name = column_name(split.column);
  if (std::isinf(split.threshold)) {
    return {{node + 1, name + " is not missing"}, {split.link, name + " is missing"}};
  }
  const auto [below, above] =
      sides_of(split.threshold,
               schema_->features.empty() ? Notation{} : schema_->features[split.column].notation);
  std::vector<Branch> both = {{node + 1, name + " " + below}, {split.link, name + " " + above}};
  Branch& of_missing = split.missing_left ? both.front() : both.back();
  if (split.saw_missing) of_missing.condition += " or missing";
  of_missing.is_default = !split.saw_missing;
  return both;
}

bool BranchNamer::can_reach(std::size_t node, std::size_t code) const {
  const std::size_t column = tree_->nodes[node].column;
  for (; node != 0; node = parents_[node]) {
    const TreeNode& parent = tree_->nodes[parents_[node]];
    if (parent.column == column &&
        tree_->goes_left(parent, static_cast<double>(code)) == (node == parent.link)) {
      return false;
    }
  }
  return true;
}

Branch BranchNamer::category_branch(std::size_t split, std::size_t child,
                                    const Categories& categories, bool saw_missing) const {
  const std::size_t column = tree_->nodes[split].column;
  const std::vector<std::string>& names = schema_->features[column].categories;
  const bool negated = categories.all_but && names.size() > most_spelled_out;
  std::string list;
  std::size_t count = 0;
  const auto add = [&](std::size_t code) {
    list += (count++ == 0 ? "" : ", ") + category_name(names[code]);
  };
  if (categories.all_but && !negated) {
    for (std::uint32_t code = 0; code < names.size(); ++code) {
      // The empty name only records that training had missing values.
      if (!names[code].empty() && !categories.codes.contains(code) && can_reach(split, code)) {
        add(code);
      }
    }
  } else {
    for (const std::uint32_t code : categories.codes) add(code);
  }
  const std::string name = column_name(column);
  if (count == 0 && categories.all_but) return {child, name + " is missing"};
  const std::string condition =
      count == 1 ? fmt::format("{} is {}{}", name, negated ? "not " : "", list)
                 : fmt::format("{} {}in {{{}}}", name, negated ? "not " : "", list);
  return {child, condition + (categories.all_but && saw_missing ? " or missing" : ""),
          categories.all_but && !saw_missing};
}

std::vector<Branch> BranchNamer::branches(std::size_t node) const {
  if (!tree_->nodes[node].on_categories) return numeric_branches(node);
  std::vector<Branch> found;
  Categories rest;
  bool saw_missing = false;
  for (std::size_t link = node;;) {
    const TreeNode& split = tree_->nodes[link];
    saw_missing = saw_missing || split.saw_missing;
    Categories left = rest.take(tree_->listed_categories(split));
    if (split.missing_left) std::swap(left, rest);
    found.push_back(category_branch(node, link + 1, left, saw_missing));
    link = split.link;
    const TreeNode& next = tree_->nodes[link];
    if (next.is_leaf || !next.continues || !next.on_categories || next.column != split.column) {
      found.push_back(category_branch(node, link, rest, saw_missing));
      return found;
    }
  }
}

}  // namespace hingewood::model
