#pragma once

#include <memory>
#include <span>

#include "data/marginals.hpp"
#include "data/targets.hpp"
#include "hingewood/examples.hpp"

namespace hingewood::model {

struct PathMemory;
struct SharedKernel;

/// What sets one fit apart from others on the same examples.
struct FitChoices {
  std::span<const double> weights = {};  ///< In place of the examples' own.
  const Model* warm_start = nullptr;
  const SharedKernel* kernel = nullptr;  ///< Used if it suits the fit.
  PathMemory* memory = nullptr;          ///< Of fits that differ only in C.
};

/// A regressor's values as it is fitted to them. Throws if one has no logarithm, and should.
std::vector<double> learnt_values(const Examples& examples);

inline data::Targets targets_of(const Examples& examples) {
  data::Targets targets = {.weights = examples.weights};
  if (examples.task == Task::regress) targets.values = examples.values;
  if (examples.task != Task::classify) return targets;
  return {examples.classes.labels, examples.classes.codes, examples.weights};
}

/// Fills in the classes or the values, as the task asks.
void read_target(Examples& examples, const Column& target, const Context& context);

/// Checks the classes, and fills in the labels, the positive class and the class weights of
/// `parts`, which has its parameters.
void resolve_classes(Model::Parts& parts, const Table& features, const Classes& target,
                     std::span<const double> weights, const Context& context,
                     std::string_view positive = {});

/// Null for a model that keeps none.
std::shared_ptr<const data::Marginals> summarise_columns(const data::InputRows& input,
                                                         std::span<const double> weights,
                                                         const Params& params);

/// Every fit on rows in one place passes through this. `train` adds the rule and the ranges.
Model fit_examples(const Examples& examples, const Params& params, const FitChoices& choices,
                   const Context& context);

}  // namespace hingewood::model
