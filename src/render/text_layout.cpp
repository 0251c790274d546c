#include "hingewood/detail/text_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "hingewood/detail/terminal_width.hpp"

namespace hingewood::render {

std::string with_commas(std::size_t count) {
  std::string text = std::to_string(count);
  for (std::size_t position = text.size(); position > 3; position -= 3) {
    text.insert(position - 3, 1, ',');
  }
  return text;
}

std::string weight_text(double weight) {
  return weight == std::floor(weight) && weight < 1e15
             ? with_commas(static_cast<std::size_t>(weight))
             : fmt::format("{:.6g}", weight);
}

std::string amount_text(double value) {
  const double size = std::abs(value);
  if (size < 1e6 || size >= 1e15) return fmt::format("{:.6g}", value);
  return fmt::format("{}{}", value < 0 ? "-" : "",
                     with_commas(static_cast<std::size_t>(std::round(size))));
}

std::string change_text(double value) {
  return fmt::format("{}{}", std::signbit(value) ? "" : "+", amount_text(value));
}

std::string paragraph(std::string_view sentences) {
  constexpr std::size_t width = 88;
  std::string text = printable(sentences);
  for (std::size_t start = 0; text.size() - start > width;) {
    const std::size_t space = text.rfind(' ', start + width);
    if (space == std::string::npos || space < start) break;
    text[space] = '\n';
    start = space + 1;
  }
  return "\n" + text + "\n";
}

std::string join(const std::vector<std::string>& items, std::size_t width) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (text.size() >= width) return fmt::format("{} and {} more", text, items.size() - index);
    text += (index == 0 ? "" : ", ") + items[index];
  }
  return text;
}

std::string align(const TextRows& rows, std::size_t left_columns) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], text::terminal_width(printable(row[column])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] == 0) continue;
      std::string cell = printable(row[column]);
      cell.insert(column < left_columns ? cell.size() : 0,
                  widths[column] - text::terminal_width(cell), ' ');
      line += cell + "  ";
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string listing(TextRows rows, std::size_t left_columns) {
  const std::size_t hidden = rows.size() - std::min(rows.size(), most_listed + 1);
  rows.resize(rows.size() - hidden);
  return fmt::format(
      "\n{}{}", align(rows, left_columns),
      hidden == 0 ? "" : fmt::format("and {} more; --json lists them all\n", hidden));
}

}  // namespace hingewood::render
