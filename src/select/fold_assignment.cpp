// Assigns rows to folds, and to a holdout.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "core/row_list.hpp"
#include "core/shuffle.hpp"
#include "hingewood/schema.hpp"
#include "model/train/training_checks.hpp"
#include "select/checks.hpp"
#include "select/fold_scores.hpp"
#include "select/time_folds.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

using select::rows_with_weight;
using Rows = std::vector<std::size_t>;

constexpr std::size_t no_fold = -1;

Split split_rows(std::size_t count, const auto& is_held_out) {
  Split split;
  for (std::size_t row = 0; row < count; ++row)
    (is_held_out(row) ? split.held_out : split.training).push_back(row);
  return split;
}

/// A regression's rows are all of one class.
std::size_t class_of(const Examples& examples, std::size_t row) {
  return examples.task == Task::classify ? static_cast<std::size_t>(examples.classes.codes[row])
                                         : 0;
}

std::vector<Rows> rows_by_class(const Examples& examples) {
  std::vector<Rows> classes(std::max<std::size_t>(examples.classes.labels.size(), 1));
  for (const std::size_t row : rows_with_weight(examples))
    classes[class_of(examples, row)].push_back(row);
  return classes;
}

std::vector<Rows> shuffled_groups(const Examples& examples, const FoldOptions& options) {
  std::map<std::int32_t, Rows> by_number;
  for (const std::size_t row : rows_with_weight(examples))
    by_number[options.groups[row]].push_back(row);
  std::vector<Rows> groups;
  groups.reserve(by_number.size());
  for (auto& [number, rows] : by_number) groups.push_back(std::move(rows));
  Random random(options.seed);
  shuffle(groups, random);
  return groups;
}

Rows assign_rows(const Examples& examples, const FoldOptions& options) {
  Rows folds(examples.features.rows(), no_fold);
  Random random(options.seed);
  std::size_t assigned = 0;  // Runs on from class to class, so that the folds are equally large.
  std::vector<Rows> classes = rows_by_class(examples);
  sort_by_first_row(classes);
  for (Rows& rows : classes) {
    if (rows.size() < 2) continue;
    shuffle(rows, random);
    // Each run of similar weights has one row for every fold.
    const bool is_sorted = sort_by_weight(rows, examples.weights);
    for (std::size_t run = 0; is_sorted && run < rows.size(); run += options.count)
      shuffle(std::span(rows).subspan(run, std::min(options.count, rows.size() - run)), random);
    for (const std::size_t row : rows) folds[row] = assigned++ % options.count;
  }
  if (assigned < options.count) {
    fail("{} has {} that can be held out, too few for {} folds; give more rows, or fewer folds",
         examples.features.title(), text::counted(assigned, "row"), options.count);
  }
  return folds;
}

/// Largest first, each group joins the fold that so far has the least of the group's classes.
Rows assign_groups(const Examples& examples, const FoldOptions& options) {
  std::vector<Rows> groups = shuffled_groups(examples, options);
  if (groups.size() < options.count) {
    fail("{} has {} to deal, too few for {} folds; give more groups, or fewer folds",
         examples.features.title(), text::counted(groups.size(), "group"), options.count);
  }
  const metrics::RowWeights weights =
      metrics::normalised(examples.weights, examples.features.rows());
  const auto weight_of = [&](const Rows& rows) {
    double sum = 0;
    for (const std::size_t row : rows) sum += weights[row];
    return sum;
  };
  std::ranges::stable_sort(groups, std::greater(), weight_of);
  std::vector<double> classes;
  std::ranges::transform(rows_by_class(examples), std::back_inserter(classes), weight_of);
  const auto share_of = [&](std::size_t row) {
    return weights[row] / classes[class_of(examples, row)];
  };
  std::vector shares(options.count, std::vector<double>(classes.size()));
  std::vector<double> sizes(options.count);
  Rows folds(examples.features.rows(), no_fold);
  for (const Rows& rows : groups) {
    std::vector<std::pair<double, double>> loads;
    for (std::size_t fold = 0; fold < options.count; ++fold) {
      double overlap = 0;
      for (const std::size_t row : rows)
        overlap += shares[fold][class_of(examples, row)] * share_of(row);
      loads.emplace_back(overlap, sizes[fold]);
    }
    const auto fold = static_cast<std::size_t>(std::ranges::min_element(loads) - loads.begin());
    sizes[fold] += weight_of(rows);
    for (const std::size_t row : rows) {
      folds[row] = fold;
      shares[fold][class_of(examples, row)] += share_of(row);
    }
  }
  return folds;
}

void warn_of_small_classes(const Examples& examples, const Rows& folds, std::size_t count,
                           const Context& context) {
  std::vector<std::string> unscored;
  std::vector<std::string> unlearnt;
  std::vector<std::string> small;
  const std::vector<Rows> classes = rows_by_class(examples);
  for (std::size_t index = 0; index < classes.size(); ++index) {
    if (classes[index].empty()) continue;
    const Rows own = gather_if_any(folds, classes[index]);
    const auto [first, last] = std::ranges::minmax(own);
    const std::string& label = examples.classes.labels[index];
    if (first == last) {
      (first == no_fold ? unscored : unlearnt).push_back(label);
    } else if (own.size() < count) {
      small.push_back(label);
    }
  }
  const auto warn = [&](const std::vector<std::string>& labels, std::string_view finding) {
    if (!labels.empty()) context.warn(fmt::format("{}: {}", finding, text::quote_list(labels)));
  };
  warn(unscored, "classes with a single row are learnt in every fold and never scored");
  warn(unlearnt, "classes whose groups all lie in one fold cannot be learnt for it");
  warn(small, fmt::format("classes with fewer than {} rows are absent from some folds", count));
}

}  // namespace

