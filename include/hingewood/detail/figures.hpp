#pragma once

#include <span>
#include <string>
#include <vector>

#include "hingewood/explain.hpp"
#include "hingewood/report.hpp"

/// Single figures of the report's kinds, for results that stand alone.
namespace hingewood {

struct Bars {
  std::string title;
  std::string caption;
  std::string measure;  ///< The axis title.
  std::vector<std::string> names;
  std::vector<double> values;        ///< It draws the first 15.
  std::vector<double> spreads = {};  ///< Empty, or the half-width of each whisker.
  bool is_share = false;             ///< If so, it is drawn in percent.
};

Figure bar_figure(const Bars& bars);

/// One row's Shapley values for one output.
struct Waterfall {
  std::string title;
  std::string output;  ///< The axis title.
  std::string method;
  double base = 0;
  std::vector<double> values = {};
  std::vector<std::string> names = {};
  std::vector<std::string> cells = {};  ///< The row's, in words. It may be empty.
  Notation notation = {};
};

Figure waterfall_figure(const Waterfall& steps);

/// Of over seven outputs, it draws those that move most.
Figure effect_figure(const Model& model, std::size_t column, const Effect& effect);

Figure comparison_figure(const Comparison& comparison, const Notation& notation);

/// Those of `report` that show how good the model is, without the time that the others take.
std::vector<Figure> score_figures(const Model& model, const Table& table,
                                  const ReportOptions& options, const Context& context = {});

}  // namespace hingewood
