#include <algorithm>
#include <string_view>
#include <vector>

#include "data/cells/cell_reading.hpp"
#include "data/cells/missing_words.hpp"
#include "data/schema.hpp"
#include "export/c/writer.hpp"
#include "export/spellings.hpp"

namespace hingewood::exporting {
namespace {

constexpr std::string_view unpad_code = R"(
/* Moves text past its padding, and returns its length without that at the end. */
static inline size_t @_unpad(const char **text) {
  static const char *const pads[] = {" ", "\t", "\302\240", "\342\200\211", "\342\200\257"};
  size_t length = strlen(*text);
  for (size_t pad = 0; pad < 5;) {
    const size_t size = strlen(pads[pad]);
    if (size <= length && memcmp(*text, pads[pad], size) == 0) {
      *text += size;
    } else if (size > length || memcmp(*text + length - size, pads[pad], size) != 0) {
      ++pad;
      continue;
    }
    length -= size;
    pad = 0;
  }
  return length;
}

static inline char @_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

/* Whether the text is one number, as programs write them. */
static inline int @_plain(const char *text, size_t length, double *out) {
  char *end;
  if (length == 0 || strspn(text, "0123456789+-.eE") < length) return 0;
  *out = strtod(text, &end);
  return end == text + length;
}
)";

/// The steps of `CategoryIndex::find`.
constexpr std::string_view category_code = R"(
/* Each column has two sorted tables of spellings. A code of -1 is unseen, and -2 is missing. */
static inline int32_t @_search(size_t table, const char *text, size_t length) {
  size_t low = @_spelling_starts[table], high = @_spelling_starts[table + 1];
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    const int order = strncmp(text, @_spellings[middle], length);
    if (order == 0 && @_spellings[middle][length] == '\0') return @_spelling_codes[middle];
    if (order <= 0) high = middle; else low = middle + 1;
  }
  return -1;
}

static inline int32_t @_search_loosely(size_t column, const char *text, size_t length) {
  $_SCRATCH char folded[$_LONGEST + 3];
  size_t size = 0;
  double value;
  if (@_plain(text, length, &value)) {
    for (size_t entry = @_value_starts[column]; entry < @_value_starts[column + 1]; ++entry) {
      if (@_values[entry] == value) return @_value_codes[entry];
    }
    return -1;
  }
  if (length > 1 && text[length - 1] == '.') --length;
  for (const char *end = text + length; text < end;) {
    const char *const *fold = @_folds;
    if (size > $_LONGEST) return -1;
    while (**fold != '\0' && strncmp(text, *fold, strlen(*fold)) != 0) fold += 2;
    if (**fold == '\0') {
      folded[size++] = @_lower(*text++);
    } else {
      text += strlen(fold[0]);
      if (size + strlen(fold[1]) > $_LONGEST) return -1;
      for (const char *letter = fold[1]; *letter != '\0'; ++letter) folded[size++] = *letter;
    }
  }
  folded[size] = '\0';
  return @_search(2 * column + 1, folded, size);
}

static inline double @_category(size_t column, const char *text) {
  int32_t code = text == NULL ? -2 : @_search(2 * column, text, strlen(text));
  if (code == -1) {
    const size_t length = @_unpad(&text);
    code = @_search(2 * column, text, length);
    if (code == -1) code = @_search_loosely(column, text, length);
  }
  return code == -2 || (code == -1 && @_kinds[column] == 'o') ? (double)NAN : code;
}
)";

