#include <array>
#include <vector>

#include "core/fail.hpp"
#include "core/parameter_domains.hpp"
#include "metrics/scores.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

struct Naming {
  std::string_view name;
  std::string_view title;
};

/// In the order of `Metric`.
constexpr auto namings = std::to_array<Naming>({{"accuracy", "Accuracy"},
                                                {"balanced_accuracy", "Balanced accuracy"},
                                                {"precision", "Precision"},
                                                {"recall", "Recall"},
                                                {"f1", "F1"},
                                                {"auroc", "AUROC"},
                                                {"average_precision", "Average precision"},
                                                {"log_loss", "Log loss"},
                                                {"rmse", "RMSE"},
                                                {"mae", "MAE"},
                                                {"r2", "R2"},
                                                {"median_ae", "Median error"},
                                                {"mape", "Percentage error"},
                                                {"mean_cost", "Cost per row"}});
static_assert(namings.size() == static_cast<std::size_t>(Metric::mean_cost) + 1);

}  // namespace

std::string_view metric_name(Metric metric) {
  return namings.at(static_cast<std::size_t>(metric)).name;
}

std::string_view metric_title(Metric metric) {
  return namings.at(static_cast<std::size_t>(metric)).title;
}

Metric parse_metric(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Naming& naming : namings) {
    if (naming.name == name) return static_cast<Metric>(names.size());
    names.push_back(naming.name);
  }
  fail<ParameterError>("metric is {}; it must be {}", text::quote(name),
                       domain::alternatives(names));
}

Task metric_task(Metric metric) {
  return metric >= Metric::rmse && metric <= Metric::mape ? Task::regress : Task::classify;
}

bool is_loss(Metric metric) { return metric >= Metric::log_loss && metric != Metric::r2; }

std::string metric_text(Metric metric, double value) {
  if (metric <= Metric::balanced_accuracy || metric == Metric::mape)
    return fmt::format("{:.2f}%", 100 * value);
  if (metrics::has_unit(metric)) return fmt::format("{:.6g}", value);
  if (metric == Metric::mean_cost) return fmt::format("{:.5g}", value);
  return fmt::format("{:.4f}", value);
}

const Score* find_score(std::span<const Score> scores, Metric metric) {
  for (const Score& score : scores) {
    if (score.metric == metric) return &score;
  }
  return nullptr;
}

}  // namespace hingewood
