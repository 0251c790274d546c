#include "io/idx.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <type_traits>
#include <utility>

#include "core/fail.hpp"
#include "data/memory_limit.hpp"

namespace hingewood {
namespace {

constexpr std::string_view type_codes = "\x08\x09\x0b\x0c\x0d\x0e";

void read_exactly(InputFile& file, std::span<char> out) {
  if (file.read(out) != out.size()) {
    fail("{} ends before the size that its IDX header gives; fetch the file again", file.name());
  }
}

template <class Number>
Number from_big_endian(const char* bytes) {
  std::array<char, sizeof(Number)> copy = {};
  std::memcpy(copy.data(), bytes, copy.size());
  if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(copy);
  return std::bit_cast<Number>(copy);
}

std::size_t read_size(InputFile& file) {
  std::array<char, 4> bytes = {};
  read_exactly(file, bytes);
  return from_big_endian<std::uint32_t>(bytes.data());
}

template <class Stored, class Value>
Matrix read_cells(InputFile& file, std::size_t rows, double width) {
  require_memory(static_cast<double>(rows) * width * sizeof(Value),
                 "the array that the IDX header of " + file.name() + " describes",
                 "check that the file is whole, or use a part of it");
  const auto columns = static_cast<std::size_t>(width);
  const std::size_t total = rows * columns;
  std::vector<Value> values;
  values.reserve(total);  // Pages are touched only as data arrives, so a false header costs none.
  std::vector<char> buffer(std::size_t{1} << 16);
  while (values.size() < total) {
    const std::size_t done = values.size();
    const std::size_t count = std::min(total - done, buffer.size() / sizeof(Stored));
    read_exactly(file, std::span(buffer).first(count * sizeof(Stored)));
    values.resize(done + count);
    const char* bytes = buffer.data();
    for (Value& value : std::span(values).subspan(done)) {
      value = static_cast<Value>(from_big_endian<Stored>(bytes));
      bytes += sizeof(Stored);
    }
  }
  if (!file.peek(1).empty()) {
    fail("{} goes on past the size that its IDX header gives; fetch the file again", file.name());
  }
  return Matrix::dense(std::move(values), rows, columns);
}

Matrix read_array(InputFile& file) {
  std::array<char, 4> magic = {};
  read_exactly(file, magic);
  const std::size_t rows = read_size(file);
  double width = 1;  // A double, which cannot wrap round.
  for (int dimension = 1; dimension < static_cast<unsigned char>(magic[3]); ++dimension) {
    width *= static_cast<double>(read_size(file));
  }
  if (rows == 0 || !(width > 0)) fail("{} holds an empty array; give one with data", file.name());
  switch (magic[2]) {
    case 0x08:
      return read_cells<std::uint8_t, std::uint8_t>(file, rows, width);
    case 0x09:
      return read_cells<std::int8_t, float>(file, rows, width);
    case 0x0b:
      return read_cells<std::int16_t, float>(file, rows, width);
    case 0x0c:
      return read_cells<std::int32_t, double>(file, rows, width);
    case 0x0d:
      return read_cells<float, float>(file, rows, width);
    default:
      return read_cells<double, double>(file, rows, width);
  }
}

Column read_labels(const std::filesystem::path& path, const Context& context) {
  InputFile file(path, context);
  if (!looks_like_idx(file)) fail("{} is not an IDX file; give the images' labels", file.name());
  const Matrix array = read_array(file);
  if (array.columns() != 1) {
    fail("{} has {} values for each item, and labels have one; the files may be swapped",
         file.name(), array.columns());
  }
  return Table(array, {"label"}).column_at(0);
}

}  // namespace

bool looks_like_idx(InputFile& file) {
  const std::string_view magic = file.peek(4);
  return magic.size() == 4 && magic[0] == 0 && magic[1] == 0 &&
         type_codes.find(magic[2]) != std::string_view::npos && magic[3] != 0;
}

std::unique_ptr<RowSource> open_idx(InputFile& file, const std::filesystem::path& labels,
                                    const Context& context) {
  std::optional<Column> column;
  if (!labels.empty()) column = read_labels(labels, context);
  return std::make_unique<WholeTable>(
      Table(read_array(file), Format::images, std::move(column), {.name = file.name()}));
}

}  // namespace hingewood
