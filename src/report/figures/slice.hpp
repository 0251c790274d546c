#pragma once

#include <array>

#include "report/figures/figures.hpp"

/// A model over one or two of its columns, with the others held at typical values.
namespace hingewood::reporting {

/// A column along an axis. The categories of one that has them stand at 0, 1, 2, ....
struct ColumnAxis {
  ColumnAxis(const ReportData& data, const Cells& rows, std::size_t index);

  /// NaN for a cell that has no place. `row` scatters a category's points.
  [[nodiscard]] double place(double cell, std::size_t row) const;
  [[nodiscard]] double cell(double place) const;

  std::size_t column;
  Axis axis;
  std::vector<double> categories;
};

using Axes = std::array<ColumnAxis, 2>;

/// The cells of a column that are not missing, rising.
std::vector<double> sorted_cells(const Cells& rows, std::size_t column);

/// The sample of the scored rows that the figures draw.
struct PlottedRows {
  explicit PlottedRows(const ReportData& whole);

  /// A sentence on what the columns that are not `free` are held at, or nothing if there are none.
  [[nodiscard]] std::string held_text(std::span<const std::size_t> free) const;

  [[nodiscard]] double cell(std::size_t row, std::size_t column) const {
    return cells.values[(row * data->schema().width) + column];
  }

  const ReportData* data;
  std::vector<std::size_t> numbers;
  Table table;
  Cells cells;
  Cells typical;  ///< One row of each column's median, or commonest category.
};

/// Predicts `typical` with the `columns` set to each of the row-major `cells` in turn.
Predictions predict_slice(const Model& model, const Cells& typical,
                          std::span<const std::size_t> columns, std::span<const double> cells,
                          const Context& context);

/// What a model says over a square grid.
struct Surface {
  /// `fitted` is the report's model, or a smaller one of its kind.
  Surface(const Model& fitted, const ReportData& data, const Cells& typical, const Axes& axes,
          std::size_t grid_side);

  /// Shades each class's region or a regressor's values over `range`, and draws the
  /// boundaries and, if asked, the margins. `colours` has the index of each class's colour.
  void draw(std::span<const std::size_t> colours, Svg& svg, const Box& box, bool margins,
            Interval range) const;

  const Model* model;
  const KindFigures* kind;
  std::size_t side;
  Predictions grid;
};

/// Small RBF SVMs over C and gamma, if the model is one that has both.
void add_c_and_gamma(const PlottedRows& plotted, const Axes& axes, Report& out);

}  // namespace hingewood::reporting
