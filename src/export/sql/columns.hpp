#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hingewood/schema.hpp"

namespace hingewood::exporting {

/// A column of numbers, dates or times, whatever type the database gave it. Only its text and its
/// value as a double are used, since every type has those and no dialect is needed for them.
struct SqlNumbers {
  /// A double, or NULL for a missing value. It is only for rows that are not `unreadable`.
  std::string value;
  /// Holds where the cell is neither a value that SQL can read nor a missing one.
  std::string unreadable;
};

/// `booleans` says whether to read true and false, as 1 and 0.
SqlNumbers sql_numbers(const Schema& schema, std::size_t column, bool booleans);

/// Holds if the text starts as a number does.
std::string sql_starts_number(const std::string& text, const std::string& before = "");

/// The value of a column where it is a plain number, and else NULL.
std::string sql_plain_number(const std::string& name, bool booleans);

/// A column of categories, ordered or not, whatever type the database gave it.
struct SqlCategories {
  std::string key;  ///< What a cell is compared by.
  /// For each category, the values of `key` that stand for it.
  std::vector<std::vector<std::string>> literals = {};
  std::string is_missing = {};
  /// Holds if the table lacks the column, since SQLite then takes its quoted name for a text.
  std::string is_absent = {};
};

SqlCategories sql_categories(const Schema& schema, std::size_t column);

}  // namespace hingewood::exporting
