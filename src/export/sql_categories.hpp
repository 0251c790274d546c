#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "hingewood/schema.hpp"

namespace hingewood {

/// A column of categories, ordered or not, whatever type the database gave it.
struct SqlCategories {
  std::string key;  ///< What a cell is compared by.
  /// For each category, the values of `key` that stand for it.
  std::vector<std::vector<std::string>> literals = {};
  std::string is_missing = {};
};

/// `folds` are the schema's `character_folds`.
SqlCategories sql_categories(const Schema& schema, std::size_t column,
                             const std::map<std::string, std::string>& folds);

}  // namespace hingewood
