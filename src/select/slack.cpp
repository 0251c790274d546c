#include <algorithm>

#include "core/fail.hpp"
#include "hingewood/metrics.hpp"

namespace hingewood {

std::vector<double> slack(const Model& model, const Table& table,
                          std::span<const std::int32_t> classes, const Context& context) {
  const std::vector<Contrast> contrasts = model.contrasts();
  if (contrasts.empty()) fail<ParameterError>("only an SVM classifier has slack; give one");
  if (const auto* linear = std::get_if<LinearParams>(&model.params());
      linear != nullptr && linear->multi_class != MultiClass::ovr && contrasts.size() > 1) {
    fail<ParameterError>(
        "with multi_class crammer_singer a class has no slack of its own; use the decision values");
  }
  if (classes.size() != table.rows()) {
    fail("there are {} labels for {} rows; give one for each row", classes.size(), table.rows());
  }
  std::vector<double> values =
      model.predict_rows(table, {.decisions = Decisions::pairwise}, context).decisions;
  auto value = values.begin();
  for (std::size_t row = 0; row < classes.size(); ++row) {
    if (static_cast<std::size_t>(classes[row]) >= model.labels().size()) {
      fail("{}: the label is not a class of the model; give labels as in training",
           table.place(row));
    }
    for (const Contrast& contrast : contrasts) {
      const int side = contrast.side(classes[row]);
      *value = side == 0 ? 0 : std::max(0.0, 1 - (side * *value));
      ++value;
    }
  }
  return values;
}

}  // namespace hingewood
