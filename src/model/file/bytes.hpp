#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace hingewood::model {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "model files hold little-endian numbers and 64-bit sizes as memory does");

template <class Value>
concept Plain = std::is_arithmetic_v<Value> || std::is_enum_v<Value>;

class ByteWriter {
 public:
  void raw(std::string_view bytes) { bytes_ += bytes; }

  template <Plain Value>
  void number(Value value) {
    raw({reinterpret_cast<const char*>(&value), sizeof value});
  }

  void flag(bool value) { number<std::uint8_t>(value ? 1 : 0); }

  /// A count, then the values.
  template <Plain Value>
  void array(std::span<const Value> values) {
    number(values.size());
    raw({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }

  void text(std::string_view value) { array<char>(value); }
  void texts(std::span<const std::string> values);

  /// Writes the four-letter `tag`, then the length of what `write()` adds, then that.
  template <class Write>
  void section(std::string_view tag, const Write& write) {
    raw(tag);
    number(std::size_t{0});
    const std::size_t start = bytes_.size();
    write();
    const std::size_t length = bytes_.size() - start;
    std::memcpy(&bytes_[start - sizeof length], &length, sizeof length);
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  std::string finish() && { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// The model format that is written. Every earlier one is read too.
constexpr std::uint32_t format_version = 2;

/// Reads what `ByteWriter` wrote. It throws rather than pass the end or trust a count.
class ByteReader {
 public:
  /// `bytes` and `file` must outlive the reader.
  ByteReader(std::string_view bytes, std::string_view file, std::uint32_t version = format_version)
      : rest_(bytes), file_(file), version_(version) {}

  /// The format of the file that the bytes come from.
  [[nodiscard]] std::uint32_t version() const { return version_; }

  /// Unless `sound`, throws that the file is damaged in `part`.
  void require(bool sound, std::string_view part) const;

  std::string_view raw(std::size_t length);

  template <Plain Value>
  Value number() {
    std::array<char, sizeof(Value)> bytes{};
    raw(bytes.size()).copy(bytes.data(), bytes.size());
    return std::bit_cast<Value>(bytes);
  }

  bool flag() { return choice<std::uint8_t>(1) == 1; }

  /// An enumerator up to `last`.
  template <Plain Value>
  Value choice(Value last) {
    const auto value = number<Value>();
    require(value <= last, "a choice is unknown");
    return value;
  }

  /// The number of items that follow, each of at least `least_bytes`.
  std::size_t count(std::size_t least_bytes);

  template <Plain Value>
  std::vector<Value> array() {
    std::vector<Value> values(count(sizeof(Value)));
    const std::string_view bytes = raw(values.size() * sizeof(Value));
    if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  std::vector<double> finite_array();
  std::string text() { return std::string(raw(count(1))); }
  std::vector<std::string> texts();

  /// Calls `read(reader)` on the next section, which must have this `tag` and be read whole.
  template <class Read>
  void section(std::string_view tag, const Read& read) {
    require(raw(tag.size()) == tag, "a section is unknown or out of place");
    ByteReader content(raw(count(1)), file_, version_);
    read(content);
    content.require_end();
  }

  /// Whether the next section has this `tag`.
  [[nodiscard]] bool is_at(std::string_view tag) const { return rest_.starts_with(tag); }

  void require_end() const { require(rest_.empty(), "it holds more than it describes"); }

 private:
  std::string_view rest_;
  std::string_view file_;
  std::uint32_t version_;
};

}  // namespace hingewood::model
