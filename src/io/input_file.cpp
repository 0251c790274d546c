#include "io/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "data/memory_limit.hpp"
#include "io/descriptor.hpp"
#include "io/unpacking.hpp"

namespace hingewood::io {

class InputFile::Descriptor final : public ByteStream {
 public:
  // Opened without blocking, or a named pipe with no writer could not be cancelled.
  Descriptor(const std::filesystem::path& path, std::string name, const Context& context)
      : name_(std::move(name)),
        context_(&context),
        number_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (number_ < 0) fail_to_read();
  }
  ~Descriptor() override { close(number_); }

  [[nodiscard]] std::size_t taken() const { return taken_; }

  [[nodiscard]] std::size_t size() const {
    struct stat status = {};
    return fstat(number_, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  }

 private:
  std::size_t read_some(std::span<char> out) override {
    while (!ended_) {
      wait_until_ready(number_, POLLIN, *context_);
      const ssize_t count = ::read(number_, out.data(), out.size());
      if (count > 0) {
        taken_ += static_cast<std::size_t>(count);
        return static_cast<std::size_t>(count);
      }
      if (count < 0 && errno != EINTR && errno != EAGAIN) fail_to_read();
      ended_ = count == 0;
    }
    return 0;
  }

  [[noreturn]] void fail_to_read() const {
    fail("cannot read {}: {}; check the path and its permissions", name_, last_error());
  }

  std::string name_;
  const Context* context_;
  int number_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

InputFile::InputFile(const std::filesystem::path& path, const Context& context, std::string name)
    : name_(std::move(name)) {
  if (name_.empty()) name_ = path == "-" ? "standard input" : path.string();
  auto descriptor = std::make_unique<Descriptor>(path, name_, context);
  descriptor_ = descriptor.get();
  bytes_ = unpacked(std::move(descriptor), name_, context);
}

std::size_t InputFile::size_on_disk() const { return descriptor_->size(); }

double InputFile::expected_size() {
  const auto start = static_cast<double>(bytes_->fill(8 * ByteStream::step).size());
  return start * static_cast<double>(size_on_disk()) /
         std::max(1.0, static_cast<double>(descriptor_->taken()));
}

void InputFile::require_memory_for_rest(std::size_t bytes) const {
  if (bytes < 128 * ByteStream::step) return;  // Too little to estimate the rest from.
  const double parts =
      static_cast<double>(size_on_disk()) / static_cast<double>(descriptor_->taken());
  data::require_memory(static_cast<double>(bytes) * (parts - 1),
                       "reading the rest of " + name_ + ", if it goes on as it began,",
                       "use a part of it");
}

std::string InputFile::read_rest() {
  std::string rest;
  for (std::string_view more; !(more = bytes_->fill(1)).empty(); bytes_->consume(more.size())) {
    const std::size_t size = rest.size() + more.size();
    if (size / ByteStream::step > rest.size() / ByteStream::step) {
      require_memory_for_rest(size);
      // A growing string briefly holds its text twice.
      data::require_memory(2 * static_cast<double>(size), "reading " + name_, "use a part of it");
    }
    rest += more;
  }
  return rest;
}

}  // namespace hingewood::io
