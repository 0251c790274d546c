#include "hingewood/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <optional>
#include <utility>

#include "core/fail.hpp"
#include "core/parse_number.hpp"
#include "io/descriptor.hpp"

namespace hingewood {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(std::string_view name) {
  const int cause = errno;
  const std::string words = io::last_error();
  std::string_view remedy = "choose another path";
  if (cause == ENOENT) remedy = "create the folder, or choose another path";
  if (cause == ENOSPC || cause == EDQUOT) remedy = "free some space, or choose another path";
  if (cause == EPIPE)
    fail<ClosedPipe>("cannot write {}: {}; keep the reading end open", name, words);
  fail("cannot write {}: {}; {}", name, words, remedy);
}

/// The open descriptor that a path stands for. Renaming over its file would cut off the shell's
/// redirection, and opening it afresh would lose the position.
std::optional<int> own_descriptor(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  return parse_number<int>(path.filename().string());
}

/// Unlike `canonical`, follows a link whose target does not exist yet.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  for (int followed = 0; followed < most_links && !own_descriptor(path); ++followed) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

int open_special(const fs::path& path, const Context& context) {
  while (true) {
    // A named pipe refuses until it has a reader.
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0 || errno != ENXIO || !fs::is_fifo(path)) return descriptor;
    context.throw_if_cancelled();
    poll(nullptr, 0, 20);
  }
}

/// A program that began with a standard stream closed would print into a file that took its place.
int above_standard_streams(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

int create_beside(const fs::path& destination, fs::path& temporary) {
  for (int attempt = 0;; ++attempt) {
    fs::path path = destination.parent_path() / fmt::format(".hingewood-{}-{}", getpid(), attempt);
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
    if (descriptor >= 0) temporary = std::move(path);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, Context context)
    : name_(path == "-" ? "standard output" : path.string()),
      context_(std::move(context)),
      destination_(follow_links(path)) {
  if (path.empty()) fail("the output path is empty; name a file");
  struct stat status = {};
  if (const auto own = own_descriptor(destination_)) {
    descriptor_ = fcntl(*own, F_DUPFD_CLOEXEC, 0);
  } else if (stat(destination_.c_str(), &status) != 0) {
    if (errno == ENOENT) descriptor_ = create_beside(destination_, temporary_);
  } else if (!S_ISREG(status.st_mode)) {
    descriptor_ = open_special(destination_, context_);
  } else if (access(destination_.c_str(), W_OK) == 0) {
    descriptor_ = create_beside(destination_, temporary_);
    if (descriptor_ >= 0) fchmod(descriptor_, status.st_mode & 0777);
  }
  descriptor_ = above_standard_streams(descriptor_);
  if (descriptor_ >= 0) return;
  const int cause = errno;
  discard();
  errno = cause;
  fail_to_write(name_);
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::check(const fs::path& path) {
  // Opening and closing a named pipe would end its reader's input.
  if (std::error_code unknown; !fs::is_fifo(path, unknown)) const OutputFile trial(path);
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) == 1; }

void OutputFile::write(std::string_view bytes) {
  if (descriptor_ < 0) fail("{} is already complete; open it again to write more", name_);
  // A pipe that is ready takes PIPE_BUF bytes without blocking.
  const std::size_t step = temporary_.empty() ? PIPE_BUF : std::size_t{1} << 22;
  while (!bytes.empty()) {
    io::wait_until_ready(descriptor_, POLLOUT, context_);
    const ssize_t count = ::write(descriptor_, bytes.data(), std::min(bytes.size(), step));
    if (count < 0 && errno != EINTR && errno != EAGAIN) fail_to_write(name_);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void OutputFile::commit() {
  if (!temporary_.empty()) {
    if (fsync(descriptor_) != 0 && errno != EINVAL) fail_to_write(name_);
    context_.throw_if_cancelled();
    if (rename(temporary_.c_str(), destination_.c_str()) != 0) fail_to_write(name_);
    temporary_.clear();
  }
  discard();
}

void OutputFile::discard() noexcept {
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

}  // namespace hingewood
