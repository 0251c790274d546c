#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/input_rows.hpp"
#include "hingewood/metrics.hpp"
#include "model/file/bytes.hpp"

/// Conformal prediction (Vovk, Gammerman and Shafer, 2005), from the errors that training rows get
/// out of fold or out of bag. docs/ranges.md defines the scores.
namespace hingewood::model {

struct Conformal {
  /// The nonconformity score that reaches a coverage of 0.001, 0.002, and so on as far as the rows
  /// support. Empty unless the model is conformal.
  std::vector<double> cutoffs = {};
  double floor = 0;  ///< A regressor's errors are divided by this plus the row's spread.

  [[nodiscard]] double most_coverage() const;

  /// Throws `ParameterError`, with what can be had, for a coverage that cannot.
  [[nodiscard]] double cutoff(double coverage) const;
};

/// For each tree, whether each row was out of its bag.
using OutOfBagRows = std::vector<std::vector<bool>>;

/// What ranges are built from, row-major: the nonconformity score of each class, or a regressor's
/// spread. `predictions` has probabilities, or else per-class decision values. With `out_of_bag`, a
/// spread is over only those trees.
std::vector<double> uncertainties(const Model& model, const data::InputRows& input,
                                  const Predictions& predictions, const Context& context,
                                  const OutOfBagRows& out_of_bag = {});

/// From rows that the models behind their predictions had not seen.
Conformal fit_conformal(const Truth& truth, const Predictions& predictions,
                        std::span<const double> uncertainties);

/// Fills in the intervals, or the sets, each of which also holds the predicted class.
void add_ranges(const Conformal& conformal, double coverage, std::span<const double> uncertainties,
                Predictions& predictions);

void write_conformal(ByteWriter& out, const Conformal& conformal);
Conformal read_conformal(ByteReader& in);

}  // namespace hingewood::model
