#include "io/unpacking.hpp"

#include <archive.h>
#include <archive_entry.h>
#define ZLIB_CONST
#include <zlib.h>

#include <clocale>
#include <cstdint>
#include <exception>
#include <new>
#include <optional>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "io/other_formats.hpp"
#include "text/messages.hpp"

namespace hingewood::io {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b";

/// The content of another stream, held to the limit on its size.
class Content : public ByteStream {
 public:
  Content(std::unique_ptr<ByteStream> source, const std::string& name, const Context& context)
      : source_(std::move(source)), name_(&name), context_(&context) {}

 protected:
  [[nodiscard]] ByteStream& source() const { return *source_; }
  [[nodiscard]] const std::string& name() const { return *name_; }
  [[nodiscard]] const Context& context() const { return *context_; }

 private:
  virtual std::size_t unpack(std::span<char> out) = 0;

  std::size_t read_some(std::span<char> out) final {
    context_->throw_if_cancelled();
    const std::size_t count = ended_ ? 0 : unpack(out);
    ended_ = count == 0;
    size_ += count;
    if (size_ > context_->limits.decompressed_size)
      fail_past_limit("the content of " + name(), context_->limits, &Limits::decompressed_size);
    return count;
  }

  std::unique_ptr<ByteStream> source_;
  const std::string* name_;
  const Context* context_;
  std::size_t size_ = 0;
  bool ended_ = false;
};

/// zlib reads gzip, since libarchive does not check its CRC and would pass damaged data on.
class GzipContent final : public Content {
 public:
  GzipContent(std::unique_ptr<ByteStream> source, const std::string& name, const Context& context)
      : Content(std::move(source), name, context) {
    constexpr int expect_gzip = 16;
    if (inflateInit2(&stream_, MAX_WBITS + expect_gzip) != Z_OK) throw std::bad_alloc();
  }
  ~GzipContent() override { inflateEnd(&stream_); }

 private:
  std::size_t unpack(std::span<char> out) override {
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    while (stream_.avail_out == out.size() && (status_ == Z_OK || start_member())) {
      const std::string_view input = source().fill(1);
      stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
      stream_.avail_in = static_cast<uInt>(input.size());
      status_ = inflate(&stream_, Z_NO_FLUSH);
      source().consume(input.size() - stream_.avail_in);
      if (status_ == Z_MEM_ERROR) throw std::bad_alloc();
      if (status_ != Z_OK && status_ != Z_STREAM_END) {
        fail("{}: the gzip data is {}; fetch or compress the file again", name(),
             status_ == Z_BUF_ERROR ? "cut short" : "damaged");
      }
    }
    return out.size() - stream_.avail_out;
  }

  /// Joined gzip files are one file, and each may be padded with zeros.
  bool start_member() {
    while (source().fill(1).starts_with('\0')) source().consume(1);
    const std::string_view next = source().fill(2).substr(0, 2);
    if (next.empty()) return false;
    if (gzip_magic.starts_with(next)) return inflateReset(&stream_) == Z_OK;
    context().warn(name() + ": skipped the bytes after the end of its gzip data");
    return false;
  }

