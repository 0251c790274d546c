#include "io/short_decimal.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <random>
#include <string>

namespace hingewood::io {
namespace {

TEST(ShortDecimal, AgreesWithTheStandardLibraryBitForBit) {
  constexpr std::string_view letters = "001234567890123456789012345678999..-+eE,n";
  std::mt19937 random(1);
  for (int trial = 0; trial < 200'000; ++trial) {
    std::string text = trial % 4 == 0 ? "-" : "";
    for (auto length = random() % 20; length > 0; --length)
      text += letters[random() % letters.size()];
    double ours = 0;
    double theirs = 0;
    const char* end = text.data() + text.size();
    ASSERT_TRUE(read_decimal(text.data(), end, ours) == std::from_chars(text.data(), end, theirs))
        << text;
    ASSERT_EQ(std::bit_cast<std::uint64_t>(ours), std::bit_cast<std::uint64_t>(theirs)) << text;
  }
}

}  // namespace
}  // namespace hingewood::io
