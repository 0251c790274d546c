#include "model/file/bytes.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"

namespace hingewood::model {

void ByteWriter::texts(std::span<const std::string> values) {
  number(values.size());
  for (const std::string& value : values) text(value);
}

void ByteReader::require(bool sound, std::string_view part) const {
  if (!sound) fail("{} is damaged: {}; restore it from a copy, or train again", file_, part);
}

std::string_view ByteReader::raw(std::size_t length) {
  require(length <= rest_.size(), "it is cut short");
  const std::string_view bytes = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return bytes;
}

std::size_t ByteReader::count(std::size_t least_bytes) {
  const auto items = number<std::size_t>();
  require(items <= rest_.size() / least_bytes, "a count exceeds the data");
  return items;
}

std::vector<double> ByteReader::finite_array() {
  std::vector<double> values = array<double>();
  require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
          "a number is not finite");
  return values;
}

std::vector<std::string> ByteReader::texts() {
  std::vector<std::string> values(count(sizeof(std::size_t)));
  for (std::string& value : values) value = text();
  return values;
}

}  // namespace hingewood::model