std::vector<std::int32_t> groups_of(const Table& table, std::string_view column) {
  std::vector<std::int32_t> groups = find_classes(table.column(column)).codes;
  const auto missing = std::ranges::find(groups, Column::missing_code);
  if (missing != groups.end()) {
    fail("{}: the group column {} has no value; fill it in, or remove the row",
         table.place(static_cast<std::size_t>(missing - groups.begin())), text::quote(column));
  }
  return groups;
}

FoldOptions folds_for(const Table& table, const TrainOptions& options, FoldOptions folds) {
  if (!options.group.empty()) folds.groups = groups_of(table, options.group);
  if (!options.time.empty()) folds.times = times_of(table, options.time);
  return folds;
}

std::vector<Split> make_folds(const Examples& examples, const FoldOptions& options,
                              const Context& context) {
  select::check_examples(examples, options);
  if (!options.times.empty()) return select::folds_in_time(examples, options);
  const Rows folds =
      options.groups.empty() ? assign_rows(examples, options) : assign_groups(examples, options);
  if (examples.task == Task::classify)
    warn_of_small_classes(examples, folds, options.count, context);
  std::vector<Split> splits(options.count);
  for (std::size_t fold = 0; fold < splits.size(); ++fold)
    splits[fold] = split_rows(folds.size(), [&](std::size_t row) { return folds[row] == fold; });
  return splits;
}

Split stratified_holdout(const Column& target, double fraction, std::uint64_t seed,
                         std::span<const double> weights) {
  if (std::isnan(fraction) || fraction <= 0 || fraction >= 1) {
    fail<ParameterError>("holdout is {}; it must be above 0 and below 1", fraction);
  }
  metrics::check_weight_count(weights, target.rows());
  const Classes classes = find_classes(target);
  std::vector<Rows> members(classes.labels.size());
  for (std::size_t row = 0; row < target.rows(); ++row) {
    const std::int32_t code = classes.codes[row];
    if (code != Column::missing_code) members[static_cast<std::size_t>(code)].push_back(row);
  }

  sort_by_first_row(members);
  Random random(seed);
  std::vector<bool> held(target.rows());
  double due = 0;  // Carried from class to class, so that the roundings do not add up.
  for (Rows& rows : members) {
    due += fraction * static_cast<double>(rows.size());
    const double count = std::clamp(std::round(due), 0.0, static_cast<double>(rows.size() - 1));
    due -= std::round(due);
    const auto taken = static_cast<std::size_t>(count);
    const bool is_sorted = sort_by_weight(rows, weights);
    for (std::size_t index = 0; index < taken; ++index) {
      // One of each run of similar weights, or else any of those that are left.
      const std::size_t begin = is_sorted ? index * rows.size() / taken : index;
      const std::size_t end = is_sorted ? (index + 1) * rows.size() / taken : rows.size();
      std::swap(rows[begin], rows[begin + random.below(end - begin)]);
      held[rows[begin]] = true;
    }
  }

  Split split = split_rows(held.size(), [&](std::size_t row) -> bool { return held[row]; });
  if (split.held_out.empty()) {
    fail("a holdout of {} takes none of the {} rows; raise it, or give more rows", fraction,
         target.rows());
  }
  return split;
}

Split hold_out(const Examples& examples, double fraction, const FoldOptions& options) {
  if (examples.task == Task::outliers && options.groups.empty()) {
    model::check_sizes(examples.features, examples.features.rows(), examples.weights);
    model::check_weights(examples.features, examples.weights);
    select::check_times(options, examples.features.rows());
  } else {
    select::check_examples(examples, options);
  }
  std::vector<std::int32_t> codes(examples.features.rows(), Column::missing_code);
  for (const std::size_t row : rows_with_weight(examples))
    codes[row] = static_cast<std::int32_t>(class_of(examples, row));
  const auto labels =
      examples.task == Task::classify ? examples.classes.labels : std::vector<std::string>{"all"};
  Split by_row = stratified_holdout(Column::categorical("", codes, labels), fraction, options.seed,
                                    examples.weights);
  if (!options.times.empty()) return select::hold_out_latest(examples, fraction, options);
  if (options.groups.empty()) return by_row;

  const std::vector<Rows> groups = shuffled_groups(examples, options);
  if (groups.size() <= options.count) {
    fail("{} has {}, too few for {} folds and a holdout; give more groups, or fewer folds",
         examples.features.title(), text::counted(groups.size(), "group"), options.count);
  }
  std::vector<bool> held(codes.size());
  std::size_t taken = 0;
  for (const Rows& rows : std::span(groups).subspan(options.count)) {
    if (taken >= by_row.held_out.size()) break;
    taken += rows.size();
    for (const std::size_t row : rows) held[row] = true;
  }
  return split_rows(held.size(), [&](std::size_t row) -> bool { return held[row]; });
}

}  // namespace hingewood
