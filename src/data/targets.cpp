#include "data/targets.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "data/spelling.hpp"
#include "text/messages.hpp"

namespace hingewood::data {
namespace {

std::vector<double> balanced_factors(const Targets& targets) {
  std::vector<double> totals = targets.class_totals();
  // A class with no weight counts as absent, so the others get what they would without it.
  const auto present = std::ranges::count_if(totals, [](double total) { return total > 0; });
  const double sum = std::accumulate(totals.begin(), totals.end(), 0.0);
  for (double& total : totals) total = total > 0 ? sum / (static_cast<double>(present) * total) : 1;
  return totals;
}

}  // namespace

std::vector<double> Targets::class_totals() const {
  std::vector<double> totals(labels.size());
  for (std::size_t row = 0; row < classes.size(); ++row) {
    const auto label = static_cast<std::size_t>(classes[row]);
    if (label < totals.size()) totals[label] += weight(row);
  }
  return totals;
}

std::vector<double> class_weight_factors(const ClassWeight& choice, const Targets& targets) {
  if (choice.balanced) return balanced_factors(targets);
  std::vector<double> factors(targets.labels.size(), 1.0);
  if (choice.by_label.empty()) return factors;
  const SpellingIndex labels(targets.labels);
  std::vector<bool> listed(factors.size());
  for (const auto& [label, factor] : choice.by_label) {
    const auto index = labels.find(label);
    if (!index) {
      fail<ParameterError>("class_weight names {}, which is not a class; the classes are {}",
                           text::quote(label), text::quote_list(targets.labels));
    }
    if (listed[*index]) {
      fail<ParameterError>("class_weight names the class {} twice; keep one of its weights",
                           text::quote(targets.labels[*index]));
    }
    listed[*index] = true;
    factors[*index] = factor;
  }
  return factors;
}

void require_two_classes(std::size_t with_weight) {
  if (with_weight >= 2) return;
  fail(
      "fewer than two classes have a weight above zero; give weight to the rows of at least two "
      "classes");
}

}  // namespace hingewood::data
