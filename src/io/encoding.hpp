#pragma once

#include <iconv.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "io/input_file.hpp"

namespace hingewood::io {

/// The name of UTF-16 or UTF-32, if a file that starts so is in one of them; and else nothing.
std::string wide_encoding(std::string_view start);

/// Text as UTF-8: itself if it is that, and else read as Windows-1252, which sets `recoded`.
std::string decoded(std::string_view cell, bool& recoded);

/// The warning for a file in which some text was `recoded`.
std::string encoding_warning(const std::string& file);

using Converter = std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)>;

/// Turns a file into UTF-8 as it is read.
class Transcoder {
 public:
  /// Throws `ParameterError` if the system does not know the encoding.
  Transcoder(InputFile& file, std::string encoding);

  /// `out` has room for a few characters. Returns 0 only at the end.
  std::size_t read(std::span<char> out);

 private:
  InputFile* file_;
  std::string encoding_;
  Converter converter_;
  std::size_t lines_ = 1;
};

}  // namespace hingewood::io
