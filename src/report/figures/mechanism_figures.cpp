// What an SVM and a forest make of single rows: their slack, and the trees' votes.

#include <algorithm>
#include <array>

#include "report/figures/figures.hpp"
#include "tree/leaf_shares.hpp"

namespace hingewood::reporting {

void add_slack(const ReportData& data, Report& out) {
  if (data.task() != Task::classify || data.model->labels().size() != 2 ||
      !data.model->has_decisions() ||
      get_param(data.model->params(), "loss") == ParamValue(std::string("log")))
    return;
  std::vector<std::size_t> rows = data.sample(300);
  std::erase_if(rows, [&](std::size_t row) { return data.truth.classes[row] > 1; });
  std::vector<double> margins(rows.size());
  std::ranges::transform(rows, margins.begin(), [&](std::size_t row) {
    return Contrast().side(data.truth.classes[row]) * data.predictions.decisions[row];
  });
  margins.insert(margins.end(), {-0.5, 1.5});
  const Axis across = axis_around("Decision value, towards the row's true class", margins);
  const Plot plot(across, axis_around("Slack", std::array{0.0, 1 - across.low}), 200);
  Svg svg;
  const double bottom = plot.draw_axes(svg);
  svg.line({plot.x(0), plot.box.top}, {plot.x(0), plot.box.bottom()}, {ink, 1.4});
  svg.line({plot.x(1), plot.box.top}, {plot.x(1), plot.box.bottom()}, {muted, 1, true});
  svg.curve(std::array{plot.at(across.low, 1 - across.low), plot.at(1, 0), plot.at(across.high, 0)},
            {grey, 2});
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::size_t style = data.colour_of(data.truth.classes[rows[place]]);
    svg.symbol(plot.at(margins[place], std::max(1 - margins[place], 0.0)), Symbol::marker,
               colour(style), style, 3.5);
  }
  std::vector<Key> keys = data.class_keys(Symbol::marker, /*with_others=*/false);
  keys.insert(keys.end(), {{"hinge loss", Symbol::line, grey},
                           {"boundary", Symbol::line},
                           {"margin", Symbol::dashes, muted}});
  add_figure(
      out, "slack", "Slack and the hinge loss",
      fmt::format(
          "A row's slack is how far its decision value falls short of the margin at 1. Left of the "
          "boundary it is on the wrong side, and its slack is over 1. It shows {}.",
          count_text(rows.size(), "row")),
      svg, svg.legend(bottom, keys));
}

void add_votes(const ReportData& data, std::size_t row, Report& out) {
  const std::span<const Tree> trees = data.model->trees();
  if (data.task() != Task::classify || trees.size() < 2) return;
  const std::vector<std::int64_t> leaves =
      leaf_nodes(*data.model, data.features.take({&row, 1}), data.context);
  std::vector<std::size_t> votes(data.model->labels().size());
  for (std::size_t index = 0; index < trees.size(); ++index) {
    const Tree& own = trees[index];
    ++votes[tree::leading_label(tree::leaf_shares(own)[own.nodes[leaves[index]].link])];
  }
  Bars bars = {
      fmt::format("The trees' votes on row {}", row),
      fmt::format("Each of the {} names the commonest class of the leaf that the row reaches. {}",
                  count_text(trees.size(), "tree"),
                  get_param(data.model->params(), "voting") == ParamValue(std::string("hard"))
                      ? "The forest's probability is the share of the votes."
                      : "The forest's probability is the mean of the leaves' shares, which for "
                        "pure leaves is the share of the votes."),
      "Trees",
      {},
      {}};
  for (const std::size_t label :
       largest(votes.size(), [&](std::size_t own) { return votes[own]; })) {
    if (votes[label] == 0 && bars.names.size() >= 2) break;
    bars.names.push_back(
        fmt::format("{}: {}", shortened(data.labels[label], 130), count_text(votes[label])));
    bars.values.push_back(static_cast<double>(votes[label]));
  }
  out.figures.emplace_back(bar_figure(bars)).name = "votes";
}

}  // namespace hingewood::reporting
