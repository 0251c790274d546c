#pragma once

#include <cmath>
#include <map>
#include <span>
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
inline std::string sql_joined(std::vector<std::string> parts, std::string_view by,
                              std::size_t group = 64) {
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

/// Throws if the classes' sums, each `times` over, are more than a database could be given.
inline void require_room(std::span<const std::string> sums, std::size_t times) {
  constexpr double most_bytes = 1e8;
  double bytes = 0;
  for (const std::string& sum : sums) bytes += static_cast<double>(sum.size() * times);
  if (bytes <= most_bytes) return;
  fail<ParameterError>(
      "the SQL must repeat each class's sum for every other class, which would take {:.0f} MB, and "
      "the limit is {:.0f} MB; export as c",
      bytes / 1e6, most_bytes / 1e6);
}

/// The branches of a CASE that choose the first label with the highest score.
inline std::string sql_highest(std::span<const std::string> scores,
                               std::span<const std::string> labels) {
  require_room(scores, scores.size() - 1);
  std::string text;
  for (std::size_t own = 0; own + 1 < scores.size(); ++own) {
    std::vector<std::string> tests;
    for (const std::string& other : scores.subspan(own + 1))
      tests.push_back(fmt::format("{} >= {}", scores[own], other));
    text += fmt::format("\n  WHEN {} THEN {}", sql_joined(std::move(tests), "\n    AND "),
                        sql_quoted(labels[own]));
  }
  return fmt::format("{}\n  ELSE {}", text, sql_quoted(labels.back()));
}

/// Each class's probability times its cost, if there are costs.
inline std::vector<std::string> sql_costed(std::vector<std::string> probabilities,
                                           std::span<const double> costs) {
  for (std::size_t label = 0; label < costs.size(); ++label)
    probabilities[label] = fmt::format("{} * ({})", sql_number(costs[label]), probabilities[label]);
  return probabilities;
}

/// The value, or NULL where one of the `null_branches` holds.
inline std::string sql_unless(const std::string& null_branches, const std::string& value) {
  return null_branches.empty() ? value
                               : fmt::format("CASE{}\n  ELSE {}\nEND", null_branches, value);
}

}  // namespace hingewood::exporting
