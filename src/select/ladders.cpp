#include "select/ladders.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

#include "data/target_spread.hpp"
#include "select/row_scores.hpp"
#include "tree/wild_targets.hpp"

namespace hingewood {
namespace {

/// Powers of two, as exponents: the ladder's ends, and the coarse grid within them.
struct Exponents {
  int lowest;
  int first;
  int start;
  int last;
  int highest;
};

int nearest_exponent(double value) {
  return std::isnormal(value) ? static_cast<int>(std::lround(std::log2(value))) : 0;
}

double nearest_power(double value) { return std::ldexp(1.0, nearest_exponent(value)); }

/// Multiples of `centre`, which is not rounded where it has the target's unit.
/// `direction` is -1 where a smaller value makes a more complex model.
Ladder powers_of_two(const std::string& name, double centre, Exponents range, int direction = 1) {
  Ladder ladder = {.name = name,
                   .first = range.first - range.lowest,
                   .start = range.start - range.lowest,
                   .last = range.last - range.lowest,
                   .stride = 2};
  for (int exponent = range.lowest; exponent <= range.highest; ++exponent)
    ladder.rungs.emplace_back(std::ldexp(centre, direction * exponent));
  return ladder;
}

TargetSpread spread_of(const Examples& examples) {
  return target_spread({examples.values, examples.weights});
}

double mean_weight(std::span<const double> weights) {
  if (weights.empty()) return 1;
  return std::reduce(weights.begin(), weights.end()) /
         static_cast<double>(std::ssize(weights) - std::ranges::count(weights, 0.0));
}

Ladder penalty_ladder(const Examples& examples, const Params& params) {
  const auto* svm = std::get_if<SvmParams>(&params);
  // A loss that is linear in the error needs a C in the target's unit.
  const bool has_unit =
      examples.task == Task::regress &&
      (svm != nullptr || std::get<LinearParams>(params).loss != Loss::squared_epsilon_insensitive);
  const double centre =
      (has_unit ? spread_of(examples).spread : 1) / nearest_power(mean_weight(examples.weights));
  if (svm == nullptr || svm->kernel == Kernel::linear)
    return powers_of_two("C", centre, {-16, -6, 0, 0, 12});
  if (svm->kernel == Kernel::poly || examples.task == Task::regress)
    return powers_of_two("C", centre, {-10, -2, 0, 2, 12});
  return powers_of_two("C", centre, {-8, 0, 0, 6, 16});
}

Ladder gamma_ladder(const Examples& examples, const SvmParams& params, const Context& context) {
  // One step of a fit tells what the rule `scale` gives on the prepared columns.
  const SvmParams probe = {.max_iter = 1, .scale = params.scale, .impute = params.impute};
  const double centre = nearest_power(train(examples, probe, context).kernel_svm()->kernel.gamma);
  if (params.kernel == Kernel::rbf) return powers_of_two("gamma", centre, {-12, -4, 0, 2, 10});
  return powers_of_two("gamma", centre, {-10, -2, -2, 0, 2});
}

Ladder epsilon_ladder(const Examples& examples) {
  return powers_of_two("epsilon", spread_of(examples).deviation, {0, 3, 3, 3, 11}, -1);
}

/// From an alpha that leaves only the root, down to none.
Ladder pruning_ladder(const Examples& examples, TreeParams params, const Context& context) {
  // Only the tree's own cross-validation leaves wild targets out.
  std::vector<double> sorted = pick(examples.values, rows_with_weight(examples));
  std::ranges::sort(sorted);
  if (ordinary_part(sorted).size() < sorted.size()) return {"ccp_alpha", {"cv"}};
  params.ccp_alpha = 0;
  std::vector<double> alphas =
      pruning_path(train(examples, params, context).trees().front()).alphas;
  std::erase_if(alphas, [](double alpha) { return !std::isnormal(alpha) || alpha < 0; });
  if (alphas.empty()) return {"ccp_alpha", {0.0}};
  const double largest = alphas.back();
  const double top = examples.task == Task::regress ? 1.5 * largest : 2 * nearest_power(largest);
  const int steps = std::clamp(nearest_exponent(top / alphas.front()), 2, 21) | 1;
  const int middle = steps / 4 * 2;
  Ladder ladder = powers_of_two("ccp_alpha", top, {0, 0, middle, steps + 1, steps}, -1);
  ladder.rungs.emplace_back(0.0);
  return ladder;
}

Ladder column_ladder(const Examples& examples) {
  const auto width = static_cast<double>(examples.features.width());
  const double usual = examples.task == Task::classify ? std::sqrt(width) : width / 3;
  Ladder ladder = {.name = "max_features", .stride = 2};
  std::int64_t previous = 0;
  for (int step = 0; static_cast<double>(previous) < width; ++step) {
    const std::int64_t count = std::llround(std::min(std::exp2(step / 2.0), width));
    if (count == previous) continue;
    if (static_cast<double>(count) <= usual) ladder.start = static_cast<int>(ladder.rungs.size());
    ladder.rungs.emplace_back(count);
    previous = count;
  }
  ladder.first = ladder.last = ladder.start;
  return ladder;
}

Ladder leaf_ladder() {
  Ladder ladder = {.name = "min_samples_leaf", .first = 6, .start = 8, .last = 8, .stride = 2};
  for (std::int64_t rows = 256; rows >= 1; rows /= 2) ladder.rungs.emplace_back(rows);
  return ladder;
}

std::vector<double> tree_complexity(const TreeParams& params) {
  constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
  return {-params.ccp_alpha.value_or(0),
          static_cast<double>(params.max_depth.value_or(unlimited)),
          static_cast<double>(params.max_leaf_nodes.value_or(unlimited)),
          -params.min_samples_leaf.value,
          -params.min_samples_split.value,
          params.max_features.value};
}

}  // namespace

std::vector<std::string> tunable_names(const Params& params, Task task,
                                       std::span<const std::string> fixed) {
  std::vector<std::string> names = {"C", "epsilon"};
  if (const auto* svm = std::get_if<SvmParams>(&params)) {
    names = {"C", "gamma", "epsilon"};
    if (svm->kernel == Kernel::poly) names.insert(names.end(), {"degree", "coef0"});
  }
  if (std::holds_alternative<TreeParams>(params)) names = {"ccp_alpha"};
  if (std::holds_alternative<ForestParams>(params)) names = {"max_features", "min_samples_leaf"};
  const std::vector<UnusedParam> unused = unused_params(params, task);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(fixed, name) + std::ranges::count(unused, name, &UnusedParam::name) >
           0;
  });
  return names;
}

