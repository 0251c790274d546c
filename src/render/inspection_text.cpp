#include <fmt/core.h>

#include <cmath>

#include "hingewood/detail/render.hpp"
#include "hingewood/detail/text_layout.hpp"

namespace hingewood::render {
namespace {

std::string kind_of(const ColumnSummary& column) {
  if (column.kind == ColumnKind::numeric) {
    const std::string notation = column.notation.describe();
    return notation.empty() ? "numeric" : fmt::format("numeric ({})", notation);
  }
  return fmt::format("categorical ({})", with_commas(column.categories));
}

std::string cut_of(const ColumnSummary& column) {
  if (!column.threshold) return "";
  if (column.notation.meaning != Meaning::number && !std::isinf(*column.threshold))
    return column.notation.spell(*column.threshold);
  return std::isinf(*column.threshold) ? "is missing" : fmt::format("{:.12g}", *column.threshold);
}

std::string left_out_listing(const Inspection& inspection) {
  TextRows rows = {{"Left out of training", "Unless --use names it, since it is"}};
  for (const ColumnSummary& column : inspection.columns) {
    if (!column.left_out.empty()) rows.push_back({column.name, column.left_out});
  }
  return rows.size() == 1 ? "" : listing(rows, 2);
}

}  // namespace

std::string as_text(const Drift& drift) {
  std::vector<std::string> moved;
  TextRows rows = {{"Column", "Moved", "More common now", "In training", "Now", "PSI"}};
  for (const ColumnDrift& column : drift.columns) {
    const auto shown = [&](const std::string& text) { return column.moved ? text : ""; };
    if (column.moved) moved.push_back(column.name);
    rows.push_back({column.name, column.moved ? "yes" : "no", shown(column.values),
                    shown(fmt::format("{:.1f}%", 100 * column.training_share)),
                    shown(fmt::format("{:.1f}%", 100 * column.share)),
                    fmt::format("{:.3f}", column.psi)});
  }
  return align({{"Rows", with_commas(drift.rows)},
                {"Moved", moved.empty() ? "no column" : join(moved, 56)}},
               2) +
         listing(rows, 3) +
         "PSI is the population stability index. A column has moved if it is 0.1 or more, and "
         "more\n"
         "than chance gives on so many rows.\n";
}

std::string as_text(const Inspection& inspection) {
  TextRows figures = {{"Rows", with_commas(inspection.rows)},
                      {"Columns", with_commas(inspection.columns.size())}};
  if (const auto& layout = inspection.layout) {
    figures.push_back({"Encoding", layout->encoding});
    figures.push_back({"Separator", layout->separator});
    figures.push_back({"Header", layout->has_header ? "yes" : "no"});
    if (layout->skipped_lines > 0)
      figures.push_back({"Skipped lines", with_commas(layout->skipped_lines)});
  }
  TextRows rows = {{"Column", "Kind", "Missing"}};
  if (inspection.entropy) {
    const bool ranges = inspection.task == Task::regress;
    const bool one = inspection.outcomes == 1;
    const std::string outcomes = with_commas(inspection.outcomes);
    figures.push_back(
        {"Target", ranges ? fmt::format("numbers, cut into {} range{}", outcomes, one ? "" : "s")
                          : fmt::format("{} class{}", outcomes, one ? "" : "es")});
    figures.push_back({"Entropy", fmt::format("{:.6f} bits", *inspection.entropy)});
    rows.front().insert(rows.front().end(), {"Entropy left", "Gain", "Threshold"});
  }
  rows.reserve(inspection.columns.size() + 1);
  for (const ColumnSummary& column : inspection.columns) {
    rows.push_back({column.name, kind_of(column), with_commas(column.missing)});
    if (!column.conditional_entropy || !column.information_gain) continue;
    rows.back().insert(rows.back().end(),
                       {fmt::format("{:.6f}", *column.conditional_entropy),
                        fmt::format("{:.6f}", *column.information_gain), cut_of(column)});
  }
  return align(figures, 2) + listing(rows, 2) + left_out_listing(inspection);
}

}  // namespace hingewood::render
