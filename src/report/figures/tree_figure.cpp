// The top of a tree, as an outline: it reads downwards, so it fits a phone and long conditions.

#include <algorithm>
#include <cmath>
#include <map>

#include "model/trees/branches.hpp"
#include "model/trees/outcomes.hpp"
#include "report/figures/figures.hpp"

namespace hingewood::reporting {
namespace {

constexpr std::size_t most_nodes = 13;
constexpr std::size_t most_depth = 5;
constexpr std::size_t most_branches = 12;

class TreePainter {
 public:
  explicit TreePainter(const ReportData& data)
      : data_(&data),
        tree_(data.kind.tree),
        statistics_(node_statistics(*tree_)),
        namer_(*tree_, data.schema()) {
    open_heaviest();
    bottom_ = draw({.node = 0, .condition = "All training rows"}, 6, 6);
  }

  void add_to(Report& out) {
    const bool regresses = data_->task() == Task::regress;
    std::string caption = fmt::format(
        "Each box holds the training rows that meet its condition and those it hangs from; its bar "
        "shows {}.",
        regresses ? "their prediction, from the lowest shown to the highest" : "their classes");
    if (!regresses)
      caption += " A split's gain is the node's impurity minus the weighted mean of its branches'.";
    if (is_cut_)
      caption += fmt::format(
          " The whole tree has {} leaves and a depth of {}; only its largest branches are opened.",
          count_text(tree_->leaves.size()), statistics_.depth);
    if (!data_->summary.trees->is_single) caption += " The forest's other trees differ.";
    const double bottom =
        regresses ? bottom_ : svg_.legend(bottom_, data_->class_keys(Symbol::patch));
    add_figure(out, "tree",
               data_->summary.trees->is_single ? "The tree" : "The first tree of the forest",
               caption, svg_, bottom);
  }

 private:
  void open_heaviest() {
    std::map<std::size_t, std::size_t> depths = {{0, 0}};  // Of the nodes that are shown closed.
    shown_ = {0};
    while (shown_.size() + 2 <= most_nodes) {
      std::erase_if(depths, [&](const auto& entry) {
        return tree_->nodes[entry.first].is_leaf || entry.second == most_depth;
      });
      if (depths.empty()) return;
      const auto [node, depth] = *std::ranges::max_element(
          depths, {}, [&](const auto& entry) { return statistics_.weights[entry.first]; });
      depths.erase(node);
      const auto& branches = opened_[node] = namer_.branches(node);
      for (const model::Branch& branch :
           std::span(branches).first(std::min(branches.size(), most_branches))) {
        depths[branch.node] = depth + 1;
        shown_.push_back(branch.node);
      }
    }
  }

  /// Of a node of classes, with the gain of its split.
  [[nodiscard]] std::string impurity_text(std::size_t node) const {
    if (tree_->class_count == 0) return "";
    const bool in_bits = tree_->criterion == Criterion::entropy;
    double gain = statistics_.impurities[node];
    std::string text = fmt::format("{} {:.3f}{}", in_bits ? "entropy" : "Gini impurity",
                                   std::abs(gain), in_bits ? " bits" : "");
    if (tree_->nodes[node].is_leaf) return text;
    for (const model::Branch& branch : namer_.branches(node))
      gain -= statistics_.impurities[branch.node] * statistics_.weights[branch.node] /
              statistics_.weights[node];
    return fmt::format("{}; its split gains {:.3f}", text, std::abs(gain));
  }

