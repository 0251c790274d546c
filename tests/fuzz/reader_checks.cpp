#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "data/near_names.hpp"
#include "data/schema.hpp"
#include "fuzz/checks.hpp"
#include "hingewood/reading.hpp"
#include "io/row_reader.hpp"
#include "text/unicode.hpp"

namespace hingewood::fuzz {
namespace {

/// A file with no name, so that a crash leaves nothing behind.
class NamelessFile {
 public:
  explicit NamelessFile(std::string_view content) : file_(std::tmpfile(), &std::fclose) {
    require(file_ != nullptr, "cannot make a temporary file");
    if (!content.empty()) std::fwrite(content.data(), 1, content.size(), file_.get());
    require(std::fflush(file_.get()) == 0, "cannot write a temporary file");
  }

  [[nodiscard]] std::filesystem::path path() const {
    return fmt::format("/dev/fd/{}", fileno(file_.get()));
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Small decisions, taken from the end of the input. With none left, each is the first.
class Choices {
 public:
  explicit Choices(std::string_view& input) {
    if (input.size() < 5 || input[input.size() - 5] != '\xff') return;
    for (const char byte : input.substr(input.size() - 4)) {
      bits_ = (bits_ << 8) | static_cast<unsigned char>(byte);
    }
    input.remove_suffix(5);
  }

  /// One of 2 to the power of `bits`.
  unsigned take(int bits) {
    const unsigned choice = bits_ & ((1U << bits) - 1);
    bits_ >>= bits;
    return choice;
  }

 private:
  std::uint32_t bits_ = 0;
};

/// What a file was read as, in a form that does not depend on the batches.
struct Outcome {
  std::vector<std::string> places;
  std::vector<std::string> rows;
  std::string error;
  std::optional<Table> first_batch;
};

std::string row_text(const Table& table, std::size_t row) {
  std::string text;
  for (const Column& column : table.columns()) {
    const std::string cell = column.text_at(row);
    require(text::is_utf8(cell) && text::is_utf8(column.name()),
            "a table holds text that is not UTF-8");
    text +=
        data::folded(cell) + '\n';  // Merged categories are spelled as each batch first has them.
  }
  if (table.block() == nullptr) return text;
  if (table.has_labels()) text = table.target("").text_at(row);
  require(text::is_utf8(text), "a label is not UTF-8");
  table.block()->for_each_stored(row, [&](std::size_t column, double value) {
    text += fmt::format(" {}:{}", column + table.source().first_index, value);
  });
  return text;
}

Outcome read(const NamelessFile& file, const ReadOptions& options, std::size_t batch_bytes,
             Limits limits = {}) {
  limits.decompressed_size = std::size_t{1} << 16;  // Or gzip would make every run slow.
  Outcome outcome;
  try {
    TableReader reader(file.path(), options, {.threads = 1, .limits = limits}, batch_bytes);
    while (const auto table = reader.next()) {
      require(table->rows() > 0, "a batch is empty");
      require(table->source().first_row == outcome.rows.size(), "a batch is misnumbered");
      if (!outcome.first_batch) outcome.first_batch = table;
      for (std::size_t row = 0; row < table->rows(); ++row) {
        outcome.places.push_back(table->place(row));
        outcome.rows.push_back(row_text(*table, row));
      }
    }
    require(!outcome.rows.empty(), "a file with no rows is accepted");
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

void require_same_rows(const Outcome& whole, const Outcome& batched) {
  require(whole.places == batched.places, "batches have other rows than the whole");
  require(whole.rows == batched.rows, "batches have other cells than the whole");
}

ReadOptions table_options(Choices& choices) {
  ReadOptions options;
  if (choices.take(1) == 1) options.format = FileFormat::table;
  if (const unsigned choice = choices.take(3)) options.separator = " ,;\t| :."[choice];
  if (const unsigned choice = choices.take(2)) options.header = choice == 1;
  if (const unsigned choice = choices.take(2)) {
    options.skip_lines.emplace(choice == 1 ? 0 : 1, LineRange{choice - 1, choice});
  }
  options.decimal = static_cast<Decimal>(choices.take(2) % 3);
  options.date_order = static_cast<DateOrder>(choices.take(2) % 3);
  options.letter_case = static_cast<LetterCase>(choices.take(2) % 3);
  options.encoding = std::array{"", "utf-8", "windows-1252", "utf-16le"}[choices.take(2)];
  if (choices.take(1) == 1) options.categorical = {"a", "column1"};
  if (choices.take(1) == 1) options.numeric = {"b", "column2"};
  if (choices.take(1) == 1) options.target = "y";
  if (choices.take(1) == 1) options.verbatim = {"a"};
  if (choices.take(1) == 1) options.missing = {"-999", "x"};
  if (choices.take(1) == 1) options.not_missing = {"NA"};
  if (choices.take(1) == 1) options.coerce = {"b"};
  return options;
}

}  // namespace

bool check_csv(std::string_view input) {
  Choices choices(input);
  ReadOptions options = table_options(choices);
  const std::size_t batch_bytes = 1 + (input.size() / (2 + choices.take(3)));
  Limits limits;
  if (choices.take(1) == 1) limits = {.line_length = 40, .columns = 4, .categories = 3};
  const NamelessFile file(input);
  const Outcome whole = read(file, options, io::RowReader::everything, limits);
  const Outcome guessed = read(file, options, batch_bytes, limits);
  if (!whole.error.empty() || whole.first_batch->format() != Format::columns) return false;
  // The first batch may guess other kinds than the whole file, but not other rows.
  require(!guessed.error.empty() || guessed.places == whole.places,
          "batches have other rows than the whole");

  Schema schema = data::fit_schema(*whole.first_batch, {}, {});
  schema.table_columns.assign(whole.first_batch->names().begin(), whole.first_batch->names().end());
  options.trained = std::make_shared<const Schema>(std::move(schema));
  const Outcome again = read(file, options, io::RowReader::everything, limits);
  const Outcome batched = read(file, options, batch_bytes, limits);
  if (again.error.empty() && batched.error.empty()) require_same_rows(again, batched);
  return true;
}

bool check_libsvm(std::string_view input) {
  Choices choices(input);
  ReadOptions options;
  const std::size_t batch_bytes = 1 + (input.size() / (2 + choices.take(3)));
  if (const unsigned model = choices.take(2)) {
    options.trained =
        std::make_shared<const Schema>(Schema{.format = model == 1 ? Format::array : Format::libsvm,
                                              .width = 1 + choices.take(3),
                                              .first_index = model == 2 ? 1U : 0U});
  }
  const Limits limits = {.columns = choices.take(1) == 1 ? 5 : Limits().columns};
  const NamelessFile file(input);
  const Outcome detected = read(file, options, io::RowReader::everything, limits);
  options.format = FileFormat::libsvm;
  const Outcome whole = read(file, options, io::RowReader::everything, limits);
  const Outcome batched = read(file, options, batch_bytes, limits);
  require(whole.error == batched.error, "batches have another first error than the whole");
  if (!whole.error.empty()) return false;
  require_same_rows(whole, batched);
  if (detected.error.empty() && detected.first_batch->format() == Format::libsvm) {
    require_same_rows(whole, detected);
  }
  return true;
}

bool check_idx(std::string_view input) {
  constexpr std::string_view mark = "LABELS";
  const std::size_t cut = input.find(mark);
  const bool has_labels = cut != std::string_view::npos;
  const NamelessFile images(input.substr(0, cut));
  const NamelessFile labels(has_labels ? input.substr(cut + mark.size()) : "");
  // Text has targets of its own.
  if (!input.starts_with('\0') && !input.starts_with('\x1f')) return false;
  const ReadOptions options = {.labels = has_labels ? labels.path() : ""};
  const Outcome whole = read(images, options, io::RowReader::everything);
  const Outcome batched = read(images, options, 1 + (input.size() / 5));
  if (whole.first_batch && whole.first_batch->format() != Format::images) return false;
  if (batched.first_batch && batched.first_batch->format() != Format::images) return false;
  require(whole.error.empty() == batched.error.empty(), "only one of two readings is refused");
  if (whole.error.empty()) require_same_rows(whole, batched);
  return whole.error.empty();
}

}  // namespace hingewood::fuzz
