#include "linear/linear_parameters.hpp"

#include "core/parameter_domains.hpp"

namespace hingewood {
namespace {

std::vector<Parameter<LinearParams>> declare() {
  using domain::above;
  using domain::Switch;
  using domain::Whole;
  using Linear = LinearParams;
  const domain::Choice<Loss> losses = {{"auto", "hinge", "squared_hinge", "log",
                                        "epsilon_insensitive", "squared_epsilon_insensitive"}};
  const domain::Choice<Penalty> penalties = {{"l2", "l1"}};
  return {
      {"C", &Linear::C, domain::OrAuto<domain::Positive>{{}, Linear().C},
       "Penalty on violations; auto is 1, or for epsilon_insensitive the target's spread; inf is a "
       "hard margin"},
      {"loss", &Linear::loss, losses,
       "Cost of a violation; auto is squared_hinge, or epsilon_insensitive for regression"},
      {"penalty", &Linear::penalty, penalties, "Norm of the weights; l1 sets many to zero"},
      {"multi_class", &Linear::multi_class, domain::Choice<MultiClass>{{"ovr", "crammer_singer"}},
       "Each class against the rest, or one hinge loss for all the classes"},
      {"epsilon", &Linear::epsilon, domain::at_least(0),
       "Regression errors up to this size cost nothing"},
      {"fit_intercept", &Linear::fit_intercept, Switch{}, "Fit a constant term"},
      {"penalized_intercept", &Linear::penalized_intercept, Switch{},
       "Penalise the intercept like a weight, as LIBLINEAR does"},
      {"intercept_scaling", &Linear::intercept_scaling, above(0),
       "Constant column behind a penalised intercept; must be 1 without penalized_intercept"},
      {"class_weight", &Linear::class_weight, domain::ClassWeights{}, "Factor on C for each class"},
      {"probability", &Linear::probability, Switch{},
       "Calibrate probabilities by cross-validation; the log loss has its own"},
      {"random_state", &Linear::random_state, Whole{},
       "Seeds the solver's order and the folds of the calibration"},
      {"tol", &Linear::tol, above(0), "Bound on the relative gap"},
      {"max_iter", &Linear::max_iter, Whole{}, "Most solver iterations"},
      {"time_limit", &Linear::time_limit, domain::Limit{}, "Seconds after which the solver stops"},
      {"scale", &Linear::scale, domain::scalings(), "How numeric columns are scaled"},
      {"impute", &Linear::impute, Switch{}, "Accept missing values; numbers get the column's mean"},
      {"conformal", &Linear::conformal, Switch{}, conformal_help},
  };
}

}  // namespace

ParameterTable<LinearParams> parameter_table(const LinearParams& /*params*/) {
  static const std::vector<Parameter<LinearParams>> parameters = declare();
  return {"linear", parameters};
}

std::vector<UnusedParam> unused_parameters(const LinearParams& params, Task task) {
  UnusedList unused;
  unused.add(!params.fit_intercept, {"penalized_intercept", "intercept_scaling"},
             "a model without an intercept");
  unused.add(!params.penalized_intercept, {"intercept_scaling"},
             "an intercept that is not penalised");
  unused.add(task == Task::classify, {"epsilon"}, "classification");
  unused.add(task == Task::regress, {"class_weight", "probability", "multi_class"}, "regression");
  return unused.parameters;
}

KindTraits kind_traits(const LinearParams& params, Task task) {
  return {.search_axes = {"C", "epsilon"},
          .complexity = {params.C, -params.epsilon},
          .to_simpler = "lower C",
          .to_richer = "raise C, or try an RBF SVM or a forest",
          .c_range = {-16, -6, 0, 0, 12},
          .c_has_unit = task == Task::regress && params.loss != Loss::squared_epsilon_insensitive,
          .path_position = params.multi_class == MultiClass::ovr ? std::optional<double>(params.C)
                                                                 : std::nullopt,
          .encodes = true,
          .has_probabilities = params.probability || params.loss == Loss::log};
}

}  // namespace hingewood
