#include "text/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

#include "hingewood/detail/terminal_width.hpp"

namespace hingewood::text {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &code);
  if (size < 1) return {Character::invalid, text.substr(0, 1)};
  return {static_cast<char32_t>(code), text.substr(0, size)};
}

std::string normalized(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(bytes_of(text), std::ssize(text), &result,
                                 static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

std::string mapped(std::string_view text, utf8proc_int32_t (*map)(utf8proc_int32_t)) {
  std::string result;
  for (const auto& [code, bytes] : characters(text)) {
    result += code == Character::invalid ? std::string(bytes)
                                         : utf8(map(static_cast<utf8proc_int32_t>(code)));
  }
  return result;
}

}  // namespace

std::vector<Character> characters(std::string_view text) {
  std::vector<Character> all;
  for (; !text.empty(); text.remove_prefix(all.back().bytes.size()))
    all.push_back(first_character(text));
  return all;
}

std::string utf8(char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes = {};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  return {bytes.begin(), bytes.begin() + size};
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (code == Character::invalid) return false;
    text.remove_prefix(bytes.size());
  }
  return true;
}

std::string_view prefix(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  for (std::size_t end = 0;;) {
    const std::size_t next = end + first_character(text.substr(end)).bytes.size();
    if (next > bytes) return text.substr(0, end);
    end = next;
  }
}

int width(char32_t code) { return utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)); }

std::string case_folded(std::string_view text) {
  std::string result(text);
  for (char& byte : result) {
    if (byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
  }
  if (is_ascii(result)) return result;
  result = normalized(result, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_COMPOSE);
  for (const std::string_view turkish : {"\u0131", "i\u0307"}) {
    for (std::size_t place = 0; (place = result.find(turkish, place)) != std::string::npos;)
      result.replace(place, turkish.size(), 1, 'i');
  }
  return result;
}

void append_words(std::string_view text, std::vector<std::string>& words) {
  const std::string folded = case_folded(text);
  std::size_t start = 0;
  std::size_t letters = 0;
  for (std::size_t place = 0; place <= folded.size();) {
    const auto [code, bytes] = place < folded.size()
                                   ? first_character(std::string_view(folded).substr(place))
                                   : Character{' ', " "};
    const utf8proc_category_t kind = utf8proc_category(static_cast<utf8proc_int32_t>(code));
    const bool is_letter = kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_NO;
    const bool is_ideograph = is_letter && code >= 0x3400 && code < 0xA000;
    if (!is_letter || is_ideograph) {
      if (letters >= 2) words.push_back(folded.substr(start, place - start));
      if (is_ideograph) words.emplace_back(bytes);
      start = place + bytes.size();
    }
    place += bytes.size();
    letters = start == place ? 0 : letters + 1;
  }
}

std::string decomposed(std::string_view text) { return normalized(text, UTF8PROC_DECOMPOSE); }

std::string narrowed(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    text.remove_prefix(bytes.size());
    const auto* property = utf8proc_get_property(static_cast<utf8proc_int32_t>(code));
    if (property->category == UTF8PROC_CATEGORY_ZS) {
      result += ' ';
    } else if (property->decomp_type == UTF8PROC_DECOMP_TYPE_WIDE) {
      result += normalized(bytes, UTF8PROC_COMPAT | UTF8PROC_COMPOSE);
    } else if (property->category != UTF8PROC_CATEGORY_CF) {
      result += bytes;
    }
  }
  return result;
}

std::string upper(std::string_view text) { return mapped(text, utf8proc_toupper); }

std::string lower(std::string_view text) { return mapped(text, utf8proc_tolower); }

bool is_styled(char32_t code) {
  const int type = utf8proc_get_property(static_cast<utf8proc_int32_t>(code))->decomp_type;
  return type != 0 && type != UTF8PROC_DECOMP_TYPE_WIDE && type != UTF8PROC_DECOMP_TYPE_NARROW &&
         type != UTF8PROC_DECOMP_TYPE_NOBREAK;
}

std::size_t terminal_width(std::string_view text) {
  const std::string composed = normalized(text, UTF8PROC_COMPOSE);
  std::size_t columns = 0;
  for (const Character& each : characters(composed)) columns += width(each.code);
  return columns;
}

}  // namespace hingewood::text
