#include "model/train/column_choice.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "data/cells/column_reading.hpp"
#include "data/near_names.hpp"
#include "data/prepare/unusable_columns.hpp"
#include "data/words.hpp"
#include "model/traits.hpp"
#include "text/messages.hpp"

namespace hingewood::model {
namespace {

/// Chooses the columns that `earlier` learnt from, with their kinds, unless `options` name them.
/// Those that are `given_up` may be absent.
void keep_columns(const Schema& earlier, const Table& table, std::string_view target,
                  const std::vector<std::string>& given_up, TrainOptions& options,
                  const Context& context) {
  const ColumnRoles roles = column_roles(table, target, options);
  const std::string_view source = options.like ? "the earlier model" : "the warm start";
  const auto has = [](const std::vector<std::string>& names, const std::string& name) {
    return std::ranges::find(names, name) != names.end();
  };
  std::vector<std::string> wanted;
  wanted.reserve(earlier.features.size());
  for (const Feature& feature : earlier.features) wanted.push_back(feature.name);
  const auto places = data::match_names(wanted, table.names());
  std::vector<bool> is_kept(table.width());
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const auto place = places[index];
    if (has(given_up, wanted[index])) continue;
    if (!place) {
      fail("{0} has no column {1}, which {2} learnt from; add or rename it, or {3}", table.title(),
           text::quote(wanted[index]), source,
           options.like ? fmt::format("give `drop={}`", text::quote(wanted[index])) : "fit afresh");
    }
    is_kept[*place] = true;
    const std::string& name = table.names()[*place];
    const bool orders_folds = name == options.group || name == options.time;
    if ((has(roles.unused, name) && (!orders_folds || has(options.drop, name))) ||
        has(roles.categorical, name))
      continue;
    options.use.push_back(name);
    if (earlier.features[index].is_text() || has(options.text, name)) {
      if (!has(options.text, name)) options.text.push_back(name);
    } else if (earlier.features[index].kind == ColumnKind::categorical) {
      options.categorical.push_back(name);
    } else if (table.block() == nullptr && table.columns()[*place].kind() != ColumnKind::numeric) {
      fail(
          "column {0} holds text in {1}, and held numbers for {2}; correct it, or give "
          "`categorical={0}`",
          text::quote(name), table.title(), source);
    }
  }
  std::vector<std::string> novel;
  for (std::size_t place = 0; place < table.width(); ++place) {
    const std::string& name = table.names()[place];
    if (is_kept[place] || has(roles.unused, name) || has(roles.kept_columns, name)) continue;
    options.drop.push_back(name);
    if (!has(earlier.table_columns, name)) novel.push_back(name);
  }
  if (!novel.empty()) {
    context.warn(fmt::format("left out {}, which {} did not learn from; `use` keeps a column",
                             text::quote_list(novel), source));
  }
}

/// A file's reader has said this already, but a frame's text comes as it is.
void warn_of_quantities_as_text(const Table& features, const ColumnRoles& roles,
                                const Context& context) {
  const data::Place place = [&](std::size_t row) { return features.place(row); };
  for (const Column& column : features.columns()) {
    if (!context.on_warning || column.kind() != ColumnKind::categorical ||
        std::ranges::count(roles.kept_columns, column.name()) > 0)
      continue;
    const data::ColumnReading reading(column, {}, place);
    if (!reading.looks_like_quantities()) continue;
    context.warn(fmt::format(
        "{0} is text, so its values are taken as {1} categories; convert the column to numbers or "
        "dates, or confirm with `categorical={2}`",
        reading.telling_cell(), column.categories().size(), text::quote(column.name())));
  }
}

}  // namespace

std::string own_name(const Table& table, std::string_view name) {
  return name.empty() ? "" : table.names()[table.position(name)];
}

