#pragma once

#include <utility>
#include <vector>

#include "core/function_ref.hpp"
#include "model/predictor.hpp"

namespace hingewood {

/// How more than two classes are told apart: each from each, or each from the rest.
enum class Scheme : std::uint8_t { pairs, rest };

std::vector<Contrast> contrasts_of(Scheme scheme, std::size_t classes);

/// Throws with the place of the first row whose decision value is not finite.
void require_finite_decisions(std::span<const double> values, const Batch& batch);

/// Turns an SVM's decision values into classes, probabilities, values or verdicts.
class SvmPredictor : public Predictor {
 public:
  [[nodiscard]] std::size_t values_per_row() const final { return reports().size(); }
  [[nodiscard]] std::size_t decisions_per_row(Decisions wanted) const final;
  [[nodiscard]] bool has_probabilities() const final { return !rule_.calibration.empty(); }
  [[nodiscard]] std::vector<Contrast> contrasts() const final;

  void predict(const Batch& batch, Decisions wanted, const Outputs& out,
               const Context& context) const final;

  /// The same for rows whose `decision_values` come from `compute`.
  void decide(std::size_t rows, FunctionRef<void(std::span<double>)> compute, Decisions wanted,
              const Outputs& out, const Context& context) const;

  /// Writes a value for each prepared row and each of `reports()`, row-major.
  virtual void decision_values(const Matrix& rows, std::span<double> out,
                               const Context& context) const = 0;

  /// Prepared rows for explanations to compare with. There may be none.
  [[nodiscard]] const Matrix& background() const { return rule_.background; }

 protected:
  struct Rule {
    Task task;
    std::size_t classes;  ///< Of a classifier.
    Scheme scheme;
    bool break_ties = false;
    std::vector<Sigmoid> calibration;
    Matrix background;
  };

  explicit SvmPredictor(Rule rule) : rule_(std::move(rule)) {}

 private:
  /// Whether the wanted values are scores made from those of the pairs.
  [[nodiscard]] bool tallies(Decisions wanted) const;

  /// Writes `probabilities` too, if the model has them.
  [[nodiscard]] std::int32_t choose(std::span<const double> values,
                                    std::span<double> probabilities) const;

  Rule rule_;
};

}  // namespace hingewood
