#include "io/csv/layout.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/fail.hpp"
#include "data/schema.hpp"
#include "data/spelling.hpp"
#include "io/csv/header.hpp"
#include "io/lines.hpp"
#include "text/messages.hpp"

namespace hingewood::io {
namespace {

/// Whole lines from the start: a few hundred, or at least three if they are very long.
std::string_view sample_text(TextInput& input) {
  constexpr std::size_t least_bytes = std::size_t{1} << 16;
  for (std::size_t bytes = least_bytes;; bytes *= 4) {
    const std::string_view held = input.fill(bytes);
    if (input.ended() && held.size() <= bytes) return held;
    const std::string_view text = held.substr(0, held.find_last_of("\r\n", bytes) + 1);
    std::size_t lines = 0;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = take_line(rest);
      const bool is_filled =
          line.size() > least_bytes || line.find_first_not_of(" \t,;|") != std::string_view::npos;
      lines += is_filled && !line.starts_with('#') ? 1 : 0;
    }
    if (lines >= (bytes < (std::size_t{1} << 20) ? 200 : 3)) return text;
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

std::vector<std::string> header_names(std::span<const SampleRow> rows, char separator) {
  std::vector<std::string> names = rows.front().cells;
  names.resize(table_width(rows));
  // R and pandas leave the column of row names out of the header.
  const auto is_one_longer = [&](const SampleRow& row) {
    return row.is_comment || (row.cells.size() == names.size() + 1 && row.used_width() > 1);
  };
  const auto fills_it = [&](const SampleRow& row) {
    return !row.is_comment && row.used_width() > names.size();
  };
  const auto body = rows.subspan(1);
  if ((separator == ' ' || separator == '\t') && std::ranges::all_of(body, is_one_longer) &&
      std::ranges::any_of(body, fills_it)) {
    names.emplace(names.begin());
  }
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
    layout.names = header_names(rows, layout.dialect.separator);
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

/// A row of units that says "none" for each, above a row with numbers.
bool starts_without_units(std::span<const SampleRow> body) {
  const auto is_dash = [](const std::string& cell) { return cell.empty() || cell == "-"; };
  return body.size() > 1 && body[0].cells.size() > 1 && !body[0].is_comment &&
         std::ranges::all_of(body[0].cells, is_dash) &&
         std::ranges::any_of(body[1].cells, is_value);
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
  } else if (!separator || separator == ' ') {
    choose_separator(text, first_line, separator.has_value(), dialect);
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
  const std::string_view text = sample_text(input);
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
  layout.first_line = start.is_header ? first.next_line : first.line;
  layout.skipped_lines = start.row;
  name_columns(std::span(rows).subspan(start.row), layout, options, file, context);

  const auto above = std::span(rows).first(start.row);
  if (const auto title = std::ranges::find(above, false, &SampleRow::is_comment);
      title != above.end()) {
    context.warn(fmt::format(
        "{}: skipped {} above the table, such as {}; to choose them yourself, give `skip_lines`",
        file, text::counted(start.row, "line"), text::quote(title->cells.front())));
  }
  if (start.is_doubtful) {
    context.warn(
        fmt::format("{}: line {} holds numbers, but is taken for the header; settle that with "
                    "`header=\"yes\"` or `header=\"no\"`",
                    file, first.line));
  }
  std::size_t end = start.is_header ? first.end : first.begin;
  if (const auto body = std::span(rows).subspan(start.row + 1);
      start.is_header && !options.skip_lines && starts_without_units(body)) {
    context.warn(fmt::format(
        "{}: skipped line {}, which holds only dashes; if it is a row, give `skip_lines=\"none\"`",
        file, body.front().line));
    end = body.front().end;
    layout.first_line = body.front().next_line;
    ++layout.skipped_lines;
  }
  input.consume(end);
  return layout;
}

}  // namespace hingewood::io
