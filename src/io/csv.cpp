#include "io/csv.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_set>
#include <utility>

#include "core/fail.hpp"
#include "data/category_coder.hpp"
#include "data/spelling.hpp"
#include "io/csv_scanner.hpp"

namespace hingewood {
namespace {

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 11> spellings = {
      "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"};
  return cell.size() <= 4 && std::ranges::find(spellings, cell) != spellings.end();
}

/// Gathers a column as numbers until a cell says otherwise.
struct ColumnBuilder {
  enum class State : std::uint8_t {
    numbers,
    only_numbers,
    text,
    reread,  ///< Text came after numbers, whose spelling is gone.
  };

  std::string name;
  State state = State::numbers;
  bool guessed = true;
  std::vector<double> numbers = {};
  CategoryCoder coder = {};

  /// Returns false for text where only numbers may be.
  bool add(std::string_view cell) {
    if (state == State::text) coder.add(is_missing(cell) ? "" : cell);
    if (state == State::text || state == State::reread) return true;
    if (const auto number = parse_cell(cell); number || is_missing(cell)) {
      numbers.push_back(number.value_or(std::numeric_limits<double>::quiet_NaN()));
      return true;
    }
    if (state == State::only_numbers) return false;
    state = numbers.empty() ? State::text : State::reread;
    numbers = std::vector<double>();
    if (state == State::text) coder.add(cell);
    return true;
  }

  Column finish() && {
    if (state == State::text) return std::move(coder).finish(std::move(name));
    return Column::numeric(std::move(name), std::move(numbers));
  }
};

using State = ColumnBuilder::State;

std::vector<ColumnBuilder> start_columns(std::span<const std::string_view> header,
                                         const ReadOptions& options) {
  using Names = std::unordered_set<std::string_view>;
  const Names categorical(options.categorical.begin(), options.categorical.end());
  const Names numeric(options.numeric.begin(), options.numeric.end());
  std::vector<ColumnBuilder> columns;
  for (const std::string_view cell : header) {
    std::string name =
        cell.empty() ? fmt::format("column{}", columns.size() + 1) : std::string(cell);
    State state = categorical.contains(name) ? State::text : State::numbers;
    if (numeric.contains(name)) state = State::only_numbers;
    columns.push_back(
        {.name = std::move(name), .state = state, .guessed = state == State::numbers});
  }
  return columns;
}

/// With one column a blank line is a missing value, and with more it is no row.
bool next_row(CsvScanner& scanner, std::size_t width, const Context& context) {
  context.throw_if_cancelled();
  while (scanner.next()) {
    if (width == 1 || !scanner.blank()) return true;
  }
  return false;
}

std::vector<std::size_t> read_rows(CsvScanner scanner, std::span<ColumnBuilder> columns,
                                   const std::string& file, const Context& context) {
  std::vector<std::size_t> lines;
  while (next_row(scanner, columns.size(), context)) {
    const auto cells = scanner.cells();
    if (cells.size() != columns.size()) {
      fail("{}, line {}: {}, but the header has {}; {}", file, scanner.line(),
           counted(cells.size(), "cell"), columns.size(),
           cells.size() < columns.size() ? "add the rest, empty if they are missing"
                                         : "put quotes around any cell that holds the separator");
    }
    for (std::size_t index = 0; index < cells.size(); ++index) {
      if (!columns[index].add(cells[index])) {
        fail("{}, line {}, column {}: {} is not a number; correct it, or leave the cell empty",
             file, scanner.line(), quote(columns[index].name), quote(cells[index]));
      }
    }
    lines.push_back(scanner.line());
  }
  return lines;
}

void reread_as_text(CsvScanner scanner, std::span<ColumnBuilder> columns, const Context& context) {
  std::vector<std::size_t> pending;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].state != State::reread) continue;
    columns[index].state = State::text;
    pending.push_back(index);
  }
  while (!pending.empty() && next_row(scanner, columns.size(), context)) {
    for (const std::size_t index : pending) columns[index].add(scanner.cells()[index]);
  }
}

/// One slip of the pen turns a column of numbers into hundreds of categories.
void warn_if_mostly_numbers(const Table& table, const Column& column, const Context& context) {
  std::vector<bool> is_word;
  for (const std::string& text : column.categories()) is_word.push_back(!parse_cell(text));
  const auto words = static_cast<std::size_t>(std::ranges::count(is_word, true));
  if (words == 0 || 2 * words > is_word.size()) return;
  const auto first_word = std::find(is_word.begin(), is_word.end(), true) - is_word.begin();
  const auto codes = column.codes();
  const auto row = static_cast<std::size_t>(std::ranges::find(codes, first_word) - codes.begin());
  context.warn(fmt::format(
      "{}, column {}: {} is not a number, so the column is read as categories; correct the cell, "
      "or confirm with --categorical",
      table.place(row), quote(column.name()), quote(column.text_at(row))));
}

}  // namespace

Table parse_csv(std::string_view text, const std::string& file, const ReadOptions& options,
                const Context& context) {
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  CsvScanner scanner(text, detect_separator(text), file);
  next_row(scanner, 0, context);
  std::vector<ColumnBuilder> builders = start_columns(scanner.cells(), options);
  Source source = {.name = file, .lines = read_rows(scanner, builders, file, context)};
  if (source.lines.empty()) fail("{} has a header but no rows; add the data below it", file);
  reread_as_text(scanner, builders, context);

  std::vector<Column> columns;
  std::vector<Column> guessed;
  for (ColumnBuilder& builder : builders) {
    const bool is_guess = builder.guessed;
    columns.push_back(std::move(builder).finish());
    if (is_guess) guessed.push_back(columns.back());
  }
  Table table(std::move(columns), std::move(source));
  for (const Column& column : guessed) warn_if_mostly_numbers(table, column, context);
  return table;
}

}  // namespace hingewood
