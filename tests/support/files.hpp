#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "hingewood/hingewood.hpp"

namespace hingewood {

/// A folder that lasts as long as the object.
class Scratch {
 public:
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "hingewood-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  std::filesystem::path write(std::string_view name, std::string_view content) const {
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
  }

  [[nodiscard]] std::ptrdiff_t file_count() const {
    return std::distance(std::filesystem::directory_iterator(path_), {});
  }

 private:
  std::filesystem::path path_;
};

inline std::string file_content(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline Table table_of(std::string_view content, const ReadOptions& options = {},
                      const Context& context = {}) {
  return read_table(Scratch().write("data", content), options, context);
}

/// The message of what `work` throws.
template <class Kind = Error, class Work>
std::string error_of(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const Kind& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline std::string read_error(std::string_view content, const ReadOptions& options = {}) {
  return error_of([&] { return table_of(content, options); });
}

inline Context collecting(std::vector<std::string>& warnings) {
  return {
      .on_warning = [&](std::string_view message, WarningKind) { warnings.emplace_back(message); }};
}

/// Row by row, zeros included.
inline std::vector<double> cells_of(const Matrix& matrix) {
  std::vector<double> cells(matrix.rows() * matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    matrix.read_row(row, std::span(cells).subspan(row * matrix.columns(), matrix.columns()));
  }
  return cells;
}

inline std::vector<std::string> texts_of(const Column& column) {
  std::vector<std::string> texts(column.rows());
  for (std::size_t row = 0; row < texts.size(); ++row) texts[row] = column.text_at(row);
  return texts;
}

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

}  // namespace hingewood
