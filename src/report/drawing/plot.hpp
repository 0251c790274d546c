#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hingewood/notation.hpp"
#include "report/drawing/svg.hpp"

/// Axes, and the kinds of chart that several figures share.
namespace hingewood::reporting {

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks = {};

  [[nodiscard]] double share(double value) const { return (value - low) / (high - low); }
  [[nodiscard]] double at(double part) const { return low + (part * (high - low)); }
  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
};

/// From `low` to `high`, with round ticks. The title gains the notation's unit.
Axis make_axis(std::string title, double low, double high, const Notation& notation = {},
               double tick_count = 5);

/// Around the finite values, with a little room at each end.
Axis axis_around(std::string title, std::span<const double> values, const Notation& notation = {},
                 double tick_count = 5);

/// A value for people, as a date or with its unit.
std::string value_text(double value, const Notation& notation, int digits = 4);

/// Maps two axes to a box.
struct Plot {
  /// As wide as the labels of `vertical` allow.
  Plot(Axis horizontal, Axis vertical, double height = 250);

  [[nodiscard]] double x(double value) const;
  [[nodiscard]] double y(double value) const;
  [[nodiscard]] Point at(double across, double up) const { return {x(across), y(up)}; }

  /// The grid, ticks and titles. Returns where they end.
  double draw_axes(Svg& svg, bool grid = true) const;

  Axis x_axis;
  Axis y_axis;
  Box box;
};

/// A chart with a named line for each item, against one horizontal axis.
struct Lanes {
  Lanes(Svg& svg, std::span<const std::string> names, Axis axis, double lane_height = 22);

  [[nodiscard]] double x(double value) const { return plot.x(value); }
  [[nodiscard]] double y(std::size_t lane) const { return plot.y(static_cast<double>(lane)); }
  void bar(Svg& svg, std::size_t lane, double from, double to, std::string_view fill) const;
  void whisker(Svg& svg, std::size_t lane, double from, double to) const;
  void rule(Svg& svg, double value, const Stroke& stroke) const;

  Plot plot;
  double bottom;
};

struct HeatMap {
  std::string column_title;
  std::string row_title;
  std::vector<std::string> columns = {};
  std::vector<std::string> rows = {};
  std::vector<double> shares = {};      ///< Row-major, from 0 to 1. NaN leaves a cell empty.
  std::vector<std::string> texts = {};  ///< Shown if all fit.
  std::size_t marked = static_cast<std::size_t>(-1);

  /// Returns where it ends.
  double draw(Svg& svg) const;
};

/// Values at the points of a grid that spans a box, line after line from the bottom.
struct Field {
  std::size_t side = 0;
  std::vector<double> values = {};
};

/// Closed paths around where the field is at least `level`. They close outside the box, so clip.
std::string contour(const Field& field, double level, const Box& box);

}  // namespace hingewood::reporting
