// Why one row is predicted as it is.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/schema.hpp"
#include "explain/entries.hpp"
#include "report/figures/figures.hpp"

namespace hingewood::reporting {
namespace {

/// One output of one row, by column.
struct Steps {
  std::string title;
  std::string method;
  double base = 0;
  std::vector<double> values = {};
};

/// Nothing if it would take too long. Large SVMs get fewer background rows and fewer samples.
std::optional<Steps> explain_row(const ReportData& data, const Table& row, std::int32_t predicted) {
  const Model& model = *data.model;
  ExplainOptions options = {.seed = data.seed};
  std::optional<Table> background;
  if (const KernelSvm* svm = data.kind.expansion; svm != nullptr) {
    options.decisions = data.kind.counts_votes ? Decisions::pairwise : Decisions::per_class;
    const bool is_sparse =
        explaining::gets_sparse_values(data::InputRows(row, data.schema(), data.context));
    const std::size_t players = is_sparse ? row.block()->stored_count() + 1 : data.schema().width;
    const std::size_t width = is_sparse ? players : data::encoded_width(data.schema());
    if (width * model.reports().size() > 50'000'000) return std::nullopt;
    std::size_t affordable =
        400'000'000 / std::max<std::size_t>(svm->support_vectors.rows() * (width + 20), 1);
    if (svm->kernel.kind == Kernel::poly || svm->kernel.kind == Kernel::sigmoid) {
      affordable = data.affordable_rows() / std::max(width, players * players / 100);
      options.samples = std::min(options.samples, affordable);
      if (affordable < 32) return std::nullopt;
    }
    const auto stored = static_cast<std::size_t>(
        std::get<std::int64_t>(get_param(model.params(), "background_rows")));
    if (!is_sparse &&
        (stored == 0 || (stored > affordable && svm->kernel.kind != Kernel::linear))) {
      options.background =
          &background.emplace(data.sample_table(std::clamp<std::size_t>(affordable, 2, 32)));
    }
  }
  const Explanation explanation = explain(model, row, options, data.context);
  const std::size_t count = explanation.output_names.size();
  Steps steps = {data.output_title(), explanation.method};
  std::size_t output = count <= 2 ? count - 1 : static_cast<std::size_t>(predicted);
  double sign = 1;
  if (options.decisions == Decisions::pairwise) {  // The pair with the smallest margin.
    const auto decisions = outputs(model, row, Decisions::pairwise, data.context);
    const auto contrasts = model.contrasts();
    const auto margin = [&](std::size_t pair) {
      return contrasts[pair].side(predicted) == 0
                 ? HUGE_VAL
                 : contrasts[pair].side(predicted) * decisions[pair];
    };
    for (std::size_t pair = 0; pair < count; ++pair)
      output = margin(pair) < margin(output) ? pair : output;
    sign = contrasts[output].side(predicted);
    steps.title = fmt::format(
        "decision value for {} against {}", model.labels()[predicted],
        model.labels()[sign > 0 ? contrasts[output].negative : contrasts[output].positive]);
  } else if (count > 2) {
    steps.title =
        (model.has_decisions() ? "score of " : "probability of ") + model.labels()[output];
  }
  steps.base = sign * explanation.base_values[output];
  steps.values.resize(data.schema().width);
  for (std::size_t cell = output; cell < explanation.values.size(); cell += count)
    steps.values[explanation.column_of(cell / count)] = sign * explanation.values[cell];
  return steps;
}

double draw_waterfall(const ReportData& data, const Steps& steps, const Cells& row, Svg& svg) {
  constexpr std::size_t most_steps = 10;
  const auto order = largest(steps.values.size(),
                             [&](std::size_t column) { return std::abs(steps.values[column]); });
  const std::size_t own = order.size() <= most_steps ? order.size() : most_steps - 1;
  std::vector<std::string> names = {"Base value"};
  std::vector<double> levels = {steps.base};
  for (const std::size_t column : std::span(order).first(own)) {
    const double cell = row.values[column];
    const std::string name = column_name(data.schema(), column);
    const std::string value = data::is_categorical(data.schema(), column)
                                  ? spell_cell(data.schema(), column, cell)
                                  : value_text(cell, data.notation(column));
    const std::string short_value = shortened(value, std::max(80.0, 160 - text_width(name)));
    names.push_back(shortened(name, 160 - text_width(short_value)) + " = " + short_value);
    levels.push_back(levels.back() + steps.values[column]);
  }
  if (own < order.size()) {
    names.push_back(count_text(order.size() - own, "other column"));
    levels.push_back(std::accumulate(steps.values.begin(), steps.values.end(), steps.base));
  }
  names.emplace_back("This row");
  const auto [low, high] = std::ranges::minmax(levels);
  std::string title = steps.title;
  title.front() = static_cast<char>(title.front() - 'a' + 'A');
  const Notation notation = data.output_notation();
  // The room on the right is for the numbers.
  Axis axis =
      make_axis(title, low - (0.06 * (high - low)), high + (0.4 * (high - low)), notation, 4);
  if (notation.unit == "%" && data.task() == Task::classify)
    std::erase_if(axis.ticks, [](const Tick& tick) { return tick.value > 1.001; });
  const Lanes lanes(svg, names, axis);
  const auto label = [&](std::size_t lane, double level, const std::string& text, bool bold) {
    svg.text(
        {std::min(lanes.x(level) + 6, figure_width - 2 - (1.08 * text_width(text))), lanes.y(lane)},
        text, {.bold = bold});
  };
  for (std::size_t lane = 0; lane < levels.size(); ++lane) {
    svg.line({lanes.x(levels[lane]), lanes.y(lane)}, {lanes.x(levels[lane]), lanes.y(lane + 1)},
             {grey});
    if (lane == 0) continue;
    const double step = levels[lane] - levels[lane - 1];
    lanes.bar(svg, lane, levels[lane - 1], levels[lane], step < 0 ? vermilion : blue);
    const bool is_tiny = std::abs(step) <= 1e-4 * (high - low);
    label(lane, std::max(levels[lane - 1], levels[lane]),
          is_tiny ? "0"
                  : fmt::format("{}{}", step > 0 ? "+" : "",
                                value_text(step, {.unit = notation.unit == "%" ? "%" : ""}, 2)),
          false);
  }
  for (const std::size_t lane : {std::size_t{0}, levels.size()}) {
    const double level = lane == 0 ? levels.front() : levels.back();
    svg.symbol({lanes.x(level), lanes.y(lane)}, Symbol::marker, ink, 3, 3.5);
    label(lane, level, value_text(std::abs(level) < 1e-9 * (high - low) ? 0 : level, notation, 3),
          true);
  }
  return lanes.bottom;
}

}  // namespace

void add_waterfall(const ReportData& data, std::size_t row, Report& out) {
  const Table table = data.features.take({&row, 1});
  const Predictions prediction = data.model->predict_rows(table, {}, data.context);
  const auto steps =
      explain_row(data, table, prediction.classes.empty() ? 0 : prediction.classes.front());
  if (!steps) {
    out.notes.emplace_back(
        "The waterfall is left out, since this model is too large to explain quickly; explain "
        "gives its numbers.");
    return;
  }
  Svg svg;
  const double bottom =
      draw_waterfall(data, *steps, Cells(table, data.schema(), data.context), svg);
  const std::string predicted =
      prediction.classes.empty()
          ? value_text(prediction.values.front(), data.schema().target_notation)
          : data.labels[prediction.classes.front()];
  add_figure(out, "waterfall",
             fmt::format("Why row {} is predicted as {}", row, shortened(predicted, 160)),
             fmt::format("How each column moves the output from the base value to this row's. The "
                         "steps are Shapley values: {}. Rows are counted from 0.",
                         steps->method),
             svg, bottom);
}

}  // namespace hingewood::reporting
