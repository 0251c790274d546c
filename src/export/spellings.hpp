#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "data/cells/category_index.hpp"

/// How Hingewood reads a cell, as tables that an export can hold.
namespace hingewood::exporting {

/// The tables of a `CategoryIndex`: sorted, and without what is ambiguous or no double can tell
/// from its neighbours.
struct Spellings {
  explicit Spellings(const data::CategoryIndex& index);

  std::map<std::string, int> by_text;
  std::map<double, int> by_value;
  std::map<std::string, int> by_folded;
};

/// Each character beyond ASCII, whole or decomposed, that `folded` changes into text that the
/// model's categories hold; and what it becomes. Where several fit, the longest counts.
std::map<std::string, std::string> character_folds(const Schema& schema);

/// In lower case, the words that stand for no value among numbers.
std::vector<std::string> missing_number_words(const Schema& schema);

std::string ascii_lower(std::string_view text);

}  // namespace hingewood::exporting
