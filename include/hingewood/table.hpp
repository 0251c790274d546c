#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hingewood/matrix.hpp"
#include "hingewood/notation.hpp"

namespace hingewood {

enum class ColumnKind : std::uint8_t { numeric, categorical };

/// A named column of numbers or of categories. Immutable, and cheap to copy.
class Column {
 public:
  static constexpr std::int32_t missing_code = -1;

  /// NaN is a missing value.
  static Column numeric(std::string name, std::vector<double> numbers, Notation notation = {});

  /// Each code is an index into `categories`, or `missing_code`; anything else throws.
  /// The categories may come in any order, and some may be unused.
  static Column categorical(std::string name, std::vector<std::int32_t> codes,
                            std::vector<std::string> categories);

  /// A categorical column from the text of each row. Empty text is a missing value.
  static Column text(std::string name, std::span<const std::string> cells);

  [[nodiscard]] const std::string& name() const { return cells_->name; }
  [[nodiscard]] ColumnKind kind() const { return cells_->kind; }
  [[nodiscard]] std::size_t rows() const { return numbers().size() + codes().size(); }

  /// Empty unless the column is numeric.
  [[nodiscard]] std::span<const double> numbers() const { return cells_->numbers; }

  [[nodiscard]] const Notation& notation() const { return cells_->notation; }

  /// Empty unless the column is categorical.
  [[nodiscard]] std::span<const std::int32_t> codes() const { return cells_->codes; }
  [[nodiscard]] std::span<const std::string> categories() const { return cells_->categories; }

  /// The category, or the shortest spelling of the number or date. Empty if the value is missing.
  [[nodiscard]] std::string text_at(std::size_t row) const;

  /// A copy of the listed rows, each of which is below `rows()`.
  [[nodiscard]] Column take(std::span<const std::size_t> rows) const;

  /// For the library's own use: a categorical column's categories as words, found on first use.
  struct Words;
  [[nodiscard]] const Words& words() const;

 private:
  struct Cells {
    std::string name;
    ColumnKind kind = ColumnKind::numeric;
    std::vector<double> numbers = {};
    Notation notation = {};
    std::vector<std::int32_t> codes = {};
    std::vector<std::string> categories = {};
    std::shared_ptr<Words> words = nullptr;
  };

  explicit Column(Cells cells);

  std::shared_ptr<const Cells> cells_;
};

/// What kind of data a table holds. It decides what automatic scaling does.
enum class Format : std::uint8_t {
  columns,  ///< A CSV file or a data frame.
  array,    ///< A caller's dense or sparse matrix.
  libsvm,   ///< Sparse rows whose width is only the highest index seen.
  images,   ///< Cells that share one unit.
};

/// How a table was laid out in its file.
struct Layout {
  std::string encoding;
  std::string separator;  ///< By name, such as "comma".
  bool has_header = true;
  std::size_t skipped_lines = 0;  ///< Titles, comments and totals; not empty ones.
};

/// Where a table's rows came from.
struct Source {
  std::string name = {};                ///< The file; empty for data made in memory.
  std::vector<std::size_t> lines = {};  ///< The line on which each row starts, or empty.
  std::size_t first_index = 0;          ///< The index that a LIBSVM file gives to column 0.
  std::size_t first_row = 0;            ///< The rows that a `TableReader` gave before these.
  std::optional<Layout> layout = std::nullopt;
  std::vector<Column> verbatim = {};  ///< Those of `ReadOptions::verbatim`.
  /// As in `ReadOptions`.
  std::vector<std::string> missing = {};
  std::vector<std::string> not_missing = {};
  /// The reader's other settings that were given, each a name and a value for `set_read_option`.
  std::vector<std::pair<std::string, std::string>> settings = {};
};

/// Rows to learn from or to predict: named columns, or one block of numbers. Immutable.
class Table {
 public:
  /// Throws if the columns differ in length or share a name.
  explicit Table(std::vector<Column> columns, Source source = {});

  /// Reads `block` in place; NaN is a missing value. `names` is empty or names every column.
  /// A model matches columns by name when it and the table have names, and else by position.
  Table(Matrix block, std::vector<std::string> names = {});

  /// A block with the label of each row, if it has any. `format` is not `Format::columns`.
  Table(Matrix block, Format format, std::optional<Column> labels, Source source = {});

  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] Format format() const { return format_; }
  [[nodiscard]] const Source& source() const { return *source_; }

  /// Empty for a block without names.
  [[nodiscard]] std::span<const std::string> names() const { return names_; }

  /// Empty for a block.
  [[nodiscard]] std::span<const Column> columns() const { return columns_; }

  /// Null for a table of columns.
  [[nodiscard]] const Matrix* block() const { return block_ ? &*block_ : nullptr; }

  /// The position of the named column; "5" also finds "column5". Throws if there is none, and
  /// suggests the nearest name.
  [[nodiscard]] std::size_t position(std::string_view name) const;

  /// The named column; a block's is copied out. Throws as `position` does.
  [[nodiscard]] Column column(std::string_view name) const;

  /// The column at `index`, which is below `width()`.
  [[nodiscard]] Column column_at(std::size_t index) const;

  /// Whether a block came with labels of its own.
  [[nodiscard]] bool has_labels() const { return labels_.has_value(); }

  /// The named column or, for an empty name, the block's own labels. Throws if there is neither.
  [[nodiscard]] Column target(std::string_view name) const;

  /// The other columns. Throws as `position` does.
  [[nodiscard]] Table without(std::span<const std::string> names) const;

  /// A copy of the listed rows. Throws if one is out of range.
  [[nodiscard]] Table take(std::span<const std::size_t> rows) const;

  /// Where a row is, for messages: "wine.csv, line 7", or "row 5" counted from 0.
  [[nodiscard]] std::string place(std::size_t row) const;

  /// What to call the table in messages: its file, or "the data".
  [[nodiscard]] std::string title() const;

 private:
  Format format_;
  std::vector<std::string> names_;
  std::vector<Column> columns_;
  std::optional<Matrix> block_;
  std::optional<Column> labels_;
  std::shared_ptr<const Source> source_;
};

}  // namespace hingewood
