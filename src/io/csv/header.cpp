#include "io/csv/header.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>

#include "data/cells/missing_words.hpp"
#include "data/near_names.hpp"
#include "data/schema.hpp"

namespace hingewood::io {
namespace {

class HeaderSearch {
 public:
  HeaderSearch(std::span<const SampleRow> rows, const ReadOptions& options)
      : rows_(rows),
        options_(&options),
        width_(usual_width(rows)),
        holds_values_(std::min(width_, most_columns)),
        missing_(options.missing) {
    if (options.trained) std::ranges::copy(options.trained->missing, std::back_inserter(missing_));
    for (const SampleRow& row : rows) {
      if (!row.is_comment && row.cells.size() == width_) body_.push_back(&row);
    }
    // The later half is clear of titles, and of headers but for copies of the first line.
    std::vector later(body_.begin() + (std::ssize(body_) / 2), body_.end());
    std::erase_if(later, [&](const SampleRow* row) {
      return row != body_.front() && row->cells == body_.front()->cells &&
             std::ranges::none_of(row->cells, is_value);
    });
    for (std::size_t column = 0; column < holds_values_.size(); ++column) {
      int votes = 0;
      for (const SampleRow* row : later) {
        const std::string& cell = row->cells[column];
        if (!is_missing(cell)) votes += is_value(cell) ? 1 : -1;
      }
      holds_values_[column] = votes > 0;
    }
  }

  [[nodiscard]] TableStart find() const {
    TableStart start = find_header();
    start.body = start.row + (start.is_header ? 1 : 0);
    while (start.is_header && !options_->skip_lines && start.body + 1 < rows_.size() &&
           describes_columns(rows_[start.body]))
      ++start.body;
    return start;
  }

 private:
  [[nodiscard]] TableStart find_header() const {
    const bool wants_header = options_->header.value_or(true);
    if (options_->skip_lines) return start_at(0);
    if (const auto named = row_of_trained_names(); named && wants_header) return {*named};
    std::size_t first = 0;
    while (first < rows_.size() && !is_data_row(rows_[first])) ++first;
    if (first == rows_.size()) first = first_row();
    // Of several rows of words, the fullest is the header; others name groups or units.
    std::optional<std::size_t> header;
    for (std::size_t row = 0; row < first && wants_header; ++row) {
      if (!rows_[row].is_comment && 2 * rows_[row].filled() > width_ &&
          (!header || rows_[row].filled() > rows_[*header].filled()))
        header = row;
    }
    if (header) return {*header};
    TableStart start = start_at(std::min(first, first_row()));
    // NumPy writes its header as a comment.
    if (!start.is_header && wants_header && start.row > 0 && rows_[start.row - 1].is_comment &&
        width_ > 1 && rows_[start.row - 1].filled() == width_ &&
        !std::ranges::any_of(rows_[start.row - 1].cells, is_value)) {
      start = {start.row - 1};
    }
    return start;
  }

  /// Enough to tell a header from a row.
  static constexpr std::size_t most_columns = 1000;

  /// How many of the columns of values hold a value in this row, and how many a word.
  struct Tally {
    std::size_t values = 0;
    std::size_t words = 0;
  };

  [[nodiscard]] bool is_missing(const std::string& cell) const {
    return data::is_missing_number(cell) || std::ranges::count(missing_, cell) > 0;
  }

  [[nodiscard]] Tally tally(const SampleRow& row) const {
    Tally found;
    for (std::size_t column = 0; column < std::min(row.cells.size(), holds_values_.size());
         ++column) {
      const std::string& cell = row.cells[column];
      if (!holds_values_[column] || is_missing(cell)) continue;
      ++(is_value(cell) ? found.values : found.words);
    }
    return found;
  }

  /// Whether it is as full as a row, and has values where rows do.
  [[nodiscard]] bool is_data_row(const SampleRow& row) const {
    if (row.is_comment || 2 * row.filled() <= width_ || row.cells.size() < width_) return false;
    const Tally found = tally(row);
    return std::ranges::count(holds_values_, true) == 0 ||
           (found.values > 0 && found.values >= found.words);
  }

  /// Whether it gives units or types: it has no value where rows do, and shares no word with them.
  [[nodiscard]] bool describes_columns(const SampleRow& row) const {
    const Tally found = tally(row);
    if (row.is_comment || found.values > 0 || tally(*body_.back()).values == 0 ||
        body_.back()->filled() < 2)
      return false;
    std::size_t said = 0;
    for (std::size_t column = 0; column < std::min(row.cells.size(), holds_values_.size());
         ++column) {
      const std::string& cell = row.cells[column];
      if (cell.empty() || cell == "-") continue;
      ++said;
      const auto shares = [&](const SampleRow* other) {
        return other->cells[column] == cell && other->cells != row.cells;
      };
      if (std::ranges::any_of(body_, shares) ||
          (options_->trained && data::is_category(*options_->trained, cell)))
        return false;
    }
    return row.cells.size() >= width_ && (found.words > 1 || said == found.words);
  }

