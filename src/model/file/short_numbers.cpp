#include "model/file/short_numbers.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace hingewood::model {
namespace {

constexpr std::uint64_t any = std::numeric_limits<std::uint64_t>::max();

// A real's first byte is its highest, except that the values of that byte which only tiny numbers
// have are tags: up to 8, how many high bytes follow; above, a number of decimal places.
constexpr unsigned first_decimal_tag = 9;
constexpr std::array<double, 9> powers_of_ten = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
constexpr unsigned tag_count = 24;

/// Interleaves the negative numbers with the others, so that small ones of either sign are small.
std::uint64_t fold_sign(std::uint64_t value) { return (value << 1U) ^ (0 - (value >> 63U)); }
std::uint64_t unfold_sign(std::uint64_t value) { return (value >> 1U) ^ (0 - (value & 1U)); }

void write_byte(ByteWriter& out, std::uint64_t value) {
  out.number(static_cast<std::uint8_t>(value));
}

void write_high_bytes(ByteWriter& out, std::uint64_t bits, unsigned count) {
  std::array<char, 8> bytes = {};
  for (unsigned place = 0; place < 8; ++place) {
    bytes[place] = static_cast<char>(bits >> (56 - (8 * place)));
  }
  out.raw({bytes.data(), count});
}

std::uint64_t read_high_bytes(ByteReader& in, unsigned count) {
  std::uint64_t bits = 0;
  unsigned shift = 64;
  for (const char byte : in.raw(count)) {
    shift -= 8;
    bits |= std::uint64_t{static_cast<std::uint8_t>(byte)} << shift;
  }
  return bits;
}

/// False, with nothing written, unless `value` is a decimal whose digits take under `most_bytes`.
bool write_decimal(ByteWriter& out, double value, unsigned most_bytes) {
  const double scaled = std::rint(value * powers_of_ten.back());
  if (scaled == 0 || !(std::abs(scaled) < 0x1p53) || scaled / powers_of_ten.back() != value) {
    return false;
  }
  auto digits = static_cast<std::int64_t>(scaled);
  std::size_t places = powers_of_ten.size() - 1;
  for (; places > 0 && digits % 10 == 0; --places) digits /= 10;
  const std::uint64_t folded = fold_sign(static_cast<std::uint64_t>(digits));
  if (folded >> (7 * (most_bytes - 1)) != 0) return false;
  write_byte(out, first_decimal_tag + places);
  write_whole(out, folded);
  return true;
}

}  // namespace

void write_whole(ByteWriter& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) write_byte(out, value | 0x80U);
  write_byte(out, value);
}

std::uint64_t read_whole(ByteReader& in, std::uint64_t most) {
  std::uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    const std::uint64_t byte = in.number<std::uint8_t>();
    in.require(shift < 63 || byte <= 1, "a number is too long");
    value |= (byte & 0x7FU) << shift;
    if (byte < 0x80) break;
  }
  in.require(value <= most, "a number is out of range");
  return value;
}

void write_real(ByteWriter& out, double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const unsigned length = 8 - (static_cast<unsigned>(std::countr_zero(bits)) / 8);
  if (length > 1 && write_decimal(out, value, length)) return;
  const bool tagged = length < 7 || bits >> 56U < tag_count;
  if (tagged) write_byte(out, length);
  write_high_bytes(out, bits, tagged ? length : 8);
}

double read_real(ByteReader& in) {
  const unsigned first = in.number<std::uint8_t>();
  if (first >= tag_count) {
    return std::bit_cast<double>((std::uint64_t{first} << 56U) | (read_high_bytes(in, 7) >> 8U));
  }
  if (first < first_decimal_tag) return std::bit_cast<double>(read_high_bytes(in, first));
  in.require(first - first_decimal_tag < powers_of_ten.size(), "a number has an unknown form");
  const auto digits = static_cast<std::int64_t>(unfold_sign(read_whole(in, any)));
  return static_cast<double>(digits) / powers_of_ten[first - first_decimal_tag];
}

void write_near(ByteWriter& out, double value, double estimate) {
  write_whole(
      out, fold_sign(std::bit_cast<std::uint64_t>(value) - std::bit_cast<std::uint64_t>(estimate)));
}

double read_near(ByteReader& in, double estimate) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(estimate) +
                               unfold_sign(read_whole(in, any)));
}

}  // namespace hingewood::model