TrainOptions with_own_names(const Table& table, std::string_view target, TrainOptions options) {
  const std::string own_target = own_name(table, target);
  for (std::string* name : {&options.weight, &options.group, &options.time})
    *name = own_name(table, *name);
  for (auto* names :
       {&options.drop, &options.categorical, &options.use, &options.more_targets, &options.text}) {
    for (std::string& name : *names) name = table.names()[table.position(name)];
  }
  if ((!own_target.empty() && own_target == options.weight) ||
      std::ranges::count(options.more_targets, options.weight) > 0) {
    fail<ParameterError>("column {} is both target and weight; name two columns",
                         text::quote(options.weight));
  }
  for (const std::string& name : column_roles(table, target, options).unused) {
    if (std::ranges::count(options.use, name) + std::ranges::count(options.text, name) == 0)
      continue;
    fail<ParameterError>(
        "column {} cannot be used, since it is dropped or is the target or the weight; name it "
        "once",
        text::quote(name));
  }
  for (const std::string& name : options.text) {
    if (std::ranges::count(options.categorical, name) > 0)
      fail<ParameterError>("column {} is both `text` and `categorical`; name it once",
                           text::quote(name));
  }
  return options;
}

ColumnRoles column_roles(const Table& table, std::string_view target, const TrainOptions& options) {
  ColumnRoles roles = {options.drop, options.categorical, options.use};
  if (!target.empty()) roles.unused.push_back(own_name(table, target));
  roles.unused.insert(roles.unused.end(), options.more_targets.begin(), options.more_targets.end());
  if (!options.weight.empty()) roles.unused.push_back(options.weight);
  for (const std::string& name : {options.group, options.time}) {
    if (!name.empty() && std::ranges::count(options.use, name) == 0) roles.unused.push_back(name);
  }
  std::erase_if(roles.categorical,
                [&](const auto& name) { return std::ranges::count(roles.unused, name) > 0; });
  roles.kept_columns.insert(roles.kept_columns.end(), roles.categorical.begin(),
                            roles.categorical.end());
  roles.kept_columns.insert(roles.kept_columns.end(), options.text.begin(), options.text.end());
  return roles;
}

}  // namespace hingewood::model

namespace hingewood {

using namespace model;

TrainOptions choose_columns(const Table& table, std::string_view target, const Params& params,
                            TrainOptions options, const Context& context) {
  if (const Model* start = options.warm_start;
      start != nullptr && options.weight.empty() &&
      std::ranges::count(options.drop, start->weight_column()) == 0 &&
      std::ranges::count(table.names(), start->weight_column()) > 0)
    options.weight = start->weight_column();
  const Model* earlier = options.like ? &*options.like : options.warm_start;
  std::vector<std::string> given_up;
  std::erase_if(options.drop, [&](const std::string& name) {
    const bool is_gone = options.like && std::ranges::count(table.names(), name) == 0 &&
                         std::ranges::count(earlier->schema().table_columns, name) > 0;
    if (is_gone) given_up.push_back(name);
    return is_gone;
  });
  options = with_own_names(table, target, options);
  const KindTraits traits = traits_of(params, options.task);
  if (std::exchange(options.use_all, true) || !traits.has_columns) return options;
  if (earlier != nullptr && !earlier->schema().features.empty() && !table.names().empty()) {
    keep_columns(earlier->schema(), table, target, given_up, options, context);
    return options;
  }
  if (table.block() != nullptr) return options;

  ColumnRoles roles = column_roles(table, target, options);
  const Table features = table.without(roles.unused);
  for (const Column& column : features.columns()) {
    if (!traits.encodes || std::ranges::count(roles.kept_columns, column.name()) > 0 ||
        !data::holds_sentences(column))
      continue;
    options.text.push_back(column.name());
    roles.kept_columns.push_back(column.name());
  }
  if (!table.source().layout) warn_of_quantities_as_text(features, roles, context);
  std::vector<std::string> empty;
  for (const auto& [position, reason] :
       data::unusable_columns(features, roles.kept_columns, traits.encodes)) {
    const std::string& name = options.drop.emplace_back(features.names()[position]);
    if (reason == "empty") {
      empty.push_back(name);
    } else if (data::holds_sentences(features.columns()[position])) {
      context.warn(fmt::format(
          "left out column {}, which is free text; the models linear and svm learn from its words",
          text::quote(name)));
    } else {
      context.warn(
          fmt::format("left out column {0}, which is {1}; to learn from it, give `use={0}`",
                      text::quote(name), reason));
    }
  }
  if (!empty.empty()) {
    context.warn(fmt::format("left out {} with no value: {}", text::counted(empty.size(), "column"),
                             text::quote_list(empty)));
  }
  return options;
}

}  // namespace hingewood
