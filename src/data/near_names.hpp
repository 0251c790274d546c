#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Texts that people take for the same.
namespace hingewood::data {

/// Case folded, in normal form KC, and with no full stop at the end.
std::string folded(std::string_view text);

/// For each wanted name, its place among those given: the same text, or else the only one left
/// that differs in nothing but case, or in spaces, dashes and underscores.
std::vector<std::optional<std::size_t>> match_names(std::span<const std::string> wanted,
                                                    std::span<const std::string> given);

/// The name at the least edit distance from `typed`, if that is small.
std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> names);

/// "did you mean 'x'?", or else a list of the columns.
std::string suggest(std::string_view typed, std::span<const std::string> names);

}  // namespace hingewood::data
