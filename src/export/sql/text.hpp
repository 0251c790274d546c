#pragma once

#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "core/parse_number.hpp"
#include "hingewood/schema.hpp"

namespace hingewood::exporting {

inline std::string sql_quoted(std::string_view text, char mark = '\'') {
  std::string out(1, mark);
  for (const char letter : text) out.append(letter == mark ? 2 : 1, letter);
  return out + mark;
}

/// A column without a name is "x" and its index.
inline std::string sql_column(const Schema& schema, std::size_t column) {
  if (schema.features.empty()) return fmt::format("\"x{}\"", column + schema.first_index);
  return sql_quoted(schema.features[column].name, '"');
}

inline std::string sql_as_text(const std::string& value) { return "CAST(" + value + " AS TEXT)"; }

inline std::string sql_as_double(const std::string& value) {
  return "CAST(" + value + " AS DOUBLE PRECISION)";
}

inline std::string sql_unpadded(const std::string& value) {
  return fmt::format("TRIM({}, ' \t\u00a0\u2009\u202f')", sql_as_text(value));
}

/// In brackets. A long chain goes in groups, since databases limit the depth of an expression.
inline std::string sql_joined(std::vector<std::string> parts, std::string_view by) {
  constexpr std::size_t group = 64;
  do {
    std::vector<std::string> groups;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (index % group == 0) groups.emplace_back("(");
      groups.back() += parts[index];
      groups.back() += (index + 1) % group == 0 || index + 1 == parts.size() ? ")" : by;
    }
    parts = std::move(groups);
  } while (parts.size() > 1);
  return parts.front();
}

/// What follows IN. SQL has no empty list, but nothing equals NULL.
inline std::string sql_list(const std::vector<std::string>& literals) {
  std::string list;
  for (const std::string& literal : literals) list += (list.empty() ? "(" : ", ") + literal;
  return list.empty() ? "(NULL)" : list + ")";
}

inline std::string sql_texts(std::vector<std::string> texts) {
  for (std::string& text : texts) text = sql_quoted(text);
  return sql_list(texts);
}

/// A condition for each of some columns.
using SqlConditions = std::map<std::size_t, std::string>;

/// A branch of a CASE that gives NULL if any of the conditions holds.
inline std::string sql_null_branch(const SqlConditions& conditions) {
  std::vector<std::string> tests;
  for (const auto& [column, test] : conditions) tests.push_back(test);
  return tests.empty() ? "" : fmt::format("\n  WHEN {} THEN NULL", sql_joined(tests, "\n    OR "));
}

/// With an exponent. Without one it is an integer or a decimal, which can overflow and round.
inline std::string sql_number(double value) {
  if (!std::isfinite(value)) fail<ParameterError>("a weight is beyond SQL's numbers; export as c");
  std::string text = fmt::format("{}", value);
  // SQLite rounds twice, so it may misread short text that lies nearly halfway between two doubles.
  const long double step = std::abs(value) - std::nextafter(std::abs(value), 0.0);
  if (std::abs(parse_number<long double>(text).value_or(value) - value) > 0.45L * step)
    text = fmt::format("{:.17g}", value);
  return text.find('e') == std::string::npos ? text + "e0" : text;
}

}  // namespace hingewood::exporting
