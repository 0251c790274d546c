// Deals rows to folds, and to a holdout.

#include "select/dealing.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "core/fail.hpp"
#include "core/random.hpp"
#include "core/shuffle.hpp"
#include "data/spelling.hpp"
#include "model/training_checks.hpp"
#include "select/row_scores.hpp"

namespace hingewood {
namespace {

using Rows = std::vector<std::size_t>;

constexpr std::size_t no_fold = -1;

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

Rows deal_rows(const Examples& examples, const FoldOptions& options) {
  Rows folds(examples.features.rows(), no_fold);
  Random random(options.seed);
  std::size_t dealt = 0;  // Runs on from class to class, so that the folds are equally large.
  std::vector<Rows> classes = rows_by_class(examples);
  sort_by_first_row(classes);
  for (Rows& rows : classes) {
    if (rows.size() < 2) continue;
    shuffle(rows, random);
    // Each run of similar weights has one row for every fold.
    const bool is_sorted = sort_by_weight(rows, examples.weights);
    for (std::size_t run = 0; is_sorted && run < rows.size(); run += options.count)
      shuffle(std::span(rows).subspan(run, std::min(options.count, rows.size() - run)), random);
    for (const std::size_t row : rows) folds[row] = dealt++ % options.count;
  }
  if (dealt < options.count) {
    fail("{} has {} that can be held out, too few for {} folds; give more rows, or fewer folds",
         examples.features.title(), counted(dealt, "row"), options.count);
  }
  return folds;
}

/// Largest first, each group joins the fold that so far has the least of the group's classes.
Rows deal_groups(const Examples& examples, const FoldOptions& options) {
  std::vector<Rows> groups = shuffled_groups(examples, options);
  if (groups.size() < options.count) {
    fail("{} has {} to deal, too few for {} folds; give more groups, or fewer folds",
         examples.features.title(), counted(groups.size(), "group"), options.count);
  }
  const RowWeights weights = normalised(examples.weights, examples.features.rows());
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
    const Rows own = pick(folds, classes[index]);
    const auto [first, last] = std::ranges::minmax(own);
    const std::string& label = examples.classes.labels[index];
    if (first == last) {
      (first == no_fold ? unscored : unlearnt).push_back(label);
    } else if (own.size() < count) {
      small.push_back(label);
    }
  }
  const auto warn = [&](const std::vector<std::string>& labels, std::string_view finding) {
    if (!labels.empty()) context.warn(fmt::format("{}: {}", finding, quote_list(labels)));
  };
  warn(unscored, "classes with a single row are learnt in every fold and never scored");
  warn(unlearnt, "classes whose groups all lie in one fold cannot be learnt for it");
  warn(small, fmt::format("classes with fewer than {} rows are absent from some folds", count));
}

}  // namespace

void check_examples(const Examples& examples, const FoldOptions& options) {
  if (examples.task != Task::classify && examples.task != Task::regress) {
    fail<ParameterError>("the task {} has no target to score by; use classify or regress",
                         task_name(examples.task));
  }
  const Table& features = examples.features;
  const bool classifies = examples.task == Task::classify;
  check_sizes(features, classifies ? examples.classes.codes.size() : examples.values.size(),
              examples.weights);
  check_weights(features, examples.weights);
  if (classifies) check_classes(features, examples.classes, examples.weights, 2, {});
  if (!classifies) check_values(features, examples.values);
  if (options.count < 2) fail<ParameterError>("folds is {}; it must be 2 or more", options.count);
  if (!options.groups.empty() && options.groups.size() != features.rows()) {
    fail("there are {} groups for {} rows; give one for each row", options.groups.size(),
         features.rows());
  }
}

std::vector<std::int32_t> groups_of(const Table& table, std::string_view column) {
  std::vector<std::int32_t> groups = find_classes(table.column(column)).codes;
  const auto missing = std::ranges::find(groups, Column::missing_code);
  if (missing != groups.end()) {
    fail("{}: the group column {} has no value; fill it in, or remove the row",
         table.place(static_cast<std::size_t>(missing - groups.begin())), quote(column));
  }
  return groups;
}

std::vector<Split> make_folds(const Examples& examples, const FoldOptions& options,
                              const Context& context) {
  check_examples(examples, options);
  const Rows folds =
      options.groups.empty() ? deal_rows(examples, options) : deal_groups(examples, options);
  if (examples.task == Task::classify)
    warn_of_small_classes(examples, folds, options.count, context);
  std::vector<Split> splits(options.count);
  for (std::size_t fold = 0; fold < splits.size(); ++fold) {
    for (std::size_t row = 0; row < folds.size(); ++row)
      (folds[row] == fold ? splits[fold].held_out : splits[fold].training).push_back(row);
  }
  return splits;
}

Split hold_out(const Examples& examples, double fraction, const FoldOptions& options) {
  if (examples.task == Task::outliers && options.groups.empty()) {
    check_sizes(examples.features, examples.features.rows(), examples.weights);
    check_weights(examples.features, examples.weights);
  } else {
    check_examples(examples, options);
  }
  std::vector<std::int32_t> codes(examples.features.rows(), Column::missing_code);
  for (const std::size_t row : rows_with_weight(examples))
    codes[row] = static_cast<std::int32_t>(class_of(examples, row));
  const auto labels =
      examples.task == Task::classify ? examples.classes.labels : std::vector<std::string>{"all"};
  Split by_row = stratified_holdout(Column::categorical("", codes, labels), fraction, options.seed,
                                    examples.weights);
  if (options.groups.empty()) return by_row;

  const std::vector<Rows> groups = shuffled_groups(examples, options);
  if (groups.size() <= options.count) {
    fail("{} has {}, too few for {} folds and a holdout; give more groups, or fewer folds",
         examples.features.title(), counted(groups.size(), "group"), options.count);
  }
  std::vector<bool> held(codes.size());
  std::size_t taken = 0;
  for (const Rows& rows : std::span(groups).subspan(options.count)) {
    if (taken >= by_row.held_out.size()) break;
    taken += rows.size();
    for (const std::size_t row : rows) held[row] = true;
  }
  Split split;
  for (std::size_t row = 0; row < held.size(); ++row)
    (held[row] ? split.held_out : split.training).push_back(row);
  return split;
}

}  // namespace hingewood
