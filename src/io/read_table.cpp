#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/schema.hpp"
#include "hingewood/reading.hpp"
#include "io/csv.hpp"
#include "io/idx.hpp"
#include "io/libsvm.hpp"
#include "io/libsvm_detection.hpp"
#include "io/read_settings.hpp"

namespace hingewood {

struct TableReader::State {
  ReadOptions options;
  Context context;
  std::size_t batch_bytes;
  InputFile file;
  std::optional<TextInput> text;
  std::unique_ptr<RowReader> source;

  State(const std::filesystem::path& path, ReadOptions chosen, Context given, std::size_t bytes)
      : options(std::move(chosen)),
        context(std::move(given)),
        batch_bytes(std::clamp<std::size_t>(bytes, 1, RowReader::everything)),
        file(path, context) {
    if (options.trained)
      options.trained = std::make_shared<const Schema>(schema_for_reading(*options.trained));
    const bool is_stated = options.format != FileFormat::automatic || !options.encoding.empty();
    if (!is_stated && looks_like_idx(file)) {
      refuse_table_settings("IDX");
      source = open_idx(file, options.labels, context);
      return;
    }
    if (!options.labels.empty()) {
      fail<ParameterError>("--labels is for IDX images, which {} does not hold; leave it out",
                           file.name());
    }
    TextInput& input = text.emplace(file, options, context);
    const bool is_libsvm =
        options.format == FileFormat::automatic
            ? !options.separator && !options.header && looks_like_libsvm(input, options)
            : options.format == FileFormat::libsvm;
    if (is_libsvm) refuse_table_settings("LIBSVM text");
    source = is_libsvm ? open_libsvm(input, options, context) : open_csv(input, options, context);
  }

  void refuse_table_settings(std::string_view format) const {
    if (const std::string_view flag = table_setting(options); !flag.empty()) {
      fail<ParameterError>("{} is for tables, and {} is {}; leave it out", flag, file.name(),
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
  with_threads(state_->context, [&] { table = state_->source->next(state_->batch_bytes); });
  return table;
}

Table read_table(const std::filesystem::path& path, const ReadOptions& options,
                 const Context& context) {
  auto table = TableReader(path, options, context, RowReader::everything).next();
  if (!table) fail("{} has no rows", path.string());
  return std::move(*table);
}

}  // namespace hingewood