  /// The first that is no comment or title.
  [[nodiscard]] std::size_t first_row() const {
    std::size_t row = 0;
    const auto is_title = [&](const SampleRow& each) {
      const bool is_lone_text = each.used_width() == 1 && width_ > 1 && !is_value(each.cells[0]);
      return each.is_comment || is_lone_text ||
             (2 * each.cells.size() <= width_ && tally(each).words + 1 >= each.filled() &&
              !is_value(each.cells[0]));
    };
    while (&rows_[row] != body_.back() && is_title(rows_[row])) ++row;
    return row;
  }

  [[nodiscard]] std::optional<std::size_t> row_of_trained_names() const {
    if (!options_->trained || options_->trained->features.empty()) return std::nullopt;
    const std::vector<std::string> names = data::column_names(*options_->trained);
    std::optional<std::size_t> best;
    std::size_t most = names.size() / 2;
    for (std::size_t row = 0; row < rows_.size() && most < names.size(); ++row) {
      const auto matches = data::match_names(names, rows_[row].cells);
      const auto count = static_cast<std::size_t>(
          std::ranges::count_if(matches, [](auto match) { return match.has_value(); }));
      if (count <= most || (rows_[row].is_comment && rows_[row].cells.size() != width_)) continue;
      most = count;
      best = row;
    }
    return best;
  }

  /// By the columns of a few recurring categories: +1 where the row has none of them. -1 for each
  /// category or fraction that another row has too.
  [[nodiscard]] int header_votes(const SampleRow& row) const {
    int votes = 0;
    const auto is_copy = [&](const SampleRow* other) { return other->cells == row.cells; };
    // A few copies are a header that comes again.
    const bool skips_copies = 10 * std::ranges::count_if(body_, is_copy) <= std::ssize(body_);
    for (std::size_t column = 0; column < std::min(row.cells.size(), holds_values_.size());
         ++column) {
      // A whole number may name a column and also be in it.
      const bool has_fraction = row.cells[column].find_first_of(".,") != std::string::npos;
      if ((holds_values_[column] && !has_fraction) || is_missing(row.cells[column])) continue;
      std::set<std::string_view> seen;
      for (const SampleRow* other : body_) {
        if (other != &row && !(skips_copies && is_copy(other))) seen.insert(other->cells[column]);
      }
      if (seen.contains(row.cells[column]) ||
          (options_->trained && data::is_category(*options_->trained, row.cells[column]))) {
        --votes;
      } else if (!holds_values_[column] && 10 * seen.size() <= body_.size()) {
        ++votes;
      }
    }
    return votes;
  }

  /// As pandas names the columns of an array.
  static bool counts_columns(const SampleRow& row) {
    const std::size_t first = row.cells.front().empty() ? 1 : 0;
    for (std::size_t column = first; column < row.cells.size(); ++column) {
      if (row.cells[column] != std::to_string(column - first)) return false;
    }
    return row.cells.size() > first + 1;
  }

  /// Decides whether the row at `index` is a header.
  [[nodiscard]] TableStart start_at(std::size_t index) const {
    if (options_->header) return {index, *options_->header};
    const SampleRow& row = rows_[index];
    const Tally found = tally(row);
    const int votes = header_votes(row);
    const bool names_target = !options_->target.empty() &&
                              std::ranges::count(row.cells, options_->target) > 0 &&
                              !is_value(options_->target);
    if (names_target || (counts_columns(row) && body_.size() > 1)) return {index};
    if (found.values == 0) return {index, found.words > 0 || votes >= 0};
    const bool is_header = static_cast<int>(found.words) + votes > 0;
    return {index, is_header, is_header};
  }

  std::span<const SampleRow> rows_;
  const ReadOptions* options_;
  std::size_t width_;
  std::vector<bool> holds_values_;
  std::vector<std::string> missing_;    ///< The user's words for no value.
  std::vector<const SampleRow*> body_;  ///< The rows of the usual width.
};

}  // namespace

TableStart find_start(std::span<const SampleRow> rows, const ReadOptions& options) {
  return HeaderSearch(rows, options).find();
}

}  // namespace hingewood::io
