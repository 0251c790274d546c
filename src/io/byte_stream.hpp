#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hingewood::io {

/// Bytes that are read once, in order, with a look at those to come.
class ByteStream {
 public:
  /// The most that is read or unpacked between two looks at the cancel flag.
  static constexpr std::size_t step = std::size_t{1} << 20;

  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// All the bytes held, which are at least `count` unless they reach the end. They last until the
  /// next `fill`.
  std::string_view fill(std::size_t count) {
    while (held_.size() - start_ < count) {
      held_.erase(0, std::exchange(start_, 0));
      const std::size_t size = held_.size();
      held_.resize(size + (step / 16));
      held_.resize(size + read_some(std::span(held_).subspan(size)));
      if (held_.size() == size) break;
    }
    return std::string_view(held_).substr(start_);
  }

  void consume(std::size_t count) { start_ += count; }

  /// Fills `out` unless the bytes end first, and returns their number.
  std::size_t read(std::span<char> out) {
    std::size_t filled = held_.copy(out.data(), out.size(), start_);
    consume(filled);
    for (std::size_t count = 1; filled < out.size() && count > 0; filled += count)
      count = read_some(out.subspan(filled, std::min(out.size() - filled, step)));
    return filled;
  }

 private:
  /// Returns 0 only at the end, and always from then on.
  virtual std::size_t read_some(std::span<char> out) = 0;

  std::string held_;
  std::size_t start_ = 0;
};

}  // namespace hingewood::io
