#pragma once

#include <stdexcept>
#include <string_view>

/// What must hold for any bytes. Each check says whether the input was accepted. It lets through
/// every exception but the library's own `Error`.
namespace hingewood::fuzz {

/// An input to these two may end with the byte 0xFF and four more that choose the options.
bool check_csv(std::string_view input);
bool check_libsvm(std::string_view input);

/// What follows the word "LABELS" is the file of labels.
bool check_idx(std::string_view input);

/// The checksum is repaired first.
bool check_model(std::string_view input);

inline void require(bool holds, const char* complaint) {
  if (!holds) throw std::logic_error(complaint);
}

}  // namespace hingewood::fuzz
