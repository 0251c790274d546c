#include "svm/route_trial.hpp"

#include <cmath>
#include <vector>

#include "core/shuffle.hpp"
#include "svm/approximate/landmark_fit.hpp"
#include "svm/kernel/kernel_function.hpp"
#include "svm/local/local_fit.hpp"
#include "svm/one_vs_one.hpp"

namespace hingewood::svm {
namespace {

constexpr std::size_t trial_rows = 24'000;
/// Beyond these, landmarks are slow whatever their accuracy.
constexpr std::size_t most_classes = 10;

/// Each row's weighted error.
std::vector<double> errors_of(const auto& predictor, const Matrix& rows, RowList held_out,
                              const data::Targets& targets, const Context& context) {
  const std::size_t classes = targets.labels.size();
  const std::size_t functions = classes == 0 ? 1 : class_pairs(classes).size();
  std::vector<double> values(held_out.size() * functions);
  predictor.decision_values(rows.take(held_out), values, context);
  std::vector<double> errors;
  errors.reserve(held_out.size());
  for (const std::size_t row : held_out) {
    const auto own = std::span(values).subspan(errors.size() * functions, functions);
    const double error =
        classes == 0
            ? std::abs(own[0] - targets.values[row])
            : static_cast<double>(voted_class(own, classes, false) != targets.classes[row]);
    errors.push_back(targets.weight(row) * error);
  }
  return errors;
}

}  // namespace

bool landmarks_beat_cells(const Matrix& rows, const data::Targets& targets, const SvmParams& params,
                          const Context& context) try {
  check_landmark_params(params, Task::classify);
  if (targets.labels.size() > most_classes || !is_always_mercer(params.kernel, params.coef0))
    return false;
  std::vector<std::size_t> drawn = first_rows(rows.rows());
  std::erase_if(drawn, [&](std::size_t row) { return targets.weight(row) == 0; });
  Random random(0);
  shuffle(drawn, random);
  const RowList sample = RowList(drawn).first(std::min(drawn.size(), trial_rows));
  const RowList held_out = sample.first(sample.size() / 3);
  const RowList seen = sample.subspan(held_out.size());
  const auto of_seen = [&](auto list) { return gather(list, list.empty() ? RowList() : seen); };
  const auto classes = of_seen(targets.classes);
  const auto weights = of_seen(targets.weights);
  const auto values = of_seen(targets.values);
  const data::Targets own = {targets.labels, classes, weights, values};
  const Matrix training = rows.take(seen);

  SvmParams trial = params;
  trial.time_limit = 5;
  trial.tol = std::max(params.tol, 0.01);
  trial.cell_size = 1000;
  const LocalSvm local = fit_local_svm(training, own, trial, nullptr, context);
  const auto by_cells = errors_of(LocalPredictor(local), rows, held_out, targets, context);
  trial.cell_size.reset();
  trial.n_landmarks = 250;
  const auto by_landmarks =
      errors_of(KernelPredictor(fit_with_landmarks(training, own, trial, nullptr, context)), rows,
                held_out, targets, context);
  double lead = 0;
  double noise = 0;
  for (std::size_t place = 0; place < held_out.size(); ++place) {
    lead += by_cells[place] - by_landmarks[place];
    noise = std::hypot(noise, by_cells[place] - by_landmarks[place]);
  }
  return lead > noise;
} catch (const Error&) {
  context.throw_if_cancelled();
  return false;  // Landmarks refuse these parameters, or the sample lacks a class.
}

}  // namespace hingewood::svm
