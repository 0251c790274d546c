#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "core/fail.hpp"
#include "data/spelling.hpp"
#include "hingewood/model.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

constexpr std::array<std::string_view, 4> task_names = {"auto", "classify", "regress", "outliers"};

/// The rows that have each whole number of a range.
using Histogram = std::span<const double>;

double sum(Histogram rows) { return std::accumulate(rows.begin(), rows.end(), 0.0); }

/// Whether neighbours are more alike than in a random order, by von Neumann's (1941) ratio. Square
/// roots give every bar the same noise.
bool is_smooth(Histogram rows) {
  const auto size = static_cast<double>(rows.size());
  double roots = 0;
  double steps = 0;
  for (std::size_t bar = 0; bar < rows.size(); ++bar) {
    roots += std::sqrt(rows[bar]);
    if (bar > 0) steps += std::pow(std::sqrt(rows[bar]) - std::sqrt(rows[bar - 1]), 2);
  }
  const double spread = sum(rows) - (roots * roots / size);
  return steps < 2 * spread * (1 - (1.5 / std::sqrt(size)));
}

/// Whether some last bars are clearly lower than twice as many before them.
bool has_thin_tail(Histogram rows) {
  std::vector<double> last(rows.size());
  std::partial_sum(rows.rbegin(), rows.rend(), last.begin());
  for (std::size_t bars = 1; 3 * bars <= rows.size(); ++bars) {
    const double tail = last[bars - 1];
    const double before = last[(3 * bars) - 1] - tail;
    if (before > 5 * tail && before - (2 * tail) > 2.5 * std::sqrt(2 * (tail + before)))
      return true;
  }
  return false;
}

/// Classes that are numbered from the commonest fall steeply and then level off, by Zipf's law.
bool is_ranked(Histogram rows) {
  const std::size_t quarter = rows.size() / 4;
  return rows.front() * static_cast<double>(rows.size()) > 2 * sum(rows) &&
         sum(rows.subspan(2 * quarter)) > 0.7 * sum(rows.subspan(quarter, quarter));
}

/// How common a class is has nothing to do with its code, whereas counts thin out by degrees until
/// the highest is rare. `values` are those of the labels.
bool is_spread_as_counts(const Classes& target, std::span<const double> values) {
  constexpr std::size_t fewest = 8;
  const double range = values.back() - values.front();
  if (values.size() < fewest || values.front() < 0 ||
      range > 3 * static_cast<double>(values.size()))
    return false;
  std::vector<double> all(static_cast<std::size_t>(range) + 1);
  for (const std::int32_t code : target.codes) {
    if (code != Column::missing_code)
      ++all[static_cast<std::size_t>(values[code] - values.front())];
  }
  if (all.back() > std::max(5.0, std::ranges::max(all) / 50)) return false;
  // Counts often have a heap of zeros.
  const Histogram rows = Histogram(all).subspan(values.front() == 0 ? 1 : 0);
  return rows.size() >= fewest - 1 && is_smooth(rows) && has_thin_tail(rows) && !is_ranked(rows);
}

/// Regression for more than two numbers of which some have a fraction, for whole numbers that are
/// spread as counts are, and for more than twenty whole numbers unless they count up from 0 or 1
/// and repeat. Otherwise classification.
Task infer_task(const Classes& target) {
  constexpr std::size_t few_classes = 20;
  const std::size_t count = target.labels.size();
  const bool numeric = target.kind == LabelKind::integer || target.kind == LabelKind::real;
  if (!numeric || count <= 2) return Task::classify;
  std::vector<double> values;
  for (const std::string& label : target.labels) {
    if (std::fmod(values.emplace_back(data::parse_cell(label).value_or(0)), 1) != 0)
      return Task::regress;
  }
  if (is_spread_as_counts(target, values)) return Task::regress;
  if (count <= few_classes) return Task::classify;
  // Up to half of the codes may be unused, as in a sample of data with many classes.
  const bool codes =
      values.front() >= 0 && values.front() <= 1 && values.back() <= 2 * static_cast<double>(count);
  return codes && target.codes.size() >= 2 * count ? Task::classify : Task::regress;
}

}  // namespace

std::string_view task_name(Task task) { return task_names.at(static_cast<std::size_t>(task)); }

Task parse_task(std::string_view name) {
  const auto* match = std::ranges::find(task_names, name);
  if (match == task_names.end()) {
    fail<ParameterError>("task is {}; it must be auto, classify, regress or outliers",
                         text::quote(name));
  }
  return static_cast<Task>(match - task_names.begin());
}

Task choose_task(const Table& table, std::string_view target, const TrainOptions& options) {
  if (options.task != Task::automatic) return options.task;
  if (options.warm_start != nullptr) return options.warm_start->task();
  std::vector<std::string> names = options.more_targets;
  names.emplace_back(target);
  std::string quantity;
  std::string words;
  for (const std::string& name : names) {
    const Classes classes = find_classes(table.target(name));
    if (infer_task(classes) == Task::regress) {
      if (names.size() == 1) return Task::regress;
      quantity = name;
    }
    if (classes.kind != LabelKind::integer && classes.kind != LabelKind::real) words = name;
  }
  if (!quantity.empty() && !words.empty()) {
    fail("the target {} holds quantities and {} classes; fit a model for each",
         text::quote(quantity), text::quote(words));
  }
  return quantity.empty() ? Task::classify : Task::regress;
}

}  // namespace hingewood
