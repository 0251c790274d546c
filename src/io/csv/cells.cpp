#include "io/csv/cells.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/cells/cell_reading.hpp"
#include "data/cells/missing_words.hpp"
#include "data/memory_limit.hpp"
#include "io/lines.hpp"
#include "io/short_decimal.hpp"
#include "text/messages.hpp"

namespace hingewood::io {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 19;
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

std::optional<double> plain_number(std::string_view cell) {
  if (const auto number = data::parse_cell(cell)) return number;
  if (cell.empty() || std::ranges::count(data::usual_missing_words, cell) > 0) return missing;
  return std::nullopt;
}

constexpr std::uint32_t bit_of(std::size_t places) { return 1U << (places % 32); }

/// Closes the gaps after the pieces that had fewer rows than room.
template <class Value>
void close_gaps(std::vector<Value>& values, std::span<const std::size_t> starts,
                std::span<const std::size_t> counts) {
  if (values.empty()) return;
  std::size_t size = 0;
  for (std::size_t piece = 0; piece < counts.size(); size += counts[piece++]) {
    const Value* own = values.data() + starts[piece];
    if (size != starts[piece]) std::copy(own, own + counts[piece], values.data() + size);
  }
  values.resize(size);
}

}  // namespace

std::vector<CsvPiece> cut_pieces(std::string_view text, std::size_t first_line,
                                 const Dialect& dialect, std::size_t bytes, bool is_whole,
                                 const Context& context) {
  std::vector<CsvPiece> pieces;
  for (std::size_t done = 0; done < std::min(bytes, text.size());) {
    context.throw_if_cancelled();
    const std::string_view rest = text.substr(done);
    CsvPiece piece = {rest.substr(0, next_line_start(rest, std::min(piece_bytes, bytes - done))),
                      first_line};
    if (piece.text.find('"') == std::string_view::npos) {
      piece.line_count = count_line_ends(piece.text);
    } else {  // Only reading tells which line ends are within quotes.
      CsvScanner scanner(rest, first_line, dialect);
      while (rest.size() - scanner.rest().size() < piece.text.size()) scanner.next();
      piece = {rest.substr(0, rest.size() - scanner.rest().size()), first_line,
               scanner.next_line() - first_line};
    }
    if (!is_whole && piece.text.size() == rest.size()) break;
    piece.following = rest.substr(piece.text.size());
    pieces.push_back(piece);
    done += piece.text.size();
    first_line += piece.line_count;
  }
  return pieces;
}

class CsvCells::PieceReader {
 public:
  /// It writes from `row` on.
  PieceReader(CsvCells& cells, std::size_t piece, std::size_t row)
      : cells_(&cells),
        scanner_(&cells.scanners_[piece]),
        following_(cells.pieces_[piece].following),
        first_row_(row),
        row_(row) {}

  void read() {
    const Dialect& dialect = cells_->layout_->dialect;
    const std::size_t width = cells_->as_text_.size();
    has_text_.assign(width, false);
    for (std::size_t column = 0; column < width; ++column) {
      outputs_.push_back({cells_->is_text(column) ? nullptr : cells_->numbers[column].data(),
                          cells_->texts[column].data()});
    }
    // A separator that can be part of a number, skipped lines and padded ones need the scanner.
    const bool is_plain =
        std::string_view(",;\t|").find(dialect.separator) != std::string_view::npos &&
        dialect.skipped.empty() && dialect.outer == '\0';
    const Heading& heading = cells_->layout_->heading;
    std::bitset<256> initials;
    for (const auto& line : heading.lines)
      initials.set(static_cast<unsigned char>(line[0][0] | 0x20));
    while (!scanner_->rest().empty() && error.empty()) {
      const bool may_be_heading =
          initials[static_cast<unsigned char>(scanner_->rest().front() | 0x20)] &&
          heading.may_start(scanner_->rest());
      if ((is_plain && !may_be_heading && read_plain_row()) || read_any_row())
        cells_->lines[row_++] = scanner_->line();
    }
    places_.reserve(width);
    for (const Output& output : outputs_) places_.push_back(output.places);
    outputs_ = {};
  }

  [[nodiscard]] std::size_t rows() const { return row_ - first_row_; }
  [[nodiscard]] bool has_text(std::size_t column) const { return has_text_[column]; }
  [[nodiscard]] std::uint32_t places(std::size_t column) const { return places_[column]; }

