#include "support/files.hpp"

namespace hingewood::data {
namespace {

using testing::HasSubstr;

TEST(Matrix, ReadsAnyStridesInPlace) {
  const std::vector<float> cells = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(cells_of(Matrix(DenseView<float>{cells.data(), 2, 3, 1, 2})),
            (Numbers{1, 3, 5, 2, 4, 6}));
  const Matrix reversed(DenseView<float>{cells.data() + 5, 3, 2, -2, -1});
  EXPECT_EQ(cells_of(reversed.slice(1, 3)), (Numbers{4, 3, 2, 1}));
  EXPECT_EQ(cells_of(reversed.take(std::vector<std::size_t>{2, 0})), (Numbers{2, 1, 6, 5}));
}

TEST(Matrix, SlicesAndTakesSparseRows) {
  const Matrix matrix = Matrix::sparse<double>({1, 2, 3}, {0, 2, 1}, {0, 2, 2, 3}, 3);
  EXPECT_EQ(cells_of(matrix.slice(1, 3)), (Numbers{0, 0, 0, 0, 3, 0}));
  EXPECT_EQ(matrix.slice(1, 3).stored_count(), 1);
  const Matrix taken = matrix.take(std::vector<std::size_t>{2, 0});
  EXPECT_TRUE(taken.is_sparse() && taken.is_double());
  EXPECT_EQ(cells_of(taken), (Numbers{0, 3, 0, 1, 0, 2}));
}

TEST(Matrix, RefusesMalformedArrays) {
  const auto sparse = [](std::vector<std::int64_t> indices, std::vector<std::int64_t> starts) {
    return error_of([&] { return Matrix::sparse<float>({1, 2}, indices, starts, 3); });
  };
  EXPECT_THAT(sparse({1, 1}, {0, 2}), HasSubstr("must rise"));
  EXPECT_THAT(sparse({0, 3}, {0, 2}), HasSubstr("column index 3"));
  EXPECT_THAT(sparse({-1, 0}, {0, 2}), HasSubstr("column index -1"));
  EXPECT_THAT(sparse({0, 1}, {0, 9, 2}), HasSubstr("offsets"));
  EXPECT_THAT(sparse({0, 1}, {0, 1}), HasSubstr("offsets"));
  EXPECT_THROW(Matrix::dense<float>({1, 2, 3}, 2, 2), Error);
}

}  // namespace
}  // namespace hingewood::data
