#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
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
  /// It follows the conventions that `options` sets.
  ColumnReading(Column text, const ReadOptions& options, Place place);

  /// Whether the column holds numbers or dates. Throws if it plainly does but for a few words, and
  /// warns if it may.
  [[nodiscard]] bool is_numeric(const Context& context) const;

  /// Whether a number is written with a fraction, or there are many.
  [[nodiscard]] bool looks_continuous(std::size_t many) const;

  [[nodiscard]] bool has_only_values() const;

  /// Whether every cell is a number as a program would write it.
  [[nodiscard]] bool is_plain() const;

  [[nodiscard]] const CellEvidence& evidence() const { return evidence_; }

  /// Whether only other columns can tell what its commas or points are.
  [[nodiscard]] bool is_undecided() const;

  /// Throws at a cell that is no number, or could be two. `trained`, if given, is how training's
  /// column was written, and `file` is what the other columns show.
  [[nodiscard]] Column numbers(const Notation* trained, const CellEvidence& file) const;

 private:
  enum class Kind : std::uint8_t { missing, value, word };

  void classify_categories();
  [[nodiscard]] bool points_may_part_thousands() const;
  [[nodiscard]] std::size_t choose_convention(const Notation* trained,
                                              const CellEvidence& file) const;

  /// "file, line 3, column 'x': 'text'" for the first cell of a category.
  [[nodiscard]] std::string cell(std::size_t category) const;
  [[nodiscard]] std::optional<std::size_t> first_word() const;

  Column text_;
  Place place_;
  std::array<std::optional<std::size_t>, 2> settled_;  ///< For numbers and for dates.
  std::vector<Kind> kinds_;                            ///< For each category, as the readings are.
  std::vector<CellReading> readings_;
  Meaning meaning_ = Meaning::number;
  std::string unit_;
  CellEvidence evidence_;
  bool doubts_points_ = false;
};

/// Throws if a numeric column holds dates where training had numbers, or the like.
void require_meaning(const Column& column, const Notation& trained, const Place& place);

}  // namespace hingewood::data
