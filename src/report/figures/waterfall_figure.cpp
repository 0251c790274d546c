// Why one row is predicted as it is.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "data/schema.hpp"
#include "explain/entries.hpp"
#include "report/figures/figures.hpp"

namespace hingewood::reporting {
namespace {

/// Nothing if it would take too long. Large SVMs get fewer background rows and fewer samples.
/// Of over two classes it explains the predicted one's lead over any `rival`, which is -1 if none.
std::optional<Waterfall> explain_row(const ReportData& data, const Table& row,
                                     std::int32_t predicted, std::int32_t rival) {
  const Model& model = *data.model;
  ExplainOptions options = {.seed = data.seed};
  std::optional<Table> background;
  if (const KernelSvm* svm = data.kind.expansion; svm != nullptr || data.kind.samples_orders) {
    options.decisions = data.kind.counts_votes ? Decisions::pairwise : Decisions::per_class;
    const bool is_sparse =
        explaining::gets_sparse_values(data::InputRows(row, data.schema(), data.context));
    const std::size_t players = is_sparse ? row.block()->stored_count() + 1 : data.schema().width;
    const std::size_t width = is_sparse ? players : data::encoded_width(data.schema());
    if (width * model.reports().size() > 50'000'000) return std::nullopt;
    std::size_t affordable = std::numeric_limits<std::size_t>::max();
    if (data.kind.samples_orders) {
      affordable = data.affordable_rows() / std::max(width, players * players / 100);
      options.samples = std::min(options.samples, affordable);
      if (affordable < 32) return std::nullopt;
    } else if (svm->kernel.kind != Kernel::linear) {
      affordable =
          400'000'000 / std::max<std::size_t>(svm->support_vectors.rows() * (width + 20), 1);
    }
    const auto stored = static_cast<std::size_t>(
        std::get<std::int64_t>(get_param(model.params(), "background_rows")));
    if (!is_sparse && (stored == 0 || stored > affordable)) {
      options.background =
          &background.emplace(data.sample_table(std::clamp<std::size_t>(affordable, 2, 32)));
    }
  }
  const Explanation explanation = explain(model, row, options, data.context);
  const std::size_t count = explanation.output_names.size();
  Waterfall steps = {"", output_title(model), explanation.method};
  std::vector<double> signs(count);
  std::size_t output = count <= 2 ? count - 1 : static_cast<std::size_t>(predicted);
  const std::span<const std::string> labels = model.labels();
  if (options.decisions ==
      Decisions::pairwise) {  // Without a rival, the pair with the least margin.
    const auto decisions = outputs(model, row, Decisions::pairwise, data.context);
    const auto contrasts = model.contrasts();
    const auto margin = [&](std::size_t pair) {
      const int side = contrasts[pair].side(predicted);
      return side == 0 || (rival >= 0 && contrasts[pair].side(rival) == 0) ? HUGE_VAL
                                                                           : side * decisions[pair];
    };
    for (std::size_t pair = 0; pair < count; ++pair)
      output = margin(pair) < margin(output) ? pair : output;
    signs[output] = contrasts[output].side(predicted);
    steps.output = fmt::format(
        "decision value for {} against {}", labels[predicted],
        labels[signs[output] > 0 ? contrasts[output].negative : contrasts[output].positive]);
  } else {
    signs[output] = 1;
    if (count > 2)
      steps.output =
          (model.has_decisions() ? "decision value for " : "probability of ") + labels[output];
    if (count > 2 && rival >= 0) {
      signs[rival] = -1;
      steps.output += " minus that of " + labels[rival];
    }
  }
  steps.output.front() = static_cast<char>(steps.output.front() - 'a' + 'A');
  steps.base = std::inner_product(signs.begin(), signs.end(), explanation.base_values.begin(), 0.0);
  steps.notation = output_notation(model);
  const Cells cells(row, data.schema(), data.context);
  for (std::size_t entry = 0; entry < explanation.first_entry(1); ++entry) {
    const std::size_t column = explanation.column_of(entry);
    const double cell = cells.values[column];
    steps.values.push_back(
        std::inner_product(signs.begin(), signs.end(), &explanation.values[entry * count], 0.0));
    steps.names.push_back(explanation.feature_names[column]);
    steps.cells.push_back(data::is_categorical(data.schema(), column)
                              ? spell_cell(data.schema(), column, cell)
                              : value_text(cell, data.notation(column)));
  }
  return steps;
}

double draw_waterfall(const Waterfall& steps, Svg& svg) {
  constexpr std::size_t most_steps = 10;
  const auto order = largest(steps.values.size(),
                             [&](std::size_t column) { return std::abs(steps.values[column]); });
  const std::size_t own = order.size() <= most_steps ? order.size() : most_steps - 1;
  std::vector<std::string> names = {"Base value"};
  std::vector<double> levels = {steps.base};
  for (const std::size_t column : std::span(order).first(own)) {
    const std::string& name = steps.names.at(column);
    if (steps.cells.empty()) {
      names.push_back(name);
    } else {
      const std::string value =
          shortened(steps.cells.at(column), std::max(80.0, 160 - text_width(name)));
      names.push_back(shortened(name, 160 - text_width(value)) + " = " + value);
    }
    levels.push_back(levels.back() + steps.values[column]);
  }
  if (own < order.size()) {
    names.push_back(count_text(order.size() - own, "other column"));
    levels.push_back(std::accumulate(steps.values.begin(), steps.values.end(), steps.base));
  }
  names.emplace_back("This row");
  const auto [low, high] = std::ranges::minmax(levels);
  const Notation& notation = steps.notation;
  // The room on the right is for the numbers.
  Axis axis = make_axis(steps.output, low - (0.06 * (high - low)), high + (0.4 * (high - low)),
                        notation, 4);
  if (notation.unit == "%" && high <= 1.001)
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

/// Returns false if the model is too large. `row` is a place in `ReportData::features`.
bool add_row(const ReportData& data, std::size_t row, std::string name, Report& out) {
  const Table table = data.features.take({&row, 1});
  const Predictions found = data.model->predict_rows(table, {}, data.context);
  const std::int32_t predicted = found.classes.empty() ? 0 : found.classes.front();
  const auto scored =
      static_cast<std::size_t>(std::ranges::find(data.numbers, row) - data.numbers.begin());
  const bool is_scored = scored < data.numbers.size();
  std::int32_t rival = is_scored && !data.truth.classes.empty() ? data.truth.classes[scored] : -1;
  if (rival == predicted || std::cmp_greater_equal(rival, data.model->labels().size())) rival = -1;
  auto steps = explain_row(data, table, predicted, rival);
  if (!steps) return false;
  const std::string truth = is_scored ? data.truth_text(scored) : "";
  steps->title = fmt::format(
      "Why row {} is predicted as {}{}", row,
      found.classes.empty() ? value_text(found.values.front(), data.schema().target_notation)
                            : shortened(data.labels[predicted], 160),
      truth.empty() ? "" : fmt::format(" (true: {})", shortened(truth, 160)));
  Figure& figure = out.figures.emplace_back(waterfall_figure(*steps));
  figure.name = std::move(name);
  const auto words = word_effects(*data.model, table, 5, data.context).front();
  const std::size_t output = words.empty() || words.front().values.size() == 1 ? 0 : predicted;
  for (const WordEffect& effect : words) {
    if (&effect == words.data()) {
      figure.caption += fmt::format(" The words that add most, for or against ({}):",
                                    output_titles(*data.model)[output]);
    }
    figure.caption += fmt::format(" {} {:+.2g}{}", shortened(effect.word, 160),
                                  effect.values[output], &effect == &words.back() ? '.' : ',');
  }
  return true;
}

}  // namespace

void add_waterfall(const ReportData& data, std::size_t row, Report& out) {
  if (add_row(data, row, "waterfall", out)) return;
  out.notes.emplace_back(
      "The waterfalls are left out, since this model is too large to explain quickly; explain "
      "gives their numbers.");
}

void add_worst_rows(const ReportData& data, Report& out) {
  constexpr std::size_t most_explained = 3;
  for (std::size_t place = 0; place < std::min(data.worst.size(), most_explained); ++place) {
    if (!add_row(data, data.numbers[data.worst[place].row], fmt::format("worst_{}", place + 1),
                 out))
      return;
  }
}

}  // namespace hingewood::reporting

namespace hingewood {

Figure waterfall_figure(const Waterfall& steps) {
  reporting::Svg svg;
  const double bottom = reporting::draw_waterfall(steps, svg);
  return reporting::make_figure("waterfall", steps.title,
                                fmt::format("How each column moves the output from the base value "
                                            "to this row's. The steps are Shapley "
                                            "values: {}. Rows are counted from 0.",
                                            steps.method),
                                svg, bottom);
}

}  // namespace hingewood
