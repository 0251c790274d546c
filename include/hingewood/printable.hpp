#pragma once

#include <string>
#include <string_view>

namespace hingewood {

/// Text that cannot drive a terminal or leave its line. Control characters, those that change the
/// direction of writing, and bytes that are not UTF-8 become escapes such as \x1b and \u202e.
std::string printable(std::string_view text);

}  // namespace hingewood
