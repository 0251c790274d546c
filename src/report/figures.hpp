#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "report/study.hpp"

/// Each adds the figures of its kind that fit the model, and may add a note.
namespace hingewood {

void add_comparison_figure(const Comparison& comparison, const Notation& notation, Report& out);
void add_score_figures(const Study& study, Report& out);
void add_search_figures(const Study& study, Report& out);
void add_importance_figures(const Study& study, Report& out);
void add_effect_figures(const Study& study, Report& out);
void add_waterfall(const Study& study, std::size_t row, Report& out);
void add_tree_figure(const Study& study, Report& out);

/// `columns` are the schema's. Without them it takes the numeric ones that matter most.
void add_boundary_figures(const Study& study, std::optional<std::array<std::size_t, 2>> columns,
                          Report& out);

/// The summary, and the warnings that the scores and the fit call for.
void add_summary(const Study& study, Report& out);

/// "Linear SVM", "Random forest" and so on.
std::string kind_title(const Params& params);

inline void add_figure(Report& out, std::string name, const std::string& title, std::string caption,
                       const drawing::Svg& svg, double height) {
  out.figures.push_back({std::move(name), title, std::move(caption), svg.finish(title, height)});
}

/// A score for people. Errors are in the target's unit.
std::string score_text(Metric metric, double value, const Notation& target);

}  // namespace hingewood
