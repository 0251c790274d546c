#include "flag_names.hpp"

#include <algorithm>
#include <regex>

namespace hingewood::cli {

std::string flag_name(std::string parameter) {
  std::ranges::replace(parameter, '_', '-');
  return "--" + parameter;
}

std::string spell_as_flags(std::string_view message) {
  // The names are listed so that backquotes in a user's own text stay as they are.
  static const std::regex option(
      "`(by|case|categorical|coerce|conformal|costs|data_format|date_order|decimal|drop|encoding|"
      "group|"
      "header|keep|labels|like|limit|min_precision|min_recall|missing|not_missing|proba|quantiles|"
      "scale|"
      R"re(separator|skip_lines|target|target_transform|task|text|threshold|time|to|use|worst)(?:="(\w+)"|=('.*?'|\d+)|s\((\w+=N)\))?`)re");
  static const std::regex one_target("`for_target`");
  std::string rest = std::regex_replace(std::string(message), one_target, "`target`");
  std::string spelled;
  for (std::smatch match; std::regex_search(rest, match, option); rest = match.suffix()) {
    spelled += match.prefix().str() + flag_name(match[1]);
    if (const std::string value = match.format("$2$3$4"); !value.empty()) spelled += " " + value;
  }
  return spelled + rest;
}

}  // namespace hingewood::cli
