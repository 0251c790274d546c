#include "core/transpose.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace hingewood {
namespace {

template <class Value>
void expect_transposed(std::size_t rows, std::size_t columns) {
  std::vector<Value> cells(rows * columns);
  std::iota(cells.begin(), cells.end(), 1);
  const std::size_t stride = rows + 1;
  std::vector<Value> turned(columns * stride);
  transpose(rows, columns, lines_at(cells.data(), columns), lines_at(turned.data(), stride));
  for (std::size_t place = 0; place < turned.size(); ++place) {
    const std::size_t row = place % stride;
    ASSERT_EQ(turned[place], row < rows ? cells[(row * columns) + (place / stride)] : 0);
  }
}

TEST(Transpose, MovesEveryCellAndTouchesNoOther) {
  for (const std::size_t rows : {0, 1, 4, 7, 18}) {
    for (const std::size_t columns : {0, 3, 4, 16, 39}) {
      expect_transposed<float>(rows, columns);
      expect_transposed<double>(rows, columns);
    }
  }
}

}  // namespace
}  // namespace hingewood
