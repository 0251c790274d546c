#include "io/libsvm/detection.hpp"

#include <algorithm>
#include <cstdint>

#include "core/parse_number.hpp"
#include "data/spelling.hpp"
#include "io/libsvm/piece.hpp"
#include "io/lines.hpp"
#include "io/short_decimal.hpp"

namespace hingewood::io {
namespace {

constexpr std::size_t absent = std::string_view::npos;
constexpr std::string_view separators = ",;|\"";

/// What a word or a line is evidence of.
enum class Evidence : std::uint8_t {
  other,
  label,   ///< A line of one word.
  clock,   ///< "09:30" or "10:30:15", which no writer of LIBSVM text gives.
  either,  ///< "10:30" is a time, or the value 30 at index 10.
  cell,
};

Evidence classify_word(std::string_view word) {
  const std::size_t colon = word.find(':');
  if (colon == absent) return Evidence::other;
  const std::string_view index = word.substr(0, colon);
  const std::string_view value = word.substr(colon + 1);
  if (!is_libsvm_tag(index) && !data::parse_cell(index)) return Evidence::other;
  const bool has_minutes = index.size() <= 2 && std::ranges::all_of(index, is_decimal_digit) &&
                           value.size() >= 2 && value[0] >= '0' && value[0] <= '5' &&
                           is_decimal_digit(value[1]);
  if (!has_minutes) return Evidence::cell;
  if (value.size() > 2) return data::parse_cell(value) ? Evidence::cell : Evidence::clock;
  return value[0] == '0' || (index.size() == 2 && index[0] == '0') ? Evidence::clock
                                                                   : Evidence::either;
}

struct Line {
  Evidence evidence = Evidence::other;
  std::size_t words = 0;
  bool starts_with_number = false;
};

Line classify_line(std::string_view text) {
  Line line;
  const std::string_view first = take_word(text);
  line.starts_with_number = data::parse_cell(first).has_value();
  std::size_t cells = 0;
  std::size_t doubtful = 0;
  bool leads_with_cell = false;
  for (std::string_view word = first; !word.empty(); word = take_word(text), ++line.words) {
    const Evidence evidence = classify_word(word);
    cells += evidence == Evidence::cell ? 1 : 0;
    doubtful += evidence == Evidence::either ? 1 : 0;
    leads_with_cell |= evidence == Evidence::cell && line.words < 2;
  }
  // "1,2" lists labels, but any other word with a separator is a table's.
  const bool is_separated = first.find_first_of(separators) != absent;
  if (is_separated && first.find_first_not_of("0123456789,") != absent) return line;
  if (leads_with_cell || (cells > 0 && 2 * (cells + doubtful) + 1 >= line.words)) {
    line.evidence = Evidence::cell;
  } else if (doubtful > 0 && doubtful + 1 >= line.words) {
    line.evidence = is_separated ? Evidence::other : Evidence::either;
  } else if (line.words == 1 && !is_separated && classify_word(first) == Evidence::other) {
    line.evidence = Evidence::label;
  }
  return line;
}

/// The lines of a sample, by what they look like.
struct Tally {
  Line first = {};
  std::size_t lines = 0;
  std::size_t with_cells = 0;
  std::size_t doubtful = 0;
  std::size_t others = 0;
  bool only_numbers = true;
  bool is_rectangle = true;
  bool has_words_after_first = false;

  void add(const Line& line) {
    if (lines++ == 0) first = line;
    with_cells += line.evidence == Evidence::cell ? 1 : 0;
    doubtful += line.evidence == Evidence::either ? 1 : 0;
    others += line.evidence == Evidence::other ? 1 : 0;
    only_numbers &= line.evidence == Evidence::label && line.starts_with_number;
    is_rectangle &= line.words == first.words;
    has_words_after_first |= line.words > 1;
  }
};

Tally tally_lines(std::string_view text) {
  constexpr std::size_t enough = 200;
  Tally tally;
  for (bool is_first = true;
       !text.empty() && tally.with_cells + tally.doubtful + tally.others < enough;) {
    const std::string_view whole = take_line(text);
    std::string_view line = whole.substr(0, whole.find('#'));
    if (line.find_first_not_of(" \t\x1a") == absent) continue;
    const bool holds_counts = is_first && declared_rows(line);
    is_first = false;
    if (holds_counts) {
      tally.only_numbers = false;
      continue;
    }
    // The sign is part of a label such as "C#".
    if (!is_blank(line.back()) && line.find_first_of(" \t:") == absent && !data::parse_cell(line)) {
      line = whole;
    }
    tally.add(classify_line(line));
  }
  return tally;
}

}  // namespace

std::optional<std::size_t> declared_rows(std::string_view line) {
  std::size_t words = 0;
  std::optional<std::size_t> rows;
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
    if (!std::ranges::all_of(word, is_decimal_digit)) return std::nullopt;
    if (words++ == 0) rows = parse_number<std::size_t>(word);
  }
  return (words == 2 || words == 3) && rows != 0 ? rows : std::nullopt;
}

bool looks_like_libsvm(TextInput& input, const ReadOptions& options) {
  constexpr std::size_t sample = std::size_t{1} << 20;
  const Tally tally = tally_lines(input.fill(sample).substr(0, sample));
  if (tally.lines == 0) return false;
  const bool expects_libsvm = options.trained && options.trained->format == Format::libsvm;
  const bool expects_table =
      options.trained ? options.trained->format == Format::columns : !options.target.empty();
  if (tally.only_numbers) return options.trained ? expects_libsvm : !expects_table;
  if (tally.with_cells == 0) {
    return tally.doubtful > 0 && tally.others == 0 && !expects_table &&
           (expects_libsvm || tally.has_words_after_first);
  }
  if (!expects_libsvm && !tally.first.starts_with_number) {
    // A header above a column of ratios, and a title such as "Scale 1:100".
    if (tally.first.evidence != Evidence::cell && tally.first.evidence != Evidence::either &&
        tally.is_rectangle) {
      return false;
    }
    if (tally.first.evidence == Evidence::cell && tally.with_cells == 1 && tally.others > 0)
      return false;
  }
  return tally.with_cells + tally.doubtful >= tally.others;
}

}  // namespace hingewood::io
