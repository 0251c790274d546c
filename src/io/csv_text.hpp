#pragma once

#include <span>
#include <string>
#include <string_view>

#include "data/column_reading.hpp"
#include "hingewood/reading.hpp"

namespace hingewood {

/// A file's text as UTF-8: itself if it is that, and else read as Windows-1252, which sets
/// `recoded`.
std::string decoded(std::string_view text, bool& recoded);

/// A categorical column of the cells, decoded and unpadded, with the `missing` ones missing.
Column text_column(std::string name, std::span<const std::string_view> cells,
                   std::span<const std::string> missing, bool& recoded);

/// Settles categories that differ only in case. `automatic` merges true and false, and for others
/// refuses a target and warns of a feature. Merged ones are spelled as they first appear.
Column settle_case(const Column& column, LetterCase choice, bool is_target, const Place& place,
                   const Context& context);

}  // namespace hingewood
