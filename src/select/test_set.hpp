#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hingewood/cross_validation.hpp"
#include "metrics/scores.hpp"

namespace hingewood::select {

Examples take(const Examples& examples, const std::vector<std::size_t>& rows);

/// The held-out rows, which score each model and tell a real difference from noise.
class TestSet {
 public:
  TestSet(const Examples& examples, const std::vector<std::size_t>& rows,
          std::span<const std::int32_t> groups);

  /// The score on all the rows, then with each block of them left out. A group stays in one block.
  using Result = std::vector<std::optional<Score>>;

  [[nodiscard]] Predictions predict(const Model& model, const Context& context) const;
  [[nodiscard]] Result score(const Predictions& predictions, Metric metric,
                             const Context& context) const;
  [[nodiscard]] Evaluation evaluate(const Model& model, const Context& context) const;

 private:
  Examples examples_;
  Truth truth_;
  std::vector<metrics::RowWeights> weightings_;
};

/// Whether `leader` beats this `figure` of `other` significantly, by a paired jackknife.
bool is_significant(const TestSet::Result& leader, const TestSet::Result& other,
                    double Score::* figure);

}  // namespace hingewood::select
