#include "core/fail.hpp"
#include "hingewood/table.hpp"
#include "io/csv.hpp"
#include "io/idx.hpp"
#include "io/input_file.hpp"
#include "io/libsvm.hpp"

namespace hingewood {
namespace {

void require_text(std::string_view start, const std::string& file) {
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    fail("{} is UTF-16 text; save it as UTF-8", file);
  }
  if (start.find('\0') != std::string_view::npos) {
    fail("{} is binary, but not IDX; give CSV, LIBSVM text or IDX, plain or gzip", file);
  }
}

}  // namespace

Table read_table(const std::filesystem::path& path, const ReadOptions& options,
                 const Context& context) {
  InputFile file(path, context);
  if (looks_like_idx(file)) return read_idx(file, options.labels, context);
  if (!options.labels.empty()) {
    fail<ParameterError>("--labels is for IDX images, which {} does not hold; leave it out",
                         file.name());
  }
  require_text(file.peek(4096), file.name());

  const std::string content = file.read_rest();
  std::string_view text = content;
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    fail("{} is empty; give CSV, LIBSVM text or IDX with at least one row", file.name());
  }
  return looks_like_libsvm(text) ? parse_libsvm(text, file.name(), context)
                                 : parse_csv(text, file.name(), options, context);
}

}  // namespace hingewood
