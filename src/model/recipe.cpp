#include "model/recipe.hpp"

#include <algorithm>

#include "hingewood/retraining.hpp"
#include "model/parts.hpp"
#include "model/traits.hpp"

namespace hingewood::model {
namespace {

/// The earlier rule, with each given part in the place of those that it contradicts.
RuleOptions rule_like(const Model& earlier, const Retraining& given, const Context& context) {
  const Recipe& recipe = earlier.parts().recipe;
  RuleOptions rule = given.options.rule;
  const bool has_rule = !earlier.costs().empty() || recipe.min_recall || recipe.min_precision;
  if (rule.is_empty() && earlier.threshold() &&
      (recipe.has_given_threshold || (!has_rule && !given.tunes))) {
    if (given.params.index() == earlier.params().index() &&
        traits_of(given.params, earlier.task()).has_probabilities == earlier.has_probabilities()) {
      rule.threshold = earlier.threshold();
    } else {
      context.warn(
          "left out the earlier model's threshold, which would mean something else to this one");
    }
  }
  for (std::size_t label = 0; label < earlier.costs().size() && given.options.rule.costs.empty();
       ++label)
    rule.costs[earlier.labels()[label]] = earlier.costs()[label];
  if (!rule.threshold && !rule.min_recall) rule.min_recall = recipe.min_recall;
  if (!rule.threshold && !rule.min_precision) rule.min_precision = recipe.min_precision;
  return rule;
}

}  // namespace

void write_recipe(ByteWriter& out, const Recipe& recipe) {
  out.number(recipe.reading.size());
  for (const auto& [name, value] : recipe.reading) {
    out.text(name);
    out.text(value);
  }
  out.text(recipe.group);
  out.text(recipe.time);
  out.number(recipe.min_recall.value_or(0));
  out.number(recipe.min_precision.value_or(0));
  out.flag(recipe.has_given_threshold);
}

Recipe read_recipe(ByteReader& in) {
  Recipe recipe;
  recipe.reading.resize(in.count(2 * sizeof(std::size_t)));
  for (auto& [name, value] : recipe.reading) {
    name = in.text();
    value = in.text();
  }
  recipe.group = in.text();
  recipe.time = in.text();
  for (std::optional<double>* minimum : {&recipe.min_recall, &recipe.min_precision}) {
    const auto share = in.number<double>();
    in.require(share >= 0 && share <= 1, "a minimum is no share");
    if (share > 0) *minimum = share;
  }
  recipe.has_given_threshold = in.flag();
  return recipe;
}

}  // namespace hingewood::model

namespace hingewood {

Params params_like(const Model& earlier) {
  Params params = earlier.params();
  auto* forest = std::get_if<ForestParams>(&params);
  TreeParams* tree = forest != nullptr ? &forest->tree : std::get_if<TreeParams>(&params);
  const std::vector<Feature>& features = earlier.schema().features;
  if (tree == nullptr || tree->monotonic_cst.size() != features.size()) return params;
  for (std::size_t column = 0; column < features.size(); ++column) {
    if (const std::int64_t direction = tree->monotonic_cst[column]; direction != 0)
      tree->monotonic_columns[features[column].name] = static_cast<double>(direction);
  }
  tree->monotonic_cst.clear();
  return params;
}

Retraining like(const Model& earlier, Retraining given, const Context& context) {
  if (!earlier.training())
    throw ParameterError(
        "a LIBSVM file has no record of training; give `like` a model of Hingewood's");
  TrainOptions& options = given.options;
  const model::Recipe& recipe = earlier.parts().recipe;
  options.like = earlier;
  const auto inherit = [&](std::string& column, const std::string& before) {
    if (column.empty() && std::ranges::count(options.drop, before) == 0) column = before;
  };
  inherit(options.weight, earlier.weight_column());
  if (options.group.empty() && options.time.empty()) {
    inherit(options.group, recipe.group);
    inherit(options.time, recipe.time);
  }
  const bool is_same_target = given.target.empty() || given.target == earlier.schema().target;
  if (!is_same_target || !options.more_targets.empty()) return given;
  given.target = earlier.schema().target;
  for (const TargetInfo& target : earlier.targets())
    (given.target.empty() ? given.target : options.more_targets.emplace_back()) = target.name;
  if (options.task == Task::automatic) options.task = earlier.task();
  if (options.task != earlier.task()) return given;
  options.rule = model::rule_like(earlier, given, context);
  return given;
}

}  // namespace hingewood
