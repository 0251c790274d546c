#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Texts that people take for the same.
namespace hingewood {

/// In lower case, with plain spaces and narrow letters, with no full stop at the end, and with a
/// letter and its separate accent as one character. Accents are those of Latin-1, and case also
/// covers most other Latin, Greek and Cyrillic letters.
std::string folded(std::string_view text);

/// For each wanted name, its place among those given: the same text, or else the only one left
/// that differs in nothing but case, or in spaces, dashes and underscores.
std::vector<std::optional<std::size_t>> match_names(std::span<const std::string> wanted,
                                                    std::span<const std::string> given);

/// The name that the fewest slips of the pen turn into `typed`, if they are few.
std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> names);

/// "did you mean 'x'?", or else a list of the columns.
std::string suggest(std::string_view typed, std::span<const std::string> names);

}  // namespace hingewood
