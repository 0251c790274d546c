#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "hingewood/model.hpp"

namespace hingewood::model {
namespace {

TEST(SavedPrecision, ALoadedModelPredictsTheSameBits) {
  std::vector<double> cells;
  std::vector<double> labels;
  for (int row = 0; row < 40; ++row) {
    cells.push_back(std::sin(row));
    labels.push_back(row % 2);
  }
  const Table rows(Matrix::dense(cells, cells.size(), 1));
  for (const Precision precision : {Precision::single, Precision::double_}) {
    const Model saved =
        train(rows, Column::numeric("y", labels), {}, SvmParams{.precision = precision});
    const Model loaded = Model::from_bytes(saved.to_bytes());
    EXPECT_EQ(loaded.predict_rows(rows, {.decisions = Decisions::pairwise}).decisions,
              saved.predict_rows(rows, {.decisions = Decisions::pairwise}).decisions);
  }
}

}  // namespace
}  // namespace hingewood::model
