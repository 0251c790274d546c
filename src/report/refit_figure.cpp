// What C and gamma do, shown by small SVMs on two columns.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/figures.hpp"
#include "report/slice.hpp"

namespace hingewood {
namespace {

using namespace drawing;

/// The places of the drawn rows in the plot, from 0 to 1. A third of them have no weight.
struct Miniature {
  Miniature(const Scene& scene, const std::array<Direction, 2>& directions) {
    const Study& study = *scene.study;
    for (std::size_t index = 0; index < scene.numbers.size(); ++index) {
      const std::size_t row = scene.numbers[index];
      const auto share = [&](const Direction& along) {
        return along.axis.share(along.place(scene.cell(index, along.column), row));
      };
      const Point place = {share(directions[0]), share(directions[1])};
      const std::size_t look =
          study.truth.classes.empty() ? 0 : study.colour_of(study.truth.classes[row]);
      if (std::isnan(place.x + place.y) || look == colour_count) continue;
      cells.insert(cells.end(), {place.x, place.y});
      weights.push_back(weights.size() % 3 == 2 ? 0 : 1);
      if (!study.truth.values.empty()) {
        targets.push_back(study.truth.values[row]);
        continue;
      }
      if (std::ranges::count(colours, look) == 0) {
        weights.back() = 1;  // Every class is learnt.
        colours.push_back(look);
        classes.labels.push_back(std::to_string(look));
      }
      classes.codes.push_back(
          static_cast<std::int32_t>(std::ranges::find(colours, look) - colours.begin()));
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
      const std::size_t look = colours.empty() ? 1 : colours[classes.codes[row]];
      svg.symbol({box.left + (cells[2 * row] * box.width),
                  box.bottom() - (cells[(2 * row) + 1] * box.height)},
                 Symbol::marker, colour(look), colours.empty() ? 0 : look,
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

void add_refits(const Scene& scene, const std::array<Direction, 2>& directions, Report& out) {
  const Study& study = *scene.study;
  const KernelSvm* svm = study.model->kernel_svm();
  if (svm == nullptr || svm->kernel.kind != Kernel::rbf || study.task() == Task::outliers) return;
  if (!directions[0].categories.empty() || !directions[1].categories.empty()) return;
  Miniature data(scene, directions);
  const bool regresses = study.task() == Task::regress;
  if (data.targets.size() < 24 || (regresses ? !data.standardise() : data.colours.size() < 2))
    return;
  const Table table(Matrix(DenseView<double>{data.cells.data(), data.targets.size(), 2}));
  std::array unit_square = directions;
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
        regresses ? train_regressor(table, data.targets, params, {data.weights}, study.context)
                  : train_classifier(table, data.classes, params, {data.weights}, study.context);
    box = {26 + ((size + 6) * static_cast<double>(panel % 3)),
           24 + ((size + 22) * static_cast<double>(line)), size, size};
    const Cells origin(table.take(std::array<std::size_t, 1>{}), model.schema(), study.context);
    Surface(model, origin, unit_square, 60, study.context)
        .draw(data.colours, svg, box, false, {-2, 2});
    svg.rectangle(box, "none", "#bbbbbb");
    data.draw_points(svg, box);
    const Predictions predictions = model.predict_rows(table, {}, study.context);
    svg.text({box.left + (size / 2), box.bottom() + 9},
             data.score(predictions, 1) + " / " + data.score(predictions, 0),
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
           fmt::format("Across: {}. Up: {}.", shortened(directions[0].axis.title, 150),
                       shortened(directions[1].axis.title, 150)),
           {.anchor = Anchor::middle, .fill = muted});
  const double bottom =
      regresses
          ? box.bottom() + 54
          : svg.legend(box.bottom() + 56, std::span<const Key>(study.class_keys(Symbol::marker))
                                              .first(study.coloured.size()));
  const auto trained = static_cast<std::size_t>(std::ranges::count(data.weights, 1));
  add_figure(
      out, "c_and_gamma", "What C and gamma do",
      fmt::format("Nine new RBF SVMs, trained on only these two columns of {} and scored on {} "
                  "others. Towards the top left they are smoother and can underfit. Towards the "
                  "bottom right they follow single rows, and the two scores part. The columns{} "
                  "are standardised, so these values are not advice for the model itself.",
                  count_text(trained, "row"), data.weights.size() - trained,
                  regresses ? " and the target" : ""),
      svg, bottom);
}

}  // namespace hingewood
