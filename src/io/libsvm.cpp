#include "io/libsvm.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "data/category_coder.hpp"
#include "data/spelling.hpp"
#include "io/lines.hpp"

namespace hingewood {
namespace {

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view take_uncommented_line(std::string_view& text) {
  const std::string_view line = take_line(text);
  return line.substr(0, line.find('#'));
}

class LibsvmParser {
 public:
  explicit LibsvmParser(std::string file) : source_{.name = std::move(file)} {}

  void add_line(std::string_view line, std::size_t number) {
    std::string_view word = take_word(line);
    if (word.empty()) return;
    source_.lines.push_back(number);
    if (word.find(':') == std::string_view::npos) {
      add_label(word);
      word = take_word(line);
    } else {
      labels_.add("");
    }
    for (; !word.empty(); word = take_word(line)) {
      if (!word.starts_with("qid:")) add_cell(word);
    }
    finish_row();
  }

  Table finish() && {
    source_.first_index = lowest_ == 0 ? 0 : 1;
    const auto first = static_cast<std::int64_t>(source_.first_index);
    for (std::int64_t& index : indices_) index -= first;
    const auto width = static_cast<std::size_t>(std::max<std::int64_t>(highest_ + 1 - first, 0));
    return {Matrix::sparse(std::move(values_), std::move(indices_), std::move(row_starts_), width),
            Format::libsvm, std::move(labels_).finish("label"), std::move(source_)};
  }

 private:
  [[noreturn]] void refuse(std::string_view word, std::string_view complaint) const {
    fail("{}, line {}: {} {}", source_.name, source_.lines.back(), quote(word), complaint);
  }

  void add_label(std::string_view word) {
    if (word.find(',') != std::string_view::npos) {
      refuse(word, "lists several labels, which is not supported; give each row one");
    }
    if (const auto number = parse_cell(word); number && !std::isfinite(*number)) {
      refuse(word, "is not a finite label; correct it, or remove the row");
    }
    labels_.add(word);
  }

  void add_cell(std::string_view word) {
    const std::size_t colon = word.find(':');
    const std::string_view digits = word.substr(0, colon);
    const auto index = parse_number<std::uint64_t>(digits);
    if (colon == std::string_view::npos || (!index && !is_digits(digits))) {
      refuse(word, "is not index:value; write each cell like 3:0.5");
    }
    if (!index || *index > highest_libsvm_index) {
      refuse(word, fmt::format("has an index above the limit of {}; renumber the columns",
                               highest_libsvm_index));
    }
    const auto value = parse_cell(word.substr(colon + 1));
    if (!value || !std::isfinite(*value)) {
      refuse(word, "does not have a finite number as its value; correct it, or remove the row");
    }
    row_.emplace_back(static_cast<std::int64_t>(*index), *value);
  }

  void finish_row() {
    if (!std::ranges::is_sorted(row_)) std::ranges::sort(row_);
    std::int64_t previous = -1;
    for (const auto& [index, value] : row_) {
      if (index == previous) refuse(std::to_string(index), "is an index twice; keep one value");
      previous = index;
      lowest_ = std::min(lowest_, index);
      highest_ = std::max(highest_, index);
      if (value == 0) continue;
      indices_.push_back(index);
      values_.push_back(value);
    }
    row_starts_.push_back(static_cast<std::int64_t>(values_.size()));
    row_.clear();
  }

  Source source_;
  CategoryCoder labels_;
  std::vector<std::pair<std::int64_t, double>> row_;
  std::vector<double> values_;
  std::vector<std::int64_t> indices_;
  std::vector<std::int64_t> row_starts_ = {0};
  std::int64_t lowest_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t highest_ = -1;
};

bool starts_as_cell(std::string_view word) {
  const std::size_t colon = word.find(':');
  if (colon == std::string_view::npos) return false;
  const std::string_view index = word.substr(0, colon);
  return index == "qid" || parse_cell(index).has_value();
}

}  // namespace

bool looks_like_libsvm(TextInput& input, const ReadOptions& /*options*/) {
  std::string_view text = input.fill(std::size_t{1} << 20);
  bool only_labels = false;
  while (!text.empty()) {
    std::string_view line = take_uncommented_line(text);
    const std::string_view first = take_word(line);
    if (first.empty()) continue;
    // A header such as "time,at 10:30" has a separator that no label has.
    const bool separated = first.find_first_of(",;|\"") != std::string_view::npos;
    if (separated && first.find_first_not_of("0123456789,") != std::string_view::npos) return false;
    if (line.find_first_of(",;|\"") != std::string_view::npos && !parse_cell(first)) return false;
    std::size_t words = 0;
    for (std::string_view word = first; !word.empty(); word = take_word(line), ++words) {
      if (starts_as_cell(word)) return true;
    }
    only_labels = words == 1 && parse_cell(first);
    if (!only_labels) return false;
  }
  return only_labels;
}

std::unique_ptr<RowSource> open_libsvm(TextInput& input, const ReadOptions& /*options*/,
                                       const Context& context) {
  LibsvmParser parser(input.name());
  std::string_view text = input.fill(RowSource::everything);
  for (std::size_t number = 1; !text.empty(); ++number) {
    context.throw_if_cancelled();
    parser.add_line(take_uncommented_line(text), number);
  }
  return std::make_unique<WholeTable>(std::move(parser).finish());
}

}  // namespace hingewood
