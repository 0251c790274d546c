#include "io/libsvm/piece.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "core/parse_number.hpp"
#include "data/cells/missing_words.hpp"
#include "data/spelling.hpp"
#include "io/lines.hpp"
#include "io/short_decimal.hpp"
#include "text/messages.hpp"

namespace hingewood::io {
namespace {

constexpr bool ends_word(char letter) { return is_blank(letter) || is_line_end(letter); }
constexpr bool ends_cell(char letter) { return ends_word(letter) || letter == '#'; }

class PieceReader {
 public:
  PieceReader(LibsvmPiece& piece, const std::string& file, const IndexRules& rules,
              std::int64_t* columns, double* values)
      : piece_(&piece),
        file_(&file),
        rules_(&rules),
        columns_(columns),
        values_(values),
        next_(piece.text.data()),
        end_(next_ + piece.text.size()),
        line_(piece.first_line),
        // A model's own columns are never past the limit, and no sum of indices may overflow.
        limit_(std::max(std::min(rules.limits.columns, std::size_t{1} << 62),
                        rules.outside == IndexRules::Outside::kept
                            ? 0
                            : static_cast<std::size_t>(rules.last))) {}

  void read() {
    piece_->rows.reserve(piece_->line_count + 1);
    for (; next_ != end_; ++line_) {
      // Files that were joined have a byte-order mark within. DOS ends a file with Ctrl-Z.
      if (rest().starts_with("\xef\xbb\xbf")) next_ += 3;
      if (rest().starts_with('\x1a')) ++next_;
      if (find_word()) read_row();
      next_ += next_line_start(rest(), 0);
    }
  }

 private:
  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }

  [[noreturn]] void refuse(std::string_view word, std::string_view complaint) const {
    fail("{}, line {}: {} {}", *file_, line_, text::quote(word), complaint);
  }

  /// False at the end of the line or at a comment.
  bool find_word() {
    while (next_ != end_ && is_blank(*next_)) ++next_;
    return next_ != end_ && !ends_cell(*next_);
  }

  void read_row() {
    const std::string_view label = read_label();
    const std::size_t start = size_;
    while (find_word()) {
      if (!read_plain_cell()) read_any_cell();
    }
    finish_row(start);
    piece_->rows.push_back({label, line_, size_});
  }

  std::string_view read_label() {
    std::string_view word(next_, std::find_if(next_, end_, ends_cell));
    if (word.find(':') != std::string_view::npos) return {};
    const auto number = data::parse_cell(word);
    // After text, as in "C#", the sign starts no comment.
    if (!number) word = {next_, std::find_if(next_, end_, ends_word)};
    next_ += word.size();
    if (word.find(',') != std::string_view::npos) {
      refuse(word, "lists several labels, which is not supported; give each row one");
    }
    if (number && !std::isfinite(*number)) {
      if (rules_->has_model) return {};
      refuse(word, "is not a finite label; correct it, or remove the row");
    }
    return !number && std::ranges::count(data::usual_missing_words, word) > 0 ? "" : word;
  }

  /// Nearly every cell is digits, a colon and a number, and parsing those also finds its end.
  bool read_plain_cell() {
    constexpr std::ptrdiff_t safe_digits = 18;
    std::uint64_t index = 0;
    const char* colon = append_digits(next_, end_, index);
    if (colon == next_ || colon - next_ > safe_digits || colon == end_ || *colon != ':' ||
        index > limit_) {
      return false;
    }
    double value = 0;
    const auto [stop, status] = read_decimal(colon + 1, end_, value);
    if (status != std::errc() || (stop != end_ && !ends_cell(*stop)) || !std::isfinite(value)) {
      return false;
    }
    add(index, value);
    next_ = stop;
    return true;
  }