Ladder ladder_for(const std::string& name, const Examples& examples, const Params& params,
                  const Context& context) {
  if (name == "C") return penalty_ladder(examples, params);
  if (name == "gamma") return gamma_ladder(examples, std::get<SvmParams>(params), context);
  if (name == "epsilon") return epsilon_ladder(examples);
  if (name == "degree") return {name, {"1", "2", "3", "4", "5"}, 1, 1, 2};
  if (name == "coef0") return {name, {4.0, 2.0, 1.0, 0.0}, 2, 2, 2};
  if (name == "ccp_alpha") return pruning_ladder(examples, std::get<TreeParams>(params), context);
  return name == "max_features" ? column_ladder(examples) : leaf_ladder();
}

std::vector<double> complexity(const Params& params) {
  if (const auto* svm = std::get_if<SvmParams>(&params)) {
    const double gamma = svm->gamma.rule == Gamma::Rule::given ? svm->gamma.value : 1;
    return {svm->kernel == Kernel::linear ? 0.0 : 1.0,
            static_cast<double>(svm->degree),
            svm->C * gamma,
            svm->C,
            -svm->epsilon,
            -svm->nu.value_or(0)};
  }
  if (const auto* linear = std::get_if<LinearParams>(&params)) return {linear->C, -linear->epsilon};
  if (const auto* tree = std::get_if<TreeParams>(&params)) return tree_complexity(*tree);
  const auto& forest = std::get<ForestParams>(params);
  std::vector<double> measures = tree_complexity(forest.tree);
  measures.push_back(static_cast<double>(forest.n_estimators));
  return measures;
}

}  // namespace hingewood
