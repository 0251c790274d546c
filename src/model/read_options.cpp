#include <algorithm>
#include <set>

#include "data/cells/cell_reading.hpp"
#include "hingewood/model.hpp"
#include "model/parts.hpp"

namespace hingewood {
namespace {

/// Settles what the reader might guess otherwise than it did for `start`.
void read_as_before(ReadOptions& reading, const Model& start, const TrainOptions& options) {
  const Schema& earlier = start.schema();
  const std::string& weight = options.weight.empty() ? start.weight_column() : options.weight;
  reading.missing = earlier.missing;
  reading.not_missing = earlier.not_missing;
  for (const Feature& feature : earlier.features) {
    const auto is_value = [](const std::string& text) { return !!data::read_value(text); };
    if (std::ranges::any_of(feature.categories, is_value))
      reading.categorical.push_back(feature.name);
    if (feature.notation.coerces && std::ranges::count(reading.categorical, feature.name) == 0)
      reading.coerce.push_back(feature.name);
    if (!feature.notation.unit.empty()) reading.numeric.push_back(feature.name);
  }
  for (const std::string& name : earlier.table_columns) {
    const bool is_needed = std::ranges::count(earlier.features, name, &Feature::name) > 0 ||
                           std::ranges::count(options.use, name) > 0 || name == earlier.target ||
                           name == reading.target || name == weight || name == options.time ||
                           std::ranges::count(options.more_targets, name) > 0;
    if (!is_needed) reading.categorical.push_back(name);
  }
}

/// The settings that were given, and the conventions that a file of the same source may not show.
void read_like(ReadOptions& reading, const Model& earlier) {
  std::vector<Notation> notations = {earlier.schema().target_notation};
  for (const Feature& feature : earlier.schema().features) notations.push_back(feature.notation);
  const auto agreed = [&]<class Choice>(Choice Notation::* member) {
    std::set<Choice> shown;
    for (const Notation& notation : notations) shown.insert(notation.*member);
    shown.erase(Choice::automatic);
    return shown.size() == 1 ? *shown.begin() : Choice::automatic;
  };
  reading.decimal = agreed(&Notation::decimal);
  reading.date_order = agreed(&Notation::date_order);
  for (const auto& [name, value] : earlier.parts().recipe.reading)
    set_read_option(reading, name, value);
}

}  // namespace

ReadOptions read_options(std::string_view target, const TrainOptions& options) {
  ReadOptions reading = {.categorical = options.categorical,
                         .target = std::string(target),
                         .more_targets = options.more_targets};
  // Nothing is guessed about a dropped column, so nothing is said about it.
  reading.categorical.insert(reading.categorical.end(), options.drop.begin(), options.drop.end());
  reading.categorical.insert(reading.categorical.end(), options.text.begin(), options.text.end());
  if (!options.weight.empty()) reading.numeric.push_back(options.weight);
  const bool inherits = options.task == Task::automatic && options.warm_start != nullptr;
  const Task task = inherits ? options.warm_start->task() : options.task;
  // As `Model::read_options` will read it.
  if (task != Task::automatic && !target.empty()) {
    auto& names = task == Task::regress ? reading.numeric : reading.categorical;
    names.emplace_back(target);
    names.insert(names.end(), options.more_targets.begin(), options.more_targets.end());
  }
  if (!options.group.empty() && std::ranges::count(options.use, options.group) == 0)
    reading.categorical.push_back(options.group);
  if (!options.time.empty()) {
    std::erase(reading.categorical, options.time);
    reading.numeric.push_back(options.time);
  }
  if (const Model* earlier = options.like ? &*options.like : options.warm_start)
    read_as_before(reading, *earlier, options);
  if (options.like) read_like(reading, *options.like);
  return reading;
}

ReadOptions Model::read_options() const {
  ReadOptions options = {.trained = {parts_, &parts_->schema}};
  if (!training() && schema().features.empty()) {
    // No width: the reader then keeps every index, for `split_by_width`.
    options.trained = std::make_shared<const Schema>(Schema{.format = Format::libsvm});
  }
  auto& names = task() == Task::regress ? options.numeric : options.categorical;
  if (!schema().target.empty()) names.push_back(schema().target);
  for (const TargetInfo& target : targets()) names.push_back(target.name);
  return options;
}

}  // namespace hingewood
