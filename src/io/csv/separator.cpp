#include "io/csv/separator.hpp"

#include <algorithm>
#include <string>
#include <tuple>

#include "io/csv/sample.hpp"
#include "io/lines.hpp"

namespace hingewood::io {
namespace {

/// How well a dialect cuts the sample.
struct Score {
  Dialect dialect;
  double agreement = 0;  ///< The share of rows that have the usual width.
  double values = 0;     ///< The share of their cells that are values: "1,5;2,5" is not "1,5,2;5".
  std::size_t width = 1;
  bool has_titles = false;
  bool names_rows = false;           ///< The first row is one cell short.
  std::string_view first_line = {};  ///< Of those that agree.

  [[nodiscard]] bool beats(const Score& other) const {
    return std::tie(agreement, values) > std::tie(other.agreement, other.values);
  }
};

Score score_of(std::string_view text, std::size_t first_line, const Dialect& dialect) {
  auto rows = sample_rows(text, first_line, dialect);
  std::erase_if(rows, [](const SampleRow& row) { return row.is_comment; });
  // Lines above the first one with a separator may be titles, so they count for less.
  const auto titles =
      std::ranges::find_if(rows, [](const SampleRow& row) { return row.cells.size() > 1; }) -
      rows.begin();
  const auto rest = std::span(rows).subspan(static_cast<std::size_t>(titles));
  Score score = {.dialect = dialect, .width = usual_width(rest), .has_titles = titles > 0};
  if (score.width < 2 || 2 * rest.size() < rows.size()) return {dialect};
  score.names_rows = rest.front().cells.size() + 1 == score.width;
  const auto line_of = [&](const SampleRow& row) {
    std::string_view from = text.substr(row.begin);
    return take_line(from);
  };
  double agreeing = 0;
  double values = 0;
  for (const SampleRow& row : rest) {
    const bool is_short_header = score.names_rows && &row == rest.data();
    if ((row.cells.size() != score.width && !is_short_header) || !row.fault.empty()) continue;
    if (agreeing++ == 0) score.first_line = line_of(row);
    const auto some = std::span(row.cells).first(std::min<std::size_t>(row.cells.size(), 50));
    values += static_cast<double>(std::ranges::count_if(some, is_value)) /
              static_cast<double>(some.size());
  }
  // One column of text or dates with spaces, under a name of one word.
  if (dialect.separator == ' ' && titles > 0 && (values == 0 || is_value(line_of(rest.back()))))
    return {dialect};
  score.agreement =
      (agreeing + 0.01) / (static_cast<double>(rest.size()) + (static_cast<double>(titles) / 4));
  score.values = values / std::max(agreeing, 1.0);
  return score;
}

class SeparatorSearch {
 public:
  SeparatorSearch(std::string_view text, std::size_t first_line, const Dialect& dialect)
      : text_(text), first_line_(first_line), best_{dialect} {}

  [[nodiscard]] const Dialect& dialect() const { return best_.dialect; }

  void try_marks(std::string_view separators) {
    for (const char separator : separators) offer(score(separator));
  }

  /// True if the header shows the padding, which settles the matter: a padded file has rows of one
  /// width by either separator.
  bool try_outer(std::string_view separators, char outer) {
    if (!may_be_saved_again(outer)) return false;
    for (const char separator : separators) {
      const Score own = separator == outer ? Score{} : score(separator, false, outer);
      if (own.agreement < 0.7) continue;
      const std::size_t padding = own.first_line.find_last_not_of(outer) + 1;
      if (own.first_line.find(outer) == padding) {
        best_ = own;
        return true;
      }
      // One column of quoted text may well hold a separator.
      if (own.width > 2 && !own.has_titles) offer(own);
    }
    return false;
  }

  /// Text has spaces anyway, so unless they are `given` they have to do clearly better.
  void try_spaces(bool given) {
    const Score marks = best_;
    const bool has_marks = marks.agreement > 0.5 && !marks.has_titles;
    if (has_marks && marks.dialect.separator != '\t') return;
    for (const bool wide_gaps : {true, false}) {
      const Score own = score(' ', wide_gaps);
      // Tabs may be among the gaps that align columns. A date with its time is no two numbers.
      const auto count = [](const Score& each) {
        return each.values * static_cast<double>(each.width);
      };
      const bool is_aligned = own.names_rows == marks.names_rows &&
                              (own.agreement > marks.agreement || count(own) > count(marks) + 1.2);
      const bool parts_more =
          marks.agreement <= 0.5 || own.values > marks.values ||
          (own.values == marks.values && own.agreement >= marks.agreement * 1.05);
      const bool is_clear = has_marks ? is_aligned : parts_more;
      if (given || (is_clear && own.agreement >= 0.8)) offer(own);
    }
  }

 private:
  [[nodiscard]] Score score(char separator, bool wide_gaps = false, char outer = '\0') const {
    Dialect dialect = best_.dialect;
    dialect.separator = separator;
    dialect.wide_gaps = wide_gaps;
    dialect.outer = outer;
    return score_of(text_, first_line_, dialect);
  }

  void offer(const Score& score) {
    if (score.beats(best_)) best_ = score;
  }

  /// Whether some line ends with the separator, or is one quoted cell.
  [[nodiscard]] bool may_be_saved_again(char outer) const {
    for (std::string_view rest = text_; !rest.empty();) {
      const std::string_view line = take_line(rest);
      if (line.ends_with(outer)) return true;
      if (!line.starts_with('"') || !line.ends_with('"')) continue;
      CsvScanner scanner(line, 1, {.separator = best_.dialect.separator, .most_cells = 1});
      if (scanner.next() && scanner.width() == 1 && scanner.fault().empty()) return true;
    }
    return false;
  }

  std::string_view text_;
  std::size_t first_line_;
  Score best_;
};

}  // namespace

void choose_separator(std::string_view text, std::size_t first_line, std::optional<char> given,
                      Dialect& dialect) {
  SeparatorSearch search(text, first_line, dialect);
  const std::string marks = !given ? "\t;|," : given == ' ' ? "" : std::string(1, *given);
  search.try_marks(marks);
  const bool is_padded = search.try_outer(marks, ',') || search.try_outer(marks, ';');
  if (!is_padded && given.value_or(' ') == ' ') search.try_spaces(given.has_value());
  dialect = search.dialect();
}

}  // namespace hingewood::io
