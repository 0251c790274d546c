#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace hingewood::data {

/// The number that a cell spells. Beyond the range of a double it is infinite or zero.
std::optional<double> parse_cell(std::string_view text);

/// The shortest text that reads back as `number`.
std::string spell(double number);

bool equal_ignoring_case(std::string_view left, std::string_view right);

/// Finds a label or category by its text or, failing that, by its value ("1.0" finds "+1") or its
/// `folded` text, if that is so for only one.
class SpellingIndex {
 public:
  /// `names` must outlive the index.
  explicit SpellingIndex(std::span<const std::string> names);

  [[nodiscard]] std::optional<std::size_t> find(std::string_view text) const;

 private:
  std::unordered_map<std::string_view, std::size_t> by_text_;
  /// Empty where two names spell the same value.
  std::map<long double, std::optional<std::size_t>> by_value_;
  std::unordered_map<std::string, std::optional<std::size_t>> by_folded_;
};

/// The finite number that a label spells. The type keeps 64-bit integers distinct.
std::optional<long double> label_value(std::string_view text);

}  // namespace hingewood::data
