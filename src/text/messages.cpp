#include "text/messages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hingewood/printable.hpp"
#include "text/unicode.hpp"

namespace hingewood::text {

std::string quote(std::string_view text) {
  const std::string_view shown = prefix(text, 60);
  return fmt::format("'{}{}'", printable(shown), shown.size() < text.size() ? "..." : "");
}

std::string quote_list(std::span<const std::string> names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 20);
  std::string list;
  for (const std::string& name : names.first(shown)) {
    list += (list.empty() ? "" : ", ") + quote(name);
  }
  return shown == names.size() ? list : fmt::format("{} and {} more", list, names.size() - shown);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace hingewood::text
