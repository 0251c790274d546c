#pragma once

#include <memory>

#include "io/input_file.hpp"
#include "io/row_reader.hpp"

namespace hingewood::io {

bool looks_like_idx(InputFile& file);

/// Reads one row for each item of the first dimension. Unsigned bytes stay bytes; the other types
/// become float where that is exact, and else double. `labels` may be empty. The file and the
/// context must outlive the result.
std::unique_ptr<RowReader> open_idx(InputFile& file, const std::filesystem::path& labels,
                                    const Context& context);

}  // namespace hingewood::io
