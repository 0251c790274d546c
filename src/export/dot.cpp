#include <fmt/core.h>

#include <vector>

#include "data/spelling.hpp"
#include "export/formats.hpp"
#include "model/trees/branches.hpp"
#include "model/trees/outcomes.hpp"
#include "text/messages.hpp"
#include "text/unicode.hpp"
#include "text/xml_printable.hpp"

namespace hingewood::exporting {
namespace {

/// The inside of a quoted label. Long text is wrapped, as Graphviz fails on a very long line.
std::string escaped(std::string_view text) {
  constexpr std::size_t comfortable = 60;
  constexpr std::size_t longest = 200;
  std::string out;
  std::size_t length = 0;
  char32_t before = 0;
  const std::string safe = text::xml_printable(text);
  for (const auto& [letter, bytes] : text::characters(safe)) {
    if (++length > (before == ' ' ? comfortable : longest)) {
      out += "\\n";
      length = 1;
    }
    if (letter == '"' || letter == '\\') out += '\\';
    out += bytes;
    if (letter == '&') out += "amp;";
    before = letter;
  }
  return out;
}

std::string node_line(const Model& model, const Tree& tree, const NodeStatistics& statistics,
                      std::size_t node) {
  const std::string rows = text::counted(statistics.rows[node], "row");
  if (!tree.nodes[node].is_leaf) {
    return fmt::format("  {} [label=\"{}\", shape=ellipse, fillcolor=white];\n", node, rows);
  }
  const std::size_t width = tree.outputs();
  const auto outcomes =
      model::outcomes_of(model, std::span(statistics.values).subspan(node * width, width));
  if (const model::Outcome& only = outcomes.front(); outcomes.size() == 1 && !only.labels.empty()) {
    constexpr std::size_t colours = 12;  // Of the scheme set312.
    return fmt::format("  {} [label=\"{}\\n{:.3g}% of {}\", fillcolor=\"/set312/{}\"];\n", node,
                       escaped(only.labels[only.best]), 100 * only.values[only.best], rows,
                       1 + (only.best % colours));
  }
  std::string lines;
  for (const auto& [prefix, labels, values, best] : outcomes) {
    lines += escaped(
        prefix + (labels.empty() ? data::spell(model::node_value(model, values[0]))
                                 : fmt::format("{} ({:.3g}%)", labels[best], 100 * values[best])));
    lines += "\\n";
  }
  return fmt::format("  {} [label=\"{}{}\"];\n", node, lines, rows);
}

}  // namespace

std::string to_dot(const Model& model, const Tree& tree) {
  const NodeStatistics statistics = node_statistics(tree);
  const model::BranchNamer namer(tree, model.schema());
  std::string text =
      "digraph tree {\n"
      "  graph [ordering=out, fontname=Helvetica];\n"
      "  node [shape=box, style=\"filled,rounded\", fillcolor=gray92, fontname=Helvetica];\n"
      "  edge [fontname=Helvetica];\n";
  bool has_defaults = false;
  for (std::vector<std::size_t> pending = {0}; !pending.empty();) {
    const std::size_t node = pending.back();
    pending.pop_back();
    text += node_line(model, tree, statistics, node);
    if (tree.nodes[node].is_leaf) continue;
    for (const model::Branch& branch : namer.branches(node)) {
      text += fmt::format("  {} -> {} [label=\" {} \"{}];\n", node, branch.node,
                          escaped(branch.condition), branch.is_default ? ", style=bold" : "");
      has_defaults = has_defaults || branch.is_default;
      pending.push_back(branch.node);
    }
  }
  if (has_defaults || !tree.category_lists.empty()) {
    text += fmt::format(
        "  label=\"\\n{}{}\";\n",
        has_defaults ? "Where no branch names missing values, they take the bold one.\\n" : "",
        tree.category_lists.empty() ? "" : "An unseen category goes where missing values do.");
  }
  return text + "}\n";
}

}  // namespace hingewood::exporting