/// Each step rounds as the file reader's does.
constexpr std::string_view cell_code = R"(
/* The seconds since midnight in UTC of a time in lower case. */
static inline double @_clock(const char *text) {
  char *end;
  double hours = (double)strtol(text, &end, 10), minutes, seconds = 0;
  const char mark = *end;
  if (*text < '0' || *text > '9' || (mark != ':' && mark != '.')) return INFINITY;
  minutes = (double)strtol(end + 1, &end, 10);
  if (*end == mark) seconds = strtod(end + 1, &end);
  end += strspn(end, " ");
  if (strcmp(end, "am") == 0 || strcmp(end, "pm") == 0) {
    hours = fmod(hours, 12) + (*end == 'p' ? 12 : 0);
    end += 2;
  }
  end += strspn(end, "zutcgm");
  if (*end == '+' || *end == '-') {
    const char *sign = end;
    const long zone = strtol(sign + 1, &end, 10);
    long ahead = end - sign > 3 ? zone / 100 * 60 + zone % 100 : zone * 60;
    if (*end == ':') ahead += strtol(end + 1, &end, 10);
    minutes -= (double)(*sign == '+' ? ahead : -ahead);
  }
  return *end == '\0' ? 3600 * hours + 60 * minutes + seconds : INFINITY;
}

static inline double @_hours(const char *text) {
  char *end;
  const double days = (double)strtol(text, &end, 10);
  if (days < 0 || strncmp(end, " day", 4) != 0) return @_clock(text) / 3600;
  end += strspn(end, " days,");
  return ((*end == '\0' ? 0 : @_clock(end)) + days * 86400) / 3600;
}

