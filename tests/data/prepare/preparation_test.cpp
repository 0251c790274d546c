#include <cmath>
#include <random>

#include "data/prepare/prepare_rows.hpp"
#include "data/schema.hpp"
#include "support/files.hpp"

namespace hingewood::data {
namespace {

using testing::HasSubstr;

const double missing = std::nan("");

Matrix prepare(const Table& training, const Table& table, Scaling scaling,
               const Numbers& weights = {}, const Context& context = {}) {
  const Schema schema = fit_schema(training, {}, weights);
  const Preparation steps =
      fit_preparation(InputRows(training, schema, {}), scaling, true, weights, {});
  const InputRows input(table, schema, context);
  return prepare_rows(input, steps, check_cells(input, true, {}), 0, table.rows(), {});
}

Matrix prepare(const Table& table, Scaling scaling) { return prepare(table, table, scaling); }

auto near(const Numbers& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-12), expected);
}

TEST(Preparation, StandardisesImputesAndEncodesATable) {
  const double unit = std::sqrt(1.5);
  EXPECT_THAT(cells_of(prepare(table_of("x,c,k\n1,b,7\n,a,7\n3,,7"), Scaling::automatic)),
              near({-unit, 0, 0, 1, 0, /**/ 0, 0, 1, 0, 0, /**/ unit, 1, 0, 0, 0}));
}

TEST(Preparation, NewRowsUseTrainingsStatisticsAndCategories) {
  Texts warnings;
  const Matrix rows =
      prepare(table_of("x,c\n0,a\n4,b"), table_of("c,extra,x\nb,1,6\nz,1,\n,1,1\nz,1,0"),
              Scaling::range, {}, collecting(warnings));
  EXPECT_THAT(cells_of(rows), near({2, 0, 1, /**/ 0, 0, 0, /**/ -0.5, 0, 0, /**/ -1, 0, 0}));
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings[0], HasSubstr("2 cells with a category unseen in training, such as 'z'"));
}

TEST(Preparation, AnArrayWithNothingToDoIsNotCopied) {
  const std::vector<float> cells = {1, 2, 3, 4};
  const Matrix rows = prepare(Matrix(DenseView<float>{cells.data(), 2, 2}), Scaling::none);
  EXPECT_EQ(rows.visit([](const auto& view) -> const void* { return view.values; }), cells.data());
}

TEST(Preparation, ImagesBecomeFloatsOver255) {
  const Table images(Matrix::dense<std::uint8_t>({0, 51, 102, 7}, 2, 2), Format::images, {});
  const Matrix rows = prepare(images, Scaling::automatic);
  EXPECT_FALSE(rows.is_double());
  EXPECT_EQ(cells_of(rows), (Numbers{0, 51 / 255.0F, 102 / 255.0F, 7 / 255.0F}));
}

TEST(Preparation, SparseDataStaysSparseUnlessCentred) {
  EXPECT_EQ(cells_of(prepare(table_of("1 1:0.5\n0 2:-0.25"), Scaling::automatic)),
            (Numbers{0.5, 0, 0, -0.25}));
  const Table table = table_of("1 1:0.5 2:2\n0 2:-8");
  EXPECT_TRUE(prepare(table, Scaling::automatic).is_sparse());
  EXPECT_EQ(cells_of(prepare(table, Scaling::automatic)), (Numbers{1, 0.25, 0, -1}));
  EXPECT_EQ(cells_of(prepare(table, Scaling::range)), (Numbers{1, 1, -1, -1}));
}

TEST(Preparation, LibsvmFilesLineUpByIndex) {
  const auto cells = [](std::string_view training, std::string_view test, Texts& warnings) {
    return cells_of(
        prepare(table_of(training), table_of(test), Scaling::none, {}, collecting(warnings)));
  };
  Texts warnings;
  EXPECT_EQ(cells("1 1:1 3:1", "1 2:5", warnings), (Numbers{0, 5, 0}));
  EXPECT_EQ(cells("1 0:1 2:1", "1 1:5 2:6", warnings), (Numbers{0, 5, 6}));
  EXPECT_TRUE(warnings.empty());
  EXPECT_EQ(cells("1 1:1 2:1", "1 0:4 1:5 9:6", warnings), (Numbers{5, 0}));
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("ignored 2 values")));
}

TEST(Preparation, WeightsEqualRepeatedRowsAndSparseEqualsDense) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    Numbers cells, values, weights;
    std::vector<std::int64_t> indices, starts = {0};
    std::vector<std::size_t> repeated;
    for (std::size_t row = 0; row < 8; ++row) {
      weights.push_back(static_cast<double>(row == 0 ? 1 : random() % 4));
      repeated.insert(repeated.end(), static_cast<std::size_t>(weights.back()), row);
      for (int column = 0; column < 3; ++column) {
        const auto draw = static_cast<double>(random() % 12);
        cells.push_back(draw == 11 ? missing : std::max(draw - 4, 0.0));
        if (cells.back() == 0) continue;
        values.push_back(cells.back());
        indices.push_back(column);
      }
      starts.push_back(static_cast<std::int64_t>(values.size()));
    }
    const Table dense = Matrix::dense(cells, 8, 3);
    const Table sparse = Matrix::sparse(values, indices, starts, 3);
    for (const Scaling scaling : {Scaling::standard, Scaling::range, Scaling::none}) {
      const Numbers expected = cells_of(prepare(dense.take(repeated), dense, scaling));
      EXPECT_THAT(cells_of(prepare(dense, dense, scaling, weights)), near(expected));
      EXPECT_THAT(cells_of(prepare(sparse, sparse, scaling, weights)), near(expected));
    }
  }
}

TEST(Preparation, ExtremeMagnitudesNeitherOverflowNorCancel) {
  const Table table =
      table_of("huge,close,tiny\n-1e308,1000000000000001,1e-300\n1e308,1000000000000003,3e-300");
  EXPECT_THAT(cells_of(prepare(table, Scaling::standard)), near({-1, -1, -1, 1, 1, 1}));
  EXPECT_THAT(error_of([&] {
                return prepare(table, table_of("huge,close,tiny\n0,0,1e99"), Scaling::standard);
              }),
              HasSubstr("line 2: a value lies too far"));
}

TEST(Preparation, InfinityIsRefusedWithItsPlace) {
  EXPECT_THAT(error_of([] { return prepare(table_of("a,b\n1,2\n3,1e999"), Scaling::none); }),
              HasSubstr("line 3, column 'b': the value is inf"));
  EXPECT_THAT(
      error_of([] { return prepare(Matrix::dense<float>({1, -INFINITY}, 1, 2), Scaling::none); }),
      HasSubstr("row 0, column 1: the value is -inf"));
}

}  // namespace
}  // namespace hingewood::data
