#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/cells/cell_reading.hpp"
#include "hingewood/reading.hpp"

namespace hingewood::data {

/// Where a row is, for messages.
using Place = std::function<std::string(std::size_t row)>;

/// The conventions (see `CellReading`) that some cell allows alone, for numbers and for dates.
struct CellEvidence {
  std::array<bool, 2> numbers = {};
  std::array<bool, 2> dates = {};

  void add(const CellEvidence& more);
};

/// Decides from all of a text column's cells whether they are numbers, and which.
class ColumnReading {
 public:
  /// It follows the conventions that `options` sets. `trained`, if given, is how training's column
  /// was written, and must outlive it. With `coerces`, any other cell than a value is missing.
  ColumnReading(Column text, const ReadOptions& options, Place place,
                const Notation* trained = nullptr, bool coerces = false);

  /// Decides whether the column holds numbers or dates. Throws if it plainly does but for a few
  /// words, and warns if it may. A few numbers in another unit become missing, with a warning.
  [[nodiscard]] bool decide(const Context& context);

  /// Whether it has many categories, of which most are or look like values.
  [[nodiscard]] bool looks_like_quantities() const;

  /// "file, line 3, column 'x': 'text'" for the first cell that is no value, or else the first.
  [[nodiscard]] std::string telling_cell() const { return cell(first_odd().value_or(0)); }

  /// Names the first cell that `numbers` takes as missing although it holds something, if any does.
  bool warn_of_coercion(const Context& context) const;

  /// Whether a number is written with a fraction, or there are many.
  [[nodiscard]] bool looks_continuous(std::size_t many) const;

  /// Whether every cell is a value or counts as missing.
  [[nodiscard]] bool has_only_values() const { return coerces_ || cells_.odd() == 0; }

  /// Whether every cell is a number as a program would write it.
  [[nodiscard]] bool is_plain() const;

  [[nodiscard]] const CellEvidence& evidence() const { return evidence_; }

  /// Whether only other columns can tell what its commas or points are.
  [[nodiscard]] bool is_undecided() const;

  /// Throws at a cell that is no number, or could be two. `file` is what the other columns show.
  [[nodiscard]] Column numbers(const CellEvidence& file) const;

 private:
  enum class Kind : std::uint8_t {
    missing,
    value,
    other_unit,  ///< A number that is not in the column's unit.
    word,
  };

  /// Each category, read with one meaning.
  struct Cells {
    Meaning meaning = Meaning::number;
    std::vector<Kind> kinds = {};
    std::vector<CellReading> readings = {};
    std::string unit = {};

    [[nodiscard]] std::size_t count(Kind kind) const;
    [[nodiscard]] std::size_t odd() const { return count(Kind::other_unit) + count(Kind::word); }
  };

  /// The one that most of a sample of the categories allow.
  [[nodiscard]] Meaning choose_meaning() const;
  [[nodiscard]] Cells read_cells(Meaning meaning, std::span<const std::string> texts) const;
  void apply_unit(Cells& cells, std::span<const std::string> texts) const;
  void warn_of_categories(std::size_t odd, const Context& context) const;
  [[nodiscard]] bool points_may_part_thousands() const;
  [[nodiscard]] std::size_t choose_convention(const CellEvidence& file) const;

  /// "file, line 3, column 'x': 'text'" for the first cell of a category.
  [[nodiscard]] std::string cell(std::size_t category) const;

  /// The category of the first cell that is neither a value nor missing, what is wrong with it, and
  /// how many rows have such a cell.
  [[nodiscard]] std::optional<std::size_t> first_odd() const;
  [[nodiscard]] std::string finding(std::size_t category) const;
  [[nodiscard]] std::size_t odd_rows() const;

  Column text_;
  Place place_;
  std::array<std::optional<std::size_t>, 2> settled_;  ///< For numbers and for dates.
  const Notation* trained_;
  bool coerces_;
  Cells cells_;
  CellEvidence evidence_;
  bool doubts_points_ = false;
};

/// Throws if a numeric column holds dates where training had numbers, or the like.
void require_meaning(const Column& column, const Notation& trained, const Place& place);

}  // namespace hingewood::data