  std::string error;
  std::size_t skipped = 0;
  std::size_t first_skipped = 0;

 private:
  struct Output {
    double* numbers;
    std::string_view* texts;
    std::uint32_t places = 0;
  };

  /// Most rows have no quotes and no padding, and parsing a number also finds its end.
  bool read_plain_row() {
    const char separator = cells_->layout_->dialect.separator;
    const char* next = scanner_->rest().data();
    const char* const end = next + scanner_->rest().size();
    // A line that starts otherwise may be no row: a comment, a rule, or nothing but padding.
    const char first = next[*next == '-' && next + 1 != end ? 1 : 0];
    if ((first < '0' || first > '9') && ((first | 0x20) < 'a' || (first | 0x20) > 'z'))
      return false;
    for (Output& output : outputs_) {
      if (&output != outputs_.data()) {
        if (next == end || *next != separator) return false;
        ++next;
      }
      if (output.numbers != nullptr) {
        std::size_t places = 0;
        const auto [stop, status] = read_decimal(next, end, output.numbers[row_], places);
        if (status == std::errc::result_out_of_range) return false;
        if (stop == next) {
          output.numbers[row_] = missing;  // Empty, or else no separator follows.
        } else {
          output.places |= bit_of(places);
        }
        next = stop;
        continue;
      }
      if (next != end && (*next == '"' || *next == ' ' || (*next == '\t' && separator != '\t')))
        return false;
      const char* start = next;
      while (next != end && *next != separator && !is_line_end(*next)) ++next;
      output.texts[row_] = {start, next};
    }
    if (next != end && !is_line_end(*next)) return false;
    if (next[-1] == separator && may_be_title(next)) return false;
    scanner_->pass(next);
    return true;
  }

  /// Whether the row just read is text and then nothing but separators.
  [[nodiscard]] bool may_be_title(const char* line_end) const {
    const Output& lead = outputs_.front();
    return lead.numbers == nullptr && lead.texts[row_].end() + outputs_.size() - 1 == line_end;
  }

  /// Whether the record is the heading again, a title above that, or a comment.
  [[nodiscard]] bool is_no_row(Cells cells, bool is_unlike_rows) const {
    const CsvLayout& layout = *cells_->layout_;
    if (layout.heading.is_repeated_by(cells)) return true;
    if (!layout.dialect.has_comments || outputs_.size() == 1) return false;
    if (is_unlike_rows && cells[0].starts_with('#') &&
        (cells.size() == 1 || !data::is_missing_number(cells[0])))
      return true;
    const std::string_view rest(following_.data() - scanner_->rest().size(),
                                following_.data() + following_.size());
    return layout.heading.follows_title(cells, rest, layout.dialect, outputs_.size());
  }

  /// False if the record is no row. Inlined, it would slow the loop over plain rows.
  [[gnu::noinline]] bool read_any_row() {
    scanner_->next();
    const auto cells = scanner_->cells();
    if (scanner_->width() > cells.size()) {
      error =
          too_wide(*cells_->file_, scanner_->line(), scanner_->width(), cells_->context_->limits);
      return false;
    }
    const std::size_t width = outputs_.size();
    const bool is_sound = scanner_->fault().empty();
    const std::size_t used_width =
        width > 1 && is_sound && is_rule(cells) ? 0 : used_cells(cells).size();
    const bool is_ragged = cells.size() < width || used_width > width;
    if (scanner_->kind() == CsvScanner::Kind::comment ||
        (is_sound && used_width > 0 && is_no_row(cells, used_width == 1 || is_ragged))) {
      if (skipped++ == 0) first_skipped = scanner_->line();
      return false;
    }
    if (!scanner_->fault().empty()) {
      error = fmt::format("{}, line {}, {}", *cells_->file_, scanner_->line(), scanner_->fault());
      return false;
    }
    // With one column an empty line is a missing value. DOS ends a file with Ctrl-Z.
    if (cells.empty() || (used_width == 0 && width > 1) || (used_width == 1 && cells[0] == "\x1a"))
      return false;
    if (is_ragged) {
      error = fmt::format(
          "{}, line {}: {}, but the header has {}; {}, or give `skip_lines={}` if it is no row",
          *cells_->file_, scanner_->line(), text::counted(cells.size(), "cell"), width,
          cells.size() < width ? "add the rest, empty if they are missing"
                               : "put quotes around any cell that holds the separator",
          scanner_->line());
      return false;
    }
    for (std::size_t column = 0; column < width; ++column) {
      if (outputs_[column].numbers == nullptr) {
        outputs_[column].texts[row_] = cells[column];
      } else if (const auto number = plain_number(cells[column])) {
        outputs_[column].numbers[row_] = *number;
        const std::size_t point = cells[column].find('.');
        if (!std::isnan(*number))
          outputs_[column].places |=
              bit_of(point == std::string_view::npos ? 0 : cells[column].size() - point - 1);
      } else {
        has_text_[column] = true;
      }
    }
    return true;
  }

