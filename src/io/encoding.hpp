#pragma once

#include <iconv.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "io/input_file.hpp"

namespace hingewood {

/// The name of UTF-16 or UTF-32 if a file that starts so is in it, and else nothing.
std::string wide_encoding(std::string_view start);

bool is_utf8(std::string_view text);

std::string from_windows_1252(std::string_view text);

/// Turns a file into UTF-8 as it is read.
class Transcoder {
 public:
  /// Throws `ParameterError` if the system does not know the encoding.
  Transcoder(InputFile& file, std::string encoding);
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder();

  /// `out` has room for a few characters. Returns 0 only at the end.
  std::size_t read(std::span<char> out);

 private:
  InputFile* file_;
  std::string encoding_;
  iconv_t converter_;
  std::string pending_;
  std::size_t lines_ = 1;
};

}  // namespace hingewood
