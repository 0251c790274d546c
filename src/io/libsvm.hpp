#pragma once

#include <cstddef>
#include <memory>

#include "hingewood/reading.hpp"
#include "io/row_source.hpp"
#include "io/text_input.hpp"

namespace hingewood {

/// Scaling and the solver keep a few numbers for every column, used or not.
constexpr std::size_t highest_libsvm_index = std::size_t{1} << 24;

/// Whether the first line that tells the formats apart holds "index:value".
bool looks_like_libsvm(TextInput& input, const ReadOptions& options);

/// Reads lines of "label index:value ...". Indices count from 1 unless the file uses index 0.
/// The arguments must outlive the result.
std::unique_ptr<RowSource> open_libsvm(TextInput& input, const ReadOptions& options,
                                       const Context& context);

}  // namespace hingewood
