#include "io/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "data/memory_limit.hpp"
#include "io/descriptor.hpp"

namespace hingewood {
namespace {

/// The most that is read or inflated between two looks at the cancel flag.
constexpr std::size_t step = std::size_t{1} << 20;
constexpr std::string_view gzip_magic = "\x1f\x8b";

}  // namespace

class InputFile::Descriptor {
 public:
  // Opened without blocking, or a named pipe with no writer could not be cancelled.
  Descriptor(const std::filesystem::path& path, std::string name, const Context& context)
      : name_(std::move(name)),
        context_(&context),
        number_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (number_ < 0) fail_to_read();
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Context& context() const { return *context_; }

  [[nodiscard]] std::size_t taken() const { return taken_; }

  [[nodiscard]] std::size_t size() const {
    struct stat status = {};
    return fstat(number_, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  }

  /// Returns 0 only at the end.
  std::size_t read_some(std::span<char> out) {
    while (!ended_) {
      wait_until_ready(number_, POLLIN, *context_);
      const ssize_t count = ::read(number_, out.data(), std::min(out.size(), step));
      if (count > 0) {
        taken_ += static_cast<std::size_t>(count);
        return static_cast<std::size_t>(count);
      }
      if (count < 0 && errno != EINTR && errno != EAGAIN) fail_to_read();
      ended_ = count == 0;
    }
    return 0;
  }

 private:
  [[noreturn]] void fail_to_read() const {
    fail("cannot read {}: {}; check the path and its permissions", name_, last_error());
  }

  std::string name_;
  const Context* context_;
  int number_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

class InputFile::Inflater {
 public:
  /// The magic number has been taken from `source`.
  explicit Inflater(Descriptor& source) : source_(&source), input_(step / 8) {
    constexpr int expect_gzip = 16;
    if (inflateInit2(&stream_, MAX_WBITS + expect_gzip) != Z_OK) throw std::bad_alloc();
    offer(gzip_magic.copy(input_.data(), gzip_magic.size()));
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  /// Returns 0 only at the end.
  std::size_t read_some(std::span<char> out) {
    const auto room = static_cast<uInt>(std::min(out.size(), step));
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = room;
    while (stream_.avail_out == room) {
      source_->context().throw_if_cancelled();
      if (stream_.avail_in == 0) offer(source_->read_some(input_));
      if (member_ended_) {
        if (stream_.avail_in == 0) return 0;
        if (*stream_.next_in == 0) {  // Padding to a block's size, which gzip also passes over.
          ++stream_.next_in;
          --stream_.avail_in;
          continue;
        }
        inflateReset(&stream_);  // Joined gzip files are one file.
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      member_ended_ = status == Z_STREAM_END;
      if (status != Z_OK && !member_ended_) {
        fail("{}: the gzip data is {}; fetch or compress the file again", source_->name(),
             status == Z_BUF_ERROR ? "cut short" : "damaged");
      }
    }
    inflated_ += room - stream_.avail_out;
    if (const Limits& limits = source_->context().limits; inflated_ > limits.decompressed_size) {
      fail_past_limit("the content of " + source_->name(), limits, &Limits::decompressed_size);
    }
    return room - stream_.avail_out;
  }

 private:
  void offer(std::size_t count) {
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = static_cast<uInt>(count);
  }

  Descriptor* source_;
  std::vector<char> input_;
  z_stream stream_ = {};
  std::size_t inflated_ = 0;
  bool member_ended_ = false;
};

InputFile::InputFile(const std::filesystem::path& path, const Context& context)
    : name_(path == "-" ? "standard input" : path.string()),
      descriptor_(std::make_unique<Descriptor>(path, name_, context)) {
  if (peek(gzip_magic.size()) == gzip_magic) {
    peeked_.clear();
    inflater_ = std::make_unique<Inflater>(*descriptor_);
  }
}

InputFile::~InputFile() = default;

std::size_t InputFile::least_size() const { return descriptor_->size(); }

void InputFile::foresee_memory(std::size_t bytes) const {
  if (bytes < 128 * step) return;  // Too little to judge the rest by.
  const double parts =
      static_cast<double>(least_size()) / static_cast<double>(descriptor_->taken());
  require_memory(static_cast<double>(bytes) * (parts - 1),
                 "reading the rest of " + name_ + ", if it goes on as it began,",
                 "use a part of it");
}

std::size_t InputFile::read_decoded(std::span<char> out) {
  std::size_t filled = 0;
  while (filled < out.size()) {
    const auto rest = out.subspan(filled);
    const std::size_t count = inflater_ ? inflater_->read_some(rest) : descriptor_->read_some(rest);
    if (count == 0) break;
    filled += count;
  }
  return filled;
}

std::string_view InputFile::peek(std::size_t count) {
  if (const std::size_t held = peeked_.size(); held < count) {
    peeked_.resize(count);
    peeked_.resize(held + read_decoded(std::span(peeked_).subspan(held)));
  }
  return std::string_view(peeked_).substr(0, count);
}

std::size_t InputFile::read(std::span<char> out) {
  const std::size_t held = peeked_.copy(out.data(), out.size());
  peeked_.erase(0, held);
  return held + read_decoded(out.subspan(held));
}

std::string InputFile::read_rest() {
  std::size_t wanted = step / 16;
  while (peek(wanted).size() == wanted) {
    wanted += std::min(wanted, step);
    foresee_memory(wanted);
    // A growing string briefly holds its text twice.
    require_memory(2 * static_cast<double>(wanted), "reading " + name_, "use a part of it");
  }
  return std::exchange(peeked_, {});
}

}  // namespace hingewood
