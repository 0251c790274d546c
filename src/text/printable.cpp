#include "hingewood/printable.hpp"

#include <fmt/core.h>

#include "text/unicode.hpp"

namespace hingewood {
namespace {

bool is_control(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  // C0; DEL and C1; line separators, embeddings and overrides; isolates.
  return code < 0x20 || within(0x7F, 0x9F) || within(0x2028, 0x202E) || within(0x2066, 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (const auto& [code, bytes] : text::characters(text)) {
    if (code != text::Character::invalid && !is_control(code)) {
      result += bytes;
    } else if (bytes.size() > 1) {
      result += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    }
  }
  return result;
}

}  // namespace hingewood
