#pragma once

#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "model/svm/kernel_model.hpp"
#include "model/svm/linear_model.hpp"
#include "model/svm/local_model.hpp"
#include "model/trees/trees_model.hpp"

namespace hingewood::model {

/// The weighted mean of some models' values or probabilities, with the likeliest classes.
Predictions weighted_mean(std::span<const double> weights, std::span<const Predictions> parts);

/// Models of the same columns and target, whose values or probabilities are averaged.
class BlendModel {
 public:
  struct Member {
    Params params;
    data::Preparation preparation;
    std::shared_ptr<
        const std::variant<KernelModel, LocalModel, LinearModel, TreesModel, BlendModel>>
        fitted;
  };

  /// `classes` is 0 for a regressor.
  BlendModel(std::vector<double> weights, std::vector<Member> members, std::size_t classes,
             const Schema& schema);

  // See `FittedKind`.
  static constexpr bool takes_raw_columns = true;
  [[nodiscard]] std::size_t values_per_row() const { return values_per_row_; }
  [[nodiscard]] static std::size_t decisions_per_row(Decisions /*wanted*/) { return 0; }
  [[nodiscard]] bool has_probabilities() const { return classes_ > 0; }
  [[nodiscard]] static std::span<const FitReport> reports() { return {}; }
  [[nodiscard]] static std::vector<Contrast> contrasts() { return {}; }
  [[nodiscard]] static double probability_of(double score) { return score; }
  [[nodiscard]] std::size_t operations_per_row() const;
  void predict(const Batch& batch, Decisions wanted, const Outputs& out,
               const Context& context) const;
  [[nodiscard]] static Summary summarise(const Model& /*model*/) { return {.title = "Blend"}; }
  void write(ByteWriter& out) const;

  [[nodiscard]] std::span<const double> weights() const { return weights_; }
  [[nodiscard]] std::span<const Member> members() const { return members_; }

 private:
  std::vector<double> weights_;
  std::vector<Member> members_;
  std::size_t classes_;
  std::size_t values_per_row_;
};

}  // namespace hingewood::model
