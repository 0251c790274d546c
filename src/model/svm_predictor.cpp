#include "model/svm_predictor.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/order_statistics.hpp"
#include "core/parallel.hpp"
#include "data/finite.hpp"
#include "svm/calibration.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood {

void require_finite_decisions(std::span<const double> values, const Batch& batch) {
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  const auto row = static_cast<std::size_t>(bad - values.begin()) / (values.size() / batch.rows());
  fail("{}: the decision value overflows; check the row's units",
       batch.input->place(batch.begin + row));
}

std::vector<Contrast> contrasts_of(Scheme scheme, std::size_t classes) {
  if (classes == 2) return {Contrast{}};
  std::vector<Contrast> contrasts;
  if (scheme == Scheme::pairs) {
    for (const auto [first, second] : class_pairs(classes)) {
      contrasts.push_back({static_cast<std::int32_t>(first), static_cast<std::int32_t>(second)});
    }
    return contrasts;
  }
  for (std::size_t label = 0; label < classes; ++label) {
    contrasts.push_back({static_cast<std::int32_t>(label), Contrast::rest});
  }
  return contrasts;
}

std::vector<Contrast> SvmPredictor::contrasts() const {
  if (rule_.task != Task::classify) return {};
  return contrasts_of(rule_.scheme, rule_.classes);
}

bool SvmPredictor::tallies(Decisions wanted) const {
  return wanted == Decisions::per_class && rule_.scheme == Scheme::pairs && rule_.classes > 2;
}

std::size_t SvmPredictor::decisions_per_row(Decisions wanted) const {
  if (rule_.task == Task::regress) return 0;
  return tallies(wanted) ? rule_.classes : reports().size();
}

std::int32_t SvmPredictor::choose(std::span<const double> values,
                                  std::span<double> probabilities) const {
  if (rule_.task == Task::outliers) return values[0] >= 0 ? 1 : 0;
  const bool by_pairs = rule_.scheme == Scheme::pairs || rule_.classes == 2;
  if (!has_probabilities()) {
    return by_pairs ? elect_class(values, rule_.classes, rule_.break_ties)
                    : place_of_highest<std::int32_t>(values);
  }
  if (by_pairs) {
    couple_pairs(values, rule_.calibration, probabilities);
  } else {
    normalize_against_rest(values, rule_.calibration, probabilities);
  }
  return place_of_highest<std::int32_t>(probabilities);
}

void SvmPredictor::predict(const Batch& batch, Decisions wanted, const Outputs& out,
                           const Context& context) const {
  const auto compute = [&](std::span<double> values) {
    decision_values(batch.prepared(context), values, context);
    require_finite_decisions(values, batch);
  };
  decide(batch.rows(), compute, wanted, out, context);
}

void SvmPredictor::decide(std::size_t rows, FunctionRef<void(std::span<double>)> compute,
                          Decisions wanted, const Outputs& out, const Context& context) const {
  const std::size_t functions = reports().size();
  const std::size_t classes = rule_.classes;
  const bool tallied = tallies(wanted);
  std::span<double> values = rule_.task == Task::regress ? out.values : out.decisions;
  std::vector<double> scratch(values.empty() || tallied ? rows * functions : 0);
  if (!scratch.empty()) values = scratch;
  compute(values);
  if (rule_.task == Task::regress) return;

  const std::size_t work = functions * (has_probabilities() ? 32 + classes : 4);
  parallel_blocks(rows, rows_per_block(work), [&](std::size_t begin, std::size_t end) {
    context.throw_if_cancelled();
    std::vector<double> unwanted(classes);
    for (std::size_t row = begin; row < end; ++row) {
      const auto own = values.subspan(row * functions, functions);
      out.classes[row] = choose(own, out.probabilities.empty()
                                         ? std::span(unwanted)
                                         : out.probabilities.subspan(row * classes, classes));
      if (tallied) scores_from_pairs(own, out.decisions.subspan(row * classes, classes));
    }
  });
}

}  // namespace hingewood
