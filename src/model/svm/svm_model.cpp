#include "model/svm/svm_model.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "core/parallel.hpp"
#include "data/rows_per_block.hpp"
#include "svm/one_vs_one.hpp"
#include "svm/predict/calibration.hpp"

namespace hingewood::model {

void require_finite_decisions(std::span<const double> values, const Batch& batch) {
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  const auto row = static_cast<std::size_t>(bad - values.begin()) / (values.size() / batch.rows());
  fail("{}: the decision value overflows; check the row's units",
       batch.input->place(batch.begin + row));
}

std::vector<Contrast> contrasts_of(Multiclass scheme, std::size_t classes) {
  if (classes == 2) return {Contrast{}};
  std::vector<Contrast> contrasts;
  if (scheme == Multiclass::one_vs_one) {
    for (const auto [first, second] : svm::class_pairs(classes)) {
      contrasts.push_back({static_cast<std::int32_t>(first), static_cast<std::int32_t>(second)});
    }
    return contrasts;
  }
  for (std::size_t label = 0; label < classes; ++label) {
    contrasts.push_back({static_cast<std::int32_t>(label), Contrast::rest});
  }
  return contrasts;
}

std::vector<Contrast> SvmModel::contrasts() const {
  if (config_.task != Task::classify) return {};
  return contrasts_of(config_.scheme, config_.classes);
}

bool SvmModel::aggregates_votes(Decisions wanted) const {
  return wanted == Decisions::per_class && config_.scheme == Multiclass::one_vs_one &&
         config_.classes > 2;
}

std::size_t SvmModel::decisions_per_row(Decisions wanted) const {
  if (config_.task == Task::regress) return 0;
  return aggregates_votes(wanted) ? config_.classes : reports().size();
}

std::int32_t SvmModel::choose(std::span<const double> values,
                              std::span<double> probabilities) const {
  if (config_.task == Task::outliers) return values[0] >= 0 ? 1 : 0;
  const bool by_pairs = config_.scheme == Multiclass::one_vs_one || config_.classes == 2;
  if (!has_probabilities()) {
    return by_pairs ? svm::voted_class(values, config_.classes, config_.break_ties)
                    : argmax<std::int32_t>(values);
  }
  if (by_pairs) {
    svm::couple_pairs(values, config_.calibration, probabilities);
  } else {
    svm::normalize_against_rest(values, config_.calibration, probabilities);
  }
  return argmax<std::int32_t>(probabilities);
}

void SvmModel::predict(const Batch& batch, Decisions wanted, const Outputs& out,
                       const Context& context) const {
  const auto compute = [&](std::span<double> values) {
    decision_values(batch.prepared(context), values, context);
    require_finite_decisions(values, batch);
  };
  decide(batch.rows(), compute, wanted, out, context);
}

void SvmModel::decide(std::size_t rows, FunctionRef<void(std::span<double>)> compute,
                      Decisions wanted, const Outputs& out, const Context& context) const {
  const std::size_t functions = reports().size();
  const std::size_t classes = config_.classes;
  const bool by_votes = aggregates_votes(wanted);
  std::span<double> values = config_.task == Task::regress ? out.values : out.decisions;
  std::vector<double> scratch(values.empty() || by_votes ? rows * functions : 0);
  if (!scratch.empty()) values = scratch;
  compute(values);
  if (config_.task == Task::regress) return;

  const std::size_t work = functions * (has_probabilities() ? 32 + classes : 4);
  parallel_blocks(rows, data::rows_per_block(work), [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    std::vector<double> unwanted(classes);
    for (std::size_t row = begin; row < end; ++row) {
      const auto own = values.subspan(row * functions, functions);
      out.classes[row] = choose(own, out.probabilities.empty()
                                         ? std::span(unwanted)
                                         : out.probabilities.subspan(row * classes, classes));
      if (by_votes) svm::scores_from_pairs(own, out.decisions.subspan(row * classes, classes));
    }
  });
}

}  // namespace hingewood::model
