#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "data/cells/category_coder.hpp"
#include "data/cells/instants.hpp"
#include "data/memory_limit.hpp"
#include "data/prepare/unusable_columns.hpp"
#include "data/schema.hpp"
#include "explain/entropies.hpp"
#include "hingewood/information.hpp"
#include "model/train/column_choice.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

using explaining::TargetOutcomes;

/// Cuts a continuous target into ranges of about equal counts. Equal values share a range.
std::vector<std::int32_t> ranges_of(std::span<const double> values) {
  constexpr std::size_t most_ranges = 10;
  std::vector<double> sorted(values.begin(), values.end());
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  std::ranges::sort(sorted);
  std::vector<double> starts;
  for (std::size_t range = 0; range < most_ranges && !sorted.empty(); ++range) {
    auto start = sorted.begin() + static_cast<std::ptrdiff_t>(range * sorted.size() / most_ranges);
    // Past a long run of one value, so that a target that is mostly zero still has two ranges.
    if (!starts.empty() && *start <= starts.back()) {
      start = std::upper_bound(start, sorted.end(), starts.back());
    }
    if (start != sorted.end()) starts.push_back(*start);
  }
  std::vector<std::int32_t> codes(values.size(), Column::missing_code);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row])) continue;
    codes[row] = static_cast<std::int32_t>(std::ranges::upper_bound(starts, values[row]) -
                                           starts.begin() - 1);
  }
  return codes;
}

/// Gathers a numeric column, cell by cell.
struct Numbers {
  std::vector<TargetOutcomes::Cell> cells;
  std::size_t missing = 0;

  void add(std::size_t row, double value, const TargetOutcomes* target) {
    if (std::isnan(value)) ++missing;
    if (target != nullptr && value != 0 && target->codes()[row] >= 0) {
      cells.push_back({value, target->codes()[row]});
    }
  }

  ColumnSummary summarise(const TargetOutcomes* target) && {
    ColumnSummary summary = {.name = {}, .missing = missing};
    if (target == nullptr) return summary;
    const TargetOutcomes::Cut cut = target->best_cut(std::move(cells));
    summary.conditional_entropy = cut.entropy;
    summary.threshold = cut.threshold;
    return summary;
  }
};

/// The roundest instant that parts the rows as `threshold` does.
double round_threshold(const Column& column, double threshold) {
  double high = std::numeric_limits<double>::infinity();
  double low = -high;
  for (const double value : column.numbers()) {
    if (value <= threshold) low = std::max(low, value);
    if (value > threshold) high = std::min(high, value);
  }
  return std::isfinite(high - low) ? data::roundest_instant(low, high, column.notation().meaning)
                                   : threshold;
}

ColumnSummary summarise(const Column& column, const TargetOutcomes* target) {
  if (column.kind() == ColumnKind::numeric) {
    Numbers numbers;
    for (std::size_t row = 0; row < column.rows(); ++row) {
      numbers.add(row, column.numbers()[row], target);
    }
    ColumnSummary summary = std::move(numbers).summarise(target);
    summary.notation = column.notation();
    if (summary.threshold && summary.notation.meaning != Meaning::number)
      summary.threshold = round_threshold(column, *summary.threshold);
    return summary;
  }
  const Classes groups = find_classes(column);
  ColumnSummary summary = {
      .name = {},
      .kind = ColumnKind::categorical,
      .missing = static_cast<std::size_t>(std::ranges::count(groups.codes, Column::missing_code)),
      .categories = groups.labels.size()};
  if (target != nullptr) summary.conditional_entropy = target->given_groups(groups.codes);
  return summary;
}

std::vector<ColumnSummary> summarise_all(const Table& table, const std::vector<bool>& categorical,
                                         const TargetOutcomes* target, const Context& context) {
  std::vector<Numbers> stored;
  if (table.block() != nullptr && table.block()->is_sparse()) {
    stored.resize(table.width());
    for (std::size_t row = 0; row < table.rows(); ++row) {
      table.block()->for_each_stored(
          row, [&](std::size_t column, double value) { stored[column].add(row, value, target); });
    }
  }
  std::vector<ColumnSummary> summaries(table.width());
  parallel_for(table.width(), [&](std::size_t index) {
    context.throw_if_cancelled();
    ColumnSummary& summary = summaries[index];
    if (categorical[index]) {
      summary = summarise(data::as_categorical(table.column_at(index)), target);
    } else {
      summary = stored.empty() ? summarise(table.column_at(index), target)
                               : std::move(stored[index]).summarise(target);
    }
    summary.name = table.names().empty() ? std::to_string(index + table.source().first_index)
                                         : table.names()[index];
    if (target != nullptr && summary.conditional_entropy) {
      summary.information_gain = target->entropy() - *summary.conditional_entropy;
    }
  });
  return summaries;
}

}  // namespace

double entropy(const Column& target) {
  return TargetOutcomes(find_classes(target).codes).entropy();
}

double conditional_entropy(const Column& given, const Column& target) {
  if (given.rows() != target.rows()) {
    fail("there are {} values for {} targets; give one for each", given.rows(), target.rows());
  }
  return TargetOutcomes(find_classes(target).codes).given_groups(find_classes(given).codes);
}

double information_gain(const Column& given, const Column& target) {
  return entropy(target) - conditional_entropy(given, target);
}

Inspection inspect(const Table& table, std::string_view target, const InspectOptions& options,
                   const Context& context) {
  if (options.task == Task::outliers) {
    fail<ParameterError>("the task outliers has no target to inspect; leave the task out");
  }
  Inspection result = {.rows = table.rows(), .layout = table.source().layout};
  std::optional<TargetOutcomes> outcomes;
  if (!target.empty() || table.has_labels() || options.task != Task::automatic) {
    const Column column = table.target(target);
    Classes classes = find_classes(column);
    result.task = choose_task(table, target, {.task = options.task});
    outcomes.emplace(result.task == Task::regress
                         ? ranges_of(data::as_numeric(column, table).numbers())
                         : std::move(classes.codes));
    result.outcomes = outcomes->count();
    result.entropy = outcomes->entropy();
    if (outcomes->rows() < table.rows()) {
      context.warn("the gains leave out " + text::counted(table.rows() - outcomes->rows(), "row") +
                   " with no label");
    }
  }

  const model::ColumnRoles roles = model::column_roles(
      table, target,
      model::with_own_names(
          table, target,
          {.drop = options.drop, .categorical = options.categorical, .use = options.use}));
  const Table features = table.without(roles.unused);
  data::require_memory(
      static_cast<double>(features.width()) * (sizeof(ColumnSummary) + sizeof(Numbers)),
      "the summaries of the columns", "number the columns without large gaps");
  std::vector<bool> categorical(features.width());
  for (const std::string& name : roles.categorical) categorical[features.position(name)] = true;
  with_threads(context, [&] {
    result.columns = summarise_all(features, categorical, outcomes ? &*outcomes : nullptr, context);
  });
  for (data::UnusableColumn& unusable :
       data::unusable_columns(features, roles.kept_columns, /*one_hot=*/true))
    result.columns[unusable.position].left_out = std::move(unusable.reason);
  std::ranges::stable_sort(result.columns, std::greater(), &ColumnSummary::information_gain);
  return result;
}

}  // namespace hingewood
