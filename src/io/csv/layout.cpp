#include "io/csv/layout.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/fail.hpp"
#include "data/cells/missing_words.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "io/csv/header.hpp"
#include "io/csv/separator.hpp"
#include "io/lines.hpp"
#include "text/messages.hpp"

namespace hingewood::io {
namespace {

/// Whole lines from the start: a few hundred, or at least three if they are very long.
std::string_view sample_text(TextInput& input, const ReadOptions& options) {
  std::size_t skipped = 0;
  for (const LineRange range : options.skip_lines.value_or(std::vector<LineRange>())) {
    if (range.first <= skipped + 200) skipped = std::max(skipped, range.last);
  }
  constexpr std::size_t least_bytes = std::size_t{1} << 16;
  for (std::size_t bytes = least_bytes;; bytes *= 4) {
    const std::string_view held = input.fill(bytes);
    if (input.ended() && held.size() <= bytes) return held;
    const std::string_view text = held.substr(0, last_line_start(held.substr(0, bytes + 1)));
    std::size_t lines = 0;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = take_line(rest);
      const bool is_filled =
          line.size() > least_bytes || line.find_first_not_of(" \t,;|") != std::string_view::npos;
      lines += is_filled && !line.starts_with('#') ? 1 : 0;
    }
    if (lines - std::min(lines, skipped) >= (bytes < (std::size_t{1} << 20) ? 200 : 3)) return text;
  }
}

/// Excel's first line, such as "sep=;".
std::optional<char> take_declared_separator(TextInput& input) {
  const std::string_view text = input.fill(64);
  std::string_view rest = text;
  std::string_view line = take_line(rest);
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || line.size() > 50 || !data::equal_ignoring_case(line.substr(0, 4), "sep="))
    return std::nullopt;
  if (line.find_first_not_of("\",;\t ", 5) != std::string_view::npos) return std::nullopt;
  input.consume(text.size() - rest.size());
  return line[4];
}

std::vector<std::string> numbered_names(std::size_t width) {
  std::vector<std::string> names;
  while (names.size() < width) names.push_back(fmt::format("column{}", names.size() + 1));
  return names;
}

/// Training's names for `width` columns in training's order, with or without those that the model
/// does not need.
std::optional<std::vector<std::string>> trained_names(const Schema& schema, std::size_t width) {
  auto names = schema.table_columns;
  if (names.size() != width) std::erase(names, schema.target);
  if (names.size() == width) return names;
  names = data::column_names(schema);
  return names.size() == width ? std::optional(names) : std::nullopt;
}

void make_distinct(std::vector<std::string>& names, const std::string& file,
                   const Context& context) {
  std::unordered_set<std::string> taken(names.begin(), names.end());
  std::unordered_map<std::string, std::size_t> uses;
  std::vector<std::string> renamed;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const bool is_unnamed = names[index].empty();
    const std::string stem = is_unnamed ? fmt::format("column{}", index + 1) : names[index];
    if (!is_unnamed && ++uses[stem] == 1) continue;
    std::string name = stem;
    for (std::size_t& copy = uses[stem]; !taken.insert(name).second; ++copy)
      name = fmt::format("{}_{}", stem, std::max<std::size_t>(copy, 2));
    names[index] = name;
    if (is_unnamed) continue;
    renamed.push_back(name);
    uses[stem] = std::max<std::size_t>(uses[stem] - 1, 2);
  }
  if (!renamed.empty())
    context.warn(fmt::format("{} repeats column names; the later ones are called {}", file,
                             text::quote_list(renamed)));
}

/// Trailing separators make no column.
std::size_t table_width(std::span<const SampleRow> rows) {
  std::size_t width = 1;
  for (const SampleRow& row : rows) {
    const bool counts =
        &row == rows.data() || (!row.is_comment && row.cells.size() <= rows.front().cells.size());
    if (counts) width = std::max(width, row.used_width());
  }
  return width;
}

/// Whether the rows start with names, which R and pandas leave out of the header. Or else each has
/// a separator too many, and that is an error.
bool has_row_names(std::span<const SampleRow> body, std::size_t names, char separator) {
  if (usual_width(body) != names + 1) return false;
  std::vector<const SampleRow*> rows;
  for (const SampleRow& row : body) {
    if (!row.is_comment && row.cells.size() == names + 1) rows.push_back(&row);
  }
  if (std::ranges::none_of(rows, [&](auto* row) { return row->used_width() > names; }))
    return false;
  // Names and numbers do not hold these by accident, as they do commas.
  if (is_blank(separator)) return true;
  std::unordered_set<std::string_view> seen;
  double last = -1;
  for (const SampleRow* row : rows) {
    const std::string& name = row->cells.front();
    const auto number = data::parse_cell(name);
    if (name == rows.front()->cells.front() && name == "1" && last > 1) break;  // A second part.
    if (!seen.insert(name).second) return false;
    if (!number || row->is_quoted) continue;
    if (*number <= std::exchange(last, *number)) return false;
  }
  return rows.front()->is_quoted || rows.size() > 2 || last == 2;
}

std::vector<std::string> header_names(std::span<const SampleRow> rows, char separator,
                                      const std::string& file, const Context& context) {
  std::vector<std::string> names = rows.front().cells;
  names.resize(table_width(rows));
  if (!has_row_names(rows.subspan(1), names.size(), separator)) return names;
  if (!is_blank(separator) && !rows.front().is_quoted) {
    context.warn(
        fmt::format("{}: the header has one name fewer than line {} has cells, so the first column "
                    "is taken for "
                    "row names; if a cell holds the separator instead, put quotes around it",
                    file, rows[1].line));
  }
  names.emplace(names.begin());
  return names;
}

