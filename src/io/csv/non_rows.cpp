#include "io/csv/non_rows.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include "data/cells/cell_reading.hpp"
#include "data/cells/missing_words.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "io/csv/sample.hpp"

namespace hingewood::io {
namespace {

/// Titles or notes in a row, with the empty lines among them.
constexpr int most_notes = 20;

bool is_letter(char byte) {
  return (byte & 0x80) != 0 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/// Words in one cell, or a line of another width than the rows with no value. A row that is cut
/// short mostly has one.
bool is_note(Cells cells, std::size_t width) {
  const Cells used = used_cells(cells);
  if (used.empty() || width == 1) return false;
  if (!used_cells(used.first(used.size() - 1)).empty())
    return cells.size() != width && std::ranges::none_of(used, is_value);
  return std::ranges::any_of(used.back(), is_letter) && !data::parse_cell(used.back()) &&
         !data::is_missing_number(used.back());
}

bool is_empty(const CsvScanner& scanner) {
  return used_cells(scanner.cells()).empty() || is_rule(scanner.cells());
}

bool is_total(std::string_view cell) {
  constexpr auto words = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"});
  // Databases print the count of rows.
  if (cell.starts_with('(') && cell.ends_with(')') && cell.find(" row") != std::string_view::npos)
    return true;
  return std::ranges::count(words, data::folded(cell.substr(0, cell.find_last_not_of(':') + 1))) >
         0;
}

/// Removes the last line and the line end before it. The first line stays, and gives nothing.
std::optional<std::string_view> take_last_line(std::string_view& text) {
  const std::size_t end = text.find_last_of("\r\n");
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view line = text.substr(end + 1);
  text = text.substr(0, text.substr(0, end + 1).ends_with("\r\n") ? end - 1 : end);
  return line;
}

}  // namespace

Cells used_cells(Cells cells) {
  while (!cells.empty() && data::unpadded(cells.back()).empty())
    cells = cells.first(cells.size() - 1);
  return cells;
}

bool is_rule(Cells cells) {
  const auto is_drawn = [](std::string_view cell) {
    return cell.find_first_not_of("-+=: ") == std::string_view::npos;
  };
  const auto is_long = [](std::string_view cell) { return cell.size() > 2; };
  return std::ranges::all_of(cells, is_drawn) && std::ranges::any_of(cells, is_long);
}

bool Heading::may_start(std::string_view text) const {
  return std::ranges::any_of(lines, [&](const std::vector<std::string>& line) {
    const std::string& name = line.front();
    return data::equal_ignoring_case(text.substr(0, name.size()), name) &&
           (text.size() == name.size() ||
            std::isalnum(static_cast<unsigned char>(text[name.size()])) == 0);
  });
}

bool Heading::is_repeated_by(Cells cells) const {
  const auto is_same = [](std::string_view cell, std::string_view name) {
    return data::equal_ignoring_case(data::unpadded(cell), name);
  };
  return std::ranges::any_of(lines, [&](const auto& line) {
    return std::ranges::equal(used_cells(cells), line, is_same);
  });
}

bool Heading::follows_title(Cells cells, std::string_view rest, const Dialect& dialect,
                            std::size_t width) const {
  // With two columns, a word and an empty cell are more often a row.
  const auto is_title = [&](Cells line) {
    return (width > 2 || has_titles || line.size() != width) && is_note(line, width);
  };
  if (lines.empty() || !is_title(cells)) return false;
  CsvScanner ahead(rest, 1, dialect);
  for (int line = 0; line < most_notes && ahead.next(); ++line) {
    if (is_repeated_by(ahead.cells())) return true;
    if (!is_empty(ahead) && !is_title(ahead.cells())) break;
  }
  return false;
}

std::string_view without_footer(std::string_view text, const Dialect& dialect, std::size_t width,
                                const Schema* trained, std::vector<std::string>& skipped) {
  std::vector<std::string> notes;
  for (std::string_view rest = text; notes.size() < most_notes;) {
    const auto line = take_last_line(rest);
    // After an odd count of quotes, the line ends a cell of several lines.
    if (!line || std::ranges::count(*line, '"') % 2 != 0) break;
    CsvScanner scanner(*line, 1, dialect);
    scanner.next();
    if (scanner.kind() == CsvScanner::Kind::comment || scanner.width() > dialect.most_cells) break;
    const Cells cells = scanner.cells();
    if (!is_empty(scanner)) {
      if (trained != nullptr && data::is_category(*trained, cells[0])) break;
      notes.emplace_back(cells[0].empty() ? *line : cells[0]);
      const bool sums = is_total(cells[0]) && rest.find(cells[0]) == std::string_view::npos;
      if (!sums && (width > 2 || cells.size() != width) && is_note(cells, width)) continue;
      if (!sums || notes.size() > 1) break;
    }
    skipped.insert(skipped.end(), notes.begin(), notes.end());
    notes.clear();
    text = rest;
  }
  return text;
}

}  // namespace hingewood::io
