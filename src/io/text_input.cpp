#include "io/text_input.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "data/memory_limit.hpp"
#include "io/lines.hpp"
#include "io/other_formats.hpp"
#include "io/row_reader.hpp"
#include "text/messages.hpp"

namespace hingewood::io {
namespace {

constexpr std::size_t least_room = std::size_t{1} << 12;

void require_text(std::string_view start, const std::string& file) {
  // Fixed-width exports pad their cells with NULs, but hold no other such bytes.
  const auto controls =
      std::ranges::count_if(start, [](char byte) { return byte > 0 && byte < '\t'; });
  if (start.starts_with('\0') || (controls > 0 && start.find('\0') != std::string_view::npos)) {
    fail("{} is binary, but not IDX; give CSV, LIBSVM text or IDX, plain or compressed", file);
  }
}

}  // namespace

TextInput::TextInput(InputFile& file, const ReadOptions& options, const Context& context)
    : file_(&file),
      context_(&context),
      encoding_(options.encoding.empty() ? wide_encoding(file.peek(4096)) : options.encoding),
      skipped_(!options.skip_lines) {
  refuse_other_formats(file.peek(4096), file.name());
  if (encoding_.empty()) {
    require_text(file.peek(4096), file.name());
  } else {
    transcoder_.emplace(file, encoding_);
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  while (fill(byte_order_mark.size()).starts_with(byte_order_mark)) consume(byte_order_mark.size());
}

void TextInput::make_room(std::size_t wanted) {
  const std::size_t held = end_ - begin_;
  if (2 * (held + least_room) > buffer_.size()) {
    // A file on disk is at least as long as it says, which saves copying.
    const std::size_t size =
        std::max(2 * held, std::min(wanted, file_->size_on_disk())) + (2 * least_room);
    if (wanted >= RowReader::everything) file_->require_memory_for_rest(held);
    data::require_memory(static_cast<double>(size), "reading " + name(), "use a part of it");
    Buffer<char> larger(size);
    std::copy_n(buffer_.data() + begin_, held, larger.data());
    buffer_ = std::move(larger);
  } else {
    std::memmove(buffer_.data(), buffer_.data() + begin_, held);
  }
  begin_ = 0;
  end_ = held;
}

void TextInput::check_lines() {
  if (skipped_.bytes() > context_->limits.skipped_text) {
    fail_past_limit(name() + ": the size of its empty lines and comments", context_->limits,
                    &Limits::skipped_text);
  }
  const std::size_t limit = context_->limits.line_length;
  unchecked_ = std::min(unchecked_, end_ - begin_);
  while (unchecked_ > limit) {
    const std::string_view stretch(buffer_.data() + end_ - unchecked_, limit + 1);
    const std::size_t whole = last_line_start(stretch);
    if (whole == 0) {
      fail_past_limit(fmt::format("{}: the line that starts with {}", name(), text::quote(stretch)),
                      context_->limits, &Limits::line_length);
    }
    unchecked_ -= whole;
  }
}

std::string_view TextInput::fill(std::size_t bytes) {
  constexpr std::size_t step = std::size_t{4} << 20;
  while (!ended_ && end_ - begin_ < bytes) {
    if (buffer_.size() - end_ < least_room) make_room(bytes);
    const std::span out(
        buffer_.data() + end_,
        std::min({buffer_.size() - end_, step, std::max(bytes - (end_ - begin_), least_room)}));
    const std::size_t count = transcoder_ ? transcoder_->read(out) : file_->read(out);
    ended_ = transcoder_ ? count == 0 : count < out.size();
    skipped_.add({out.data(), count});
    end_ += count;
    unchecked_ += count;
    check_lines();
  }
  return {buffer_.data() + begin_, end_ - begin_};
}

}  // namespace hingewood::io
