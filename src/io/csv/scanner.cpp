#include "io/csv/scanner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/limits.hpp"
#include "io/lines.hpp"
#include "text/messages.hpp"

namespace hingewood::io {

bool CsvScanner::next() {
  if (rest_.empty()) return false;
  cells_.clear();
  unkept_ = 0;
  fault_.clear();
  line_ = next_line_++;
  // Joined files keep their byte order marks, and printed pages their form feeds.
  for (const std::string_view mark : {"\f", "\xef\xbb\xbf"}) {
    if (rest_.starts_with(mark)) rest_.remove_prefix(mark.size());
  }
  skip_padding();
  const bool is_skipped = std::ranges::any_of(dialect_.skipped, [&](LineRange range) {
    return line_ >= range.first && line_ <= range.last;
  });
  if (is_skipped ||
      (dialect_.has_comments && (rest_.starts_with("# ") || rest_.starts_with("```")))) {
    kind_ = is_skipped ? Kind::skipped : Kind::comment;
    take_line(rest_);
    return true;
  }
  if (dialect_.outer == '\0') {
    read_cells();
  } else {
    const std::string_view line = take_inner_line();
    const std::string_view after = std::exchange(rest_, line);
    read_cells();
    rest_ = after;
  }
  return true;
}

std::string_view CsvScanner::take_inner_line() {
  std::string_view line = take_line(rest_);
  line = line.substr(0, line.find_last_not_of(dialect_.outer) + 1);
  if (line.find('"') == std::string_view::npos) return line;
  CsvScanner outer(line, 1, {dialect_.outer, false, false, {}, dialect_.most_cells});
  outer.next();
  if (!outer.fault().empty() || outer.width() > outer.cells().size()) return line;
  return unescaped_.emplace_back(
      fmt::format("{}", fmt::join(outer.cells(), std::string_view(&dialect_.outer, 1))));
}

void CsvScanner::read_cells() {
  kind_ = rest_.empty() || is_line_end(rest_.front()) ? Kind::blank : Kind::cells;
  constexpr std::size_t many_cells = std::size_t{1} << 16;
  do {
    if (cells_.size() == many_cells && pass_if_too_wide()) break;
    cells_.push_back(any_cell());
  } while (skip_separator());
  skip_line_end(rest_);
}

// A kept cell takes many times the byte that its separator does, so the rest are counted first.
bool CsvScanner::pass_if_too_wide() {
  CsvScanner ahead(rest_, next_line_, dialect_);
  std::size_t count = 0;
  do {
    ahead.any_cell();
    ahead.unescaped_.clear();
    ++count;
  } while (ahead.skip_separator());
  if (cells_.size() + count <= dialect_.most_cells) return false;
  unkept_ = count;
  rest_ = ahead.rest_;
  next_line_ = ahead.next_line_;
  return true;
}

void CsvScanner::pass(const char* line_end) {
  rest_.remove_prefix(static_cast<std::size_t>(line_end - rest_.data()));
  skip_line_end(rest_);
  line_ = next_line_++;
}

void CsvScanner::skip_padding() {
  while (rest_.starts_with(' ') || (rest_.starts_with('\t') && dialect_.separator != '\t'))
    rest_.remove_prefix(1);
}

bool CsvScanner::skip_separator() {
  if (dialect_.separator == ' ') {
    skip_padding();
    return !rest_.empty() && !is_line_end(rest_.front());
  }
  if (!rest_.starts_with(dialect_.separator)) return false;
  rest_.remove_prefix(1);
  skip_padding();
  return true;
}

std::string_view CsvScanner::plain_cell() {
  const auto ends_at = [&](std::size_t place) {
    const char letter = rest_[place];
    if (dialect_.separator != ' ') return letter == dialect_.separator || is_line_end(letter);
    const bool is_gap = letter == ' ' && (!dialect_.wide_gaps ||
                                          (place + 1 < rest_.size() && is_blank(rest_[place + 1])));
    return is_gap || letter == '\t' || is_line_end(letter);
  };
  std::size_t length = 0;
  while (length < rest_.size() && !ends_at(length)) ++length;
  std::string_view cell = rest_.substr(0, length);
  rest_.remove_prefix(length);
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  return cell;
}

std::string_view CsvScanner::quoted_cell() {
  std::size_t close = rest_.find('"', 1);
  bool escaped = false;
  while (close != std::string_view::npos && rest_.substr(close + 1).starts_with('"')) {
    escaped = true;
    close = rest_.find('"', close + 2);
  }
  if (close == std::string_view::npos) {
    fault_ = fmt::format("column {}: a quote is never closed; close it, or remove it",
                         cells_.size() + 1);
    rest_.remove_prefix(rest_.size());
    return {};
  }
  const std::string_view cell = rest_.substr(1, close - 1);
  next_line_ += count_line_ends(cell);
  rest_.remove_prefix(close + 1);
  const bool at_gap = dialect_.separator == ' ' && !rest_.empty() && is_blank(rest_.front());
  if (const std::string_view extra = at_gap ? "" : plain_cell(); !extra.empty() && fault_.empty()) {
    fault_ =
        fmt::format("column {}: {} follows the closing quote; write a quote within quotes twice",
                    cells_.size() + 1, text::quote(extra));
  }
  if (!escaped) return cell;
  std::string& text = unescaped_.emplace_back();
  for (std::size_t index = 0; index < cell.size(); index += cell[index] == '"' ? 2 : 1)
    text += cell[index];
  return text;
}

std::string too_wide(const std::string& file, std::size_t line, std::size_t width,
                     const Limits& limits) {
  return past_limit(fmt::format("{}, line {}, with {} columns,", file, line, width), limits,
                    &Limits::columns);
}

}  // namespace hingewood::io
