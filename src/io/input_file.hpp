#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "hingewood/context.hpp"
#include "io/byte_stream.hpp"

namespace hingewood::io {

/// The bytes of a file, a pipe or standard input ("-"), `unpacked`. It never seeks.
/// Every call can be cancelled, and throws with the file's name if it fails.
class InputFile {
 public:
  /// `context` must outlive the file. Messages call it by `name`, if that is given.
  InputFile(const std::filesystem::path& path, const Context& context, std::string name = {});
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }

  /// Its size on disk, or zero for a pipe.
  [[nodiscard]] std::size_t size_on_disk() const;

  /// About how many bytes it holds once unpacked, estimated from its start; or zero for a pipe.
  double expected_size();

  /// Throws if what is read so far takes `bytes`, and the rest at that rate is past the memory. So
  /// a small file that inflates hugely is refused early.
  void require_memory_for_rest(std::size_t bytes) const;

  /// The next `count` bytes, or fewer at the end, which a later read still returns.
  std::string_view peek(std::size_t count) { return bytes_->fill(count).substr(0, count); }

  /// Passes over bytes that `peek` has returned.
  void skip(std::size_t count) { bytes_->consume(count); }

  /// Fills `out` unless the file ends first, and returns the number of bytes.
  std::size_t read(std::span<char> out) { return bytes_->read(out); }

  std::string read_rest();

 private:
  class Descriptor;

  std::string name_;
  const Descriptor* descriptor_ = nullptr;  ///< The innermost of `bytes_`.
  std::unique_ptr<ByteStream> bytes_;
};

}  // namespace hingewood::io
