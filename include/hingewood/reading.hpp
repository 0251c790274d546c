#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hingewood/context.hpp"
#include "hingewood/schema.hpp"
#include "hingewood/table.hpp"

namespace hingewood {

enum class FileFormat : std::uint8_t { automatic, table, libsvm };

/// What becomes of labels or categories that differ only in case.
enum class LetterCase : std::uint8_t { automatic, merge, keep };

/// Lines of a file, counted from 1.
struct LineRange {
  std::size_t first;
  std::size_t last;
};

/// Each guess of the reader can be settled here. Most members are for tables, and are refused with
/// other formats. A name that the file lacks has no effect.
struct ReadOptions {
  /// The IDX file that labels IDX images.
  std::filesystem::path labels = {};
  /// Columns to keep as text even if they hold numbers.
  std::vector<std::string> categorical = {};
  /// Columns in which anything but a number, a date or a missing value is an error.
  std::vector<std::string> numeric = {};
  /// Columns in which anything but a number or a date is a missing value. A model keeps this.
  std::vector<std::string> coerce = {};
  /// A column whose labels keep their spelling, such as "+1".
  std::string target = {};
  /// Columns to copy to `Source::verbatim` as they are written. These must exist.
  std::vector<std::string> verbatim = {};
  /// What a model was trained on. Its columns are read as the kind that they had then, and a
  /// LIBSVM label of "nan" is a missing one.
  std::shared_ptr<const Schema> trained = nullptr;

  FileFormat format = FileFormat::automatic;
  std::string encoding = {};                     ///< Any that iconv knows.
  std::optional<char> separator = std::nullopt;  ///< A space stands for any run of spaces.
  std::optional<bool> header = std::nullopt;
  /// With a value, only these are skipped, and not what looks like a title, a comment or a total.
  std::optional<std::vector<LineRange>> skip_lines = std::nullopt;
  Decimal decimal = Decimal::automatic;
  DateOrder date_order = DateOrder::automatic;
  LetterCase letter_case = LetterCase::automatic;
  std::vector<std::string> missing = {};  ///< More spellings of a missing value.
  /// Usual ones that are categories here, as "NA" can be.
  std::vector<std::string> not_missing = {};
  std::vector<std::string> more_targets = {};  ///< Read as `target` is.
  std::string name = {};  ///< What messages call the file, in place of its path.
};

/// A member of `ReadOptions` that front ends set from text.
struct ReadSetting {
  std::string_view name;
  std::string_view help;
  bool repeats = false;  ///< Each value adds to a list.
};

std::span<const ReadSetting> read_settings();

/// Throws `ParameterError` for an unknown name or value.
void set_read_option(ReadOptions& options, std::string_view name, std::string_view value);

/// As `Source::settings`.
std::vector<std::pair<std::string, std::string>> given_settings(const ReadOptions& options);

/// Reads a table, LIBSVM text or IDX, plain or compressed; the content decides. "-" is standard
/// input. Throws if the file cannot be read, is malformed or ambiguous, or has no rows.
Table read_table(const std::filesystem::path& path, const ReadOptions& options = {},
                 const Context& context = {});

/// Reads a file a batch of rows at a time, in memory that does not grow with it. A column whose
/// kind the options do not settle gets that of the first batch.
class TableReader {
 public:
  static constexpr std::size_t usual_batch = std::size_t{8} << 20;

  /// A batch is about `batch_bytes` of the file.
  explicit TableReader(const std::filesystem::path& path, ReadOptions options = {},
                       Context context = {}, std::size_t batch_bytes = usual_batch);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  ~TableReader();

  /// At least one row, or nothing at the end. Throws as `read_table` does.
  std::optional<Table> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hingewood
