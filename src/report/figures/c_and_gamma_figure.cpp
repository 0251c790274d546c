// What C and gamma do, shown by small SVMs on two columns.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/figures/slice.hpp"

namespace hingewood::reporting {
namespace {

/// The places of the drawn rows in the plot, from 0 to 1. A third of them have no weight.
struct RefitRows {
  RefitRows(const PlottedRows& plotted, const Axes& axes) {
    const ReportData& data = *plotted.data;
    for (std::size_t index = 0; index < plotted.numbers.size(); ++index) {
      const std::size_t row = plotted.numbers[index];
      const auto share = [&](const ColumnAxis& along) {
        return along.axis.share(along.place(plotted.cell(index, along.column), row));
      };
      const Point place = {share(axes[0]), share(axes[1])};
      const std::size_t style =
          data.truth.classes.empty() ? 0 : data.colour_of(data.truth.classes[row]);
      if (std::isnan(place.x + place.y) || style == colour_count) continue;
      cells.insert(cells.end(), {place.x, place.y});
      weights.push_back(weights.size() % 3 == 2 ? 0 : 1);
      if (!data.truth.values.empty()) {
        targets.push_back(data.truth.values[row]);
        continue;
      }
      if (std::ranges::count(colours, style) == 0) {
        weights.back() = 1;  // Every class is learnt.
        colours.push_back(style);
        classes.labels.push_back(std::to_string(style));
      }
      classes.codes.push_back(
          static_cast<std::int32_t>(std::ranges::find(colours, style) - colours.begin()));
      targets.push_back(classes.codes.back());
    }
  }

  /// So that the same values of C suit any target. Returns false if it is constant.
  bool standardise() {
    const auto count = static_cast<double>(targets.size());
    const double mean = std::reduce(targets.begin(), targets.end()) / count;
    double variance = 0;
    for (const double value : targets) variance += (value - mean) * (value - mean) / count;
    for (double& value : targets) value = (value - mean) / std::sqrt(variance);
    return std::isnormal(variance);
  }

  /// Accuracy or R^2 on the rows of this weight.
  [[nodiscard]] std::string score(const Predictions& predictions, double weight) const {
    std::vector<double> truth;
    std::vector<double> predicted;
    double hits = 0;
    for (std::size_t row = 0; row < targets.size(); ++row) {
      if (weights[row] != weight) continue;
      truth.push_back(targets[row]);
      predicted.push_back(predictions.values.empty() ? predictions.classes[row]
                                                     : predictions.values[row]);
      hits += truth.back() == predicted.back() ? 1 : 0;
    }
    if (predictions.values.empty())
      return fmt::format("{:.0f}%", 100 * hits / static_cast<double>(truth.size()));
    const auto scores = value_scores(truth, predicted);
    const Score* r2 = find_score(scores, Metric::r2);
    return r2 != nullptr ? fmt::format("{:.2f}", r2->value) : "none";
  }

  void draw_points(Svg& svg, const Box& box) const {
    for (std::size_t row = 0; row < targets.size(); ++row) {
      if (weights[row] == 0) continue;
      const std::size_t style = colours.empty() ? 1 : colours[classes.codes[row]];
      svg.symbol({box.left + (cells[2 * row] * box.width),
                  box.bottom() - (cells[(2 * row) + 1] * box.height)},
                 Symbol::marker, colour(style), colours.empty() ? 0 : style,
                 colours.empty() ? 0.9 : 1.4);
    }
  }

  std::vector<double> cells;
  std::vector<double> weights;
  std::vector<double> targets;  ///< Values, or the codes of `classes`.
  Classes classes;
  std::vector<std::size_t> colours;  ///< Of `classes`.
};

}  // namespace

void add_c_and_gamma(const PlottedRows& plotted, const Axes& axes, Report& out) {
  const ReportData& data = *plotted.data;
  const KernelSvm* svm = data.kind.expansion;
  if (svm == nullptr || svm->kernel.kind != Kernel::rbf || data.task() == Task::outliers) return;
  if (!axes[0].categories.empty() || !axes[1].categories.empty()) return;
  RefitRows sample(plotted, axes);
  const bool regresses = data.task() == Task::regress;
  if (sample.targets.size() < 24 || (regresses ? !sample.standardise() : sample.colours.size() < 2))
    return;
  const Table table(Matrix(DenseView<double>{sample.cells.data(), sample.targets.size(), 2}));
  std::array unit_square = axes;
  for (std::size_t column = 0; column < 2; ++column) {
    unit_square[column].column = column;
    unit_square[column].axis = {};
  }

  constexpr std::array costs = {0.1, 3.0, 100.0};
  constexpr std::array gammas = {0.05, 1.0, 20.0};
  constexpr double size = 118;
  Svg svg;
  Box box;
  for (std::size_t panel = 0; panel < 9; ++panel) {
    const std::size_t line = panel / 3;
    const SvmParams params = {
        .C = costs[line], .gamma = gammas[panel % 3], .scale = Scaling::standard};
    const Model model =
        regresses ? train_regressor(table, sample.targets, params, {sample.weights}, data.context)
                  : train_classifier(table, sample.classes, params, {sample.weights}, data.context);
    box = {26 + ((size + 6) * static_cast<double>(panel % 3)),
           24 + ((size + 22) * static_cast<double>(line)), size, size};
    const Cells origin(table.take(std::array<std::size_t, 1>{}), model.schema(), data.context);
    Surface(model, data, origin, unit_square, 60).draw(sample.colours, svg, box, false, {-2, 2});
    svg.rectangle(box, "none", "#bbbbbb");
    sample.draw_points(svg, box);
    const Predictions predictions = model.predict_rows(table, {}, data.context);
    svg.text({box.left + (size / 2), box.bottom() + 9},
             sample.score(predictions, 1) + " / " + sample.score(predictions, 0),
             {.anchor = Anchor::middle, .fill = muted});
    if (line == 0)
      svg.text({box.left + (size / 2), 12}, "gamma " + number_text(params.gamma.value),
               {.anchor = Anchor::middle});
    if (panel % 3 == 0)
      svg.text({14, box.top + (size / 2)}, "C " + number_text(params.C),
               {.anchor = Anchor::middle, .turn = 90});
  }
  const std::string_view score = regresses ? "R²" : "Accuracy";
  svg.text({figure_width / 2, box.bottom() + 28},
           fmt::format("{} on training rows / on other rows", score),
           {.anchor = Anchor::middle, .fill = muted});
  svg.text({figure_width / 2, box.bottom() + 45},
           fmt::format("Across: {}. Up: {}.", shortened(axes[0].axis.title, 150),
                       shortened(axes[1].axis.title, 150)),
           {.anchor = Anchor::middle, .fill = muted});
  const auto keys = data.class_keys(Symbol::marker, /*with_others=*/false);
  const double bottom = regresses ? box.bottom() + 54 : svg.legend(box.bottom() + 56, keys);
  const auto trained = static_cast<std::size_t>(std::ranges::count(sample.weights, 1));
  add_figure(
      out, "c_and_gamma", "What C and gamma do",
      fmt::format("Nine new RBF SVMs, trained on only these two columns of {} and scored on {} "
                  "others. Towards the top left they are smoother and can underfit. Towards the "
                  "bottom right they follow single rows, and the two scores part. The columns{} "
                  "are standardised, so these values are not advice for the model itself.",
                  count_text(trained, "row"), sample.weights.size() - trained,
                  regresses ? " and the target" : ""),
      svg, bottom);
}

}  // namespace hingewood::reporting
