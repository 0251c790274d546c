// Each step rounds as the file reader's does, so that a value on a threshold goes the same way.

#include <vector>

#include "data/cells/category_index.hpp"
#include "data/cells/cell_reading.hpp"
#include "data/cells/missing_words.hpp"
#include "export/spellings.hpp"
#include "export/sql/columns.hpp"
#include "export/sql/text.hpp"

namespace hingewood::exporting {
namespace {

/// A value, and the condition under which it is right.
struct Parsed {
  std::string value;
  std::string readable;
};

std::string after_digits(const std::string& text) {
  return fmt::format("LTRIM({}, '0123456789')", text);
}

std::string whole_at(const std::string& text, int start, int length) {
  return fmt::format("CAST(SUBSTR({}, {}, {}) AS INT)", text, start, length);
}

std::string leading_whole(const std::string& text) {
  return fmt::format("CAST(SUBSTR({0}, 1, LENGTH({0}) - LENGTH({1})) AS INT)", text,
                     after_digits(text));
}

std::string is_plain(const std::string& text) {
  return fmt::format(
      "LOWER(TRIM(LTRIM(TRIM({0}, ' \t'), '+-'), '0123456789.')) IN ('', 'e', 'e+', 'e-')"
      " AND {0} NOT LIKE '%.%.%'",
      text);
}

std::string boolean_branches(const std::string& name) {
  return fmt::format(
      " WHEN LOWER(TRIM({0})) = 'true' THEN 1 WHEN LOWER(TRIM({0})) = 'false' THEN 0",
      sql_as_text(name));
}

Parsed number(const std::string& name, const Notation& notation, bool booleans) {
  const std::string text = sql_as_text(name);
  if (notation.unit.empty() && notation.decimal == Decimal::automatic) {
    return {fmt::format("CASE WHEN {} THEN {}{} END", sql_starts_number(text), sql_as_double(name),
                        booleans ? boolean_branches(name) : ""),
            is_plain(text)};
  }
  std::string plain = text;
  const auto replace = [&](std::string_view from, std::string_view to) {
    plain = fmt::format("REPLACE({}, {}, '{}')", plain, sql_quoted(from), to);
  };
  if (!notation.unit.empty()) replace(notation.unit, notation.unit == "%" ? "e-2" : "");
  for (const std::string_view mark : {" ", "\u00a0", ")"}) replace(mark, "");
  replace("(", "-");
  const bool has_comma = notation.decimal == Decimal::comma;
  if (notation.decimal != Decimal::automatic) replace(has_comma ? "." : ",", "");
  if (has_comma) replace(",", ".");
  const bool is_money = data::is_currency(notation.unit);
  const std::string dash =
      is_money ? fmt::format(" WHEN {} = '-' AND TRIM({}) <> '-' THEN 0", plain, text) : "";
  // Beside decimal commas, only the type tells the text 1.234 from the number.
  const std::string is_written = has_comma ? fmt::format("TYPEOF({}) IN ('text', 'VARCHAR')", name)
                                           : fmt::format("TRIM({}, '0123456789.e+-') <> ''", text);
  return {fmt::format("CASE WHEN {} THEN CASE WHEN {} THEN {} ELSE {} END{} END",
                      sql_starts_number(text, "(,\u00a0" + (is_money ? notation.unit : "")),
                      is_written, sql_as_double(plain), sql_as_double(name), dash),
          is_plain(plain)};
}

/// The seconds since midnight in UTC of text such as "9:30", "09:30:15.5+02" or "9:30 PM".
std::string clock_seconds(const std::string& clock) {
  const std::string hours = leading_whole(clock);
  const std::string rest = after_digits(clock);
  const std::string end = fmt::format("LTRIM({}, '0123456789:.')", clock);
  const std::string offset = whole_at(fmt::format("REPLACE(TRIM({}), ':', '') || '00'", end), 1, 5);
  return fmt::format(
      "CASE WHEN {clock} LIKE '%:%' THEN 36e2 * {hours} + 60 * {minutes} + CASE"
      " WHEN SUBSTR(TRIM({end}), 1, 1) IN ('+', '-') THEN 24e2 * ROUND({offset} / 1e2) - 60 * "
      "{offset}"
      " WHEN UPPER({clock}) LIKE '%M' THEN CASE WHEN UPPER({clock}) LIKE '%PM' THEN 43200 ELSE 0 "
      "END"
      " - CASE WHEN {clock} LIKE '12:%' THEN 43200 ELSE 0 END ELSE 0 END"
      " + CASE WHEN {rest} LIKE ':__:%' THEN {seconds} ELSE 0 END ELSE 0 END",
      fmt::arg("clock", clock), fmt::arg("hours", hours), fmt::arg("minutes", whole_at(rest, 2, 2)),
      fmt::arg("end", end), fmt::arg("offset", offset), fmt::arg("rest", rest),
      fmt::arg("seconds", sql_as_double(fmt::format("SUBSTR({0}, 5, LENGTH({0}) - LENGTH({1}) - 4)",
                                                    rest, end))));
}

/// Hinnant's days_from_civil, whose year starts in March. ROUND stands for the floor that SQLite
/// may lack and the integer division that DuckDB writes otherwise.
std::string civil_days(const std::string& year, const std::string& month, const std::string& day) {
  return fmt::format(
      "ROUND(365.25e0 * {0} - 0.375e0) - ROUND(0.75e0 * ROUND({0} / 100 - 0.495e0) + 0.375e0)"
      " + ROUND(30.6e0 * (({1} + 9) % 12)) + {2} - 719469",
      fmt::format("ROUND({} + ({} - 8.5e0) / 12)", year, month), month, day);
}

/// Of a date such as 3/15/24 or 15-03-2024.
std::string year_last_days(const std::string& text, DateOrder order) {
  const std::string middle = fmt::format("SUBSTR({}, 2)", after_digits(text));
  const std::string last = after_digits(middle);
  const std::string year =
      fmt::format("CASE WHEN SUBSTR({}, 4, 1) IN ('', ' ') THEN 1969 + ({} + 31) % 100 ELSE {} END",
                  last, whole_at(last, 2, 2), whole_at(last, 2, 4));
  const auto field = [](const std::string& from) {
    return fmt::format("CAST(RTRIM(SUBSTR({}, 1, 2), '/-') AS INT)", from);
  };
  return order == DateOrder::day_first ? civil_days(year, field(middle), field(text))
                                       : civil_days(year, field(text), field(middle));
}

/// A plain number is days or hours already.
Parsed or_counted(const std::string& text, const Parsed& written) {
  return {fmt::format("COALESCE({}, CASE WHEN {} THEN {} END)", written.value,
                      sql_starts_number(text), sql_as_double(text)),
          fmt::format("{} AND UPPER({}) NOT LIKE '%.M.%' OR {}", written.readable, text,
                      is_plain(text))};
}

Parsed date(const std::string& text, DateOrder order) {
  std::string branches;
  std::string layouts;
  const auto add = [&](std::string_view pattern, const std::string& days) {
    const std::string test = fmt::format(fmt::runtime(pattern), text);
    branches += fmt::format(" WHEN {} THEN {}", test, days);
    layouts += (layouts.empty() ? "" : " OR ") + test;
  };
  add("REPLACE({}, '/', '-') LIKE '____-__-__%'",
      civil_days(whole_at(text, 1, 4), whole_at(text, 6, 2), whole_at(text, 9, 2)));
  add("{} LIKE '__.__.____%'",
      civil_days(whole_at(text, 7, 4), whole_at(text, 4, 2), whole_at(text, 1, 2)));
  if (order != DateOrder::automatic) {
    add("SUBSTR(REPLACE({}, '-', '/'), 1, 6) LIKE '_%/_%/%'", year_last_days(text, order));
  }
  const std::string clock = fmt::format("SUBSTR(LTRIM({}, '0123456789/.-'), 2)", text);
  return or_counted(
      text, {fmt::format("(CASE{} END * 864e2 + {}) / 864e2", branches, clock_seconds(clock)),
             fmt::format("({0}) AND TRIM(UPPER({1}), '0123456789/.-:+ TZUCAPM') = ''"
                         " AND ({2} = '' OR {2} LIKE '%:%')",
                         layouts, text, clock)});
}

Parsed time(const std::string& text) {
  const std::string clock = fmt::format("LTRIM({}, ' days,')", after_digits(text));
  return or_counted(
      text,
      {fmt::format("CASE WHEN {0} LIKE '% day%' THEN {1} + 864e2 * {2} WHEN {0} LIKE '%:%' THEN {3}"
                   " END / 36e2",
                   text, clock_seconds(clock), leading_whole(text), clock_seconds(text)),
       fmt::format("({0} LIKE ':%' OR {0} LIKE ' day%:%' OR {0} IN (' day', ' days'))"
                   " AND TRIM(UPPER({1}), '0123456789.-:+ ,ZUTCAPMDYS') = ''",
                   after_digits(text), text)});
}

}  // namespace

std::string sql_starts_number(const std::string& text, const std::string& before) {
  return fmt::format("SUBSTR(LTRIM({}, {}), 1, 1) BETWEEN '0' AND '9'", text,
                     sql_quoted(" \t+-." + before));
}

std::string sql_plain_number(const std::string& name, bool booleans) {
  const std::string text = sql_as_text(name);
  return fmt::format("CASE WHEN {} AND {} THEN {}{} END", sql_starts_number(text), is_plain(text),
                     sql_as_double(name), booleans ? boolean_branches(name) : "");
}

SqlNumbers sql_numbers(const Schema& schema, std::size_t column, bool booleans) {
  const std::string name = sql_column(schema, column);
  const std::string text = fmt::format("TRIM({})", sql_as_text(name));
  const Notation notation = schema.features.empty() ? Notation() : schema.features[column].notation;
  booleans = booleans && notation == Notation();
  Parsed parsed = number(name, notation, booleans);
  if (notation.meaning == Meaning::date) parsed = date(text, notation.date_order);
  if (notation.meaning == Meaning::time) {
    // As in "18.00.00".
    parsed = time(
        fmt::format("CASE WHEN {0} LIKE '%.__.__' THEN REPLACE({0}, '.', ':') ELSE {0} END", text));
  }

  if (!schema.missing.empty()) {
    parsed.value = fmt::format("CASE WHEN {} NOT IN {} THEN {} END", text,
                               sql_texts(schema.missing), parsed.value);
  }
  for (const double mark : data::numbers_among(schema.missing))
    parsed.value = fmt::format("NULLIF({}, {})", parsed.value, sql_number(mark));
  std::vector<std::string> words = missing_number_words(schema);
  if (booleans) words.insert(words.end(), {"true", "false"});
  return {parsed.value, fmt::format("NOT ({0}) AND LOWER({1}) NOT IN {2} AND TRIM({1}, {3}) <> ''",
                                    parsed.readable, sql_unpadded(name), sql_texts(words),
                                    sql_quoted(data::missing_marks))};
}

}  // namespace hingewood::exporting
