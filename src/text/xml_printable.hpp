#pragma once

#include <string>
#include <string_view>

#include "hingewood/printable.hpp"

namespace hingewood::text {

/// `printable` text in which U+FFFE and U+FFFF, which XML forbids, are the replacement character.
inline std::string xml_printable(std::string_view text) {
  std::string safe;
  for (const char byte : printable(text)) {
    safe += byte;
    if (safe.ends_with("\xEF\xBF\xBE") || safe.ends_with("\xEF\xBF\xBF")) safe.back() = '\xBD';
  }
  return safe;
}

}  // namespace hingewood::text
