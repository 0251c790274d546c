#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "hingewood/detail/figures.hpp"
#include "report/report_data.hpp"

/// Each adds the figures of its kind that fit the model, and may add a note.
namespace hingewood::reporting {

void add_class_figure(const ReportData& data, Report& out);
void add_worst_rows(const ReportData& data, Report& out);
void add_slack(const ReportData& data, Report& out);
void add_votes(const ReportData& data, std::size_t row, Report& out);
void add_score_figures(const ReportData& data, Report& out);
void add_decision_figures(const ReportData& data, Report& out);
void add_search_figures(const ReportData& data, Report& out);
void add_importance_figures(const ReportData& data, Report& out);
void add_effect_figures(const ReportData& data, Report& out);
void add_waterfall(const ReportData& data, std::size_t row, Report& out);
void add_tree_figure(const ReportData& data, Report& out);

/// `columns` are the schema's. Without them it takes the numeric ones that matter most.
void add_boundary_figures(const ReportData& data, std::optional<std::array<std::size_t, 2>> columns,
                          Report& out);

/// The summary, and the warnings that the scores and the fit call for.
void add_summary(const ReportData& data, Report& out);

inline Figure make_figure(std::string name, const std::string& title, std::string caption,
                          const Svg& svg, double height) {
  return {std::move(name), title, std::move(caption), svg.finish(title, height)};
}

inline void add_figure(Report& out, std::string name, const std::string& title, std::string caption,
                       const Svg& svg, double height) {
  out.figures.push_back(make_figure(std::move(name), title, std::move(caption), svg, height));
}

inline Interval interval_of(const Score& score) {
  return score.interval.value_or(Interval{score.value, score.value});
}

/// A score for people. Errors are in the target's unit.
std::string score_text(Metric metric, double value, const Notation& target);

}  // namespace hingewood::reporting
