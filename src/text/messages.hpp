#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace hingewood::text {

/// A user's text for a message: in quotes, cut short if long, control characters escaped.
std::string quote(std::string_view text);

/// The first few names, quoted and joined by commas.
std::string quote_list(std::span<const std::string> names);

/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace hingewood::text
