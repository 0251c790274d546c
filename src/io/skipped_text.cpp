#include "io/skipped_text.hpp"

#include <algorithm>
#include <utility>

#include "io/lines.hpp"

namespace hingewood::io {
namespace {

constexpr std::size_t stride = std::size_t{1} << 16;
constexpr std::size_t prefix_bytes = 256;
/// What each row that is met takes off, so that a comment here and there never adds up.
constexpr std::size_t allowance = 4096;
/// A spreadsheet may end with a million rows of empty cells, of any width.
constexpr std::size_t empty_row_bytes = 8;

/// "#12,red" is a row.
bool is_comment(std::string_view line) {
  return line.starts_with("# ") || line.starts_with("```") ||
         (line.starts_with('#') && line.find_first_of(",;\t|") == std::string_view::npos);
}

}  // namespace

void SkippedText::add(std::string_view text) {
  while (text.size() > to_pass_) {
    text.remove_prefix(std::exchange(to_pass_, 0));
    const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
    start_.append(line.substr(0, prefix_bytes - start_.size()));
    length_ += line.size();
    if (line.size() == text.size()) return;
    text.remove_prefix(line.size() + 1);
    end_line();
  }
  to_pass_ -= text.size();
}

void SkippedText::end_line() {
  const std::size_t length = std::exchange(length_, 0) + 1;
  const std::size_t first = start_.find_first_not_of(' ');
  if (is_partial_) {
    is_partial_ = false;
  } else if (first == std::string::npos ||
             (has_comments_ && is_comment(std::string_view(start_).substr(first)))) {
    bytes_ += length;
  } else if (start_.find_first_not_of(" \t,;|\"") == std::string::npos) {
    bytes_ += std::min(length, empty_row_bytes);
  } else {
    bytes_ -= std::min(bytes_, allowance);
    to_pass_ = stride;
    is_partial_ = true;
  }
  start_.clear();
}

}  // namespace hingewood::io
