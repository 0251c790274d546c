#include "io/csv_scanner.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "data/spelling.hpp"
#include "io/lines.hpp"

namespace hingewood {

char detect_separator(std::string_view text) {
  constexpr std::string_view separators = ",;\t|";
  std::array<std::size_t, separators.size()> counts = {};
  bool quoted = false;
  text.remove_prefix(std::min(text.find_first_not_of(" \r\n"), text.size()));
  for (const char letter : text) {
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (is_line_end(letter)) break;
    if (const auto index = separators.find(letter); index < counts.size()) ++counts[index];
  }
  return separators[static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin())];
}

bool CsvScanner::next() {
  if (rest_.empty()) return false;
  cells_.clear();
  unescaped_.clear();
  line_ = next_line_;
  skip_padding();
  blank_ = rest_.empty() || is_line_end(rest_.front());
  while (true) {
    cells_.push_back(rest_.starts_with('"') ? quoted_cell() : plain_cell());
    if (!rest_.starts_with(separator_)) break;
    rest_.remove_prefix(1);
    skip_padding();
  }
  skip_line_end(rest_);
  ++next_line_;
  return true;
}

void CsvScanner::skip_padding() {
  while (!rest_.empty() && is_blank(rest_.front()) && rest_.front() != separator_) {
    rest_.remove_prefix(1);
  }
}

std::string_view CsvScanner::plain_cell() {
  std::size_t length = 0;
  while (length < rest_.size() && rest_[length] != separator_ && !is_line_end(rest_[length])) {
    ++length;
  }
  std::string_view cell = rest_.substr(0, length);
  rest_.remove_prefix(length);
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  return cell;
}

std::string_view CsvScanner::quoted_cell() {
  const std::size_t opened = next_line_;
  std::size_t close = rest_.find('"', 1);
  bool escaped = false;
  while (close != std::string_view::npos && rest_.substr(close + 1).starts_with('"')) {
    escaped = true;
    close = rest_.find('"', close + 2);
  }
  if (close == std::string_view::npos) {
    fail("{}, line {}, column {}: a quote is never closed; close it, or remove it", file_, opened,
         cells_.size() + 1);
  }
  const std::string_view cell = rest_.substr(1, close - 1);
  next_line_ += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
  rest_.remove_prefix(close + 1);
  skip_padding();
  if (const std::string_view extra = plain_cell(); !extra.empty()) {
    fail("{}, line {}, column {}: {} follows the closing quote; write a quote within quotes twice",
         file_, opened, cells_.size() + 1, quote(extra));
  }
  if (!escaped) return cell;
  std::string& text = unescaped_.emplace_back();
  for (std::size_t index = 0; index < cell.size(); index += cell[index] == '"' ? 2 : 1) {
    text += cell[index];
  }
  return text;
}

}  // namespace hingewood
