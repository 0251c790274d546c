#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hingewood::io {

/// Measures the long runs of empty lines and comments in a text, before anything holds or parses
/// them. Among rows it looks at one line in thousands.
class SkippedText {
 public:
  explicit SkippedText(bool has_comments) : has_comments_(has_comments) {}

  /// Takes the next part of the text, which may end anywhere.
  void add(std::string_view text);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  void end_line();

  bool has_comments_;
  std::size_t bytes_ = 0;
  std::size_t to_pass_ = 0;
  bool is_partial_ = false;  ///< The start of this line was passed over.
  std::string start_;        ///< Enough of this line to classify it.
  std::size_t length_ = 0;
};

}  // namespace hingewood::io
