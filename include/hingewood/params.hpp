#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "hingewood/common_params.hpp"
#include "hingewood/linear_params.hpp"
#include "hingewood/svm_params.hpp"
#include "hingewood/task.hpp"
#include "hingewood/tree_params.hpp"

namespace hingewood {

/// A weighted mean of several models' probabilities or values.
struct BlendParams {
  /// Each is an optional weight, a model and its parameters. Semicolons part them.
  std::string members = "svm; forest; forest splitter=random bootstrap=false max_features=0.7";
  ClassWeight class_weight = {};
  std::int64_t random_state = 0;
  bool conformal = false;
};

/// A kind of model, with its parameters.
using Params = std::variant<SvmParams, LinearParams, TreeParams, ForestParams, BlendParams>;

/// The name of each alternative of `Params`, such as "svm".
std::vector<std::string> model_names();

std::string_view model_name(const Params& params);

/// Throws `ParameterError` unless `model` is one of `model_names()`.
Params default_params(std::string_view model);

/// Every parameter with its present value, in a form that `set_param` takes back.
std::vector<ParamInfo> describe_params(const Params& params);

/// One of those values, or none if the model has no such parameter.
ParamValue get_param(const Params& params, std::string_view name);

/// Names and values are scikit-learn's. Text is parsed as a flag's is: "10", "true", "none",
/// "balanced", "yes=5,no=1". Throws `ParameterError` for an unknown name or a value out of range.
void set_param(Params& params, std::string_view name, const ParamValue& value);

/// Throws `ParameterError` if a parameter is out of range.
void validate(const Params& params);

/// The parameters that have no effect beside the others, such as `degree` with an RBF kernel, or
/// on this task. `Task::automatic` leaves out those that depend on the task.
std::vector<UnusedParam> unused_params(const Params& params, Task task);

/// A value as a flag spells it.
std::string to_text(const ParamValue& value);

}  // namespace hingewood