  /// Returns what the node predicts.
  std::string draw_bar(std::size_t node, Box bar) {
    svg_.rectangle(bar, faint);
    const std::size_t classes = tree_->class_count;
    if (classes == 0) {
      const auto value = [&](std::size_t shown) {
        return model::node_value(*data_->model, statistics_.values[shown]);
      };
      const auto [lowest, highest] = std::ranges::minmax(shown_, {}, value);
      const double range = value(highest) - value(lowest);
      bar.width *= range > 0 ? 0.04 + (0.96 * (value(node) - value(lowest)) / range) : 1;
      svg_.rectangle(bar, blue);
      return value_text(value(node), data_->schema().target_notation);
    }
    const auto shares = std::span(statistics_.values).subspan(node * classes, classes);
    std::vector<double> by_colour(colour_count + 1);
    for (std::size_t label = 0; label < classes; ++label)
      by_colour[data_->colour_of(static_cast<std::int32_t>(label))] += shares[label];
    for (std::size_t index = 0; index < by_colour.size(); ++index) {
      if (by_colour[index] > 0)
        svg_.rectangle({bar.left, bar.top, by_colour[index] * bar.width, bar.height},
                       colour(index));
      bar.left += by_colour[index] * bar.width;
    }
    const std::int32_t best = data_->model->class_for(shares);
    return fmt::format("{} ({})", data_->labels[best], percent_text(shares[best]));
  }

  /// Returns where the node and all that hangs from it end.
  double draw(const model::Branch& branch, double left, double top) {
    const std::size_t node = branch.node;
    const auto children = opened_.find(node);
    const bool is_leaf = tree_->nodes[node].is_leaf;
    const bool is_closed = !is_leaf && children == opened_.end();
    is_cut_ = is_cut_ || is_closed;
    const double width = figure_width - 6 - left;
    const double room = width - (is_closed ? 62 : 14);
    const auto lines = wrapped(branch.condition, room, 4);
    const std::string impurity = impurity_text(node);
    const Box box = {left, top, width,
                     (impurity.empty() ? 23 : 37) + (14 * static_cast<double>(lines.size()))};
    svg_.rectangle(box, is_leaf ? "#f1f1f1" : "#ffffff", "#bbbbbb");
    for (std::size_t line = 0; line < lines.size(); ++line)
      svg_.text({left + 7, top + 11 + (14 * static_cast<double>(line))}, lines[line],
                {.room = room});
    if (is_closed)
      svg_.text({box.right() - 6, top + 11}, "goes on",
                {.anchor = Anchor::end, .fill = muted, .size = 11});
    svg_.text({left + 7, box.bottom() - 26}, impurity,
              {.fill = muted, .room = width - 14, .size = 11});
    const std::string outcome = draw_bar(node, {left + 7, box.bottom() - 16, 90, 10});
    const std::string rows = count_text(statistics_.rows[node], "row");
    svg_.text({left + 104, box.bottom() - 11}, outcome,
              {.room = width - 118 - text_width(rows), .bold = is_leaf});
    svg_.text({box.right() - 6, box.bottom() - 11}, rows,
              {.anchor = Anchor::end, .fill = muted, .size = 11});
    double next = box.bottom() + 4;
    if (children == opened_.end()) return next;
    const auto& branches = children->second;
    for (std::size_t index = 0; index < std::min(branches.size(), most_branches + 1); ++index) {
      svg_.outline(fmt::format("M{} {}V{}h9", left + 7, box.bottom(), next + 11), {muted});
      if (index < most_branches) {
        next = draw(branches[index], left + 16, next);
        continue;
      }
      svg_.text({left + 20, next + 11}, fmt::format("and {} more", branches.size() - index),
                {.fill = muted});
      next += 24;
      is_cut_ = true;
    }
    return next;
  }

  const ReportData* data_;
  const Tree* tree_;
  NodeStatistics statistics_;
  model::BranchNamer namer_;
  std::map<std::size_t, std::vector<model::Branch>> opened_;
  std::vector<std::size_t> shown_;
  Svg svg_;
  double bottom_ = 0;
  bool is_cut_ = false;
};

}  // namespace

void add_tree_figure(const ReportData& data, Report& out) {
  if (data.kind.tree != nullptr) TreePainter(data).add_to(out);
}

}  // namespace hingewood::reporting
