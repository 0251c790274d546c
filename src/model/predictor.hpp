#pragma once

#include <cstddef>
#include <memory>

#include "hingewood/model.hpp"
#include "model/bytes.hpp"

namespace hingewood {

/// The fitted learner within a model. Immutable.
///
/// A kind of model is an alternative of `Params`, a subclass of this, and overloads of
/// `fit_predictor` and `read_predictor` for its parameters.
class Predictor {
 public:
  Predictor() = default;
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  virtual ~Predictor() = default;

  /// The number of values that `predict` holds for each row, which bounds a batch.
  [[nodiscard]] virtual std::size_t values_per_row() const = 0;

  /// Sizes `out` for `rows` rows and the wanted decision values.
  virtual void allocate(Predictions& out, std::size_t rows, Decisions wanted) const = 0;

  /// Fills `out` from row `first` on with the predictions for prepared `rows`.
  virtual void predict(const Matrix& rows, Decisions wanted, Predictions& out, std::size_t first,
                       const Context& context) const = 0;

  /// Appends the learner's sections to a model file.
  virtual void write(ByteWriter& out) const = 0;

  [[nodiscard]] virtual const KernelSvm* kernel_svm() const { return nullptr; }
};

/// What the rest of a model file says, and the learner's sections must agree with.
struct ModelShape {
  std::size_t training_rows = 0;
  std::size_t prepared_width = 0;
  std::size_t classes = 0;
};

}  // namespace hingewood
