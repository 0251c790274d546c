#include "select/class_tally.hpp"

namespace hingewood {

ClassTally::ClassTally(const Model& model) : model_(&model), known_(model.labels()) {}

std::int32_t ClassTally::index_of(const std::string& label) {
  if (const auto index = known_.find(label)) return static_cast<std::int32_t>(*index);
  const auto [entry, fresh] = novel_places_.try_emplace(label, novel_.size());
  if (fresh) novel_.push_back(label);
  return static_cast<std::int32_t>(model_->labels().size() + entry->second);
}

void ClassTally::add(const Classes& classes, std::span<const std::int32_t> indices,
                     const Predictions& predictions) {
  const std::span<const double> all =
      predictions.decisions.empty() ? predictions.probabilities : predictions.decisions;
  for (std::size_t row = 0; row < classes.codes.size(); ++row) {
    if (classes.codes[row] == Column::missing_code) continue;
    truth_.push_back(indices[static_cast<std::size_t>(classes.codes[row])]);
    ++counts_[{truth_.back(), predictions.classes[row]}];
    const std::size_t width = all.size() / classes.codes.size();
    for (const double score : all.subspan(row * width, width)) scores_.push_back(score);
  }
}

std::optional<double> ClassTally::mean_auroc(const Context& context) const {
  const std::size_t width = scores_.size() / rows();
  std::vector<double> scores(rows());
  double sum = 0;
  double count = 0;
  for (std::size_t column = 0; column < width; ++column) {
    context.throw_if_cancelled();
    for (std::size_t row = 0; row < rows(); ++row) scores[row] = scores_[(row * width) + column];
    const auto positive = width == 1 ? 1 : static_cast<std::int32_t>(column);
    if (const auto area = auroc(truth_, scores, positive)) {
      sum += *area;
      ++count;
    }
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

void ClassTally::finish(Evaluation& result, const Context& context) const {
  // Put in order only now, so that it does not matter which batch brought a label.
  const Classes novel = find_classes(Column::text("", novel_));
  const std::size_t known = model_->labels().size();
  result.labels.assign(model_->labels().begin(), model_->labels().end());
  result.labels.insert(result.labels.end(), novel.labels.begin(), novel.labels.end());
  result.confusion = confusion_matrix({}, {}, result.labels.size());
  for (const auto& [classes, count] : counts_) {
    const auto [truth, predicted] = classes;
    const std::size_t line =
        truth < known ? truth : known + static_cast<std::size_t>(novel.codes[truth - known]);
    result.confusion[line][predicted] += count;
  }
  result.accuracy = accuracy(result.confusion);
  result.auroc = mean_auroc(context);
}

}  // namespace hingewood
