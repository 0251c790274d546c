#include "io/libsvm/reader.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/cells/category_coder.hpp"
#include "data/memory_limit.hpp"
#include "io/encoding.hpp"
#include "io/growing_array.hpp"
#include "io/libsvm/detection.hpp"
#include "io/libsvm/piece.hpp"
#include "io/lines.hpp"
#include "text/messages.hpp"

namespace hingewood::io {
namespace {

/// Text is fetched in windows that do not depend on the batch, so neither does the first error.
constexpr std::size_t window_bytes = std::size_t{4} << 20;
constexpr std::size_t piece_bytes = std::size_t{1} << 16;

struct Cells {
  GrowingArray<std::int64_t> columns;
  GrowingArray<double> values;
  std::vector<std::int64_t> row_starts = {0};

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(row_starts.back()); }
};

struct Batch {
  std::shared_ptr<Cells> cells = std::make_shared<Cells>();
  data::CategoryCoder labels;
  std::vector<std::size_t> lines;
  std::size_t bytes = 0;
};

IndexRules index_rules(const Schema* trained, const Limits& limits) {
  if (trained == nullptr) return {.limits = limits};
  // A model from a LIBSVM file does not know how wide its rows are.
  if (trained->width == 0) return {.first = 0, .limits = limits, .has_model = true};
  // Nothing in a few rows tells where they count from, so the model alone decides.
  const bool same_format = trained->format == Format::libsvm;
  const std::size_t first = same_format ? trained->first_index : 1;
  const std::size_t width = std::min(trained->width, std::size_t{1} << 62);
  return {static_cast<std::int64_t>(first), static_cast<std::int64_t>(first + width) - 1,
          same_format ? IndexRules::Outside::ignored : IndexRules::Outside::refused, limits, true};
}

class LibsvmReader final : public RowReader {
 public:
  LibsvmReader(TextInput& input, const ReadOptions& options, const Context& context)
      : input_(&input),
        context_(&context),
        rules_(index_rules(options.trained.get(), context.limits)) {
    read_counts();
  }

  std::optional<Table> next(std::size_t bytes) override {
    Batch batch;
    while ((batch.bytes < bytes || batch.lines.empty()) && has_text()) {
      const std::size_t wanted = batch.bytes < bytes ? bytes - batch.bytes : piece_bytes;
      read(cut(wanted), batch);
      if (bytes == everything) require_memory_for_rest(batch);
    }
    const std::size_t first_row = std::exchange(rows_, rows_ + batch.lines.size());
    if (window_.empty() && input_->ended() && !std::exchange(is_closed_, true)) close();
    if (batch.lines.empty()) return std::nullopt;
    return finish(std::move(batch), first_row);
  }

 private:
  /// Fetches the next whole lines if none are left.
  bool has_text() {
    for (std::size_t wanted = window_bytes; window_.empty(); wanted *= 2) {
      const std::string_view text = input_->fill(wanted);
      if (input_->ended()) {
        window_ = text;
        break;
      }
      // The last byte may be half of a line's ending.
      const std::size_t last = text.find_last_of("\r\n", text.size() - 2);
      if (last != std::string_view::npos) window_ = text.substr(0, next_line_start(text, last));
    }
    return !window_.empty();
  }

  std::string_view take(std::size_t bytes) {
    const std::string_view text = window_.substr(0, next_line_start(window_, bytes));
    window_.remove_prefix(text.size());
    input_->consume(text.size());
    return text;
  }

  /// Passes the comments at the top, and a line of counts.
  void read_counts() {
    while (has_text()) {
      context_->throw_if_cancelled();
      std::string_view rest = window_;
      std::string_view line = take_line(rest);
      line = line.substr(0, line.find('#'));
      declared_rows_ = declared_rows(line);
      if (!declared_rows_ && !take_word(line).empty()) return;
      take(0);
      counts_line_ = line_++;
      if (declared_rows_) return;
    }
  }

  std::vector<LibsvmPiece> cut(std::size_t bytes) {
    std::vector<LibsvmPiece> pieces;
    for (std::size_t done = 0; done < bytes && !window_.empty();
         done += pieces.back().text.size()) {
      pieces.push_back({.text = take(std::min(piece_bytes, bytes - done))});
    }
    return pieces;
  }

  void read(std::vector<LibsvmPiece> pieces, Batch& batch) {
    context_->throw_if_cancelled();
    parallel_for(pieces.size(), [&](std::size_t piece) { pieces[piece].measure(); });
    Cells& cells = *batch.cells;
    std::size_t room = cells.size();
    for (LibsvmPiece& piece : pieces) {
      piece.first_line = std::exchange(line_, line_ + piece.line_count);
      piece.offset = std::exchange(room, room + piece.most_cells);
      batch.bytes += piece.text.size();
    }
    // The next growth takes an eighth more for the cells, and twice as much for the rows.
    data::require_memory((2.0 * static_cast<double>(room)) +
                             (16.0 * static_cast<double>(room - cells.size())) +
                             (32.0 * static_cast<double>(batch.lines.size())),
                         "reading more of " + input_->name(), "use a part of it");
    cells.columns.reserve(room);
    cells.values.reserve(room);

    std::vector<std::exception_ptr> faults(pieces.size());
    parallel_for(pieces.size(), [&](std::size_t index) {
      LibsvmPiece& piece = pieces[index];
      try {
        piece.read(input_->name(), rules_, cells.columns.data() + piece.offset,
                   cells.values.data() + piece.offset);
      } catch (const Error&) {
        faults[index] = std::current_exception();
      }
    });
    for (std::size_t index = 0; index < pieces.size(); ++index) {
      if (faults[index]) std::rethrow_exception(faults[index]);
      append(pieces[index], batch);
    }
  }

