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

std::vector<double> values_by_class(std::string_view name, const LabelWeights& listed,
                                    std::span<const std::string> labels) {
  std::vector<double> values(labels.size(), 1.0);
  if (listed.empty()) return values;
  const SpellingIndex known(labels);
  std::vector<bool> is_named(values.size());
  for (const auto& [label, value] : listed) {
    const auto index = known.find(label);
    if (!index) {
      fail<ParameterError>("{} names {}, which is not a class; the classes are {}", name,
                           text::quote(label), text::quote_list(labels));
    }
    if (is_named[*index]) {
      fail<ParameterError>("{} names the class {} twice; keep one of its values", name,
                           text::quote(labels[*index]));
    }
    is_named[*index] = true;
    values[*index] = value;
  }
  return values;
}

std::vector<double> class_weight_factors(const ClassWeight& choice, const Targets& targets) {
  if (choice.balanced) return balanced_factors(targets);
  return values_by_class("class_weight", choice.by_label, targets.labels);
}

void require_two_classes(std::size_t with_weight) {
  if (with_weight >= 2) return;
  fail(
      "fewer than two classes have a weight above zero; give weight to the rows of at least two "
      "classes");
}

}  // namespace hingewood::data
