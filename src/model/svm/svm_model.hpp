#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/function_ref.hpp"
#include "hingewood/detail/summary.hpp"
#include "hingewood/fit_report.hpp"
#include "model/batch.hpp"
#include "model/file/bytes.hpp"
#include "model/file/model_shape.hpp"

namespace hingewood::model {

enum class Multiclass : std::uint8_t { one_vs_one, one_vs_rest };

std::vector<Contrast> contrasts_of(Multiclass scheme, std::size_t classes);

/// Throws with the place of the first row whose decision value is not finite.
void require_finite_decisions(std::span<const double> values, const Batch& batch);

/// The prepared rows that an SVM's explanations compare with. There may be none.
struct Background {
  Matrix rows;
  /// What a file may hold of them. It differs only for a model from format 1, which kept rows.
  Matrix saved = rows;
};

/// What kernel and linear SVMs share: decision functions, and how their values become classes,
/// probabilities, values or verdicts.
class SvmModel {
 public:
  SvmModel(const SvmModel&) = delete;
  SvmModel& operator=(const SvmModel&) = delete;
  virtual ~SvmModel() = default;

  // See `FittedKind`.
  static constexpr bool takes_raw_columns = false;
  [[nodiscard]] std::size_t values_per_row() const { return reports().size(); }
  [[nodiscard]] std::size_t decisions_per_row(Decisions wanted) const;
  [[nodiscard]] bool has_probabilities() const { return !config_.calibration.empty(); }
  [[nodiscard]] virtual std::span<const FitReport> reports() const = 0;
  [[nodiscard]] virtual std::size_t operations_per_row() const = 0;
  [[nodiscard]] std::vector<Contrast> contrasts() const;
  [[nodiscard]] double probability_of(double score) const {
    return config_.calibration.front()(score);
  }
  void predict(const Batch& batch, Decisions wanted, const Outputs& out,
               const Context& context) const;

  /// The same for rows whose `decision_values` come from `compute`.
  void decide(std::size_t rows, FunctionRef<void(std::span<double>)> compute, Decisions wanted,
              const Outputs& out, const Context& context) const;

  /// Writes a value for each prepared row and each of `reports()`, row-major.
  virtual void decision_values(const Matrix& rows, std::span<double> out,
                               const Context& context) const = 0;

  /// Each function's normal vector on the prepared columns, one to a row. Unless the functions are
  /// linear, that is only their linear part.
  [[nodiscard]] virtual Matrix weights() const = 0;
  [[nodiscard]] virtual bool is_linear() const = 0;
  [[nodiscard]] virtual std::span<const double> intercepts() const = 0;

  [[nodiscard]] Multiclass scheme() const { return config_.scheme; }
  [[nodiscard]] bool breaks_ties() const { return config_.break_ties; }
  [[nodiscard]] const std::vector<Sigmoid>& calibration() const { return config_.calibration; }
  [[nodiscard]] const Background& background() const { return config_.background; }

  /// Whether the wanted values are scores made from those of the pairs.
  [[nodiscard]] bool aggregates_votes(Decisions wanted) const;

 protected:
  struct Config {
    Task task;
    std::size_t classes;  ///< Of a classifier.
    Multiclass scheme;
    bool break_ties = false;
    std::vector<Sigmoid> calibration;
    Background background;
  };

  explicit SvmModel(Config config) : config_(std::move(config)) {}

 private:
  /// Writes `probabilities` too, if the model has them.
  [[nodiscard]] std::int32_t choose(std::span<const double> values,
                                    std::span<double> probabilities) const;

  Config config_;
};

// The parts of a model file that both share.
void write_reports(ByteWriter& out, std::span<const FitReport> reports);
std::vector<FitReport> read_reports(ByteReader& in, std::size_t functions);

void write_calibration(ByteWriter& out, std::span<const Sigmoid> calibration);
std::vector<Sigmoid> read_calibration(ByteReader& in, const ModelShape& shape,
                                      std::size_t functions);

}  // namespace hingewood::model
