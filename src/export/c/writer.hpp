#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "hingewood/schema.hpp"

namespace hingewood::exporting {

constexpr std::string_view text_type = "char *const";

/// The text of a C header whose identifiers share a name.
class CWriter {
 public:
  explicit CWriter(std::string_view name) : name_(name), capitals_(name) {
    for (char& letter : capitals_) {
      if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    }
  }

  /// `@` stands for the name, and `$` for the name in capitals.
  void code(std::string_view text) {
    for (const char letter : text) {
      if (letter == '@' || letter == '$') {
        text_ += letter == '@' ? name_ : capitals_;
      } else {
        text_ += letter;
      }
    }
  }

  void verbatim(std::string_view text) { text_.append("\n").append(text); }

  void define(std::string_view name, std::size_t value) {
    code(fmt::format("#define $_{} {}\n", name, value));
  }

  /// Starts an array that `entry` fills and `close` ends.
  void open(std::string_view type, std::string_view name) {
    code(fmt::format("\nstatic const {} @_{}[] = {{", type, name));
    line_ = line_length;
  }

  void entry(std::string_view text) {
    if (line_ + text.size() >= line_length) {
      text_ += "\n ";
      line_ = 1;
    }
    text_.append(" ").append(text).append(",");
    line_ += text.size() + 2;
  }

  /// C has no empty arrays.
  void close() { text_ += text_.back() == '{' ? "0};\n" : "\n};\n"; }

  template <class Values, class Part = std::identity>
  void array(std::string_view type, std::string_view name, const Values& values, Part part = {}) {
    open(type, name);
    for (const auto& value : values) entry(literal(std::invoke(part, value)));
    close();
  }

  template <class Number>
  static std::string literal(Number number) {
    std::string text = fmt::format("{}", number);
    const bool looks_whole = text.find_first_of(".e") == std::string::npos;
    return std::is_floating_point_v<Number> && looks_whole ? text + ".0" : text;
  }

  /// Octal escapes keep the bytes in any source encoding, and a question mark out of trigraphs.
  static std::string literal(const std::string& text) {
    std::string out = "\"";
    for (const char letter : text) {
      const auto byte = static_cast<unsigned char>(letter);
      if (byte < ' ' || byte > '~') {
        out += fmt::format("\\{:03o}", byte);
      } else {
        if (letter == '"' || letter == '\\' || letter == '?') out += '\\';
        out += letter;
      }
    }
    return out + '"';
  }

  /// Closes the include guard.
  [[nodiscard]] std::string finish() && { return std::move(text_) + "\n#endif\n"; }

 private:
  static constexpr std::size_t line_length = 99;

  std::string name_;
  std::string capitals_;
  std::string text_;
  std::size_t line_ = 0;
};

/// The header's functions that turn text into the cells of a row. The schema has named columns.
void write_cell_reader(const Schema& schema, CWriter& out);

}  // namespace hingewood::exporting