  void read_any_cell() {
    const std::string_view word(next_, std::find_if(next_, end_, ends_cell));
    next_ += word.size();
    const std::size_t colon = word.find(':');
    const std::string_view name = word.substr(0, colon);
    const auto index = parse_number<std::uint64_t>(name);
    const bool is_index = index || (!name.empty() && std::ranges::all_of(name, is_decimal_digit));
    if (colon == std::string_view::npos || (!is_index && !is_libsvm_tag(name))) {
      refuse(
          word,
          "is not index:value; write each cell like 3:0.5, or give `data_format=\"table\"` if the "
          "file is a table");
    }
    if (is_index && (!index || *index > limit_)) {
      fail_past_limit(fmt::format("{}, line {}: the index of {}", *file_, line_, text::quote(word)),
                      rules_->limits, &Limits::columns);
    }
    const std::string_view text = word.substr(colon + 1);
    // A query may have a name, but a second colon is a cell that has lost its space.
    if (name == "qid" && !text.empty() && text.find(':') == std::string_view::npos) return;
    const auto value = data::parse_cell(text);
    if (!value || !std::isfinite(*value)) {
      refuse(word, "does not have a finite number as its value; correct it, or remove the row");
    }
    if (is_index) add(*index, *value);
    if (name == "cost" && *value != 1) piece_->has_costs = true;
  }

  void add(std::uint64_t index, double value) {
    columns_[size_] = static_cast<std::int64_t>(index);
    values_[size_++] = value;
  }

  void sort_row(std::size_t start) {
    unsorted_.clear();
    for (std::size_t cell = start; cell < size_; ++cell) {
      unsorted_.emplace_back(columns_[cell], values_[cell]);
    }
    std::ranges::sort(unsorted_);
    size_ = start;
    for (const auto& [index, value] : unsorted_) {
      if (size_ > start && index == columns_[size_ - 1]) {
        refuse(std::to_string(index), "is an index twice; keep one value");
      }
      add(static_cast<std::uint64_t>(index), value);
    }
  }

  /// Turns the row's indices into columns, and drops its zeros.
  void finish_row(std::size_t start) {
    if (size_ == start) return;
    const std::int64_t* const stop = columns_ + size_;
    if (std::adjacent_find<const std::int64_t*>(columns_ + start, stop, std::greater_equal()) !=
        stop) {
      sort_row(start);
    }
    piece_->has_index_zero |= columns_[start] == 0;
    piece_->highest_index = std::max(piece_->highest_index, columns_[size_ - 1]);
    const std::int64_t first = rules_->first;
    const std::int64_t last = rules_->last;
    const std::size_t end = size_;
    std::size_t kept = start;
    for (std::size_t cell = start; cell < end; ++cell) {
      const std::int64_t index = columns_[cell];
      if ((index < first || index > last) && !keeps_outside(index, values_[cell])) continue;
      columns_[kept] = index - first;
      values_[kept] = values_[cell];
      kept += values_[cell] == 0 ? 0 : 1;
    }
    size_ = kept;
  }

  bool keeps_outside(std::int64_t index, double value) {
    if (rules_->outside == IndexRules::Outside::kept) return true;
    if (rules_->outside == IndexRules::Outside::refused && index == 0) {
      fail(
          "{}, line {}: index 0 is no column, since indices count from 1 for a model that was not "
          "trained on LIBSVM text; add 1 to each, as scikit-learn does with zero_based=False",
          *file_, line_);
    }
    if (value == 0) return false;
    if (rules_->outside == IndexRules::Outside::refused) {
      fail(
          "{}, line {}: index {} is beyond the model's {} columns; give the columns that it learnt "
          "from",
          *file_, line_, index, rules_->last);
    }
    ++piece_->ignored;
    return false;
  }

  LibsvmPiece* piece_;
  const std::string* file_;
  const IndexRules* rules_;
  std::int64_t* columns_;
  double* values_;
  const char* next_;
  const char* end_;
  std::size_t line_;
  std::size_t limit_;
  std::size_t size_ = 0;
  std::vector<std::pair<std::int64_t, double>> unsorted_;
};

}  // namespace

void LibsvmPiece::measure() {
  line_count = count_line_ends(text);
  // Counts that fit a byte let the compiler compare a whole vector at a time.
  constexpr std::size_t stretch = 240;
  for (std::size_t start = 0; start < text.size(); start += stretch) {
    std::uint8_t colons = 0;
    for (const char letter : text.substr(start, stretch)) colons += letter == ':' ? 1 : 0;
    most_cells += colons;
  }
}

void LibsvmPiece::read(const std::string& file, const IndexRules& rules, std::int64_t* columns,
                       double* values) {
  PieceReader(*this, file, rules, columns, values).read();
}

}  // namespace hingewood::io
