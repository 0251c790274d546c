#include "io/csv/sample.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "data/cells/cell_reading.hpp"
#include "io/lines.hpp"

namespace hingewood::io {
namespace {

/// How well a separator does: the share of rows that have its usual width, and then the share of
/// their cells that are values, which tells "1,5;2,5" from "1,5,2;5".
struct SeparatorScore {
  double agreement = 0;
  double values = 0;

  auto operator<=>(const SeparatorScore&) const = default;
};

SeparatorScore separator_score(std::string_view text, std::size_t first_line,
                               const Dialect& dialect) {
  auto rows = sample_rows(text, first_line, dialect);
  std::erase_if(rows, [](const SampleRow& row) { return row.is_comment; });
  // Lines above the first one with a separator may be titles, so they count for less.
  const auto titles =
      std::ranges::find_if(rows, [](const SampleRow& row) { return row.cells.size() > 1; }) -
      rows.begin();
  const auto rest = std::span(rows).subspan(static_cast<std::size_t>(titles));
  const std::size_t width = usual_width(rest);
  if (width < 2 || 2 * rest.size() < rows.size()) return {};
  double agreeing = 0;
  double values = 0;
  for (const SampleRow& row : rest) {
    const bool names_rows =
        dialect.separator == ' ' && &row == rest.data() && row.cells.size() + 1 == width;
    if ((row.cells.size() != width && !names_rows) || !row.fault.empty()) continue;
    ++agreeing;
    const auto some = std::span(row.cells).first(std::min<std::size_t>(row.cells.size(), 50));
    values += static_cast<double>(std::ranges::count_if(some, is_value)) /
              static_cast<double>(some.size());
  }
  // One column of text or dates with spaces, under a name of one word.
  std::string_view last = text.substr(rest.back().begin);
  if (dialect.separator == ' ' && titles > 0 &&
      (values == 0 || is_value(data::unpadded(take_line(last)))))
    return {};
  return {
      (agreeing + 0.01) / (static_cast<double>(rest.size()) + (static_cast<double>(titles) / 4)),
      values / std::max(agreeing, 1.0)};
}

}  // namespace

std::size_t SampleRow::filled() const {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
}

std::size_t SampleRow::used_width() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

bool is_value(std::string_view cell) { return data::read_number(cell) || data::read_date(cell); }

std::vector<SampleRow> sample_rows(std::string_view text, std::size_t first_line,
                                   const Dialect& dialect) {
  constexpr std::size_t most_rows = 200;
  constexpr std::size_t most_comments = 10'000;
  std::vector<SampleRow> rows;
  CsvScanner scanner(text, first_line, dialect);
  for (std::size_t begin = 0, count = 0;
       count < most_rows && rows.size() < most_comments && scanner.next();) {
    const std::size_t end = text.size() - scanner.rest().size();
    if (scanner.kind() == CsvScanner::Kind::blank) {
      begin = end;
      continue;
    }
    SampleRow row = {{},
                     scanner.line(),
                     scanner.next_line(),
                     std::exchange(begin, end),
                     end,
                     scanner.kind() == CsvScanner::Kind::comment,
                     scanner.fault(),
                     scanner.width()};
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
    count += row.is_comment ? 0 : 1;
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

void choose_separator(std::string_view text, std::size_t first_line, bool only_gaps,
                      Dialect& dialect) {
  SeparatorScore best;
  const auto offer = [&](char separator, bool wide_gaps, double least) {
    Dialect other = dialect;
    other.separator = separator;
    other.wide_gaps = wide_gaps;
    const SeparatorScore own = separator_score(text, first_line, other);
    if (own <= best || own.agreement < least) return;
    best = own;
    dialect = other;
  };
  for (const char separator : std::string_view(only_gaps ? "" : "\t;|,"))
    offer(separator, false, 0);
  // Text has spaces anyway, so they have to do clearly better.
  const double least = only_gaps ? 0 : std::max(best.agreement * 1.05, 0.8);
  const bool has_separator = best.agreement > 0.5;
  if (has_separator && sample_rows(text, first_line, dialect).front().cells.size() > 1) return;
  offer(' ', true, least);
  offer(' ', false, least);
}

}  // namespace hingewood::io
