#include "select/search_axes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "core/fail.hpp"
#include "core/row_list.hpp"
#include "data/prepare/preparation.hpp"
#include "data/schema.hpp"
#include "data/target_spread.hpp"
#include "model/train/train.hpp"
#include "model/traits.hpp"
#include "select/fold_scores.hpp"
#include "tree/wild_targets.hpp"

namespace hingewood::select {
namespace {

Model fit(const Examples& examples, const Params& params, const Context& context) {
  return model::fit_examples(examples, params, {examples.weights}, context);
}

int nearest_exponent(double value) {
  return std::isnormal(value) ? static_cast<int>(std::lround(std::log2(value))) : 0;
}

double nearest_power(double value) { return std::ldexp(1.0, nearest_exponent(value)); }

/// Multiples of `centre`, which is not rounded where it has the target's unit.
/// `direction` is -1 where a smaller value makes a more complex model.
SearchAxis powers_of_two(const std::string& name, double centre, Exponents range,
                         int direction = 1) {
  SearchAxis axis = {.name = name,
                     .first = range.first - range.lowest,
                     .start = range.start - range.lowest,
                     .last = range.last - range.lowest,
                     .stride = 2};
  for (int exponent = range.lowest; exponent <= range.highest; ++exponent)
    axis.values.emplace_back(std::ldexp(centre, direction * exponent));
  return axis;
}

data::TargetSpread spread_of(const Examples& examples) {
  const std::vector<double> values = model::learnt_values(examples);
  return data::target_spread({.weights = examples.weights, .values = values});
}

double mean_weight(std::span<const double> weights) {
  if (weights.empty()) return 1;
  return std::reduce(weights.begin(), weights.end()) /
         static_cast<double>(std::ssize(weights) - std::ranges::count(weights, 0.0));
}

SearchAxis penalty_axis(const Examples& examples, const KindTraits& traits) {
  const double unit = traits.c_has_unit ? spread_of(examples).spread : 1;
  return powers_of_two("C", unit / nearest_power(mean_weight(examples.weights)), traits.c_range);
}

SearchAxis gamma_axis(const Examples& examples, const Params& params, const Context& context) {
  // One step of a fit tells what the rule `scale` gives on the prepared columns.
  Params probe = SvmParams{.max_iter = 1};
  for (const char* name : {"scale", "impute"}) set_param(probe, name, get_param(params, name));
  const double centre = nearest_power(fit(examples, probe, context).kernel_svm()->kernel.gamma);
  return powers_of_two("gamma", centre, model::traits_of(params, examples.task).gamma_range);
}

SearchAxis epsilon_axis(const Examples& examples) {
  return powers_of_two("epsilon", spread_of(examples).deviation, {0, 3, 3, 3, 11}, -1);
}

/// From an alpha that leaves only the root, down to none.
SearchAxis pruning_axis(const Examples& examples, Params params, const Context& context) {
  // Only the tree's own cross-validation leaves wild targets out.
  std::vector<double> sorted =
      gather_if_any(model::learnt_values(examples), rows_with_weight(examples));
  std::ranges::sort(sorted);
  if (tree::ordinary_part(sorted).size() < sorted.size()) return {"ccp_alpha", {"cv"}};
  set_param(params, "ccp_alpha", 0.0);
  set_param(params, "search", "greedy");  // Its path spans the prices that matter to either search.
  std::vector<double> alphas = pruning_path(fit(examples, params, context).trees().front()).alphas;
  std::erase_if(alphas, [](double alpha) { return !std::isnormal(alpha) || alpha < 0; });
  if (alphas.empty()) return {"ccp_alpha", {0.0}};
  const double largest = alphas.back();
  const double top = examples.task == Task::regress ? 1.5 * largest : 2 * nearest_power(largest);
  const int steps = std::clamp(nearest_exponent(top / alphas.front()), 2, 21) | 1;
  const int middle = steps / 4 * 2;
  SearchAxis axis = powers_of_two("ccp_alpha", top, {0, 0, middle, steps + 1, steps}, -1);
  axis.values.emplace_back(0.0);
  return axis;
}

SearchAxis max_features_axis(const Examples& examples) {
  const auto width = static_cast<double>(examples.features.width());
  const double usual = examples.task == Task::classify ? std::sqrt(width) : width / 3;
  SearchAxis axis = {.name = "max_features", .stride = 2};
  std::int64_t previous = 0;
  for (int step = 0; static_cast<double>(previous) < width; ++step) {
    const std::int64_t count = std::llround(std::min(std::exp2(step / 2.0), width));
    if (count == previous) continue;
    if (static_cast<double>(count) <= usual) axis.start = static_cast<int>(axis.values.size());
    axis.values.emplace_back(count);
    previous = count;
  }
  axis.first = axis.last = axis.start;
  return axis;
}

SearchAxis leaf_size_axis() {
  SearchAxis axis = {.name = "min_samples_leaf", .first = 6, .start = 8, .last = 8, .stride = 2};
  for (std::int64_t rows = 256; rows >= 1; rows /= 2) axis.values.emplace_back(rows);
  return axis;
}

}  // namespace

std::vector<Params> grid_candidates(const Params& params, std::span<const GridAxis> grid) {
  std::vector<Params> candidates = {params};
  for (const GridAxis& axis : grid) {
    std::vector<Params> longer;
    for (const Params& candidate : candidates) {
      for (const ParamValue& value : axis.values)
        set_param(longer.emplace_back(candidate), axis.name, value);
    }
    candidates = std::move(longer);
  }
  return candidates;
}

std::vector<std::string> tunable_names(const Params& params, Task task,
                                       std::span<const std::string> fixed) {
  std::vector<std::string> names = model::traits_of(params, task).search_axes;
  const std::vector<UnusedParam> unused = unused_params(params, task);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(fixed, name) + std::ranges::count(unused, name, &UnusedParam::name) >
           0;
  });
  return names;
}

bool may_gain_by_ranks(const Examples& examples, const Params& params, const Context& context) {
  const Table& features = examples.features;
  if (get_param(params, "kernel") != ParamValue("rbf") ||
      get_param(params, "scale") != ParamValue("auto") || features.format() == Format::images ||
      (features.block() != nullptr && features.block()->is_sparse()))
    return false;
  const Schema schema =
      data::fit_schema(features, examples.categorical, examples.weights, examples.text);
  const data::InputRows input(features, schema, context);
  data::check_cells(input, true, context);
  return data::has_skewed_column(input, examples.weights, context);
}

SearchAxis search_axis(const std::string& name, const Examples& examples, const Params& params,
                       const Context& context) {
  if (name == "C") return penalty_axis(examples, model::traits_of(params, examples.task));
  if (name == "gamma") return gamma_axis(examples, params, context);
  if (name == "scale") return {.name = name, .values = {"auto", "rank"}, .stride = 1};
  if (name == "epsilon") return epsilon_axis(examples);
  if (name == "degree") return {name, {"1", "2", "3", "4", "5"}, 1, 1, 2};
  if (name == "coef0") return {name, {4.0, 2.0, 1.0, 0.0}, 2, 2, 2};
  if (name == "ccp_alpha") return pruning_axis(examples, params, context);
  if (name == "max_features") return max_features_axis(examples);
  if (name == "min_samples_leaf") return leaf_size_axis();
  fail<ParameterError>("{} has no range to search; give its values in a grid", name);
}

}  // namespace hingewood::select
