#pragma once

#include <string>
#include <string_view>

namespace hingewood::cli {

/// "max_depth" is "--max-depth".
std::string flag_name(std::string parameter);

/// A library's message with its options, such as `skip_lines="none"`, as the command takes them.
std::string spell_as_flags(std::string_view message);

}  // namespace hingewood::cli
