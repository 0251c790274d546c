#include "io/csv/sample.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "data/cells/cell_reading.hpp"
#include "io/csv/non_rows.hpp"

namespace hingewood::io {

std::size_t SampleRow::filled() const {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
}

std::size_t SampleRow::used_width() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

bool is_value(std::string_view cell) {
  const auto reading = data::read_value(cell);
  return reading && (reading->unit.find_first_of("0123456789 \t,\"") == std::string::npos ||
                     data::read_time(cell));
}

std::vector<SampleRow> sample_rows(std::string_view text, std::size_t first_line,
                                   const Dialect& dialect) {
  constexpr std::size_t most_rows = 200;
  std::vector<SampleRow> rows;
  CsvScanner scanner(text, first_line, dialect);
  std::size_t comments = 0;
  for (std::size_t begin = 0, count = 0; count < most_rows && scanner.next();) {
    const std::size_t end = text.size() - scanner.rest().size();
    const bool is_comment = scanner.kind() == CsvScanner::Kind::comment;
    comments += is_comment ? 1 : 0;
    if (scanner.kind() == CsvScanner::Kind::blank || is_rule(scanner.cells()) ||
        (is_comment && scanner.rest().starts_with("# "))) {
      begin = end;
      continue;
    }
    SampleRow row = {{},  scanner.line(), scanner.next_line(), std::exchange(begin, end),
                     end, is_comment,     scanner.fault(),     scanner.width()};
    row.is_quoted = text[row.begin] == '"';
    std::optional<CsvScanner> comment;
    if (row.is_comment) {
      const std::string_view line = text.substr(row.begin, end - row.begin);
      comment.emplace(line.substr(line.find_first_of("#`") + 1), 1,
                      Dialect{dialect.separator, dialect.wide_gaps, false, {}, dialect.most_cells});
      comment->next();
    }
    for (const std::string_view cell : (comment ? *comment : scanner).cells())
      row.cells.emplace_back(data::unpadded(cell));
    if (row.filled() == 0 && row.fault.empty() && row.width <= row.cells.size()) continue;
    row.lines_above = comments + count - (is_comment ? 1 : 0);
    count += is_comment ? 0 : 1;
    // Of a run of comments, only the last can name the columns.
    if (is_comment && !rows.empty() && rows.back().is_comment) rows.pop_back();
    rows.push_back(std::move(row));
  }
  return rows;
}

std::size_t usual_width(std::span<const SampleRow> rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const SampleRow& row : rows) counts[row.cells.size()] += row.is_comment ? 0 : 1;
  std::size_t width = 0;
  for (const SampleRow& row : rows) {
    if (counts[row.cells.size()] > counts[width]) width = row.cells.size();
  }
  return width;
}

}  // namespace hingewood::io
