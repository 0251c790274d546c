#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "hingewood/table.hpp"

namespace hingewood {

/// Scaling and the solver keep a few numbers for every column, used or not.
constexpr std::size_t highest_libsvm_index = std::size_t{1} << 24;

/// Whether the first line that tells the formats apart holds "index:value".
bool looks_like_libsvm(std::string_view text);

/// Reads lines of "label index:value ...". Indices count from 1 unless the file uses index 0.
Table parse_libsvm(std::string_view text, const std::string& file, const Context& context);

}  // namespace hingewood
