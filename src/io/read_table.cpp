#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/schema.hpp"
#include "hingewood/reading.hpp"
#include "io/csv/reader.hpp"
#include "io/idx/reader.hpp"
#include "io/libsvm/detection.hpp"
#include "io/libsvm/reader.hpp"

namespace hingewood {
namespace {

using namespace io;

/// The name of a setting that is given and suits only tables, or nothing.
std::string_view table_setting(const ReadOptions& options) {
  if (options.separator) return "`separator`";
  if (options.header) return "`header`";
  if (options.skip_lines) return "`skip_lines`";
  if (options.decimal != Decimal::automatic) return "`decimal`";
  if (options.date_order != DateOrder::automatic) return "`date_order`";
  if (options.letter_case != LetterCase::automatic) return "`case`";
  if (!options.missing.empty()) return "`missing`";
  if (!options.not_missing.empty()) return "`not_missing`";
  if (!options.coerce.empty()) return "`coerce`";
  return options.verbatim.empty() ? "" : "`keep`";
}

}  // namespace

struct TableReader::State {
  ReadOptions options;
  Context context;
  std::size_t batch_bytes;
  InputFile file;
  std::optional<TextInput> text;
  std::unique_ptr<RowReader> rows;

  State(const std::filesystem::path& path, ReadOptions chosen, Context given, std::size_t bytes)
      : options(std::move(chosen)),
        context(std::move(given)),
        batch_bytes(std::clamp<std::size_t>(bytes, 1, RowReader::everything)),
        file(path, context, options.name) {
    if (options.trained)
      options.trained = std::make_shared<const Schema>(data::schema_for_reading(*options.trained));
    const bool is_stated = options.format != FileFormat::automatic || !options.encoding.empty();
    if (!is_stated && looks_like_idx(file)) {
      refuse_table_settings("IDX");
      rows = open_idx(file, options.labels, context);
      return;
    }
    if (!options.labels.empty()) {
      fail<ParameterError>("`labels` is for IDX images, which {} does not hold; leave it out",
                           file.name());
    }
    TextInput& input = text.emplace(file, options, context);
    const bool is_libsvm =
        options.format == FileFormat::automatic
            ? !options.separator && !options.header && looks_like_libsvm(input, options)
            : options.format == FileFormat::libsvm;
    if (is_libsvm) refuse_table_settings("LIBSVM text");
    rows = is_libsvm ? open_libsvm(input, options, context) : open_csv(input, options, context);
  }

  void refuse_table_settings(std::string_view format) const {
    if (const std::string_view name = table_setting(options); !name.empty()) {
      fail<ParameterError>("{} is for tables, and {} is {}; leave it out", name, file.name(),
                           format);
    }
  }
};

TableReader::TableReader(const std::filesystem::path& path, ReadOptions options, Context context,
                         std::size_t batch_bytes)
    : state_(std::make_unique<State>(path, std::move(options), std::move(context), batch_bytes)) {}

TableReader::~TableReader() = default;

std::optional<Table> TableReader::next() {
  std::optional<Table> table;
  with_threads(state_->context, [&] { table = state_->rows->next(state_->batch_bytes); });
  return table;
}

Table read_table(const std::filesystem::path& path, const ReadOptions& options,
                 const Context& context) {
  auto table = TableReader(path, options, context, RowReader::everything).next();
  if (!table) fail("{} has no rows", path.string());
  return std::move(*table);
}

}  // namespace hingewood
