#pragma once

#include <memory>

#include "hingewood/reading.hpp"
#include "io/row_source.hpp"
#include "io/text_input.hpp"

namespace hingewood {

/// Reads a table of any dialect. The arguments must outlive the result.
std::unique_ptr<RowSource> open_csv(TextInput& input, const ReadOptions& options,
                                    const Context& context);

}  // namespace hingewood