  CsvCells* cells_;
  CsvScanner* scanner_;
  std::string_view following_;
  std::size_t first_row_;
  std::size_t row_;
  std::vector<Output> outputs_;
  std::vector<bool> has_text_;
  std::vector<std::uint32_t> places_;
};

CsvCells::CsvCells(std::vector<CsvPiece> pieces, const CsvLayout& layout, std::vector<bool> as_text,
                   const std::string& file, const Context& context)
    : numbers(as_text.size()),
      texts(as_text.size()),
      pieces_(std::move(pieces)),
      layout_(&layout),
      as_text_(std::move(as_text)),
      file_(&file),
      context_(&context) {
  // The first piece finds most columns of text, and so spares the others a second reading.
  if (pieces_.size() > 1)
    as_text_ = CsvCells({pieces_.front()}, layout, as_text_, file, context).as_text_;
  if (!read_pieces()) read_pieces();
}

bool CsvCells::may_hold_thousands(std::size_t column) const {
  if (as_text_[column] || places_[column] != (bit_of(0) | bit_of(3))) return false;
  bool has_hundreds = false;
  for (const double number : numbers[column]) {
    const double size = std::abs(number);
    if (size >= 1000 || (size > 0 && size < 1)) return false;
    has_hundreds = has_hundreds || (size > 100 && size == std::floor(size));
  }
  return has_hundreds;
}

bool CsvCells::read_pieces() {
  const std::size_t width = as_text_.size();
  std::vector<std::size_t> starts = {0};
  scanners_.clear();
  for (const CsvPiece& piece : pieces_) {
    // A row has a separator for each cell. One more is room for a row that is begun and given up.
    starts.push_back(starts.back() + std::min(piece.line_count, piece.text.size() / width) + 2);
    scanners_.emplace_back(piece.text, piece.first_line, layout_->dialect);
  }
  const auto text_columns = static_cast<std::size_t>(std::ranges::count(as_text_, true));
  data::require_memory(static_cast<double>(starts.back()) *
                           static_cast<double>(8 * (width + 1 + (2 * text_columns))),
                       "the cells of " + *file_, "use a part of it");
  lines.resize(starts.back());
  parallel_for(width, [&](std::size_t column) {
    numbers[column] = std::vector<double>(as_text_[column] ? 0 : starts.back());
    texts[column].resize(as_text_[column] ? starts.back() : 0);
  });

  std::vector<PieceReader> readers;
  readers.reserve(pieces_.size());
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece)
    readers.emplace_back(*this, piece, starts[piece]);
  parallel_for(readers.size(), [&](std::size_t piece) {
    context_->throw_if_cancelled();
    readers[piece].read();
  });

  bool is_done = true;
  std::vector<std::size_t> counts;
  skipped = 0;
  places_.assign(width, 0);
  for (const PieceReader& reader : readers) {
    if (!reader.error.empty()) throw Error(reader.error);
    counts.push_back(reader.rows());
    if (skipped == 0) first_skipped = reader.first_skipped;
    skipped += reader.skipped;
    for (std::size_t column = 0; column < width; ++column) {
      places_[column] |= reader.places(column);
      if (!reader.has_text(column)) continue;
      as_text_[column] = true;
      is_done = false;
    }
  }
  if (!is_done) return false;
  close_gaps(lines, starts, counts);
  parallel_for(width, [&](std::size_t column) {
    close_gaps(numbers[column], starts, counts);
    close_gaps(texts[column], starts, counts);
  });
  return true;
}

}  // namespace hingewood::io
