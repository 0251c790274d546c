#pragma once

#include <memory>

#include "hingewood/reading.hpp"
#include "io/row_reader.hpp"
#include "io/text_input.hpp"

namespace hingewood::io {

/// Reads a table of any dialect. The arguments must outlive the result.
std::unique_ptr<RowReader> open_csv(TextInput& input, const ReadOptions& options,
                                    const Context& context);

}  // namespace hingewood::io
