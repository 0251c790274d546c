#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/buffer.hpp"
#include "hingewood/reading.hpp"
#include "io/encoding.hpp"
#include "io/input_file.hpp"
#include "io/skipped_text.hpp"

namespace hingewood::io {

/// A window on a file's text. It is UTF-8, or else bytes of which ASCII means what it does there.
class TextInput {
 public:
  /// `file` and `context` must outlive it. Throws if the file is not text.
  TextInput(InputFile& file, const ReadOptions& options, const Context& context);

  [[nodiscard]] const std::string& name() const { return file_->name(); }

  [[nodiscard]] const InputFile& file() const { return *file_; }

  /// What it was turned into UTF-8 from, or nothing.
  [[nodiscard]] const std::string& encoding() const { return encoding_; }

  /// All the text held, which is at least `bytes` unless it reaches the end. It lasts until the
  /// next call. Throws if a line or the skipped text is past its limit, or the text past the
  /// memory.
  std::string_view fill(std::size_t bytes);

  /// Whether the text held reaches the end of the file.
  [[nodiscard]] bool ended() const { return ended_; }

  /// Drops the first `bytes` of the text held.
  void consume(std::size_t bytes) { begin_ += bytes; }

 private:
  void make_room(std::size_t wanted);
  void check_lines();

  InputFile* file_;
  const Context* context_;
  std::string encoding_;
  std::optional<Transcoder> transcoder_;
  SkippedText skipped_;
  Buffer<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t unchecked_ = 0;  ///< The bytes before `end_` since a line's start.
  bool ended_ = false;
};

}  // namespace hingewood::io
