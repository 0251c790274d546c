#include "io/encoding.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "core/fail.hpp"
#include "data/spelling.hpp"

namespace hingewood {

std::string wide_encoding(std::string_view start) {
  using namespace std::string_view_literals;
  if (start.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (start.starts_with("\xff\xfe")) return "UTF-16LE";
  if (start.starts_with("\xfe\xff")) return "UTF-16BE";
  // Without a mark, digits and separators still leave every other byte zero.
  std::array<std::size_t, 2> zeros = {};
  for (std::size_t place = 0; place < start.size(); ++place)
    zeros[place % 2] += start[place] == 0 ? 1 : 0;
  if (4 * std::max(zeros[0], zeros[1]) <= start.size() ||
      50 * std::min(zeros[0], zeros[1]) > start.size())
    return {};
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

bool is_utf8(std::string_view text) {
  for (std::size_t place = 0; place < text.size();) {
    const auto lead = static_cast<unsigned char>(text[place++]);
    if (lead < 0x80) continue;
    const std::size_t more = lead < 0xE0 ? 1 : (lead < 0xF0 ? 2 : 3);
    if (lead < 0xC2 || lead > 0xF4 || place + more > text.size()) return false;
    char32_t letter = lead & (0x3FU >> more);
    for (const char byte : text.substr(place, more)) {
      if ((byte & 0xC0) != 0x80) return false;
      letter = (letter << 6U) | (byte & 0x3FU);
    }
    constexpr std::array<char32_t, 3> least = {0x80, 0x800, 0x10000};
    if (letter < least[more - 1] || letter > 0x10FFFF || (letter >= 0xD800 && letter < 0xE000))
      return false;
    place += more;
  }
  return true;
}

std::string from_windows_1252(std::string_view text) {
  // From 0x80 to 0x9F, the only part that differs from Unicode's first 256.
  constexpr std::u16string_view specials = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
  static_assert(specials.size() == 32);
  std::string result;
  for (const char byte : text) {
    unsigned letter = static_cast<unsigned char>(byte);
    if (letter < 0x80) {
      result += byte;
      continue;
    }
    if (letter < 0xA0) letter = specials[letter - 0x80];
    if (letter >= 0x800) result += static_cast<char>(0xE0U | (letter >> 12U));
    result += static_cast<char>(letter >= 0x800 ? 0x80U | ((letter >> 6U) & 0x3FU)
                                                : 0xC0U | (letter >> 6U));
    result += static_cast<char>(0x80U | (letter & 0x3FU));
  }
  return result;
}

Transcoder::Transcoder(InputFile& file, std::string encoding)
    : file_(&file),
      encoding_(std::move(encoding)),
      converter_(iconv_open("UTF-8", encoding_.c_str())) {
  if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
    fail<ParameterError>(
        "the encoding {} is unknown here; choose one that iconv -l lists, such as utf-8, utf-16le "
        "or windows-1252",
        quote(encoding_));
  }
}

Transcoder::~Transcoder() { iconv_close(converter_); }

std::size_t Transcoder::read(std::span<char> out) {
  constexpr std::size_t step = std::size_t{1} << 16;
  while (true) {
    const std::size_t held = pending_.size();
    pending_.resize(std::max(held, step));
    pending_.resize(held + file_->read(std::span(pending_).subspan(held)));
    if (pending_.empty()) return 0;
    char* from = pending_.data();
    std::size_t unread = pending_.size();
    char* to = out.data();
    std::size_t room = out.size();
    iconv(converter_, &from, &unread, &to, &room);
    if (unread == pending_.size()) {
      fail("{}, line {}: the text is not {}; name its encoding with --encoding", file_->name(),
           lines_, encoding_);
    }
    pending_.erase(0, pending_.size() - unread);
    lines_ += static_cast<std::size_t>(std::count(out.data(), to, '\n'));
    if (room < out.size()) return out.size() - room;
  }
}

}  // namespace hingewood
