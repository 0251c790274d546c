#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/spelling.hpp"
#include "hingewood/metrics.hpp"

namespace hingewood {

/// Gathers true and predicted classes a batch at a time. The model must outlive it.
class ClassTally {
 public:
  explicit ClassTally(const Model& model);

  /// The model's index for a label. One that it lacks gets a number beyond the model's.
  std::int32_t index_of(const std::string& label);

  /// `indices` has the index for each of the classes' labels. Rows with no class are passed over.
  void add(const Classes& classes, std::span<const std::int32_t> indices,
           const Predictions& predictions);

  [[nodiscard]] std::size_t rows() const { return truth_.size(); }
  [[nodiscard]] std::size_t novel_labels() const { return novel_.size(); }

  /// Fills in the labels, the confusion matrix and the scores.
  void finish(Evaluation& result, const Context& context) const;

 private:
  const Model* model_;
  SpellingIndex known_;
  std::vector<std::string> novel_;
  std::map<std::string, std::size_t> novel_places_;
  std::vector<std::int32_t> truth_;
  std::vector<std::int32_t> predicted_;
  std::vector<double> likelihoods_;  ///< As in `ClassEvidence`.
  std::deque<double> scores_;        ///< Row-major. A vector would hold them twice while it grows.
};

}  // namespace hingewood
