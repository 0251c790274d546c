#include "io/encoding.hpp"

#include <uchardet/uchardet.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/fail.hpp"
#include "text/messages.hpp"
#include "text/unicode.hpp"

namespace hingewood::io {
namespace {

/// uchardet knows UTF-16 and UTF-32 only by their marks, but digits and separators leave certain
/// bytes of each character zero.
std::string encoding_by_zeros(std::string_view start) {
  const auto zeros = [&](std::size_t first, std::size_t step) {
    std::size_t count = 0;
    for (std::size_t place = first; place < start.size(); place += step)
      count += start[place] == 0 ? step : 0;
    return static_cast<double>(count) / std::max(1.0, static_cast<double>(start.size()));
  };
  if (zeros(0, 2) <= 0.04 && zeros(1, 2) > 0.5) return "UTF-16LE";
  if (zeros(1, 2) <= 0.04 && zeros(0, 2) > 0.5) return "UTF-16BE";
  if (zeros(0, 4) <= 0.04 && zeros(3, 4) >= 1) return "UTF-32LE";
  return zeros(3, 4) <= 0.04 && zeros(0, 4) >= 1 ? "UTF-32BE" : "";
}

Converter converter_from(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail<ParameterError>(
        "the encoding {} is unknown here; choose one that iconv -l lists, such as utf-8, utf-16le "
        "or windows-1252",
        text::quote(encoding));
  }
  return {converter, iconv_close};
}

}  // namespace

std::string wide_encoding(std::string_view start) {
  if (std::string name = encoding_by_zeros(start); !name.empty()) return name;
  const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(uchardet_new(), uchardet_delete);
  uchardet_handle_data(detector.get(), start.data(), start.size());
  uchardet_data_end(detector.get());
  const std::string name = uchardet_get_charset(detector.get());
  // Its guesses at code pages are not used: a few words in cells are too little to tell a language
  // by, and it misreads over a quarter of Windows-1252 tables.
  return name.starts_with("UTF-16") || name.starts_with("UTF-32") ? name : "";
}

std::string decoded(std::string_view cell, bool& recoded) {
  std::string bytes(cell);
  if (text::is_utf8(cell)) return bytes;
  recoded = true;
  thread_local const Converter converter = converter_from("WINDOWS-1252");
  std::string result(3 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = result.data();
  std::size_t room = result.size();
  std::size_t unread = bytes.size();
  while (iconv(converter.get(), &from, &unread, &to, &room) == static_cast<std::size_t>(-1)) {
    // Windows reads the five bytes that it leaves unassigned as Latin-1.
    to += text::utf8(static_cast<unsigned char>(*from++)).copy(to, 2);
    room -= 2;
    --unread;
  }
  return {result.data(), to};
}

std::string encoding_warning(const std::string& file) {
  return file + " is not UTF-8, and is read as Windows-1252; if it is neither, give `encoding`";
}

Transcoder::Transcoder(InputFile& file, std::string encoding)
    : file_(&file), encoding_(std::move(encoding)), converter_(converter_from(encoding_)) {}

std::size_t Transcoder::read(std::span<char> out) {
  char* to = out.data();
  std::size_t room = out.size();
  for (bool ended = false; !ended && room == out.size();) {
    const std::string_view bytes = file_->peek(std::size_t{1} << 16);
    ended = bytes.empty();
    // Null asks for a last letter that the converter held back, in case an accent followed.
    char* from = ended ? nullptr : const_cast<char*>(bytes.data());
    std::size_t unread = bytes.size();
    iconv(converter_.get(), &from, &unread, &to, &room);
    if (!ended && unread == bytes.size()) {
      fail("{}, line {}: the text is not {}; name its encoding with `encoding`", file_->name(),
           lines_, encoding_);
    }
    file_->skip(bytes.size() - unread);
  }
  lines_ += static_cast<std::size_t>(std::count(out.data(), to, '\n'));
  return out.size() - room;
}

}  // namespace hingewood::io
