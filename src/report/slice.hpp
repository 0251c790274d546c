#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "explain/cells.hpp"
#include "report/plot.hpp"
#include "report/study.hpp"

/// A model over one or two of its columns, with the others held at typical values.
namespace hingewood {

/// A column along an axis. The categories of one that has them stand at 0, 1, 2, ....
struct Direction {
  Direction(const Study& study, const Cells& rows, std::size_t index);

  /// NaN for a cell that has no place. `row` scatters a category's points.
  [[nodiscard]] double place(double cell, std::size_t row) const;
  [[nodiscard]] double cell(double place) const;

  std::size_t column;
  drawing::Axis axis;
  std::vector<double> categories;
};

/// The cells of a column that are not missing, rising.
std::vector<double> sorted_cells(const Cells& rows, std::size_t column);

/// One row of each column's median, or commonest category.
Cells typical_row(const Cells& rows);

/// The sample of the scored rows that the figures draw.
struct Scene {
  explicit Scene(const Study& whole)
      : study(&whole),
        numbers(whole.sample(std::clamp<std::size_t>(8'000'000 / whole.schema().width, 10, 400))),
        table(whole.rows.take(numbers)),
        cells(table, whole.schema(), whole.context),
        typical(typical_row(cells)) {}

  [[nodiscard]] double cell(std::size_t row, std::size_t column) const {
    return cells.values[(row * study->schema().width) + column];
  }

  const Study* study;
  std::vector<std::size_t> numbers;
  Table table;
  Cells cells;
  Cells typical;
};

/// A sentence on what the other columns are held at, or nothing if there are none.
std::string held_text(const Study& study, const Cells& typical, std::span<const std::size_t> free);

/// Predicts `typical` with the `columns` set to each of the row-major `cells` in turn.
Predictions predict_slice(const Model& model, const Cells& typical,
                          std::span<const std::size_t> columns, std::span<const double> cells,
                          const Context& context);

/// What a model says over a square grid.
struct Surface {
  Surface(const Model& fitted, const Cells& typical, const std::array<Direction, 2>& directions,
          std::size_t grid_side, const Context& context);

  /// Shades each class's region or a regressor's values over `range`, and draws the
  /// boundaries and, if asked, the margins. `colours` has the index of each class's colour.
  void draw(std::span<const std::size_t> colours, drawing::Svg& svg, const drawing::Box& box,
            bool margins, Interval range) const;

  const Model* model;
  std::size_t side;
  Predictions grid;
};

/// Small RBF SVMs over C and gamma, if the model is one that has both.
void add_refits(const Scene& scene, const std::array<Direction, 2>& directions, Report& out);

/// A support vector's cell in a raw column.
double support_cell(const Model& model, std::size_t vector, std::size_t column);

}  // namespace hingewood
