#pragma once

#include <memory>

#include "hingewood/reading.hpp"
#include "io/row_reader.hpp"
#include "io/text_input.hpp"

namespace hingewood::io {

/// Reads lines of "label index:value ...". With `options.trained`, every batch has the model's
/// columns. Without, indices count from 1 unless the rows so far use index 0, and a batch is as
/// wide as the highest so far. The arguments must outlive the result.
std::unique_ptr<RowReader> open_libsvm(TextInput& input, const ReadOptions& options,
                                       const Context& context);

}  // namespace hingewood::io