void name_columns(std::span<const SampleRow> rows, CsvLayout& layout, const ReadOptions& options,
                  const std::string& file, const Context& context) {
  const Schema* trained =
      options.trained && !options.trained->features.empty() ? options.trained.get() : nullptr;
  const bool trained_without_header =
      trained != nullptr && !trained->table_columns.empty() &&
      trained->table_columns == numbered_names(trained->table_columns.size());
  if (layout.has_header) {
    layout.names = header_names(rows, layout.dialect.separator, file, context);
    make_distinct(layout.names, file, context);
    if (!trained_without_header ||
        std::ranges::count(layout.names, trained->features.back().name) > 0)
      return;
    layout.names = trained_names(*trained, layout.names.size()).value_or(layout.names);
    return;
  }
  layout.names = numbered_names(table_width(rows));
  std::string order = fmt::format("are called column1 to {}", layout.names.back());
  if (trained != nullptr) {
    // Empty cells at the end are missing values here, so that a row reads alike in any company.
    auto names = trained_names(*trained, rows.front().cells.size());
    if (!names) names = trained_names(*trained, layout.names.size());
    if (!names) {
      fail(
          "{} has no header and {}, but the model needs {}; add a header, or give training's "
          "columns in their order",
          file, text::counted(layout.names.size(), "column"), trained->features.size());
    }
    layout.names = *names;
    order = "are taken in training's order";
  }
  if (!options.header && !trained_without_header) {
    context.warn(fmt::format(
        "{} seems to have no header, so its columns {}; settle that with `header=\"yes\"` or"
        " `header=\"no\"`",
        file, order));
  }
}

Heading heading_of(std::span<const SampleRow> rows, const TableStart& start) {
  Heading heading;
  for (const SampleRow& row : rows.subspan(start.row, start.body - start.row)) {
    const auto is_word = [](const std::string& cell) {
      return !is_value(cell) && !data::is_missing_number(cell);
    };
    if (!row.is_comment && std::ranges::any_of(row.cells, is_word))
      heading.lines.emplace_back(row.cells).resize(row.used_width());
  }
  heading.has_titles = !std::ranges::all_of(rows.first(start.row), &SampleRow::is_comment);
  return heading;
}

Dialect choose_dialect(std::string_view text, std::size_t first_line, std::optional<char> separator,
                       const ReadOptions& options, const Limits& limits) {
  Dialect dialect = {.separator = separator.value_or(','),
                     .has_comments = !options.skip_lines,
                     .most_cells = limits.columns};
  if (options.skip_lines) dialect.skipped = *options.skip_lines;
  // The one column that a model needs may well hold spaces or decimal commas.
  const bool is_one_column =
      options.trained && options.trained->features.size() == 1 &&
      text.substr(0, text.find_first_of("\r\n")) == options.trained->features[0].name;
  if (!separator && is_one_column) {
    dialect.separator = '\t';
  } else {
    choose_separator(text, first_line, separator, dialect);
  }
  return dialect;
}

}  // namespace

std::string separator_name(char separator) {
  constexpr std::array<std::string_view, 5> names = {"comma", "semicolon", "tab", "bar", "space"};
  const std::size_t index = std::string_view(",;\t| ").find(separator);
  return index < names.size() ? std::string(names[index]) : std::string(1, separator);
}

CsvLayout read_layout(TextInput& input, const ReadOptions& options, const Context& context) {
  const std::string& file = input.name();
  const auto declared = take_declared_separator(input);
  const std::size_t first_line = declared ? 2 : 1;
  const std::string_view text = sample_text(input, options);
  CsvLayout layout = {
      .dialect = choose_dialect(text, first_line, options.separator ? options.separator : declared,
                                options, context.limits),
      .names = {}};
  const auto rows = sample_rows(text, first_line, layout.dialect);
  if (std::ranges::all_of(rows, &SampleRow::is_comment)) {
    fail("{} is empty; give CSV, LIBSVM text or IDX with at least one row", file);
  }
  const std::size_t usual = usual_width(rows);
  for (const SampleRow& row : rows) {
    if (row.width > context.limits.columns && (row.width == usual || row.width > row.cells.size()))
      throw Error(too_wide(file, row.line, row.width, context.limits));
  }
  const TableStart start = find_start(rows, options);
  const SampleRow& first = rows[start.row];
  if (!first.fault.empty()) fail("{}, line {}, {}", file, first.line, first.fault);
  layout.has_header = start.is_header;
  layout.first_line = start.is_header ? rows[start.body - 1].next_line : first.line;
  layout.skipped_lines = first.lines_above + (start.is_header ? start.body - start.row - 1 : 0);
  name_columns(std::span(rows).subspan(start.row), layout, options, file, context);

  const auto above = std::span(rows).first(start.row);
  if (const auto title = std::ranges::find(above, false, &SampleRow::is_comment);
      title != above.end()) {
    context.warn(fmt::format(
        "{}: skipped {} above the table, such as {}; to choose them yourself, give `skip_lines`",
        file, text::counted(first.lines_above, "line"), text::quote(title->cells.front())));
  }
  if (start.is_doubtful) {
    context.warn(
        fmt::format("{}: line {} holds numbers, but is taken for the header; settle that with "
                    "`header=\"yes\"` or `header=\"no\"`",
                    file, first.line));
  }
  if (start.body > start.row + 1) {
    context.warn(fmt::format(
        "{}: skipped line {}, as one of units or remarks below the header; if it is a row, give "
        "`skip_lines=\"none\"`",
        file, rows[start.row + 1].line));
  }
  if (!options.skip_lines || !options.skip_lines->empty()) layout.heading = heading_of(rows, start);
  input.consume(start.is_header ? rows[start.body - 1].end : first.begin);
  return layout;
}

}  // namespace hingewood::io
