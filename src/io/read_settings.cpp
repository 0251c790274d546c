#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/parse_number.hpp"
#include "hingewood/reading.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

constexpr auto settings = std::to_array<ReadSetting>({
    {"data_format", "table or libsvm"},
    {"encoding", "utf-8, utf-16le, windows-1252, or any other that iconv knows"},
    {"separator", "comma, semicolon, tab, bar, space, or one character"},
    {"header", "yes or no"},
    {"skip_lines", "none, or lines such as 1-3,5; no others are then taken for titles or comments"},
    {"decimal", "point or comma"},
    {"date_order", "dmy or mdy"},
    {"case", "merge or keep categories that differ only in case"},
    {"missing", "a word or number that means no value", true},
    {"not_missing", "a word such as NA that is a category here", true},
    {"numeric", "a column that must hold numbers or dates", true},
    {"coerce", "a column of numbers or dates in which any other cell means no value", true},
});

[[noreturn]] void refuse(std::string_view name, std::string_view value) {
  fail<ParameterError>("{} is {}; give {}", name, text::quote(value),
                       std::ranges::find(settings, name, &ReadSetting::name)->help);
}

/// The enumerations list `automatic` and then their two choices.
template <class Choice>
Choice one_of(std::string_view name, std::string_view value, std::string_view first,
              std::string_view second) {
  if (value != first && value != second) refuse(name, value);
  return static_cast<Choice>(value == first ? 1 : 2);
}

char separator_of(std::string_view value) {
  constexpr auto names =
      std::to_array<std::string_view>({"comma", "semicolon", "tab", "\\t", "bar", "space"});
  if (const auto* name = std::ranges::find(names, value); name != names.end())
    return ",;\t\t| "[name - names.begin()];
  if (value.size() != 1 || value.find_first_of("\"\r\n") == 0) refuse("separator", value);
  return value.front();
}

std::vector<LineRange> lines_of(std::string_view value) {
  std::vector<LineRange> ranges;
  for (std::size_t start = 0; value != "none" && start <= value.size();) {
    const std::string_view part = value.substr(start, value.find(',', start) - start);
    const std::size_t dash = part.find('-');
    const auto first = parse_number<std::size_t>(part.substr(0, dash));
    const auto last =
        parse_number<std::size_t>(part.substr(dash + 1));  // The whole without a dash.
    if (!first || !last || *first == 0 || *last < *first) refuse("skip_lines", value);
    ranges.push_back({*first, *last});
    start += part.size() + 1;
  }
  return ranges;
}

}  // namespace

std::span<const ReadSetting> read_settings() { return settings; }

std::vector<std::pair<std::string, std::string>> given_settings(const ReadOptions& options) {
  std::vector<std::pair<std::string, std::string>> given;
  const auto choice = [&](const char* name, auto value, const char* first, const char* second) {
    if (static_cast<int>(value) > 0)
      given.emplace_back(name, static_cast<int>(value) == 1 ? first : second);
  };
  // A file that goes by another name was converted, and these would describe the copy.
  if (options.name.empty()) {
    choice("data_format", options.format, "table", "libsvm");
    if (!options.encoding.empty()) given.emplace_back("encoding", options.encoding);
    if (options.separator) given.emplace_back("separator", std::string(1, *options.separator));
  }
  if (options.header) given.emplace_back("header", *options.header ? "yes" : "no");
  if (options.skip_lines) {
    // Only the lines at the top are the same in another file. The others would hold good rows.
    auto ranges = *options.skip_lines;
    std::ranges::sort(ranges, {}, [](const auto& range) { return range.first; });
    std::size_t top = 0;
    for (const auto [first, last] : ranges) top = first <= top + 1 ? std::max(top, last) : top;
    if (top > 0 || ranges.empty())
      given.emplace_back("skip_lines", top > 0 ? fmt::format("1-{}", top) : "none");
  }
  choice("decimal", options.decimal, "point", "comma");
  choice("date_order", options.date_order, "mdy", "dmy");
  choice("case", options.letter_case, "merge", "keep");
  return given;
}

void set_read_option(ReadOptions& options, std::string_view name, std::string_view value) {
  if (name == "data_format") {
    options.format = one_of<FileFormat>(name, value, "table", "libsvm");
  } else if (name == "encoding") {
    options.encoding = value;
  } else if (name == "separator") {
    options.separator = separator_of(value);
  } else if (name == "header") {
    options.header = one_of<int>(name, value, "yes", "no") == 1;
  } else if (name == "skip_lines") {
    options.skip_lines = lines_of(value);
  } else if (name == "decimal") {
    options.decimal = one_of<Decimal>(name, value, "point", "comma");
  } else if (name == "date_order") {
    options.date_order = one_of<DateOrder>(name, value, "mdy", "dmy");
  } else if (name == "case") {
    options.letter_case = one_of<LetterCase>(name, value, "merge", "keep");
  } else if (name == "missing") {
    options.missing.emplace_back(value);
  } else if (name == "not_missing") {
    options.not_missing.emplace_back(value);
  } else if (name == "numeric") {
    options.numeric.emplace_back(value);
  } else if (name == "coerce") {
    options.coerce.emplace_back(value);
  } else {
    fail<ParameterError>("{} is not a setting of the reader", text::quote(name));
  }
}

}  // namespace hingewood