  z_stream stream_ = {};
  int status_ = Z_OK;
};

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

/// Each has a reader of its own, since one for both would stop short of a tar.xz file's checksum.
enum class Packing : std::uint8_t { compressed, archived };

Archive reader_of(Packing packing) {
  Archive reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  const auto compressed = {archive_read_support_filter_xz, archive_read_support_filter_zstd,
                           archive_read_support_filter_bzip2, archive_read_support_format_raw,
                           archive_read_support_format_empty};
  const auto archived = {archive_read_support_format_tar,
                         archive_read_support_format_zip_streamable};
  for (const auto support : packing == Packing::compressed ? compressed : archived)
    support(reader.get());
  return reader;
}

std::optional<Packing> packing_of(std::string_view start) {
  const auto opens = [&](const Archive& reader) {
    return archive_read_open_memory(reader.get(), start.data(), start.size()) == ARCHIVE_OK;
  };
  // Archives hold NULs, and libarchive would take any text that starts with PK00 for zip.
  if (start.find('\0') != std::string_view::npos && opens(reader_of(Packing::archived)))
    return Packing::archived;
  // Any bytes open as raw data, unless a decompressor took them and wants more.
  const Archive raw = reader_of(Packing::compressed);
  if (!opens(raw) || archive_filter_count(raw.get()) > 1) return Packing::compressed;
  return std::nullopt;
}

/// The one file in an archive, or the data of a compressed file.
class ArchiveContent final : public Content {
 public:
  ArchiveContent(std::unique_ptr<ByteStream> source, const std::string& name,
                 const Context& context, Packing packing)
      : Content(std::move(source), name, context), reader_(reader_of(packing)) {
    check(archive_read_open(reader_.get(), this, nullptr, supply, nullptr));
    if (!next_file()) fail("{} holds no file; pack the data again", name);
    // If other files follow, say so before a README is found to be no table.
    if (packing == Packing::archived) fill(4 * step);
  }

 private:
  static la_ssize_t supply(archive* /*reader*/, void* self, const void** data) {
    auto& content = *static_cast<ArchiveContent*>(self);
    try {
      const std::string_view input = content.source().fill(1);
      content.source().consume(input.size());
      *data = input.data();
      return std::ssize(input);
    } catch (...) {
      content.failure_ = std::current_exception();  // It must not unwind through C.
      return ARCHIVE_FATAL;
    }
  }

  void check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return;
    const char* reason = archive_error_string(reader_.get());
    fail("{} is damaged, cut short or cannot be unpacked here ({}); fetch or pack it again", name(),
         reason == nullptr ? "it ends early" : text::quote(reason));
  }

  /// Passes over folders, links and hidden files, such as the "._" ones that macOS adds.
  bool next_file() {
    // libarchive gives a name in the locale's encoding, or not at all.
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    while (true) {
      context().throw_if_cancelled();
      archive_entry* entry = nullptr;
      const locale_t usual = uselocale(utf8);
      const int status = archive_read_next_header(reader_.get(), &entry);
      uselocale(usual);
      check(status == ARCHIVE_WARN ? ARCHIVE_OK
                                   : status);  // It warns of a name in another encoding.
      if (status == ARCHIVE_EOF) return false;
      const char* name = archive_entry_pathname(entry);
      const std::string_view path = name == nullptr ? "" : name;
      refuse_workbook(path, this->name());
      if (archive_entry_filetype(entry) == AE_IFREG &&
          !path.substr(path.rfind('/') + 1).starts_with('.'))
        return true;
    }
  }

  std::size_t unpack(std::span<char> out) override {
    const la_ssize_t count = archive_read_data(reader_.get(), out.data(), out.size());
    check(count);
    if (count > 0) return count;
    if (next_file()) {
      fail("{} is an archive of several files; unpack it and name one file", name());
    }
    // The checksum of a compressed archive comes after the archive's end.
    while (!source().fill(1).empty()) source().consume(source().fill(1).size());
    return 0;
  }

  Archive reader_;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<ByteStream> unpacked(std::unique_ptr<ByteStream> bytes, const std::string& name,
                                     const Context& context) {
  constexpr int most_layers = 4;  // An archive can be made to hold itself.
  constexpr std::size_t tar_header = 512;
  for (int layer = 0;; ++layer) {
    const std::string_view start = bytes->fill(tar_header).substr(0, tar_header);
    const bool is_gzip = start.starts_with(gzip_magic);
    const auto packing = is_gzip ? Packing::compressed : packing_of(start);
    if (!packing) return bytes;
    if (layer == most_layers)
      fail("{} is packed more than {} deep, which is the limit; unpack it", name, most_layers);
    if (is_gzip) {
      bytes = std::make_unique<GzipContent>(std::move(bytes), name, context);
    } else {
      bytes = std::make_unique<ArchiveContent>(std::move(bytes), name, context, *packing);
    }
  }
}

}  // namespace hingewood::io
