#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "hingewood/reading.hpp"
#include "io/text_input.hpp"

namespace hingewood::io {

/// Whether the start of the text is more like LIBSVM text, sound or not, than like a table.
bool looks_like_libsvm(TextInput& input, const ReadOptions& options);

/// The number of rows, if the line is "rows columns" or "rows columns classes".
std::optional<std::size_t> declared_rows(std::string_view line);

}  // namespace hingewood::io
