#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "hingewood/context.hpp"

namespace hingewood {

/// The bytes of a file, a pipe or standard input ("-"), decompressed if they are gzip. It never
/// seeks. Every call can be cancelled, and throws with the file's name if it fails.
class InputFile {
 public:
  /// `context` must outlive the file.
  InputFile(const std::filesystem::path& path, const Context& context);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Its size on disk, or zero for a pipe.
  [[nodiscard]] std::size_t least_size() const;

  /// Throws if what is read so far takes `bytes`, and the rest at that rate is past the memory. So
  /// a small file that inflates hugely is refused early.
  void foresee_memory(std::size_t bytes) const;

  /// The next `count` bytes, or fewer at the end, which a later read still returns.
  std::string_view peek(std::size_t count);

  /// Fills `out` unless the file ends first, and returns the number of bytes.
  std::size_t read(std::span<char> out);

  std::string read_rest();

 private:
  class Descriptor;
  class Inflater;

  std::size_t read_decoded(std::span<char> out);

  std::string name_;
  std::unique_ptr<Descriptor> descriptor_;
  std::unique_ptr<Inflater> inflater_;
  std::string peeked_;
};

}  // namespace hingewood