  void append(const LibsvmPiece& piece, Batch& batch) {
    Cells& cells = *batch.cells;
    const std::size_t start = cells.size();
    if (start != piece.offset && !piece.rows.empty()) {
      const auto close_gap = [&](auto* all) {
        std::copy(all + piece.offset, all + piece.offset + piece.rows.back().end, all + start);
      };
      close_gap(cells.columns.data());
      close_gap(cells.values.data());
    }
    for (const LibsvmPiece::Row& row : piece.rows) {
      cells.row_starts.push_back(static_cast<std::int64_t>(start + row.end));
      batch.lines.push_back(row.line);
      batch.labels.add(decoded(row.label, is_recoded_));
    }
    highest_index_ = std::max(highest_index_, piece.highest_index);
    has_index_zero_ |= piece.has_index_zero;
    has_costs_ |= piece.has_costs;
    ignored_ += piece.ignored;
  }

  void require_memory_for_rest(const Batch& batch) const {
    input_->file().require_memory_for_rest((16 * batch.cells->size()) + (20 * batch.lines.size()));
  }

  /// Says what only the whole file tells.
  void close() const {
    const std::string& name = input_->name();
    if (declared_rows_ && rows_ != *declared_rows_) {
      fail(
          "{}, line {}: this is not index:value, and as a line of counts it gives {} where the "
          "file has {}; correct or remove it",
          name, counts_line_, text::counted(*declared_rows_, "row"), rows_);
    }
    if (rows_ == 0) fail("{} has no rows; give a file with lines like 1 3:0.5", name);
    if (declared_rows_) {
      context_->warn(fmt::format("{}: skipped line {}, which counts the rows and columns", name,
                                 counts_line_));
    }
    if (is_recoded_) context_->warn(encoding_warning(name));
    if (has_costs_) context_->warn(name + ": cost: is ignored, so every row weighs the same");
    if (ignored_ > 0) {
      context_->warn(fmt::format("{}: ignored {} with an index outside the {} to {} of training",
                                 name, text::counted(ignored_, "value"), rules_.first,
                                 rules_.last));
    }
  }

  /// Moves every column up by one, to make room for index 0.
  void count_from_zero(Cells& cells, std::size_t first_row) {
    rules_.first = 0;
    for (std::int64_t& column : std::span(cells.columns.data(), cells.size())) ++column;
    if (first_row == 0) return;
    context_->warn(fmt::format(
        "{}: column 0 is index 1 in the first {}, and index 0 in the later batches; read it whole, "
        "or with a model's options",
        input_->name(), text::counted(first_row, "row")));
  }

  Table finish(Batch batch, std::size_t first_row) {
    Cells& cells = *batch.cells;
    const bool knows_width = rules_.outside != IndexRules::Outside::kept;
    if (!knows_width && has_index_zero_ && rules_.first == 1) count_from_zero(cells, first_row);
    const std::int64_t last = knows_width ? rules_.last : highest_index_;
    const auto width = static_cast<std::size_t>(std::max<std::int64_t>(last + 1 - rules_.first, 0));
    if (!knows_width && width > Limits().columns) {
      // Scaling and the solvers keep a few numbers for every column, used or not.
      data::require_memory(32 * static_cast<double>(width),
                           fmt::format("the columns up to index {} of {}", last, input_->name()),
                           "renumber them");
    }
    const SparseView<double, std::int64_t> view = {cells.values.data(), cells.columns.data(),
                                                   cells.row_starts.data(), batch.lines.size(),
                                                   width};
    return {Matrix(view, batch.cells), Format::libsvm, std::move(batch.labels).finish("label"),
            Source{.name = input_->name(),
                   .lines = std::move(batch.lines),
                   .first_index = static_cast<std::size_t>(rules_.first),
                   .first_row = first_row}};
  }

  TextInput* input_;
  const Context* context_;
  IndexRules rules_;
  std::string_view window_;  ///< The whole lines that are held and not yet read.
  std::size_t line_ = 1;
  std::size_t rows_ = 0;
  std::optional<std::size_t> declared_rows_;
  std::size_t counts_line_ = 0;
  std::int64_t highest_index_ = -1;
  std::size_t ignored_ = 0;
  bool has_index_zero_ = false;
  bool has_costs_ = false;
  bool is_recoded_ = false;
  bool is_closed_ = false;
};

}  // namespace

std::unique_ptr<RowReader> open_libsvm(TextInput& input, const ReadOptions& options,
                                       const Context& context) {
  return std::make_unique<LibsvmReader>(input, options, context);
}

}  // namespace hingewood::io
