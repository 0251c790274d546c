#include "select/class_tally.hpp"

#include "select/class_scores.hpp"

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
    predicted_.push_back(predictions.classes[row]);
    if (!predictions.probabilities.empty()) {
      const std::size_t known = model_->labels().size();
      const auto code = static_cast<std::size_t>(truth_.back());
      likelihoods_.push_back(code < known ? predictions.probabilities[(row * known) + code] : 0);
    }
    const std::size_t width = all.size() / classes.codes.size();
    for (const double score : all.subspan(row * width, width)) scores_.push_back(score);
  }
}

void ClassTally::finish(Evaluation& result, const Context& context) const {
  // Put in order only now, so that it does not matter which batch brought a label.
  const Classes novel = find_classes(Column::text("", novel_));
  const std::size_t known = model_->labels().size();
  result.labels.assign(model_->labels().begin(), model_->labels().end());
  result.labels.insert(result.labels.end(), novel.labels.begin(), novel.labels.end());
  std::vector<std::int32_t> truth = truth_;
  for (std::int32_t& code : truth) {
    const auto index = static_cast<std::size_t>(code);
    if (index >= known) code = static_cast<std::int32_t>(known) + novel.codes[index - known];
  }
  result.confusion = confusion_matrix(truth, predicted_, result.labels.size());
  result.accuracy = accuracy(result.confusion);
  result.scores =
      class_scores({truth, predicted_, known, scores_.size() / rows(),
                    [&](std::size_t position) { return scores_[position]; }, likelihoods_},
                   context);
  if (const Score* area = find_score(result.scores, Metric::auroc)) result.auroc = area->value;
}

}  // namespace hingewood
