#include "io/idx/reader.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "core/fail.hpp"
#include "core/limits.hpp"
#include "data/memory_limit.hpp"
#include "io/growing_array.hpp"

namespace hingewood::io {
namespace {

constexpr std::string_view type_codes = "\x08\x09\x0b\x0c\x0d\x0e";
constexpr std::array<std::size_t, 6> type_sizes = {1, 1, 2, 4, 4, 8};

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

/// The array in one file, read a run of rows at a time.
class IdxArray {
 public:
  IdxArray(InputFile& file, const Limits& limits) : file_(&file) {
    std::array<char, 4> magic = {};
    read_exactly(file, magic);
    type_ = magic[2];
    rows_ = read_size(file);
    double width = 1;  // A double, which cannot wrap round.
    for (int dimension = 1; dimension < static_cast<unsigned char>(magic[3]); ++dimension) {
      width *= static_cast<double>(read_size(file));
    }
    if (rows_ == 0 || !(width > 0))
      fail("{} holds an empty array; give one with data", file.name());
    if (width > static_cast<double>(limits.columns)) {
      fail_past_limit(fmt::format("{}: the IDX header's row of {} values", file.name(), width),
                      limits, &Limits::columns);
    }
    require_room(width);
    columns_ = static_cast<std::size_t>(width);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t rows_done() const { return done_; }
  [[nodiscard]] std::size_t row_bytes() const {
    return columns_ * type_sizes[type_codes.find(type_)];
  }

  Matrix read(std::size_t rows) {
    switch (type_) {
      case 0x08:
        return read_as<std::uint8_t, std::uint8_t>(rows);
      case 0x09:
        return read_as<std::int8_t, float>(rows);
      case 0x0b:
        return read_as<std::int16_t, float>(rows);
      case 0x0c:
        return read_as<std::int32_t, double>(rows);
      case 0x0d:
        return read_as<float, float>(rows);
      default:
        return read_as<double, double>(rows);
    }
  }

 private:
  void require_room(double bytes) const {
    data::require_memory(bytes, "the array that the IDX header of " + file_->name() + " describes",
                         "check that the file is whole, or use a part of it");
  }

  template <class Stored, class Value>
  Matrix read_as(std::size_t rows) {
    require_room(static_cast<double>(rows) * static_cast<double>(columns_) * sizeof(Value));
    const std::size_t total = rows * columns_;
    // It grows as data arrives, so a false header costs nothing.
    const auto values = std::make_shared<GrowingArray<Value>>();
    std::vector<char> buffer(std::min(total * sizeof(Stored), std::size_t{1} << 16));
    for (std::size_t done = 0; done < total;) {
      const std::size_t count = std::min(total - done, buffer.size() / sizeof(Stored));
      read_exactly(*file_, std::span(buffer).first(count * sizeof(Stored)));
      values->reserve(done + count);
      const char* bytes = buffer.data();
      for (Value& value : std::span(values->data() + done, count)) {
        value = static_cast<Value>(from_big_endian<Stored>(bytes));
        bytes += sizeof(Stored);
      }
      done += count;
    }
    done_ += rows;
    if (done_ == rows_ && !file_->peek(1).empty()) {
      fail("{} goes on past the size that its IDX header gives; fetch the file again",
           file_->name());
    }
    return Matrix(DenseView<Value>{values->data(), rows, columns_}, values);
  }

  InputFile* file_;
  char type_ = 0;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t done_ = 0;
};

class IdxReader final : public RowReader {
 public:
  IdxReader(InputFile& file, const std::filesystem::path& labels, const Context& context)
      : name_(file.name()), images_(file, context.limits) {
    if (labels.empty()) return;
    InputFile& label_file = label_file_.emplace(labels, context);
    if (!looks_like_idx(label_file)) {
      fail("{} is not an IDX file; give the images' labels", label_file.name());
    }
    const IdxArray& array = labels_.emplace(label_file, context.limits);
    if (array.columns() != 1) {
      fail("{} has {} values for each item, and labels have one; the files may be swapped",
           label_file.name(), array.columns());
    }
    if (array.rows() != images_.rows()) {
      fail("{} has {} rows but {} has {} labels; give the labels that belong to it", name_,
           images_.rows(), label_file.name(), array.rows());
    }
  }

  std::optional<Table> next(std::size_t bytes) override {
    const std::size_t done = images_.rows_done();
    if (done == images_.rows()) return std::nullopt;
    const std::size_t rows =
        std::clamp<std::size_t>(bytes / images_.row_bytes(), 1, images_.rows() - done);
    Matrix block = images_.read(rows);
    std::optional<Column> labels;
    if (labels_) labels = Table(labels_->read(rows), {"label"}).column_at(0);
    return Table(std::move(block), Format::images, std::move(labels),
                 {.name = name_, .first_row = done});
  }

 private:
  std::string name_;
  IdxArray images_;
  std::optional<InputFile> label_file_;
  std::optional<IdxArray> labels_;
};

}  // namespace

bool looks_like_idx(InputFile& file) {
  const std::string_view magic = file.peek(4);
  return magic.size() == 4 && magic[0] == 0 && magic[1] == 0 &&
         type_codes.find(magic[2]) != std::string_view::npos && magic[3] != 0;
}

std::unique_ptr<RowReader> open_idx(InputFile& file, const std::filesystem::path& labels,
                                    const Context& context) {
  return std::make_unique<IdxReader>(file, labels, context);
}

}  // namespace hingewood::io
