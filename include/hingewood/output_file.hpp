#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "hingewood/context.hpp"

namespace hingewood {

/// The reader of a pipe has gone. It is thrown only in a program that ignores SIGPIPE.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

/// A file that appears whole or not at all: it is written under a temporary name beside its
/// destination, and renamed by `commit`. A symbolic link is followed, and a replaced file keeps its
/// permissions. A device, a pipe and "-" (standard output) are written directly.
class OutputFile {
 public:
  /// Throws if the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path, Context context = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Without a `commit`, leaves the destination as it was.
  ~OutputFile();

  /// Throws what the constructor would, and leaves nothing behind. Call it before long work.
  static void check(const std::filesystem::path& path);

  [[nodiscard]] bool is_terminal() const;

  /// Unbuffered, so pass large pieces.
  void write(std::string_view bytes);
  void commit();

 private:
  void discard() noexcept;

  std::string name_;
  Context context_;
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

}  // namespace hingewood
