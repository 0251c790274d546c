#pragma once

#include "hingewood/table.hpp"
#include "io/input_file.hpp"

namespace hingewood {

bool looks_like_idx(InputFile& file);

/// Reads one row for each item of the first dimension. Unsigned bytes stay bytes; the other types
/// become float where that is exact, and else double. `labels` may be empty.
Table read_idx(InputFile& file, const std::filesystem::path& labels, const Context& context);

}  // namespace hingewood
