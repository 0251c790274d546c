#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "data/prepare_rows.hpp"
#include "hingewood/model.hpp"
#include "model/bytes.hpp"

namespace hingewood {

/// Consecutive rows to predict. A learner reads `input` as it is, or takes the rows `prepared`.
struct Batch {
  const InputRows* input;
  const Preparation* preparation;
  bool has_missing;
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::size_t rows() const { return end - begin; }
  [[nodiscard]] Matrix prepared(const Context& context) const {
    return prepare_rows(*input, *preparation, has_missing, begin, end, context);
  }
};

/// One batch's part of each list of `Predictions`. A list that is not wanted is empty.
struct Outputs {
  std::span<std::int32_t> classes;
  std::span<double> values;
  std::span<double> decisions;
  std::span<double> probabilities;
};

/// The fitted learner within a model. Immutable. learner.hpp says how to add one.
class Predictor {
 public:
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  /// The number of values that `predict` holds for each row, which bounds a batch.
  [[nodiscard]] virtual std::size_t values_per_row() const = 0;

  virtual void predict(const Batch& batch, Decisions wanted, const Outputs& out,
                       const Context& context) const = 0;

  /// Appends the learner's sections to a model file.
  virtual void write(ByteWriter& out) const = 0;

  /// Zero if the learner has no decision values.
  [[nodiscard]] virtual std::size_t decisions_per_row(Decisions /*wanted*/) const { return 0; }

  /// Whether the learner reads missing values and categories as they are, with no preparation.
  [[nodiscard]] virtual bool takes_raw_columns() const { return false; }

  // As in `Model`.
  [[nodiscard]] virtual bool has_probabilities() const { return false; }
  [[nodiscard]] virtual std::span<const FitReport> reports() const { return {}; }
  [[nodiscard]] virtual std::vector<Contrast> contrasts() const { return {}; }
  [[nodiscard]] virtual const KernelSvm* kernel_svm() const { return nullptr; }
  [[nodiscard]] virtual const LinearSvm* linear_svm() const { return nullptr; }
  [[nodiscard]] virtual std::span<const Tree> trees() const { return {}; }
};

}  // namespace hingewood
