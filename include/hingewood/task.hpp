#pragma once

#include <cstdint>
#include <string_view>

namespace hingewood {

enum class Task : std::uint8_t { automatic, classify, regress, outliers };

/// "auto", "classify", "regress" or "outliers".
std::string_view task_name(Task task);

/// The inverse of `task_name`. Throws `ParameterError` for any other text.
Task parse_task(std::string_view name);

}  // namespace hingewood
