#include "io/csv/reader.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "io/csv/columns.hpp"
#include "io/csv/layout.hpp"
#include "text/messages.hpp"

namespace hingewood::io {
namespace {

/// Read beyond a batch, so that the last rows of a file are known to be the last.
constexpr std::size_t look_ahead = std::size_t{1} << 16;

class CsvReader final : public RowReader {
 public:
  CsvReader(TextInput& input, const ReadOptions& options, const Context& context)
      : input_(&input),
        options_(&options),
        context_(&context),
        layout_(read_layout(input, options, context)),
        columns_(layout_.names, input.name(), options, context) {}

  std::optional<Table> next(std::size_t bytes) override {
    for (auto pieces = cut(bytes); !pieces.empty(); pieces = cut(bytes)) {
      Source source = {.name = input_->name(),
                       .first_row = rows_,
                       .missing = options_->missing,
                       .not_missing = options_->not_missing,
                       .settings = given_settings(*options_)};
      source.layout = {input_->encoding(), separator_name(layout_.dialect.separator),
                       layout_.has_header, layout_.skipped_lines};
      std::vector<Column> columns = columns_.read(pieces, layout_, source);
      for (const CsvPiece& piece : pieces) input_->consume(piece.text.size());
      layout_.first_line = pieces.back().first_line + pieces.back().line_count;
      if (columns.empty()) continue;
      layout_.skipped_lines = source.layout->skipped_lines;
      rows_ += source.lines.size();
      if (input_->encoding().empty())
        source.layout->encoding = columns_.recoded() ? "Windows-1252" : "UTF-8";
      if (columns_.recoded() && !std::exchange(warned_of_encoding_, true))
        context_->warn(encoding_warning(input_->name()));
      return Table(std::move(columns), std::move(source));
    }
    if (rows_ == 0) fail("{} has a header but no rows; add the data below it", input_->name());
    return std::nullopt;
  }

 private:
  std::vector<CsvPiece> cut(std::size_t bytes) {
    for (std::size_t wanted = bytes + look_ahead;; wanted *= 2) {
      std::string_view text = input_->fill(wanted);
      if (input_->ended()) {
        if (!tail_) tail_ = text.size() - without_tail(text).size();
        text.remove_suffix(std::min(*tail_, text.size()));
      }
      auto pieces =
          cut_pieces(text, layout_.first_line, layout_.dialect, bytes, input_->ended(), *context_);
      if (!pieces.empty() || input_->ended()) return pieces;
      if (text.size() - bytes > context_->limits.line_length) {
        fail_past_limit(fmt::format("{}: a row after line {}, whose quote may not be closed,",
                                    input_->name(), layout_.first_line - 1),
                        context_->limits, &Limits::line_length);
      }
    }
  }

  /// Without the empty lines and the footer at the end.
  std::string_view without_tail(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
    if (options_->skip_lines || layout_.names.size() == 1) return text;
    std::vector<std::string> skipped;
    text = without_footer(text, layout_.dialect, layout_.names.size(), options_->trained.get(),
                          skipped);
    if (skipped.empty()) return text;
    context_->warn(fmt::format(
        "{}: skipped {} of totals or notes below the table, such as {}; if they are rows, give "
        "`skip_lines=\"none\"`",
        input_->name(), text::counted(skipped.size(), "line"), text::quote(skipped.back())));
    layout_.skipped_lines += skipped.size();
    return text;
  }

  TextInput* input_;
  const ReadOptions* options_;
  const Context* context_;
  CsvLayout layout_;
  CsvColumns columns_;
  std::size_t rows_ = 0;
  std::optional<std::size_t> tail_;  ///< The bytes at the end that hold no row.
  bool warned_of_encoding_ = false;
};

}  // namespace

std::unique_ptr<RowReader> open_csv(TextInput& input, const ReadOptions& options,
                                    const Context& context) {
  return std::make_unique<CsvReader>(input, options, context);
}

}  // namespace hingewood::io
