// What is new in the data of a model that was trained like an earlier one.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "data/spelling.hpp"
#include "hingewood/drift.hpp"
#include "hingewood/retraining.hpp"
#include "text/messages.hpp"

namespace hingewood {
namespace {

using Names = std::span<const std::string>;

/// Adds a sentence on the names that only the new list has, and one on those that it lacks.
void compare_names(Names before, Names now, std::string_view subject, std::string_view kinds,
                   std::vector<std::string>& sentences) {
  for (const bool are_new : {true, false}) {
    const Names others = are_new ? before : now;
    const data::SpellingIndex spellings(others);
    const auto has = [&](const std::string& name) {
      // A class in another spelling is another class to the costs, and to whoever reads the labels.
      return kinds == "classes" ? std::ranges::count(others, name) > 0 : !!spellings.find(name);
    };
    std::vector<std::string> own;
    for (const std::string& name : are_new ? now : before) {
      if (!name.empty() && !has(name)) own.push_back(name);
    }
    if (own.empty()) continue;
    sentences.push_back(fmt::format("{} {} {}: {}.", subject,
                                    are_new ? "has new" : "no longer has these", kinds,
                                    text::quote_list(own)));
  }
}

}  // namespace

std::vector<std::string> differences(const Model& earlier, const Model& model, const Table& table,
                                     const Context& context) {
  std::vector<std::string> sentences;
  const Schema& before = earlier.schema();
  const Schema& now = model.schema();
  if (!before.table_columns.empty())
    compare_names(before.table_columns, now.table_columns, "The data", "columns", sentences);
  if (before.target == now.target)
    compare_names(earlier.labels(), model.labels(), "The target", "classes", sentences);
  std::vector<Column> columns;
  std::set<std::string> gone;
  for (const Feature& feature : before.features) {
    const auto same = std::ranges::find(now.features, feature.name, &Feature::name);
    if (same == now.features.end() || same->kind != feature.kind ||
        same->notation.meaning != feature.notation.meaning) {
      gone.insert(feature.name);
      columns.push_back(
          Column::numeric(feature.name, std::vector(table.rows(), std::nan("")), feature.notation));
      continue;
    }
    columns.push_back(table.column(feature.name));
    if (feature.is_text() || same->is_text()) continue;
    compare_names(feature.categories, same->categories, "Column " + text::quote(feature.name),
                  "categories", sentences);
  }
  if (!has_drift(earlier)) return sentences;
  if (before.features.empty() && before.width != now.width) {
    sentences.emplace_back("With other columns than before, their values were not compared.");
    return sentences;
  }
  const Table rows = before.features.empty()
                         ? table.without({&now.target, now.target.empty() ? 0U : 1U})
                         : Table(std::move(columns), table.source());
  for (const ColumnDrift& column : drift(earlier, rows, context).columns) {
    if (!column.moved || gone.contains(column.name)) continue;
    sentences.push_back(
        fmt::format("Column {} has moved: {} went from {:.1f}% to {:.1f}% of the rows.",
                    text::quote(column.name), text::quote(column.values),
                    100 * column.training_share, 100 * column.share));
  }
  return sentences;
}

}  // namespace hingewood
