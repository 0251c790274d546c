#pragma once

#include <span>
#include <string>
#include <string_view>

#include "data/cells/column_reading.hpp"
#include "hingewood/reading.hpp"

namespace hingewood::io {

/// A categorical column of the cells, decoded and unpadded, with the `missing` ones missing.
Column text_column(std::string name, std::span<const std::string_view> cells,
                   std::span<const std::string> missing, bool& recoded);

/// Resolves categories that differ only in case. `automatic` merges true and false, and for others
/// refuses a target and warns of a feature. Merged ones are spelled as they first appear.
Column resolve_case(const Column& column, LetterCase choice, bool is_target,
                    const data::Place& place, const Context& context);

}  // namespace hingewood::io