/* The kind is m or d if a date that ends with its year starts with the month or the day. */
static inline double @_days(const char *text, char kind) {
  static const char months[] = "janfebmaraprmayjunjulaugsepoctnovdec";
  const int year_first = strspn(text, "0123456789") == 4;
  long fields[3] = {0, 0, 0}, year, month, day;
  for (int field = 0; field < 3; ++field) {
    char *end;
    if (field == 1 && *text == '.') kind = 'd';
    if (field > 0) text += strspn(text, "-/., ");
    if (*text >= '0' && *text <= '9') {
      fields[field] = strtol(text, &end, 10);
      text = end;
    } else {
      while (fields[field] < 12 && strncmp(text, months + 3 * fields[field], 3) != 0) ++fields[field];
      if (++fields[field] > 12 || field == 2) return INFINITY;
      text += strspn(text, "abcdefghijklmnopqrstuvwxyz");
      kind = field == 0 ? 'm' : 'd';
    }
  }
  if (!year_first && kind == 'y') return INFINITY;
  year = fields[year_first ? 0 : 2];
  month = fields[year_first || kind == 'd' ? 1 : 0];
  day = fields[year_first ? 2 : kind == 'd' ? 0 : 1];
  if (year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return INFINITY;
  if (!year_first && year < 100) year += year < 69 ? 2000 : 1900;
  year -= month < 3;
  day += 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5;
  text += strspn(text, "t, ");
  return ((double)(day - 719469) * 86400 + (*text == '\0' ? 0 : @_clock(text))) / 86400;
}

/* The kind is the decimal mark, or n if training had no commas. */
static inline double @_number(const char *text, char kind, size_t column) {
  const char *const unit = @_units[column];
  char plain[72];
  size_t size = 0;
  double value;
  while (*text != '\0' && size < 64) {
    if (*unit != '\0' && strncmp(text, unit, strlen(unit)) == 0) {
      for (const char *power = *unit == '%' ? "e-2" : ""; *power != '\0';) plain[size++] = *power++;
      text += strlen(unit);
    } else if (strchr(" ')\302\240", *text) || (kind != 'n' && *text == (kind == ',' ? '.' : ','))) {
      ++text;
    } else {
      plain[size++] = *text == '(' ? '-' : *text == kind ? '.' : *text;
      ++text;
    }
  }
  plain[size] = '\0';
  if (*text == '\0' && size == 0) return NAN;
  if (strcmp(plain, "-") == 0) return @_is_money[column] ? 0 : NAN;
  return *text == '\0' && @_plain(plain, size, &value) ? value : INFINITY;
}

static inline double @_value(size_t column, const char *text) {
  const char kind = @_kinds[column];
  char lower[64];
  size_t length;
  double value;
  if (text == NULL) return NAN;
  length = @_unpad(&text);
  if (length >= sizeof lower) return INFINITY;
  for (size_t place = 0; place < length; ++place) lower[place] = @_lower(text[place]);
  lower[length] = '\0';
  if (strspn(lower, @_missing_marks[0]) == length) return NAN;
  for (size_t word = 0; word < sizeof @_missing_words / sizeof *@_missing_words; ++word) {
    if (strcmp(lower, @_missing_words[word]) == 0) return NAN;
  }
  if (kind == ',' || !@_plain(lower, length, &value)) {
    if (kind == 't') return @_hours(lower);
    if (strchr("ymd", kind)) return @_days(lower, kind);
    if (strcmp(lower, "true") == 0 || strcmp(lower, "false") == 0) return lower[0] == 't';
    value = @_number(lower, kind, column);
  }
  for (size_t mark = 0; mark != $_MISSING_NUMBERS; ++mark) {
    if (value == @_missing_numbers[mark]) return NAN;
  }
  return value;
}

static inline double @_cell(size_t column, const char *text) {
)";

char kind_of(const Feature& feature) {
  const Notation& notation = feature.notation;
  if (feature.kind == ColumnKind::categorical) return 'c';
  if (!notation.levels.empty()) return 'o';
  if (notation.meaning == Meaning::time) return 't';
  if (notation.meaning == Meaning::date) return "ymd"[static_cast<int>(notation.date_order)];
  return "n.,"[static_cast<int>(notation.decimal)];
}

/// The entries of several tables, one after another.
template <class Key>
struct Tables {
  std::vector<Key> keys;
  std::vector<int> codes;
  std::vector<std::size_t> starts = {0};

  void add(const std::map<Key, int>& table) {
    for (const auto& [key, code] : table) {
      keys.push_back(key);
      codes.push_back(code);
    }
    starts.push_back(keys.size());
  }

  void write(std::string_view type, const std::string& name, CWriter& out) const {
    out.array(type, name + "s", keys);
    out.array("int32_t", name + "_codes", codes);
    out.array("size_t", name + "_starts", starts);
  }
};

void write_categories(const Schema& schema, CWriter& out) {
  Tables<std::string> texts;
  Tables<double> values;
  for (const Feature& feature : schema.features) {
    const auto names = data::category_names(feature);
    const Spellings own(data::CategoryIndex(
        names, names.empty() ? std::vector<std::string>() : data::missing_words_of(schema)));
    texts.add(own.by_text);
    texts.add(own.by_folded);
    values.add(own.by_value);
  }
  std::vector<std::string> folds;
  for (const auto& [from, to] : character_folds(schema)) folds.insert(folds.end(), {to, from});
  std::ranges::reverse(folds);  // The first that fits is then the longest.
  folds.emplace_back();
  out.code("\n");
  out.define("LONGEST", std::ranges::max(texts.keys, {}, &std::string::size).size());
  texts.write(text_type, "spelling", out);
  values.write("double", "value", out);
  out.array(text_type, "folds", folds);
  out.code(category_code);
}

}  // namespace

void write_cell_reader(const Schema& schema, CWriter& out) {
  const std::vector<double> marks = data::numbers_among(schema.missing);
  out.define("MISSING_NUMBERS", marks.size());
  out.array("double", "missing_numbers", marks);
  out.array(text_type, "missing_words", missing_number_words(schema));
  out.open("char", "kinds");
  for (const Feature& feature : schema.features) out.entry(fmt::format("'{}'", kind_of(feature)));
  out.close();
  out.array(text_type, "units", schema.features,
            [](const Feature& feature) { return ascii_lower(feature.notation.unit); });
  out.array("char", "is_money", schema.features, [](const Feature& feature) {
    return data::is_currency(feature.notation.unit) ? 1 : 0;
  });
  out.array(text_type, "missing_marks", std::vector{std::string(data::missing_marks)});
  out.code(unpad_code);
  if (data::has_categories(schema)) write_categories(schema, out);
  out.code(cell_code);
  if (data::has_categories(schema))
    out.code("  if (strchr(\"co\", @_kinds[column])) return @_category(column, text);\n");
  out.code("  return @_value(column, text);\n}\n");
}

}  // namespace hingewood::exporting
